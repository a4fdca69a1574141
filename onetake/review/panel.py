"""What a panel is given, and the fact check that goes with the local one."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Protocol

from onetake.media.process import Checkpoint
from onetake.model.facts import Facts
from onetake.model.script import Brief, PastScript, Script
from onetake.model.usage import Meter
from onetake.model.value import Value
from onetake.model.verdict import FACT_CHECKER, Remark, Review
from onetake.model.video import Timeline


class Submission(Value):
    script: Script
    facts: Facts
    brief: Brief
    video: Path
    timeline: Timeline
    recent: tuple[PastScript, ...] = ()
    """The pipeline's latest videos, newest first."""


class Panel(Protocol):
    def judge(
        self,
        submission: Submission,
        meter: Meter,
        checkpoint: Checkpoint,
        skip: Collection[str] = (),
    ) -> Iterator[Review]:
        """Yields a review from each reviewer not in `skip`, as it arrives.

        Store each one, and after an error skip those stored, so that none is paid for twice.
        """


class CheckedPanel:
    """A panel that cannot judge truth. A script by Claude also goes to a fact checker.

    A pipeline that does not use Claude has no checker. It can still hold a script that Claude wrote
    before the settings changed. That gets no verdict, so the present writer is asked for another.
    """

    def __init__(self, panel: Panel, checker: Callable[[Submission, Meter], Review] | None) -> None:
        self._panel, self._checker = panel, checker

    def judge(
        self,
        submission: Submission,
        meter: Meter,
        checkpoint: Checkpoint,
        skip: Collection[str] = (),
    ) -> Iterator[Review]:
        yield from self._panel.judge(submission, meter, checkpoint, skip)
        if not submission.script.by_claude or FACT_CHECKER in skip:
            return
        checkpoint()
        if self._checker:
            yield self._checker(submission, meter)
        else:
            text = "No verdict. Claude wrote this script, and the pipeline no longer uses Claude."
            yield Review(reviewer=FACT_CHECKER, score=None, remarks=(Remark(text=text),))
