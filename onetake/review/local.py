"""The panel that needs no key. It measures craft, and cannot tell whether a video is dull."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from onetake.media.process import Checkpoint
from onetake.model.facts import Facts
from onetake.model.pace import usual_seconds
from onetake.model.prose import sentences
from onetake.model.usage import Meter
from onetake.model.verdict import Review
from onetake.review.panel import Submission

Fault = tuple[float, str]
"""Points lost, and the finding."""

_WARM_UP = re.compile(
    r"(hi|hello|hey)( there| everyone| guys| all)?[,.!]|welcome (back|to)\b"
    r"|in (this|today's) video|good (morning|afternoon|evening)[,.!]|today,? (we|i)\b",
    re.I,
)


class LocalPanel:
    reviewers = ("local",)

    def judge(
        self,
        submission: Submission,
        meter: Meter,
        checkpoint: Checkpoint,
        skip: Collection[str] = (),
    ) -> Iterator[Review]:
        if "local" in skip:
            return
        # Points are taken off, not averaged, so that three virtues cannot hide one bad fault.
        measures = (_hook, _pace, _readability, _length)
        faults = [fault for measure in measures for fault in measure(submission) if fault[0]]
        yield Review(
            reviewer="local",
            score=round(max(0, 10 - sum(points for points, _ in faults)), 1),
            findings=tuple(finding for _, finding in sorted(faults, reverse=True)),
        )


def _lost(value: float, *, fine: float, worst: float, points: float) -> float:
    return points * min(1, max(0, (value - fine) / (worst - fine)))


def _hook(submission: Submission) -> Iterator[Fault]:
    script, words = submission.script, submission.timeline.words
    seconds = usual_seconds(next(iter(sentences(script.hook)), ""))
    yield (
        _lost(seconds, fine=6, worst=12, points=4),
        f"The opening sentence takes about {seconds:.0f} seconds. Make the point in ten words.",
    )
    if _WARM_UP.match(script.hook):
        yield 4, "The video opens with a greeting. Open with the most striking fact."
    elif submission.brief.is_english and not _names_its_subject(script.hook, submission.facts):
        yield 1, "The hook names nothing from the facts. Open with the subject itself."
    if not script.scenes[0].headline:
        yield 1.5, "The first frame has no headline. Give it one that works with the sound off."
    wait = words[0].start if words else submission.timeline.seconds
    yield (
        _lost(wait, fine=0.8, worst=3, points=4),
        f"Nothing is said for the first {wait:.1f} seconds.",
    )


def _names_its_subject(hook: str, facts: Facts) -> bool:
    telling = set(re.findall(r"\d|[a-z]{4,}", hook.casefold()))
    material = f"{facts.headline} {facts.text}".casefold()
    return bool(facts.series) or facts.kind == "topic" or any(word in material for word in telling)


def _pace(submission: Submission) -> Iterator[Fault]:
    timeline = submission.timeline
    speed = usual_seconds(submission.script.narration) / timeline.seconds
    yield (
        _lost(speed, fine=1.4, worst=1.9, points=5),
        f"The voice runs at {speed:.1f} times the usual pace. Slow it down.",
    )
    yield (
        _lost(speed, fine=0.65, worst=0.4, points=5),
        f"The voice runs at {speed:.1f} times the usual pace. Speed it up.",
    )
    longest = max(
        end - start for start, end in pairwise((*timeline.scene_starts, timeline.seconds))
    )
    yield (
        _lost(longest, fine=14, worst=30, points=3),
        f"One scene stays on screen for {longest:.0f} seconds. Split it.",
    )


def _readability(submission: Submission) -> Iterator[Fault]:
    scenes = submission.script.scenes
    said = (sentence for scene in scenes for sentence in sentences(scene.narration))
    sentence = max(said, key=lambda each: len(each.split()), default="")
    count = len(sentence.split())
    yield (
        _lost(count, fine=25, worst=50, points=2),
        f'A sentence of {count} words is hard to follow by ear. Split "{sentence[:40]}…".',
    )
    headline = max((scene.headline for scene in scenes), key=len)
    yield (
        _lost(len(headline), fine=60, worst=120, points=2),
        f'The headline "{headline[:40]}…" cannot be read at a glance. Keep to six words.',
    )


def _length(submission: Submission) -> Iterator[Fault]:
    seconds, target = submission.timeline.seconds, submission.brief.seconds
    against = f"{seconds:.0f} seconds, for a target of {target}"
    yield (
        _lost(seconds, fine=target * 1.25 + 2, worst=target * 2 + 4, points=6),
        f"The video is too long: {against}. Cut the weakest scene.",
    )
    # Brevity costs little: a short video is better than a padded one.
    yield (
        _lost(seconds / target, fine=0.45, worst=0.1, points=2.5),
        f"The video is too short: {against}. Add context from the facts.",
    )
