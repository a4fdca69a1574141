"""Destinations get their accounts, and slots a digest of their narration.

An account is recorded when its platform is next asked.
"""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_RUNS = sa.table("runs", sa.column("id"), sa.column("narration"))
_ATTEMPTS = sa.table(
    "attempts", sa.column("run_id"), sa.column("script", sa.JSON), sa.column("outcome")
)


def upgrade() -> None:
    for column in ("narration", "material", "repeats"):
        op.add_column("runs", sa.Column(column, sa.Text()))
    for column in ("overruled", "by_hand"):
        op.add_column(
            "posts", sa.Column(column, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    for column in ("account", "place"):
        op.add_column("destinations", sa.Column(column, sa.Text()))
    for column in ("heard_at", "asked_at", "asking_until"):
        op.add_column("destinations", sa.Column(column, sa.DateTime()))
    op.create_table(
        "unknown_posts",
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=False),
        sa.Column("post", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("marker", sa.Text()),
        sa.Column("gist", sa.Text()),
        sa.Column("reported", sa.Boolean(), nullable=False),
        sa.Column("holds", sa.Text()),
        sa.PrimaryKeyConstraint("account", "remote_id", name=op.f("pk_unknown_posts")),
    )
    for table, column in (
        ("runs", "narration"),
        ("runs", "material"),
        ("unknown_posts", "marker"),
        ("unknown_posts", "gist"),
    ):
        op.create_index(op.f(f"ix_{table}_{column}"), table, [column])

    database = op.get_bind()
    passed = sa.select(_ATTEMPTS).where(_ATTEMPTS.c.outcome == "passed")
    for run_id, script, _ in database.execute(passed).all():
        words = " ".join(scene["narration"] for scene in script["scenes"]).casefold().split()
        digest = hashlib.sha256(" ".join(words).encode()).hexdigest()
        database.execute(sa.update(_RUNS).where(_RUNS.c.id == run_id).values(narration=digest))
