"""A cron line that fires at most once a day, read as Debian's cron reads it."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import cast
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

_EXAMPLE = 'Give minute, hour, day, month and weekday, as in "30 17 * * MON-FRI"'
_LONGEST_LINE = 200
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_EVERY_DAY, _EVERY_WEEKDAY = frozenset(range(1, 32)), frozenset(range(7))
_MINUTE = timedelta(minutes=1)
_ALL_CALENDARS = timedelta(days=366 * 12)
"""Within this long a date falls on every day of the week."""


@dataclass(frozen=True)
class Calendar:
    """A time on each day that matches all three sets, as Temporal reads one. Sunday is 0."""

    at: time
    months: frozenset[int]
    days: frozenset[int]
    weekdays: frozenset[int]

    def includes(self, day: date) -> bool:
        return day.month in self.months and day.day in self.days and _weekday(day) in self.weekdays


@functools.lru_cache
def parse(cron: str) -> tuple[Calendar, ...]:
    """Raises ValueError, with the reason, for a line that cannot be a pipeline's schedule."""
    line = _NICKNAMES.get(cron.lower(), cron)
    if len(line) > _LONGEST_LINE or len(line.split()) != 5:
        raise ValueError(f"a cron line has five fields. {_EXAMPLE}")
    try:
        fields = CronSim(line, datetime.min.replace(tzinfo=UTC))
    except CronSimError as error:
        raise ValueError(f"the cron line has a {str(error).lower()}. {_EXAMPLE}") from None
    if (times := len(fields.minutes) * len(fields.hours)) > 1:
        raise ValueError(
            f"this fires {times} times a day, and a pipeline makes one video a day. Give one "
            "minute and one hour, and add a pipeline for each other time"
        )
    if not all(isinstance(each, int) and each >= 0 for each in (*fields.days, *fields.weekdays)):
        raise ValueError("Temporal's calendars have no L or #. Name the days or the weekdays")
    days = frozenset(fields.days)
    weekdays = frozenset(each % 7 for each in cast(set[int], fields.weekdays))
    at = time(min(fields.hours), min(fields.minutes))
    calendar = functools.partial(Calendar, at, frozenset(fields.months))
    if fields.day_and:
        return (calendar(days, weekdays),)
    # Given both, cron fires on either. Temporal would wait for a day that is both.
    return calendar(days, _EVERY_WEEKDAY), calendar(_EVERY_DAY, weekdays)


def firings(cron: str, zone: ZoneInfo, start: datetime, end: datetime) -> list[datetime]:
    """The firings from `start` up to, but not at, `end`: local times, at most one a day."""
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    days = _days(cron, start.astimezone(zone).date(), end.astimezone(zone).date())
    moments = (_moment(day, parse(cron)[0].at, zone) for day in days)
    return [moment for moment in moments if start <= moment < end]


def calendars(cron: str, zone: ZoneInfo, today: date) -> tuple[Calendar, ...]:
    """The line's own calendars, and others for the days on which the clocks skip its time."""
    own = parse(cron)
    skipped: dict[tuple[time, int, int], set[int]] = defaultdict(set)
    for day in _days(cron, today, today + _ALL_CALENDARS):
        if (at := _moment(day, own[0].at, zone).time()) != own[0].at:
            skipped[at, day.month, _weekday(day)].add(day.day)
    return own + tuple(
        Calendar(at, frozenset([month]), frozenset(days), frozenset([weekday]))
        for (at, month, weekday), days in sorted(skipped.items())
    )


def _days(cron: str, first: date, last: date) -> Iterator[date]:
    for day in map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)):
        if any(calendar.includes(day) for calendar in parse(cron)):
            yield day


def _moment(day: date, at: time, zone: ZoneInfo) -> datetime:
    """The first of a repeated time. For a skipped one, the gap's end if that is on the same day."""
    wanted = datetime.combine(day, at, zone)
    moment = _existing(wanted, _MINUTE)
    return moment if moment.date() == day else _existing(wanted, -_MINUTE)


def _existing(moment: datetime, step: timedelta) -> datetime:
    while moment.astimezone(UTC).astimezone(moment.tzinfo) != moment:
        moment += step
    return moment


def _weekday(day: date) -> int:
    return day.isoweekday() % 7
