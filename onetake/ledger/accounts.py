"""Which account each destination's name stands for. History stays with the account."""

from collections.abc import Collection
from itertools import count

from sqlalchemy import ColumnElement, delete, insert, literal, select, update

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import (
    destination_row,
    destination_rows,
    drop_destination,
    names_of,
    wake_posts,
)
from onetake.ledger.journal import record, resolve_alerts, wake
from onetake.ledger.tables import (
    AlertRow,
    DestinationRow,
    EventRow,
    PartRow,
    PostRow,
    ResultRow,
    RunRow,
    SendRow,
)
from onetake.ledger.transitions import move_post, settle
from onetake.model.names import PostRef
from onetake.model.post import FollowUp, PostState

_UNTRACKED = {"synchronize_session": False}


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def unidentified(self, names: Collection[str]) -> list[str]:
        """Those whose account is not known, or has history under a name that is gone."""
        with self._database.read() as tx:
            accounts = {row.name: row.account for row in tx.scalars(select(DestinationRow))}
        left = {account for name, account in accounts.items() if name not in names}
        return [name for name in names if accounts.get(name) in {None, *left}]

    def identify(self, name: str, account: str, configured: Collection[str]) -> None:
        """Record whose keys the destination has now."""

        def note(tx: Transaction) -> None:
            row = destination_row(tx, name)
            if row.account not in (None, account):
                _set_aside(tx, row)
            row.account = account
            take_over_former_names(tx, row, configured)

        self._database.write_if_needed(note)

    def needs_no_workflow(self, ref: PostRef) -> bool:
        """Whether the run's post is now under another name, or has ended."""
        with self._database.read() as tx:
            run = tx.get(RunRow, ref.run_id)
            if run is None or not run.posts:
                return False
            post = run.posts.get(ref.destination)
            return post is None or (post.state.ended and not post.due)


def take_over_former_names(
    tx: Transaction, row: DestinationRow, configured: Collection[str]
) -> None:
    for name in names_of(tx, row.name):
        if name not in configured:
            _rename(tx, destination_row(tx, name), row)


def _rename(tx: Transaction, former: DestinationRow, row: DestinationRow) -> None:
    old, new = former.name, row.name
    row.paused, former.paused = row.paused or former.paused, False
    row.last_turn_at = max(filter(None, (row.last_turn_at, former.last_turn_at)), default=None)
    if former.closed_until and not row.closed_until:
        row.closed_until, row.closed_reason = former.closed_until, former.closed_reason
        row.needs_person = former.needs_person

    in_both = select(RunRow).where(*(RunRow.posts.any(destination=name) for name in (old, new)))
    staying = [run.id for run in tx.scalars(in_both).all() if not _keep_one(tx, run, old, new)]
    _move_posts(tx, old, new, PostRow.run_id.not_in(staying))
    _rename_alerts(tx, old, new, AlertRow.run_id.is_(None))
    for run in tx.scalars(select(RunRow).where(RunRow.route.is_not(None))):
        assert run.route
        targets = {new if each.name == old else each.name: each for each in run.route.targets}
        renamed = tuple(each.model_copy(update={"name": name}) for name, each in targets.items())
        run.route = run.route.model_copy(update={"targets": renamed})
    for part in tx.scalars(select(PartRow)):
        part.waits_on = tuple(new if name == old else name for name in part.waits_on)
    if not staying:
        drop_destination(tx, old)
        record(tx, "destination.renamed", f"It was called {old}.", destination=new)


def _keep_one(tx: Transaction, run: RunRow, old: str, new: str) -> bool:
    """Of a run's posts under both names, drop one that was never sent. False if both were."""
    unsent = (post for post in (run.posts[new], run.posts[old]) if not post.sends)
    spare = [post for post in unsent if not post.receipt]
    if not spare:
        return False
    dropped = next((post for post in spare if post.state.abandoned), spare[0])
    kept = old if dropped.destination == new else new
    subject = {"run_id": run.id, "destination": dropped.destination}
    resolve_alerts(tx, run_id=run.id, destination=dropped.destination)
    tx.execute(update(EventRow).filter_by(**subject).values(destination=kept))
    tx.execute(delete(PostRow).filter_by(**subject))
    tx.expire(run)
    settle(tx, run)
    wake(tx, run.id)
    return True


def _set_aside(tx: Transaction, row: DestinationRow) -> None:
    """The name stands for another account now. What reached the old one moves to `name~1`."""
    name = row.name
    aside = next(each for n in count(1) if (each := f"{name}~{n}") not in destination_rows(tx))
    earlier = destination_row(tx, aside)
    earlier.account, earlier.paused = row.account, row.paused
    maybe_sent = PostRow.sends.any(SendRow.outcome.is_(None))
    _move_posts(tx, name, aside, PostRow.receipt.is_not(None) | maybe_sent)
    reason = f"{name} now names another account, so check the earlier one yourself."
    for post in tx.scalars(select(PostRow).filter_by(destination=aside)).all():
        if not post.state.ended:
            move_post(tx, post, PostState.FAILED, reason)
        if post.due:
            post.looked_enough = True
            post.follow_ups = {
                step: FollowUp(state="failed", reason=reason) if each.state == "pending" else each
                for step, each in post.follow_ups.items()
            }
            settle(tx, post.run)
    # An upload that was begun belongs to the old account.
    tx.execute(update(PostRow).filter_by(destination=name).values(ticket=None))
    row.closed_until = row.closed_reason = row.last_turn_at = row.place = row.heard_at = None
    row.needs_person = False
    resolve_alerts(tx, destination=name)
    wake_posts(tx, name)
    text = f"It names another account. Earlier posts are listed under {aside}."
    record(tx, "destination.changed", text, destination=name)


def _move_posts(tx: Transaction, old: str, new: str, which: ColumnElement[bool]) -> None:
    """Sends refer to their post's key, so each post is copied before they move."""
    tx.flush()
    columns = PostRow.__table__.columns
    copy = select(*(literal(new) if each.name == "destination" else each for each in columns))
    source = copy.where(PostRow.destination == old, which)
    tx.execute(insert(PostRow).from_select(columns.keys(), source))
    for run_id in tx.scalars(source.with_only_columns(PostRow.run_id)).all():
        for table in (SendRow, ResultRow, EventRow):
            rows = update(table).filter_by(run_id=run_id, destination=old)
            tx.execute(rows.values(destination=new), execution_options=_UNTRACKED)
        _rename_alerts(tx, old, new, AlertRow.run_id == run_id)
        gone = delete(PostRow).filter_by(run_id=run_id, destination=old)
        tx.execute(gone, execution_options=_UNTRACKED)
    tx.flush()
    tx.expire_all()
    wake_posts(tx, new)


def _rename_alerts(tx: Transaction, old: str, new: str, which: ColumnElement[bool]) -> None:
    for alert in tx.scalars(select(AlertRow).filter_by(destination=old).where(which)):
        alert.destination = new
        program, command, *rest = [*alert.remedy.split(" "), ""]
        words = (new if word == old else word for word in rest)
        alert.remedy = " ".join((program, command, *words)).rstrip()
