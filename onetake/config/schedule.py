"""A pipeline's `schedule`, and the `[watchdog]` section."""

from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator

from onetake.model import cron
from onetake.model.settings import PositiveDuration, SecretUrl, Section


def _once_a_day(line: str) -> str:
    line = " ".join(line.split())
    cron.parse(line)
    return line


Cron = Annotated[str, AfterValidator(_once_a_day)]


class WatchdogSection(Section):
    deadline: PositiveDuration = timedelta(hours=1)
    """How long after its firing a slot may be without a video."""
    late_after: PositiveDuration = timedelta(hours=3)
    """A firing that reaches a worker later than this is skipped."""
    interval: PositiveDuration = timedelta(seconds=30)
    heartbeat_url: SecretUrl | None = None
