from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from onetake.media.process import Checkpoint
from onetake.model.facts import Facts
from onetake.model.script import Brief, PastScript, Script
from onetake.model.usage import Meter
from onetake.model.value import Value
from onetake.model.verdict import Review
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
