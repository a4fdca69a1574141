"""Prevents repeat posts from a restored or replaced ledger, which may lack recent ones."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import func, select, update

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import EVERYWHERE, destination_row
from onetake.ledger.journal import raise_alert, record, resolve_alerts, wake
from onetake.ledger.restarts import request_restart
from onetake.ledger.schedules import expect_from_now
from onetake.ledger.tables import AlertRow, DestinationRow, PostRow, RunRow, SendRow
from onetake.ledger.transitions import move_post, move_run
from onetake.model.post import PostState
from onetake.model.run import UNFINISHED, RunState

_MAY_HAVE_GONE_OUT = "It may have gone out after the backup that was restored. Check there."
_RESTORED = "restored"


def pause_after_restore(tx: Transaction, taken_at: datetime) -> str:
    """Returns the alert's text."""
    tx.execute(update(DestinationRow).values(place=None))
    request_restart(tx)
    when = f"{taken_at:%Y-%m-%d %H:%M %Z}"
    return pause_everywhere(
        tx, f"The ledger was restored from a backup of {when}, and knows of no later post"
    )


def pause_after_takeover(database: Database) -> None:
    with database.write() as tx:
        pause_everywhere(
            tx, "Temporal knew another ledger, which may have made posts that this one lacks"
        )
        expect_from_now(tx)
        request_restart(tx)


def pause_if_runs_missing(database: Database, finished: Mapping[str, datetime]) -> None:
    """Pause if the ledger lacks a run that Temporal completed. `finished` has their end times."""

    def compare(tx: Transaction) -> None:
        told_at = last_told_behind(tx)
        for run_id, ended_at in finished.items():
            if (not told_at or told_at < ended_at) and not tx.get(RunRow, run_id):
                cause = f"The ledger is new or an old copy: it lacks {run_id}, which Temporal ran"
                pause_everywhere(tx, cause)
                expect_from_now(tx)
                request_restart(tx)
                return

    database.write_if_needed(compare)


def pause_everywhere(tx: Transaction, cause: str) -> str:
    """Tell the owner that the ledger may lack posts. Returns the alert's text."""
    text = (
        f"{cause}, so publishing is paused everywhere. With onetake running, compare `onetake "
        "status` with each platform, and `onetake cancel` every waiting run that has gone out."
    )
    everywhere = destination_row(tx, EVERYWHERE)
    everywhere.paused, everywhere.place = True, tx.place()
    record(tx, "destination.paused", text)
    resolve_alerts(tx, kinds=[_RESTORED])
    raise_alert(tx, _RESTORED, text, "onetake resume")
    # Temporal may have finished these since, or have been lost with the ledger.
    for run in _unfinished_runs(tx):
        wake(tx, run.id)
    return text


def last_told_behind(tx: Transaction) -> datetime | None:
    """When the owner was last told that the ledger may lack posts."""
    return tx.scalar(select(func.max(AlertRow.raised_at)).filter_by(kind=_RESTORED))


def hold_unfinished(tx: Transaction, taken_at: datetime) -> list[str]:
    """Hold every post that may have gone out since the backup. Returns the runs concerned."""
    expect_from_now(tx)
    doubted = []
    for run in _unfinished_runs(tx):
        unsent = [post for post in run.posts.values() if not post.state.ended and not post.receipt]
        for post in unsent:
            _hold(tx, post, taken_at)
        if not run.posts:
            remedy = f"onetake retry {run.id}  # only if it did not go out"
            move_run(tx, run, RunState.CANCELLED, _MAY_HAVE_GONE_OUT, remedy=remedy)
        if unsent or not run.posts:
            doubted.append(run.id)
    return doubted


def _unfinished_runs(tx: Transaction) -> list[RunRow]:
    unfinished = RunRow.state.in_(UNFINISHED)
    query = select(RunRow).where(unfinished | RunRow.posts.any(PostRow.due)).order_by(RunRow.id)
    return list(tx.scalars(query))


def _hold(tx: Transaction, post: PostRow, taken_at: datetime) -> None:
    if not post.open_sends:
        # Record a claim of unknown outcome, for a send that the backup may lack.
        post.sends.append(SendRow(claimed_at=taken_at, quiet_at=tx.now))
        tx.flush()
        # Only a ticket that was claimed can be looked up.
        post.ticket, post.looked_enough = None, True
    post.resumable = False
    move_post(tx, post, PostState.HELD, _MAY_HAVE_GONE_OUT)
