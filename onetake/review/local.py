"""The panel that needs no key. It measures craft, and cannot tell whether a video is dull."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from onetake.media.process import Checkpoint
from onetake.model.facts import Facts
from onetake.model.pace import usual_seconds
from onetake.model.prose import sentences
from onetake.model.usage import Meter
from onetake.model.verdict import Fault, Remark, Review
from onetake.review.panel import Submission


class Deduction(NamedTuple):
    points: float
    text: str
    fault: Fault = Fault.OTHER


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
        # Points are taken off, not averaged, so that one bad fault is enough to fail.
        measures = (_hook, _pace, _readability, _length)
        found = (each for measure in measures for each in measure(submission) if each.points)
        deductions = sorted(found, reverse=True)
        yield Review(
            reviewer="local",
            score=round(max(0, 10 - sum(each.points for each in deductions)), 1),
            remarks=tuple(Remark(text=each.text, fault=each.fault) for each in deductions),
        )


def _lost(value: float, *, fine: float, worst: float, points: float) -> float:
    return points * min(1, max(0, (value - fine) / (worst - fine)))


def _hook(submission: Submission) -> Iterator[Deduction]:
    script, words = submission.script, submission.timeline.words
    seconds = usual_seconds(next(iter(sentences(script.hook)), ""))
    yield Deduction(
        _lost(seconds, fine=6, worst=12, points=4),
        f"The opening sentence takes about {seconds:.0f} seconds. Make the point in ten words.",
    )
    if _WARM_UP.match(script.hook):
        yield Deduction(4, "The video opens with a greeting. Open with the most striking fact.")
    elif submission.brief.is_english and not _names_its_subject(script.hook, submission.facts):
        yield Deduction(1, "The hook names nothing from the facts. Open with the subject itself.")
    if not script.scenes[0].headline:
        yield Deduction(
            1.5, "The first frame has no headline. Give it one that works with the sound off."
        )
    wait = words[0].start if words else submission.timeline.seconds
    yield Deduction(
        _lost(wait, fine=0.8, worst=3, points=4),
        f"Nothing is said for the first {wait:.1f} seconds.",
    )


def _names_its_subject(hook: str, facts: Facts) -> bool:
    telling = set(re.findall(r"\d|[a-z]{4,}", hook.casefold()))
    material = f"{facts.headline} {facts.text}".casefold()
    return bool(facts.series) or facts.kind == "topic" or any(word in material for word in telling)


def _pace(submission: Submission) -> Iterator[Deduction]:
    timeline = submission.timeline
    speed = usual_seconds(submission.script.narration) / timeline.seconds
    yield Deduction(
        _lost(speed, fine=1.4, worst=1.9, points=5),
        f"The voice runs at {speed:.1f} times the usual pace. Slow it down.",
    )
    yield Deduction(
        _lost(speed, fine=0.65, worst=0.4, points=5),
        f"The voice runs at {speed:.1f} times the usual pace. Speed it up.",
    )
    longest = max(
        end - start for start, end in pairwise((*timeline.scene_starts, timeline.seconds))
    )
    yield Deduction(
        _lost(longest, fine=14, worst=30, points=3),
        f"One scene stays on screen for {longest:.0f} seconds. Split it.",
    )


def _readability(submission: Submission) -> Iterator[Deduction]:
    scenes = submission.script.scenes
    said = (sentence for scene in scenes for sentence in sentences(scene.narration))
    sentence = max(said, key=lambda each: len(each.split()), default="")
    count = len(sentence.split())
    yield Deduction(
        _lost(count, fine=25, worst=50, points=2),
        f'A sentence of {count} words is hard to follow by ear. Split "{sentence[:40]}…".',
    )
    headline = max((scene.headline for scene in scenes), key=len)
    yield Deduction(
        _lost(len(headline), fine=60, worst=120, points=2),
        f'The headline "{headline[:40]}…" cannot be read at a glance. Keep to six words.',
    )


def _length(submission: Submission) -> Iterator[Deduction]:
    seconds, target = submission.timeline.seconds, submission.brief.seconds
    against = f"{seconds:.0f} seconds, for a target of {target}"
    yield Deduction(
        _lost(seconds, fine=target * 1.25 + 2, worst=target * 2 + 4, points=6),
        f"The video is too long: {against}. Cut the weakest scene.",
        Fault.TOO_LONG,
    )
    # Brevity costs little: a short video is better than a padded one.
    yield Deduction(
        _lost(seconds / target, fine=0.45, worst=0.1, points=2.5),
        f"The video is too short: {against}. Add context from the facts.",
        Fault.TOO_SHORT,
    )
