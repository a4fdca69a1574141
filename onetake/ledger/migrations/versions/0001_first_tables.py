"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text()),
        sa.Column("destination", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("remedy", sa.Text(), nullable=False),
        sa.Column("raised_at", sa.DateTime(), nullable=False),
        sa.Column("dispatched", sa.Boolean(), nullable=False),
        sa.Column("delivered_at", sa.DateTime()),
        sa.Column("delivery_error", sa.Text()),
        sa.Column("resolved_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("id", name="pk_alerts"),
    )
    op.create_index("ix_alerts_dispatched", "alerts", ["dispatched"])
    op.create_index("ix_alerts_resolved_at", "alerts", ["resolved_at"])
    op.create_index("ix_alerts_run_id", "alerts", ["run_id"])
    op.create_table(
        "conversions",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("original", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_conversions"),
    )
    op.create_table(
        "destinations",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("closed_until", sa.DateTime()),
        sa.Column("closed_reason", sa.Text()),
        sa.Column("needs_person", sa.Boolean(), nullable=False),
        sa.Column("last_turn_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("name", name="pk_destinations"),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text()),
        sa.Column("destination", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("relayed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
    )
    op.create_index("ix_events_relayed", "events", ["relayed"])
    op.create_index("ix_events_run_id", "events", ["run_id"])
    op.create_table(
        "runs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("pipeline", sa.Text()),
        sa.Column("date", sa.Date()),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("bad_input", sa.Boolean(), nullable=False),
        sa.Column("facts", sa.JSON()),
        sa.Column("facts_key", sa.Text()),
        sa.Column("granted_after", sa.Integer(), nullable=False),
        sa.Column("allowed_attempts", sa.Integer()),
        sa.Column("video", sa.JSON()),
        sa.Column("details", sa.JSON()),
        sa.Column("route", sa.JSON()),
        sa.Column("approve_by", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
    )
    op.create_index("ix_runs_date", "runs", ["date"])
    op.create_index("ix_runs_pipeline_date", "runs", ["pipeline", "date"])
    op.create_index("ix_runs_state", "runs", ["state"])
    op.create_index("ix_runs_updated_at", "runs", ["updated_at"])
    op.create_table(
        "usage",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("run_id", sa.Text()),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("cache_write_tokens", sa.Integer(), nullable=False),
        sa.Column("cache_read_tokens", sa.Integer(), nullable=False),
        sa.Column("dollars", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_usage"),
    )
    op.create_index("ix_usage_at", "usage", ["at"])
    op.create_index("ix_usage_run_id", "usage", ["run_id"])
    op.create_table(
        "wakeups",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_wakeups"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", "identity", name="pk_workers"),
    )
    op.create_table(
        "attempts",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("script", sa.JSON(), nullable=False),
        sa.Column("video", sa.JSON()),
        sa.Column("verdict", sa.JSON(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_attempts_runs"),
        sa.PrimaryKeyConstraint("run_id", "number", name="pk_attempts"),
    )
    op.create_table(
        "handled",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("sidecar", sa.Text()),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_handled_runs"),
        sa.PrimaryKeyConstraint("sha256", "folder", name="pk_handled"),
    )
    op.create_table(
        "parts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("folder", sa.Text()),
        sa.Column("series", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("subtitle", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer()),
        sa.Column("arrived_at", sa.DateTime(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("waits_on", sa.JSON(), nullable=False),
        sa.Column("patience", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_parts_runs"),
        sa.PrimaryKeyConstraint("id", name="pk_parts"),
    )
    op.create_index("ix_parts_name", "parts", ["name"])
    op.create_index("ix_parts_run_id", "parts", ["run_id"])
    op.create_index("ix_parts_series", "parts", ["series"])
    op.create_table(
        "posts",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("announcement", sa.Boolean(), nullable=False),
        sa.Column("always_public", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("until", sa.DateTime()),
        sa.Column("due", sa.Boolean(), nullable=False),
        sa.Column("cancel_requested", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("ticket", sa.JSON()),
        sa.Column("receipt", sa.JSON()),
        sa.Column("follow_ups", sa.JSON(), nullable=False),
        sa.Column("not_before", sa.DateTime()),
        sa.Column("setbacks", sa.Integer(), nullable=False),
        sa.Column("admitted_at", sa.DateTime()),
        sa.Column("backlog_seen_at", sa.DateTime()),
        sa.Column("backlog_order", sa.Double(), nullable=False),
        sa.Column("looking_since", sa.DateTime()),
        sa.Column("looked_enough", sa.Boolean(), nullable=False),
        sa.Column("resumable", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_posts_runs"),
        sa.PrimaryKeyConstraint("run_id", "destination", name="pk_posts"),
    )
    op.create_index("ix_posts_destination_sha256", "posts", ["destination", "sha256"])
    op.create_index("ix_posts_destination_state", "posts", ["destination", "state"])
    op.create_index("ix_posts_due", "posts", ["due"])
    op.create_table(
        "results",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("collected_at", sa.DateTime(), nullable=False),
        sa.Column("views", sa.BigInteger()),
        sa.Column("likes", sa.BigInteger()),
        sa.Column("percent_watched", sa.Double()),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_results_runs"),
        sa.PrimaryKeyConstraint("run_id", "destination", name="pk_results"),
    )
    op.create_table(
        "watched_files",
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("signature", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text()),
        sa.Column("sha256", sa.Text()),
        sa.Column("size", sa.BigInteger()),
        sa.Column("problem", sa.Text()),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_watched_files_runs"),
        sa.PrimaryKeyConstraint("folder", "name", name="pk_watched_files"),
    )
    op.create_index("ix_watched_files_run_id", "watched_files", ["run_id"])
    op.create_table(
        "sends",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("claimed_at", sa.DateTime(), nullable=False),
        sa.Column("quiet_at", sa.DateTime(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.ForeignKeyConstraint(
            ["run_id", "destination"], ["posts.run_id", "posts.destination"], name="fk_sends_posts"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sends"),
    )
    op.create_index("ix_sends_destination_claimed_at", "sends", ["destination", "claimed_at"])
    op.create_index("ix_sends_run_id_destination", "sends", ["run_id", "destination"])
