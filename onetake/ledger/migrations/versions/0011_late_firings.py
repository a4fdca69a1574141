"""A run records that it was skipped for a late firing. Until now only its reason said so."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column(
        "runs", sa.Column("fired_late", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    runs = sa.table("runs", sa.column("reason", sa.Text()), sa.column("fired_late", sa.Boolean()))
    late = runs.c.reason.startswith("Its firing came too late")
    op.execute(runs.update().where(late).values(fired_late=True))
