"""A post records whether a watched folder asked for it, and a grant the names beside its own."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "posts", sa.Column("watched", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("grants", sa.Column("peers", sa.JSON(none_as_null=True)))
