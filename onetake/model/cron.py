"""A cron line that fires at most once a day, read as Debian's cron reads it."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping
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
_CLOCK_CHANGES_KNOWN = (date(2025, 1, 1), date(2060, 12, 31))


@dataclass(frozen=True)
class Calendar:
    """A time on each day that matches every set, as Temporal reads one. Sunday is 0."""

    at: time
    months: frozenset[int]
    days: frozenset[int]
    weekdays: frozenset[int] = _EVERY_WEEKDAY
    years: frozenset[int] = frozenset()
    """Empty for every year."""


@dataclass(frozen=True)
class Calendars:
    fire: tuple[Calendar, ...]
    skip: tuple[Calendar, ...]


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
    return calendar(days), calendar(_EVERY_DAY, weekdays)


def firings(cron: str, zone: ZoneInfo, start: datetime, end: datetime) -> list[datetime]:
    """The firings from `start` up to, but not at, `end`: local times, at most one a day."""
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    days = _days(start.astimezone(zone).date(), end.astimezone(zone).date())
    own = parse(cron)
    moments = (_moment(day, own[0].at, zone) for day in days if _includes(own, day))
    return [moment for moment in moments if start <= moment < end]


def calendars(cron: str, zone: ZoneInfo) -> Calendars:
    """What makes Temporal fire on the line's days, and on no others, across clock changes.

    Temporal ignores a time that the clocks skip. Where they skip midnight, it can also take
    the day for the weekday before. Such days are named one by one.
    """
    own = parse(cron)
    at, fire, skip = own[0].at, {}, {}
    for day in _days(*_CLOCK_CHANGES_KNOWN):
        no_midnight = _skipped(datetime.combine(day, time(), zone))
        if not _includes(own, day):
            if no_midnight:
                skip[day] = at
        elif no_midnight or _skipped(datetime.combine(day, at, zone)):
            fire[day] = _moment(day, at, zone).time()
    return Calendars(fire=own + _on_dates(fire), skip=_on_dates(skip))


def _on_dates(times: Mapping[date, time]) -> tuple[Calendar, ...]:
    years: dict[tuple[int, int, time], set[int]] = defaultdict(set)
    for day, at in times.items():
        years[day.month, day.day, at].add(day.year)
    return tuple(
        Calendar(at, frozenset([month]), frozenset([day]), years=frozenset(each))
        for (month, day, at), each in sorted(years.items())
    )


def _days(first: date, last: date) -> Iterator[date]:
    return map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))


def _includes(own: tuple[Calendar, ...], day: date) -> bool:
    return any(
        day.month in each.months and day.day in each.days and day.isoweekday() % 7 in each.weekdays
        for each in own
    )


def _moment(day: date, at: time, zone: ZoneInfo) -> datetime:
    wanted = datetime.combine(day, at, zone)
    if _skipped(wanted):
        # The end of the gap, unless that is on the next day.
        after = _existing(wanted, _MINUTE)
        return after if after.date() == day else _existing(wanted, -_MINUTE)
    # Of a repeated time, Temporal starts with the one whose offset holds when UTC's clock shows
    # it: the first in New York, the second in Berlin.
    offset = wanted.replace(tzinfo=UTC).astimezone(zone).utcoffset()
    second = wanted.replace(fold=1)
    return second if wanted.utcoffset() != offset == second.utcoffset() else wanted


def _existing(moment: datetime, step: timedelta) -> datetime:
    while _skipped(moment):
        moment += step
    return moment


def _skipped(moment: datetime) -> bool:
    return moment.astimezone(UTC).astimezone(moment.tzinfo) != moment
