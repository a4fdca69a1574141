"""Approval's deadline, and approval for a slot that already had posts when it was asked for."""

from datetime import timedelta

from sqlalchemy import func, select

from onetake.ledger.database import Transaction
from onetake.ledger.journal import wake
from onetake.ledger.tables import EventRow, RunRow
from onetake.ledger.transitions import cancel_posts, move_run
from onetake.model.errors import InputError
from onetake.model.metadata import Metadata
from onetake.model.run import RunState

_NOT_IN_TIME = "Nobody approved it in time."


def require_approval(tx: Transaction, run: RunRow, within: timedelta | None) -> None:
    """For a run with posts. One that has an `approve_by` and does not wait has been approved."""
    if within and run.approve_by is None:
        run.approve_by = tx.now + within
        reason = "It passed review before its pipeline asked for approval."
        remedy = f"onetake approve {run.id} --attempt {len(run.attempts)}"
        move_run(tx, run, RunState.AWAITING_APPROVAL, reason, remedy=remedy)
        wake(tx, run.id)
    elif lapse(tx, run):
        wake(tx, run.id)


def require_only_video(tx: Transaction, run: RunRow) -> None:
    """An approval that names no attempt must not release a video that replaced the one watched."""
    passed = select(func.count(EventRow.id)).filter_by(run_id=run.id, kind="attempt.passed")
    if (waiting := len(run.attempts)) > 1 and (tx.scalar(passed) or 0) > 1:
        raise InputError(
            f"Not approved: {run.id} has had more than one video. Watch attempt {waiting}, "
            f"and name it: `onetake approve {run.id} --attempt {waiting}`."
        )


def is_overdue(tx: Transaction, run: RunRow) -> bool:
    return run.approve_by is not None and run.approve_by <= tx.now


def lapse(tx: Transaction, run: RunRow) -> bool:
    """Cancel a run whose deadline for approval has passed. False for any other."""
    if run.state is not RunState.AWAITING_APPROVAL or not is_overdue(tx, run):
        return False
    remedy = f"onetake retry {run.id}"
    if run.posts:
        withdraw(tx, run, _NOT_IN_TIME)
        move_run(tx, run, run.state, run.reason or _NOT_IN_TIME, remedy=remedy)
    else:
        move_run(tx, run, RunState.CANCELLED, _NOT_IN_TIME, remedy=remedy)
    return True


def release_posts(tx: Transaction, run: RunRow, edited: Metadata) -> None:
    """A person has approved it, with this text."""
    if edited != run.details:
        for post in run.posts.values():
            if post.receipt or post.open_sends:
                raise InputError(
                    f"Not approved: it has reached {post.destination} with its present text. "
                    "Approve it unchanged, or reject it."
                )
            post.ticket = None
    move_run(tx, run, RunState.PUBLISHING)


def withdraw(tx: Transaction, run: RunRow, reason: str) -> None:
    """Its posts name this video, so they are cancelled, and no other video is made."""
    run.approve_by = None
    move_run(tx, run, RunState.PUBLISHING)
    cancel_posts(tx, run, reason)
