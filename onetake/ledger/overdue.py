"""Finds runs that are overdue or have no workflow, and raises alerts that say why."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from sqlalchemy import Select, func, select
from sqlalchemy.orm import selectinload

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import paused
from onetake.ledger.journal import raise_alert, record, resolve_alerts
from onetake.ledger.schedules import scheduled
from onetake.ledger.tables import AlertRow, EventRow, PostRow, RunRow, WakeupRow
from onetake.model.journal import DERIVED
from onetake.model.names import CORE, CORE_QUEUE, RENDER, RENDER_QUEUE, publish_queue
from onetake.model.post import PostState
from onetake.model.run import UNFINISHED, UNMADE, RunState

_STRANDED, _OVERDUE = "stranded", "overdue"
_NO_WORKER, _WAITING, _REMOVED = "no_worker", "waiting", "removed"


@dataclass(frozen=True)
class _Cause:
    text: str
    remedy: str
    known: bool
    """It needs no new alert: one is open already, or a person caused it."""
    kind: str = _WAITING


def no_worker(name: str) -> str:
    queue = {CORE: CORE_QUEUE, RENDER: RENDER_QUEUE}.get(name) or publish_queue(name)
    return f"No worker is on the task queue {queue}."


class Overdue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def unfinished(self) -> dict[str, list[str]]:
        """The runs that should have an open workflow, each with its posts that have work."""
        with self._database.read() as tx:
            runs = tx.scalars(_with_work().options(selectinload(RunRow.posts)))
            return {run.id: [name for name, post in run.posts.items() if post.due] for run in runs}

    def known_stranded(self) -> set[str]:
        alerts = select(AlertRow.run_id).filter_by(kind=_STRANDED, resolved_at=None)
        with self._database.read() as tx:
            return set(filter(None, tx.scalars(alerts)))

    def report_stranded(self, run_id: str) -> None:
        with self._database.write() as tx:
            # Its workflow may have finished it since the list was made.
            run = tx.scalar(_with_work().where(RunRow.id == run_id))
            if run and not _alerted(tx, run_id, None, _STRANDED):
                text = f"{run_id} is {run.state.replace('_', ' ')}, but has no open workflow."
                record(tx, f"watchdog.{_STRANDED}", text, run_id=run_id)
                raise_alert(tx, _STRANDED, text, f"onetake retry {run_id}", run_id=run_id)

    def resolve_stranded(self, run_id: str) -> None:
        with self._database.write() as tx:
            resolve_alerts(tx, run_id=run_id, kinds=[_STRANDED])

    def diagnose(self, deadline: timedelta, workers: Collection[str]) -> None:
        """Explain each scheduled slot that is past its deadline.

        A slot that has ended, rejected or failed, raised its own alert as it did.
        """

        def explain(run_id: str, tx: Transaction) -> None:
            if _is_overdue(tx, run := tx.get_one(RunRow, run_id), deadline):
                _report(tx, run, list(_causes(tx, run, workers)))

        unended = select(RunRow).where(RunRow.state.in_(UNFINISHED), RunRow.pipeline.is_not(None))
        with self._database.read() as tx:
            overdue = [run.id for run in tx.scalars(unended) if _is_overdue(tx, run, deadline)]
        for run_id in overdue:
            self._database.write_if_needed(partial(explain, run_id))

    def report_unserved(self, deadline: timedelta, workers: Collection[str]) -> None:
        """A user's file has no deadline and never expires, so this is its only alert."""
        waiting = select(PostRow.destination).distinct().filter_by(due=True).join(PostRow.run)
        waiting = waiting.where(RunRow.pipeline.is_(None))
        told = select(AlertRow.kind).filter_by(resolved_at=None)

        def report(tx: Transaction) -> None:
            names = set(tx.scalars(waiting.where(RunRow.created_at < tx.now - deadline)))
            needed = {name for name in names if not paused(tx, name)}
            if needed:
                needed.add(CORE)
            absent = {f"{_NO_WORKER}:{name}": name for name in needed.difference(workers)}
            for kind, name in absent.items():
                text = f"Files wait to be published. {no_worker(name)}"
                raise_alert(tx, kind, text, _missing_worker(name).remedy)
            before = tx.scalars(told.where(AlertRow.kind.startswith(f"{_NO_WORKER}:")))
            resolve_alerts(tx, kinds=set(before) - absent.keys())

        self._database.write_if_needed(report)

    def report_removed(self, served: Collection[str]) -> None:
        """Posts to a destination that no host has any more. Nothing sends or expires them."""
        waiting = select(PostRow.destination, func.min(PostRow.run_id), func.count())
        waiting = waiting.filter_by(due=True).where(PostRow.destination.not_in(served))
        told = select(AlertRow.kind).filter_by(resolved_at=None)

        def report(tx: Transaction) -> None:
            over = set(tx.scalars(told.where(AlertRow.kind.startswith(f"{_REMOVED}:"))))
            for name, first, count in tx.execute(waiting.group_by(PostRow.destination)).all():
                runs = f"{first} and {count - 1} more wait" if count > 1 else f"{first} waits"
                text = f"{runs} for {name}, which is not in the configuration."
                remedy = f"onetake cancel {first}  # or add that account as a destination again"
                raise_alert(tx, kind := f"{_REMOVED}:{name}", text, remedy)
                over.discard(kind)
            resolve_alerts(tx, kinds=over)

        self._database.write_if_needed(report)


def _with_work() -> Select[RunRow]:
    """Leaves out runs with a wake-up, whose workflow is about to start."""
    ids = select(RunRow.id).where(RunRow.state.in_(UNMADE))
    return select(RunRow).where(
        RunRow.id.in_(ids.union(select(PostRow.run_id).filter_by(due=True))),
        RunRow.id.not_in(select(WakeupRow.run_id)),
    )


def _last_change(tx: Transaction, run: RunRow) -> EventRow:
    changes = select(func.max(EventRow.id)).filter_by(run_id=run.id, kind=f"run.{run.state}")
    return tx.get_one(EventRow, tx.scalar(changes))


def _is_overdue(tx: Transaction, run: RunRow, deadline: timedelta) -> bool:
    """A change of state, such as an approval or a retry, starts the deadline again."""
    if run.state.ended or not run.pipeline or _last_change(tx, run).at + deadline > tx.now:
        return False
    return run.date in scheduled(tx, run.pipeline, tx.now - deadline)


def _causes(tx: Transaction, run: RunRow, workers: Collection[str]) -> Iterator[_Cause]:
    status = f"onetake status {run.id}"
    if _alerted(tx, run.id, None, _STRANDED):
        yield _Cause("It has no open workflow.", f"onetake retry {run.id}", known=True)
    elif run.state is RunState.AWAITING_APPROVAL:
        known = _alerted(tx, run.id, None, run.state)
        yield _Cause("It waits for a person to approve it.", f"onetake approve {run.id}", known)
    elif run.state is RunState.MAKING:
        yield from (_missing_worker(name) for name in (CORE, RENDER) if name not in workers)
        if CORE in workers and RENDER in workers:
            yield _Cause(_making(run), status, known=False)
    else:
        for name, post in run.posts.items():
            if post.announcement or post.state.ended:
                continue
            text = f"Its post to {name} is {post.state}. {post.reason or ''}".strip()
            if paused(tx, name):
                yield _Cause(f"Publishing to {name} is paused.", "onetake resume", known=True)
            elif post.due and name not in workers:
                yield _missing_worker(name)
            elif post.state is PostState.QUEUED and CORE not in workers:
                yield _missing_worker(CORE)
            else:
                told = any(_alerted(tx, None, name, kind) for kind in DERIVED)
                closed = post.state is PostState.DEFERRED and told
                yield _Cause(text, status, known=closed or _alerted(tx, run.id, name))


def _missing_worker(name: str) -> _Cause:
    return _Cause(no_worker(name), f"onetake worker --only {name}", False, _NO_WORKER)


def _making(run: RunRow) -> str:
    if not run.facts:
        return "It is still gathering its facts."
    rejected = [attempt for attempt in run.attempts if attempt.outcome == "rejected"]
    if not rejected:
        return "It is still on its first attempt."
    return f"Attempt {rejected[-1].number} was rejected: {' '.join(rejected[-1].verdict.messages)}"


def _report(tx: Transaction, run: RunRow, causes: list[_Cause]) -> None:
    """The diagnosis always goes in the run's timeline. Only a new cause raises an alert."""
    news = [cause for cause in causes if not cause.known]
    if not news:
        resolve_alerts(tx, run_id=run.id, kinds=[_OVERDUE])
    since = EventRow.id > _last_change(tx, run).id
    told = select(EventRow.kind).filter_by(run_id=run.id).where(since)
    # Report a missing worker even if the slot was already reported as waiting.
    if any(cause.kind == _NO_WORKER for cause in causes):
        kind, same = _NO_WORKER, EventRow.kind == f"watchdog.{_NO_WORKER}"
    else:
        kind, same = _WAITING, EventRow.kind.startswith("watchdog.")
    if tx.scalar(told.where(same).limit(1)):
        return
    text = " ".join(dict.fromkeys((f"{run.id} is overdue.", *(cause.text for cause in causes))))
    record(tx, f"watchdog.{kind}", text, run_id=run.id)
    if news:
        raise_alert(tx, _OVERDUE, text, news[0].remedy, run_id=run.id)


def _alerted(
    tx: Transaction, run_id: str | None, destination: str | None, kind: str | None = None
) -> bool:
    alerts = select(AlertRow.kind).filter_by(
        run_id=run_id, destination=destination, resolved_at=None
    )
    return any(kind in (None, each) for each in tx.scalars(alerts))
