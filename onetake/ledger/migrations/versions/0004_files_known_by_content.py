"""Files get fingerprints, and watched folders a record of their own.

The fingerprints of earlier videos need FFmpeg, so they are made when the next file comes in.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "fingerprints",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("first", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_fingerprints")),
    )
    op.create_index(op.f("ix_fingerprints_digest"), "fingerprints", ["digest"])
    op.create_table(
        "folders",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", "location", name=op.f("pk_folders")),
    )
    op.create_table(
        "existing_files",
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("modified", sa.BigInteger(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.Column("fate", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("folder", "name", name=op.f("pk_existing_files")),
    )
    op.create_index(op.f("ix_existing_files_sha256"), "existing_files", ["sha256"])
    # A folder may have moved since its last file, so the empty location stands for any.
    op.execute(
        "INSERT INTO folders SELECT folder, path FROM handled "
        "UNION SELECT folder, '' FROM handled UNION SELECT folder, '' FROM watched_files"
    )
    op.drop_column("handled", "path")
    for table, name in (("watched_files", "passed_over"), ("posts", "spaced")):
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
