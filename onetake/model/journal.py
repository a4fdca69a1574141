"""Events and alerts."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from onetake.model.value import Value

CLOSED, NEEDS_PERSON, CAP = DERIVED = ("closed", "needs_person", "cap")
"""Kinds of alert that are worked out from a destination's present state."""
NO_RESULTS, RESULTS_LATE = "no_results", "results_late"
WAITS = (CLOSED, CAP, RESULTS_LATE, "outage", "missing_part")
"""Kinds that clear by themselves."""

_TIME = "%Y-%m-%d %H:%M %Z"
_UTC_TIME = re.compile(r"\b(\d{4}-\d\d-\d\d \d\d:\d\d) UTC\b")


class Event(Value):
    id: int
    at: datetime
    kind: str
    """A subject and a verb, such as `run.<state>`, `post.claimed` or `attempt.passed`."""
    run_id: str | None
    destination: str | None
    text: str


class Alert(Value):
    """It stays open until its cause ends."""

    id: int
    kind: str
    run_id: str | None
    destination: str | None
    text: str
    remedy: str
    raised_at: datetime
    delivered_at: datetime | None
    delivery_error: str | None
    resolved_at: datetime | None

    @property
    def topic(self) -> str:
        """Its kind, without the file, folder or worker that some kinds go on to name."""
        return self.kind.partition(":")[0]

    @property
    def clears_by_itself(self) -> bool:
        return self.topic in WAITS


def run_name(run_id: str, file_title: str | None) -> str:
    """A file's ID tells a person nothing, so its title goes first."""
    return f"“{file_title}” ({run_id})" if file_title else run_id


def utc_text(moment: datetime) -> str:
    """A time for a stored message. `in_zone` rewrites it when the message is shown."""
    return moment.astimezone(UTC).strftime(_TIME)


def in_zone(text: str, zone: ZoneInfo, pattern: str = _TIME) -> str:
    def rewrite(found: re.Match[str]) -> str:
        try:
            return datetime.fromisoformat(f"{found[1]}Z").astimezone(zone).strftime(pattern)
        except (ValueError, OverflowError):  # Text from outside that only looks like a time.
            return found[0]

    return _UTC_TIME.sub(rewrite, text)
