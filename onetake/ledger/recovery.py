"""Makes a restored ledger safe, though it has forgotten all that happened after its backup."""

from datetime import datetime

from sqlalchemy import select

from onetake.ledger.database import Transaction
from onetake.ledger.destinations import EVERYWHERE, destination_row
from onetake.ledger.journal import raise_alert, record, resolve_alerts, wake
from onetake.ledger.tables import PostRow, RunRow, SendRow
from onetake.ledger.transitions import move_post, move_run
from onetake.model.post import PostState
from onetake.model.run import RunState

_MAY_HAVE_GONE_OUT = "It may have gone out after the backup that was restored. Check there."


def pause_after_restore(tx: Transaction, taken_at: datetime) -> str:
    """Returns the alert's text."""
    text = (
        f"The ledger was restored from a backup of {taken_at:%Y-%m-%d %H:%M %Z}, and knows of no "
        "later post, so publishing is paused everywhere. Start onetake, compare `onetake status` "
        "with each platform, and `onetake cancel` every waiting run that has already gone out."
    )
    destination_row(tx, EVERYWHERE).paused = True
    record(tx, "destination.paused", text)
    resolve_alerts(tx, kinds=["restored"])
    raise_alert(tx, "restored", text, "onetake resume")
    # Temporal may have finished these since, or have been lost with the ledger.
    for run in _unfinished_runs(tx):
        wake(tx, run.id)
    return text


def doubt_unfinished(tx: Transaction, taken_at: datetime) -> list[str]:
    """Leave to a person whatever may have gone out since. Returns the runs concerned."""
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
    unfinished = RunRow.state.in_([state for state in RunState if not state.ended])
    query = select(RunRow).where(unfinished | RunRow.posts.any(PostRow.due)).order_by(RunRow.id)
    return list(tx.scalars(query))


def _hold(tx: Transaction, post: PostRow, taken_at: datetime) -> None:
    if not post.open_sends:
        # A claim of unknown outcome stands for the send that the ledger may have missed.
        post.sends.append(SendRow(claimed_at=taken_at, quiet_at=tx.now))
        tx.flush()
        # Only a ticket that was claimed can be looked up.
        post.ticket, post.looked_enough = None, True
    post.resumable = False
    move_post(tx, post, PostState.HELD, _MAY_HAVE_GONE_OUT)
