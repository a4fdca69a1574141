"""When a post may go: pauses, closures, embargoes, caps and the backlog's spacing."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from onetake.model.cron import firings
from onetake.model.value import Value

DAY = timedelta(hours=24)
MONTH = timedelta(days=31)
"""Long enough that no calendar month or billing cycle can hold more than the cap."""
FRESH_FILES = 5
"""More watched files than this, at once or in a day, are a backlog."""


class Rules(Value):
    """A destination's settings, as the claim protocol and its workflow need them."""

    daily_cap: int | None = None
    monthly_cap: int | None = None
    backlog_spacing: timedelta = timedelta(0)
    schedules: tuple[str | None, ...] = ()
    """The cron line, if any, of each pipeline that publishes here."""
    timezone: str = "UTC"
    request_timeout: timedelta = timedelta(seconds=30)
    max_attempts: int = 5
    retry_interval: timedelta = timedelta(seconds=1)
    stages_privately: bool = False
    can_look_up: bool = True
    hold: str | None = None
    """Why the configuration lets nothing be sent."""
    approve_within: dict[str, timedelta] = {}
    """For each pipeline that asks for approval."""
    pipelines: dict[str, tuple[str, ...]] = {}
    folders: dict[str, tuple[str, ...]] = {}
    """The `publish` of each pipeline, and of each watched folder."""
    sources: dict[str, str] = {}
    """Each pipeline's `Origin.source`."""
    heartbeat: timedelta = timedelta(seconds=15)
    first_look: timedelta = timedelta(seconds=2)
    hold_after: timedelta = timedelta(minutes=2)
    look_for: timedelta = timedelta(days=7)
    recheck: timedelta = timedelta(hours=1)
    probe_interval: timedelta = timedelta(minutes=15)
    outage_wait: timedelta = timedelta(minutes=1)
    processing_limit: timedelta = timedelta(hours=6)


class Availability(Value):
    """A destination's present condition, as one post sees it."""

    paused: bool = False
    closed_until: datetime | None = None
    closed_reason: str | None = None
    uses: tuple[datetime, ...] = ()
    """When each other post took its place under the caps."""
    file_uses: tuple[datetime, ...] | None = None
    """Those of files. Given only for a file in the backlog, which must leave room for slots."""
    spaced: bool = False
    """It came as part of a backlog."""
    ahead: int | None = None
    """Backlog posts that go before this one. None for fresh work, which waits for none."""
    last_turn_at: datetime | None = None
    """When a backlog post last left."""


class Obstacle(Value):
    kind: Literal["embargo", "order", "paused", "closed", "cap", "turn"]
    reason: str
    until: datetime | None
    """None when only a person, or another post, can end it."""

    @property
    def joins_backlog(self) -> bool:
        return self.kind not in ("embargo", "order")


def obstacle(destination: Availability, rules: Rules, now: datetime) -> Obstacle | None:
    if destination.paused:
        return Obstacle(kind="paused", reason="Publishing is paused.", until=None)
    found = []
    if destination.closed_until and destination.closed_until > now:
        reason = destination.closed_reason or "The destination is closed."
        found.append(Obstacle(kind="closed", reason=reason, until=destination.closed_until))
    for name, cap, window in (
        ("daily", rules.daily_cap, DAY),
        ("monthly", rules.monthly_cap, MONTH),
    ):
        if opens := _cap_opens(destination.uses, cap, window, now):
            reason = f"The {name} cap of {cap} is reached."
            found.append(Obstacle(kind="cap", reason=reason, until=opens))
        if cap and destination.file_uses is not None:
            # A single file that only had to wait is never shut out for good.
            room = max(cap - _slots_in(window, rules, now), 0 if destination.spaced else 1)
            opens = _cap_opens(destination.file_uses, room, window, now) if room else now + DAY
            if opens and room < cap:
                reason = f"The {name} cap of {cap} leaves {room} for files, and the rest for slots."
                found.append(Obstacle(kind="cap", reason=reason, until=opens))
    longest = max(found, key=lambda each: each.until or now, default=None)
    if destination.ahead is None:
        return longest

    head_leaves = longest.until if longest and longest.until else now
    if destination.last_turn_at:
        head_leaves = max(head_leaves, destination.last_turn_at + rules.backlog_spacing)
    turn = head_leaves + destination.ahead * min(rules.backlog_spacing, MONTH)
    if longest:
        return longest.model_copy(update={"until": turn})
    if turn > now:
        return Obstacle(kind="turn", reason="Waiting its turn in the backlog.", until=turn)
    return None


def _slots_in(window: timedelta, rules: Rules, now: datetime) -> int:
    """One that fired in the last hour may still be in the making. So may an unscheduled one."""
    zone, start = ZoneInfo(rules.timezone), now - timedelta(hours=1)
    return sum(
        min(len(firings(cron, zone, start, now + window)), window.days) if cron else 1
        for cron in rules.schedules
    )


def _cap_opens(
    uses: Sequence[datetime], cap: int | None, window: timedelta, now: datetime
) -> datetime | None:
    counted = sorted(use for use in uses if use > now - window)
    return counted[-cap] + window if cap and len(counted) >= cap else None
