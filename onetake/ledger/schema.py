"""Brings a ledger's tables up to this release's."""

from pathlib import Path

from filelock import FileLock
from sqlalchemy import inspect, text

from onetake.ledger.database import Database
from onetake.model.errors import InputError

REVISION = "0011"
"""The newest migration. Named here so that an up-to-date ledger opens without Alembic."""


def upgrade(database: Database) -> None:
    if _revision(database) == REVISION:
        return

    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    if database.sqlite:
        # SQLite does not wait for its own lock when the journal mode changes.
        with FileLock(f"{database.engine.url.database}.lock"), database.engine.connect() as link:
            link.exec_driver_sql("PRAGMA journal_mode = WAL")
    config = Config()
    scripts = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    with database.write() as transaction:
        config.attributes["connection"] = transaction.connection()
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise InputError(
                "The ledger was written by a newer onetake. Upgrade onetake."
            ) from None


def _revision(database: Database) -> str | None:
    with database.read() as transaction:
        if not inspect(transaction.connection()).has_table("alembic_version"):
            return None
        revision: str | None = transaction.scalar(text("SELECT version_num FROM alembic_version"))
        return revision
