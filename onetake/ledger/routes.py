"""Stops a waiting post whose destination was taken out of `publish`."""

from sqlalchemy import select

from onetake.ledger.database import Transaction
from onetake.ledger.destinations import names_of
from onetake.ledger.tables import HandledRow, PostRow
from onetake.ledger.transitions import move_post, move_run
from onetake.model.gate import Rules
from onetake.model.post import PostState
from onetake.model.run import RunState


def no_longer_listed(tx: Transaction, post: PostRow, rules: Rules) -> bool:
    """A section that is gone may only have been renamed, so it stops nothing."""
    if post.run.pipeline:
        lists = [rules.pipelines.get(post.run.pipeline)]
    elif post.watched:
        folders = tx.scalars(select(HandledRow.folder).filter_by(run_id=post.run_id))
        lists = [rules.folders.get(name) for name in folders]
    else:
        return False
    names = set(names_of(tx, post.destination))
    return all(each is not None and names.isdisjoint(each) for each in lists)


def cancel_unlisted(tx: Transaction, post: PostRow) -> None:
    """The owner asked for this, so there is an alert only if a slot now goes nowhere."""
    move_post(tx, post, PostState.CANCELLED, "It is no longer in `publish`.")
    if (run := post.run).pipeline and run.state is RunState.CANCELLED:
        remedy = f"onetake retry {run.id}  # with {post.destination} in `publish` again"
        move_run(tx, run, run.state, run.reason, remedy=remedy)
