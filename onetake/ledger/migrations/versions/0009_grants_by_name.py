"""A grant no longer follows a rename, so it forgets the names beside its own."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.drop_column("grants", "peers")
