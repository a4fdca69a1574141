"""A post records whether a watched folder asked for it. Earlier posts count as a person's."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "posts", sa.Column("watched", sa.Boolean(), nullable=False, server_default=sa.false())
    )
