"""A post's back-off moves from its row to its workflow, so workflows in flight must restart."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for column in ("not_before", "setbacks", "looking_since"):
        op.drop_column("posts", column)
    op.create_table(
        "restarts",
        sa.Column("revision", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("revision", name=op.f("pk_restarts")),
    )
    # A ledger without runs is new, and has no workflows.
    op.execute("INSERT INTO restarts SELECT '0002' WHERE EXISTS (SELECT 1 FROM runs)")
