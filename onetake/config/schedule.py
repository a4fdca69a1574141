"""A pipeline's `schedule`, and the `[watchdog]` section."""

from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator

from onetake.model import cron
from onetake.model.settings import PositiveDuration, SecretUrl, Section


def _valid_cron(line: str) -> str:
    line = " ".join(line.split())
    cron.parse(line)
    return line


Cron = Annotated[str, AfterValidator(_valid_cron)]


class WatchdogSection(Section):
    deadline: PositiveDuration = timedelta(hours=1)
    """How long a slot may stay in one state."""
    late_after: PositiveDuration = timedelta(hours=3)
    """A firing that reaches a worker later than this is skipped."""
    interval: PositiveDuration = timedelta(seconds=30)
    heartbeat_url: SecretUrl | None = None
