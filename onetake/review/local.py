"""The panel that needs no key.

Faults can fail a video. Weaknesses tell a strong video from a routine one, and together never take
it below the default bar, since a quiet day or an owner's own text is no fault of the writer.
"""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from onetake.media.process import Checkpoint
from onetake.model.facts import Facts
from onetake.model.pace import usual_seconds
from onetake.model.prose import sentences
from onetake.model.script import Script
from onetake.model.usage import Meter
from onetake.model.verdict import Fault, Remark, Review
from onetake.review.panel import Submission
from onetake.review.repetition import is_quoted, likeness
from onetake.stories.writers.headlines import is_fragment

_MAX_WEAKNESS_POINTS = 3.5
_RECENT_COMPARED = 3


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
        faults = _measured(submission, _hook, _pace, _excess)
        weaknesses = _measured(
            submission, _lead, _sameness, _stillness, _fragments, _readability, _brevity
        )
        lost = sum(each.points for each in faults)
        lost += min(_MAX_WEAKNESS_POINTS, sum(each.points for each in weaknesses))
        deductions = sorted(faults + weaknesses, reverse=True)
        yield Review(
            reviewer="local",
            score=round(max(0, 10 - lost), 1),
            remarks=tuple(Remark(text=each.text, fault=each.fault) for each in deductions),
        )


def _measured(
    submission: Submission, *measures: Callable[[Submission], Iterator[Deduction]]
) -> list[Deduction]:
    return [each for measure in measures for each in measure(submission) if each.points >= 0.05]


def _lost(value: float, *, fine: float, worst: float, points: float) -> float:
    return points * min(1, max(0, (value - fine) / (worst - fine)))


def _hook(submission: Submission) -> Iterator[Deduction]:
    script, words = submission.script, submission.timeline.words
    if not _opens_on_a_quotation(submission):
        yield from _opening(script, points=4)
    if not (script.scenes[0].headline or script.scenes[0].finding):
        yield Deduction(
            1.5, "The first frame has no headline. Give it one that works with the sound off."
        )
    wait = words[0].start if words else submission.timeline.seconds
    yield Deduction(
        _lost(wait, fine=0.8, worst=3, points=4),
        f"Nothing is said for the first {wait:.1f} seconds.",
    )


def _opening(script: Script, points: float) -> Iterator[Deduction]:
    seconds = usual_seconds(next(iter(sentences(script.hook)), ""))
    yield Deduction(
        _lost(seconds, fine=6, worst=12, points=points),
        f"The opening sentence takes about {seconds:.0f} seconds. Make the point in ten words.",
    )
    if _WARM_UP.match(script.hook):
        yield Deduction(
            points, "The video opens with a greeting. Open with the most striking fact."
        )


def _opens_on_a_quotation(submission: Submission) -> bool:
    """Whether the first words are a finding's or the owner's, and so not the writer's choice."""
    first = submission.script.scenes[0]
    is_cited = bool(first.citations) and first.citations[0].start == 0
    return is_cited or is_quoted(first.narration, submission.facts)


def _names_its_subject(hook: str, facts: Facts) -> bool:
    telling = set(re.findall(r"\d|[a-z]{4,}", hook.casefold()))
    material = f"{facts.headline} {facts.text}".casefold()
    return facts.kind == "topic" or any(word in material for word in telling)


def _pace(submission: Submission) -> Iterator[Deduction]:
    timeline = submission.timeline
    speed = submission.script.seconds / timeline.seconds
    yield Deduction(
        _lost(speed, fine=1.4, worst=1.9, points=5),
        f"The voice runs at {speed:.1f} times the usual pace. Slow it down.",
    )
    yield Deduction(
        _lost(speed, fine=0.65, worst=0.4, points=5),
        f"The voice runs at {speed:.1f} times the usual pace. Speed it up.",
    )


def _readability(submission: Submission) -> Iterator[Deduction]:
    scenes = submission.script.scenes
    if _opens_on_a_quotation(submission):
        yield from _opening(submission.script, points=2)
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


def _excess(submission: Submission) -> Iterator[Deduction]:
    seconds, target = submission.timeline.seconds, submission.brief.seconds
    yield Deduction(
        _lost(seconds, fine=submission.brief.most_seconds + 2, worst=target * 2 + 4, points=6),
        f"The video is too long: {seconds:.0f} seconds, for a target of {target}. "
        "Cut the weakest scene.",
        Fault.TOO_LONG,
    )


def _brevity(submission: Submission) -> Iterator[Deduction]:
    seconds, target = submission.timeline.seconds, submission.brief.seconds
    yield Deduction(
        _lost(seconds / target, fine=0.45, worst=0.1, points=1.5),
        f"The video is too short: {seconds:.0f} seconds, for a target of {target}. "
        "Add context from the facts.",
        Fault.TOO_SHORT,
    )


def _lead(submission: Submission) -> Iterator[Deduction]:
    script, facts = submission.script, submission.facts
    if facts.findings:
        told = script.findings(facts)
        weight = told[0].weight if told else 0
        yield Deduction(
            _lost(weight, fine=0.9, worst=0, points=2.5),
            f"The lead weighs {weight:.2f} out of 1. A more surprising finding would open better.",
        )
    elif submission.brief.is_english and not _names_its_subject(script.hook, facts):
        yield Deduction(1, "The hook names nothing from the facts. Open with the subject itself.")


def _sameness(submission: Submission) -> Iterator[Deduction]:
    def wording(script: Script) -> str:
        return re.sub(r"\d", "", script.narration)

    for past in submission.recent[:_RECENT_COMPARED]:
        shared = likeness(wording(submission.script), wording(past.script))
        yield Deduction(
            _lost(shared, fine=0.4, worst=0.9, points=0.7),
            f'{shared:.0%} of the wording is that of "{past.script.title}". Tell it another way.',
        )


def _stillness(submission: Submission) -> Iterator[Deduction]:
    """Each scene, and each citation in it, gives the picture a new point to make."""
    timeline = submission.timeline
    spans = pairwise((*timeline.scene_starts, timeline.seconds))
    holds = [
        (end - start) / (1 + len(scene.citations))
        for scene, (start, end) in zip(submission.script.scenes, spans, strict=False)
    ]
    yield Deduction(
        _lost(max(holds), fine=5, worst=14, points=2),
        f"Scene {holds.index(max(holds)) + 1} dwells on one point for {max(holds):.0f} seconds. "
        "Split it.",
    )


def _fragments(submission: Submission) -> Iterator[Deduction]:
    for scene in submission.script.scenes if submission.brief.is_english else ():
        if is_fragment(scene.headline):
            yield Deduction(0.5, f'The headline "{scene.headline}" stops in mid-thought.')
