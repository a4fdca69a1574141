"""When each pipeline was meant to fire, and the days on which it did not.

Temporal forgets when a Schedule was paused or changed, so the ledger's events remember it.
"""

import uuid
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.journal import raise_alert, record, resolve_alerts
from onetake.ledger.tables import AlertRow, EventRow, RunRow
from onetake.ledger.transitions import add_run, move_run
from onetake.model.cron import firings
from onetake.model.names import Slot
from onetake.model.run import RunState
from onetake.model.schedule import schedule_id

_OWNER = "schedule.owner"
_SET, _PAUSED, _STOPPED = _CHANGES = "schedule.set", "schedule.paused", "schedule.stopped"
_LOOK_BACK = timedelta(days=90)
_SAME_OUTAGE = timedelta(hours=1)
"""A slot that starts this soon after the alert is part of catching up, and does not end it."""
_DAYS_NAMED = 14


class ScheduleHistory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def owner(self) -> str:
        """The ID in the memo of this channel's Schedules. It is created on first use."""
        stored = select(EventRow.text).filter_by(run_id=None, kind=_OWNER)

        def find_or_make(tx: Transaction) -> str:
            if (mark := tx.scalar(stored)) is None:
                record(tx, _OWNER, mark := uuid.uuid4().hex)
            return mark

        return self._database.write_if_needed(find_or_make)

    def expected(self) -> set[str]:
        """The pipelines that are meant to fire."""
        with self._database.read() as tx:
            return set(_periods(tx))

    def stopped(self) -> set[str]:
        """The pipelines whose Schedule was last seen paused or removed."""
        with self._database.read() as tx:
            return {name for name, kind in _last_changes(tx).items() if kind != _SET}

    def paused(self) -> set[str]:
        """The pipelines whose Schedule was last seen paused."""
        with self._database.read() as tx:
            return {name for name, kind in _last_changes(tx).items() if kind == _PAUSED}

    def expect(self, pipeline: str, cron: str, zone: ZoneInfo) -> None:
        text = f"{pipeline} {zone.key} {cron}"
        with self._database.write() as tx:
            periods = _periods(tx).get(pipeline)
            if not periods or periods[-1].text != text:
                record(tx, _SET, text)
                resolve_alerts(tx, kinds=[_still_paused(pipeline)])

    def record_pause(self, pipeline: str) -> None:
        with self._database.write() as tx:
            if _last_changes(tx).get(pipeline) != _PAUSED:
                record(tx, _PAUSED, pipeline)
                resolve_alerts(tx, kinds=[_kind(pipeline)])

    def stop_expecting(self, pipeline: str) -> None:
        """A person has removed its Schedule."""
        with self._database.write() as tx:
            if _last_changes(tx).get(pipeline) in (_SET, _PAUSED):
                record(tx, _STOPPED, pipeline)
                resolve_alerts(tx, kinds=[_kind(pipeline), _still_paused(pipeline)])

    def report_still_paused(self, pipeline: str) -> None:
        """The owner may have ended the pause since the ledger saw it, as after an old backup."""
        name = schedule_id(pipeline)
        text = f"Temporal had lost the Schedule {name}. It is back, and paused as it was last seen."
        remedy = f"temporal schedule toggle --schedule-id {name} --unpause"
        with self._database.write() as tx:
            raise_alert(tx, _still_paused(pipeline), text, remedy)

    def skip_late(self, slot: Slot, reason: str, deadline: timedelta) -> bool:
        """False, with nothing changed, if the slot exists."""
        with self._database.write() as tx:
            if tx.get(RunRow, slot.id):
                return False
            run = RunRow(id=slot.id, pipeline=slot.pipeline, date=slot.date, state=RunState.MAKING)
            text = f"Its firing came too late: {reason}. `{_remedy(slot)}` makes it all the same."
            move_run(tx, add_run(tx, run), RunState.SKIPPED, text)
            run.fired_late = True
            why = "A firing that comes late, after an outage or from a backfill, is skipped."
            _report(tx, slot.pipeline, why, deadline)
            return True

    def needs_report(self, pipeline: str, deadline: timedelta) -> bool:
        with self._database.read() as tx:
            return bool(_open_alert(tx, pipeline) or _missed(tx, pipeline, deadline))

    def report(self, pipeline: str, why: str, deadline: timedelta) -> None:
        self._database.write_if_needed(lambda tx: _report(tx, pipeline, why, deadline))


def scheduled(
    tx: Transaction, pipeline: str, end: datetime, start: datetime | None = None
) -> set[date]:
    """The days whose firing was due before `end`."""
    days = set()
    start = max(filter(None, (start, tx.now - _LOOK_BACK)))
    for period in reversed(_periods(tx).get(pipeline, ())):
        _, zone, cron = period.text.split(" ", 2)
        days |= {each.date() for each in firings(cron, ZoneInfo(zone), max(period.at, start), end)}
        end = min(end, period.at)
    return days


def expect_from_now(tx: Transaction) -> None:
    """Report no earlier day as missed: a restored ledger may lack videos that went out."""
    for pipeline, periods in _periods(tx).items():
        record(tx, _STOPPED, pipeline)
        record(tx, _SET, periods[-1].text)


def _periods(tx: Transaction) -> dict[str, list[EventRow]]:
    """Each pipeline's cron lines since it was last stopped, oldest first."""
    periods: dict[str, list[EventRow]] = {}
    for change in _changes(tx):
        if change.kind == _SET:
            periods.setdefault(change.text.split()[0], []).append(change)
        else:
            periods.pop(change.text, None)
    return periods


def _last_changes(tx: Transaction) -> dict[str, str]:
    """The kind of each pipeline's latest change."""
    return {change.text.split()[0]: change.kind for change in _changes(tx)}


def _changes(tx: Transaction) -> Iterable[EventRow]:
    changes = select(EventRow).where(EventRow.run_id.is_(None), EventRow.kind.in_(_CHANGES))
    return tx.scalars(changes.order_by(EventRow.id))


def _missed(tx: Transaction, pipeline: str, deadline: timedelta) -> list[date]:
    """Days since the last alert closed that never started, or were skipped as late."""
    closed = tx.scalar(select(func.max(AlertRow.resolved_at)).filter_by(kind=_kind(pipeline)))
    since = closed or tx.now - _LOOK_BACK
    due = scheduled(tx, pipeline, tx.now - deadline, since - deadline)
    days = select(RunRow.date).filter_by(pipeline=pipeline)
    begun = tx.scalars(days.where(RunRow.date.in_(due)))
    late = tx.scalars(days.where(RunRow.fired_late, RunRow.created_at > since))
    return sorted(due.difference(begun).union(filter(None, late)))


def _report(tx: Transaction, pipeline: str, why: str, deadline: timedelta) -> None:
    """All the days that one outage misses share one alert."""
    alert = _open_alert(tx, pipeline)
    if alert and (recovered := _first_start(tx, pipeline, alert.raised_at + _SAME_OUTAGE)):
        # Whatever has been missed since then gets a new alert.
        alert.resolved_at, alert = recovered, None
    if not (days := _missed(tx, pipeline, deadline)):
        resolve_alerts(tx, kinds=[_kind(pipeline)])
        return
    latest = Slot(pipeline=pipeline, date=days[-1])
    summary = f"{latest.id} has no video{_others(days[:-1])}."
    if alert:
        # Keep the cause that was found first, and send no second alert.
        alert.text = f"{summary} {alert.text.partition('. ')[2]}"
        alert.remedy = _remedy(latest)
    else:
        raise_alert(tx, _kind(pipeline), f"{summary} {why}", _remedy(latest))


def _others(days: Sequence[date]) -> str:
    named = ", ".join(map(str, days))
    if len(days) > _DAYS_NAMED:
        named = f"{len(days)} earlier days, from {days[0]}"
    return named and f", and there is none for {named}"


def _first_start(tx: Transaction, pipeline: str, after: datetime) -> datetime | None:
    starts = select(func.min(RunRow.created_at)).filter_by(pipeline=pipeline)
    return tx.scalar(starts.where(RunRow.created_at > after, ~RunRow.fired_late))


def _open_alert(tx: Transaction, pipeline: str) -> AlertRow | None:
    return tx.scalar(select(AlertRow).filter_by(kind=_kind(pipeline), resolved_at=None))


def _kind(pipeline: str) -> str:
    return f"missed:{pipeline}"


def _still_paused(pipeline: str) -> str:
    return f"still_paused:{pipeline}"


def _remedy(slot: Slot) -> str:
    return f"onetake run {slot.pipeline} --date {slot.date}"
