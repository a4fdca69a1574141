"""A table for OAuth tokens that rotate."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "grants",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("app", sa.Text(), nullable=False),
        sa.Column("account", sa.Text()),
        sa.Column("destinations", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("tokens", sa.JSON(none_as_null=True)),
        sa.Column("locked_until", sa.DateTime()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_grants")),
    )
