"""Seven days of runs and coming firings, and each destination's condition."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from onetake.config.channel import Channel
from onetake.ledger.destinations import EVERYWHERE, Condition
from onetake.ledger.overview import Card
from onetake.model.cron import firings
from onetake.model.gate import Lane, obstacle

WEEK = dt.timedelta(days=7)
_DAYS_BEFORE_TODAY = 4
_LATEST_RUNS = 6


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
class Outlet:
    kind: str
    condition: Condition
    gauges: list[Gauge]
    reopens: dt.datetime | None


def build_week(channel: Channel, first: dt.date | None) -> Week:
    config, overview = channel.config, channel.ledger.overview
    zone, now = config.timezone, channel.ledger.now()
    today = now.astimezone(zone).date()
    first = first or today - dt.timedelta(days=_DAYS_BEFORE_TODAY)
    days = [first + dt.timedelta(days=offset) for offset in range(WEEK.days)]
    start, end = _midnight(first, zone), _midnight(first + WEEK, zone)

    cards = overview.between(start, end)
    placed = defaultdict(list)
    for card in cards:
        placed[card.pipeline, card.date or card.created_at.astimezone(zone).date()].append(card)

    excused = channel.ledger.schedules.excused()

    def row(name: str | None) -> Row:
        cron = config.pipelines[name].schedule if name in config.pipelines else None
        if paused := bool(cron) and name in excused:
            cron = None
        coming = firings(cron, zone, max(now, start), end) if cron and end > now else []
        by_day = {firing.astimezone(zone).date(): firing for firing in coming}
        soonest = firings(cron, zone, now, now + WEEK)[:1] if cron else []
        cells = [Cell(day, placed[name, day], by_day.get(day)) for day in days]
        return Row(name, paused, soonest[0] if soonest else None, cells)

    # A pipeline that has left the configuration keeps its row while it has runs to show.
    names = [*config.pipelines, *(card.pipeline for card in cards)]
    rows = [row(name) for name in dict.fromkeys([*names, None] if config.watch else names)]
    shown = {card.id for card in cards}
    latest = overview.latest(_LATEST_RUNS) if today in days else []
    return Week(today, days, rows, [card for card in latest if card.id not in shown])


def outlets(channel: Channel) -> list[Outlet]:
    overview, now = channel.ledger.overview, channel.ledger.now()
    found = []
    for name, section in channel.config.destinations.items():
        condition = channel.ledger.destinations.condition(name)
        sends = overview.recent_sends(name)
        gauges = [
            Gauge("Last 24 hours", condition.sent_in_a_day, section.daily_cap),
            Gauge("Last 31 days", condition.sent_in_a_month, section.monthly_cap),
        ]
        if quota := section.quota:
            reset = _midnight(now.astimezone(quota.zone).date(), quota.zone)
            used = sum(at >= reset for at in sends)
            gauges.append(Gauge("Upload quota today", used, quota.uploads))
        lane = Lane(closed_until=condition.closed_until, uses=sends)
        wait = obstacle(lane, channel.config.rules(name), now)
        found.append(Outlet(section.kind, condition, gauges, wait.until if wait else None))
    return found


def paused_everywhere(channel: Channel) -> bool:
    return channel.ledger.destinations.condition(EVERYWHERE).paused


def _midnight(day: dt.date, zone: ZoneInfo) -> dt.datetime:
    return dt.datetime.combine(day, dt.time(), zone)
