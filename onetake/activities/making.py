"""The steps that make a video. Each returns a short summary of what the ledger now holds."""

import datetime as dt
from collections.abc import Callable
from contextlib import suppress
from textwrap import shorten
from typing import TYPE_CHECKING

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.ledger.runs import Runs
from onetake.model.facts import Facts
from onetake.model.names import AttemptRef, Slot
from onetake.model.post import Superseded
from onetake.model.run import Attempt, RunState
from onetake.model.value import Value

if TYPE_CHECKING:
    from onetake.activities.maker import Maker

_FACTS_SHOWN = 8
_LONGEST_FACT = 300


class Gathered(Value):
    date: dt.date
    facts: tuple[str, ...]
    notes: tuple[str, ...]


class Written(Value):
    attempt: int
    title: str
    narration: str


class Checked(Value):
    vetoes: tuple[str, ...]


class Rendered(Value):
    file: str
    seconds: float
    warnings: tuple[str, ...]


class Reviewed(Value):
    passed: bool
    score: float | None
    findings: tuple[str, ...]


class Stopped(Value):
    """The attempt ends here, and nothing has failed: the day is skipped, say, or cancelled."""

    state: RunState
    reason: str


class MakingActivities:
    def __init__(self, maker: Callable[[], "Maker"], runs: Runs) -> None:
        # Built on first use: its libraries take longer to import than a publish takes to run.
        self._maker = maker
        self._runs = runs

    @activity.defn(no_thread_cancel_exception=True)
    def gather_facts(self, slot: Slot) -> Gathered | Stopped:
        with suppress(Superseded), heartbeats():
            self._maker().gather_facts(slot)
            if facts := self._runs.get(slot.id).facts:
                notes = (*facts.doubts, *facts.notes)
                return Gathered(date=facts.date, facts=_headlines(facts), notes=notes)
        return self._stopped(slot.id)

    @activity.defn(no_thread_cancel_exception=True)
    def write_script(self, slot: Slot) -> Written | Stopped:
        with suppress(Superseded), heartbeats():
            attempt = self._attempt(self._maker().write_script(slot))
            script = attempt.script
            return Written(attempt=attempt.number, title=script.title, narration=script.narration)
        return self._stopped(slot.id)

    @activity.defn(no_thread_cancel_exception=True)
    def check_script(self, ref: AttemptRef) -> Checked | Stopped:
        with suppress(Superseded):
            return Checked(vetoes=self._maker().check_script(ref))
        return self._stopped(ref.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def render_video(self, ref: AttemptRef) -> Rendered | Stopped:
        with suppress(Superseded), heartbeats() as checkpoint:
            self._maker().render_video(ref, checkpoint)
            video = self._attempt(ref).video
            assert video and video.timeline
            seconds = round(video.timeline.seconds, 1)
            return Rendered(file=video.file.name, seconds=seconds, warnings=video.warnings)
        return self._stopped(ref.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def review_video(self, ref: AttemptRef) -> Reviewed | Stopped:
        with suppress(Superseded), heartbeats() as checkpoint:
            verdict = self._maker().review_video(ref, checkpoint)
            passed = self._attempt(ref).outcome == "passed"
            return Reviewed(passed=passed, score=verdict.score, findings=verdict.messages)
        return self._stopped(ref.run_id)

    def _attempt(self, ref: AttemptRef) -> Attempt:
        return self._runs.get(ref.run_id).attempts[ref.number - 1]

    def _stopped(self, run_id: str) -> Stopped:
        run = self._runs.get(run_id)
        vetoes = run.attempts[-1].verdict.vetoes if run.attempts else ()
        reason = run.reason or " ".join(map(str, vetoes)) or "This step was already done."
        return Stopped(state=run.state, reason=reason)


def _headlines(facts: Facts) -> tuple[str, ...]:
    found = (finding.text for finding in facts.findings)
    lines = [shorten(line, _LONGEST_FACT) for line in (facts.headline, *found, facts.text) if line]
    return tuple(lines[:_FACTS_SHOWN])
