"""Seven days of runs and coming firings, and each destination's condition."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from onetake.config.pipeline import PipelineSection
from onetake.ledger import Ledger
from onetake.ledger.destinations import Condition
from onetake.ledger.overview import Card
from onetake.model.cron import firings
from onetake.model.gate import Availability, Rules, obstacle
from onetake.publishing.platforms.settings import DestinationSection

WEEK = dt.timedelta(days=7)
_DAYS_BEFORE_TODAY = 4
_LATEST_RUNS = 6
_HORIZONS = (WEEK, 10 * WEEK, 420 * WEEK)
"""Tried in turn, since most schedules fire soon. The last finds any 29 February."""


@dataclass(frozen=True)
class Cell:
    day: dt.date
    cards: list[Card]
    firing: dt.datetime | None


@dataclass(frozen=True)
class Row:
    pipeline: str | None
    """None for finished files."""
    paused: bool
    next_firing: dt.datetime | None
    cells: list[Cell]


@dataclass(frozen=True)
class Week:
    today: dt.date
    days: list[dt.date]
    rows: list[Row]
    elsewhere: list[Card]
    """Runs that changed lately and belong to other weeks, such as one started with `--date`."""


@dataclass(frozen=True)
class Gauge:
    label: str
    used: int
    limit: int | None


@dataclass(frozen=True)
class DestinationStatus:
    kind: str
    condition: Condition
    gauges: list[Gauge]
    reopens: dt.datetime | None


def build_week(
    ledger: Ledger,
    zone: ZoneInfo,
    pipelines: Mapping[str, PipelineSection],
    watches_folders: bool,
    first: dt.date | None,
) -> Week:
    overview, now = ledger.overview, ledger.now()
    today = now.astimezone(zone).date()
    first = first or today - dt.timedelta(days=_DAYS_BEFORE_TODAY)
    days = [first + dt.timedelta(days=offset) for offset in range(WEEK.days)]
    start, end = _midnight(first, zone), _midnight(first + WEEK, zone)

    cards = overview.between(start, end)
    placed = defaultdict(list)
    for card in cards:
        placed[card.pipeline, card.date or card.created_at.astimezone(zone).date()].append(card)

    stopped, started = ledger.schedules.stopped(), overview.started_from(today)

    def row(name: str | None) -> Row:
        cron = pipelines[name].schedule if name and name in pipelines else None
        if paused := bool(cron) and name in stopped:
            cron = None
        coming = firings(cron, zone, max(now, start), end) if cron and end > now else []
        by_day = {firing.astimezone(zone).date(): firing for firing in coming}
        taken = {day for pipeline, day in started if pipeline == name}
        cells = [Cell(day, placed[name, day], by_day.get(day)) for day in days]
        return Row(name, paused, _next_firing(cron, zone, now, taken) if cron else None, cells)

    # A pipeline that has left the configuration keeps its row while it has runs to show.
    names = [*pipelines, *(card.pipeline for card in cards)]
    rows = [row(name) for name in dict.fromkeys([*names, None] if watches_folders else names)]
    shown = {card.id for card in cards}
    latest = overview.latest(_LATEST_RUNS) if today in days else []
    return Week(today, days, rows, [card for card in latest if card.id not in shown])


def suggested_pipeline(pipelines: Mapping[str, PipelineSection]) -> str | None:
    """For the hint on an empty week: one whose source does not depend on fresh news."""
    for name, section in pipelines.items():
        source = section.source
        if source.kind in ("tips", "promo") or getattr(source, "tell", None) == "history":
            return name
    return None


def destination_statuses(
    ledger: Ledger, sections: Mapping[str, DestinationSection], rules: Callable[[str], Rules]
) -> list[DestinationStatus]:
    now, found = ledger.now(), []
    for name, section in sections.items():
        condition = ledger.destinations.condition(name)
        sends = ledger.overview.recent_sends(name)
        gauges = [
            Gauge("Last 24 hours", condition.sent_in_a_day, section.daily_cap),
            Gauge("Last 31 days", condition.sent_in_a_month, section.monthly_cap),
        ]
        if quota := section.quota:
            reset = _midnight(now.astimezone(quota.zone).date(), quota.zone)
            used = sum(at >= reset for at in sends)
            gauges.append(Gauge("Upload quota today", used, quota.uploads))
        availability = Availability(closed_until=condition.closed_until, uses=sends)
        wait = obstacle(availability, rules(name), now)
        found.append(
            DestinationStatus(section.kind, condition, gauges, wait.until if wait else None)
        )
    return found


def _next_firing(
    cron: str, zone: ZoneInfo, now: dt.datetime, taken: Container[dt.date | None]
) -> dt.datetime | None:
    """The first whose slot has no run yet."""
    coming = (each for horizon in _HORIZONS for each in firings(cron, zone, now, now + horizon))
    return next((each for each in coming if each.astimezone(zone).date() not in taken), None)


def _midnight(day: dt.date, zone: ZoneInfo) -> dt.datetime:
    return dt.datetime.combine(day, dt.time(), zone)
