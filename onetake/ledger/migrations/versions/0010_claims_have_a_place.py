"""A claim records where the ledger was, so that a copy can tell which posts it did not send."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("sends", sa.Column("place", sa.Text()))
