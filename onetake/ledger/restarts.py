"""The ledger's half of restarting workflows that an earlier release or another ledger began."""

from sqlalchemy import delete, select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.journal import wake
from onetake.ledger.tables import PostRow, RestartRow, RunRow
from onetake.model.names import PostRef
from onetake.model.run import UNMADE

_WITH_WORK = (
    select(RunRow)
    .where(RunRow.state.in_(UNMADE) | RunRow.posts.any(PostRow.due))
    .order_by(RunRow.created_at)
)


def request_restart(tx: Transaction) -> None:
    """Temporal's workflows may remember runs, posts and steps that this ledger lacks."""
    tx.merge(RestartRow(revision="replaced"))


class Restarts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pending(self) -> bool:
        with self._database.read() as tx:
            return tx.scalar(select(RestartRow).limit(1)) is not None

    def workflow_ids(self) -> set[str]:
        """Those of the runs that have work, and of their posts."""
        with self._database.read() as tx:
            runs = tx.scalars(_WITH_WORK).all()
            posts = (PostRef(run_id=run.id, destination=name) for run in runs for name in run.posts)
            return {run.id for run in runs} | {post.id for post in posts}

    def finish(self) -> None:
        """The old workflows have ended. Leave a wake-up for each run that has work."""
        with self._database.write() as tx:
            tx.execute(delete(RestartRow))
            for run in tx.scalars(_WITH_WORK).all():
                wake(tx, run.id)
