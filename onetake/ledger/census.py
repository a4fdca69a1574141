"""Counts for metrics, each read from an index."""

from sqlalchemy import func, select

from onetake.ledger.database import Database
from onetake.ledger.tables import AlertRow, EventRow, PostRow, RunRow
from onetake.model.post import PostState
from onetake.model.run import RunState
from onetake.model.value import Value


class Census(Value):
    runs: dict[RunState, int]
    posts: dict[tuple[str, PostState], int]
    """By destination and state."""
    open_alerts: int
    waiting_events: int


def take_census(database: Database) -> Census:
    runs = select(RunRow.state, func.count()).group_by(RunRow.state)
    place = (PostRow.destination, PostRow.state)
    posts = select(*place, func.count()).group_by(*place)
    with database.read() as tx:
        return Census(
            runs=dict(tx.execute(runs).all()),
            posts={(name, state): count for name, state, count in tx.execute(posts)},
            open_alerts=tx.scalar(select(func.count()).where(AlertRow.resolved_at.is_(None))) or 0,
            waiting_events=tx.scalar(select(func.count()).where(~EventRow.relayed)) or 0,
        )
