"""Keeps two pipelines from telling one account the same thing."""

from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, or_, select
from sqlalchemy.orm import aliased

from onetake.ledger.database import Transaction
from onetake.ledger.destinations import names_of
from onetake.ledger.journal import raise_alert
from onetake.ledger.tables import PostRow, RunRow, SendRow
from onetake.ledger.transitions import move_post
from onetake.model.post import PostState

_WINDOW = timedelta(days=30)
_TOLD_THE_SAME = (
    select(RunRow.id)
    .join(SendRow, SendRow.run_id == RunRow.id)
    .where(
        (RunRow.narration == bindparam("narration")) | (RunRow.material == bindparam("material")),
        RunRow.pipeline != bindparam("pipeline"),
        SendRow.destination.in_(bindparam("names")),
        SendRow.claimed_at > bindparam("since"),
        SendRow.outcome.is_(None) | (SendRow.outcome == "posted"),
    )
    .limit(1)
)


def told_by_another(tx: Transaction, post: PostRow) -> str | None:
    """Another pipeline's run that lately told this account the same, or may have."""
    run = post.run
    if post.announcement or not run.narration:
        return None
    told = {"narration": run.narration, "material": run.material, "pipeline": run.pipeline}
    where = {"names": names_of(tx, post.destination), "since": tx.now - _WINDOW}
    return tx.scalar(_TOLD_THE_SAME, told | where)


def withhold(tx: Transaction, post: PostRow, earlier: str) -> None:
    first, post.run.repeats = post.run.repeats is None, earlier
    reason = f"{earlier} told this account the same within {_WINDOW.days} days."
    move_post(tx, post, PostState.CANCELLED, reason)
    if first:
        text = f"{post.run_id} does not go to {post.destination}: {reason}"
        remedy = f"onetake status {earlier}"
        raise_alert(tx, "retold", text, remedy, run_id=post.run_id, destination=post.destination)


def in_history_of(tx: Transaction, pipeline: str) -> ColumnElement[bool]:
    """A pipeline's own runs, and the earlier runs of any that it was found to repeat.

    So a renamed pipeline of tips loses one day, and does not start its list again.
    """
    other = aliased(RunRow)
    repeats = select(other.pipeline, RunRow.created_at).join(other, other.id == RunRow.repeats)
    found = tx.execute(repeats.where(RunRow.pipeline == pipeline).order_by(RunRow.created_at))
    latest = {name: at for name, at in found}  # noqa: C416 (a Result has `keys`)
    return or_(
        RunRow.pipeline == pipeline,
        *((RunRow.pipeline == name) & (RunRow.created_at <= at) for name, at in latest.items()),
    )
