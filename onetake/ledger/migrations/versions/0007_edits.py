"""An attempt may be a person's edit, which uses no retry. An alert may be dismissed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table, column in (("attempts", "edited"), ("runs", "resumed"), ("alerts", "dismissed")):
        op.add_column(
            table, sa.Column(column, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column(
        "runs", sa.Column("free_attempts", sa.Integer(), nullable=False, server_default="0")
    )
