"""A configuration with the ledger and media that it names."""

from onetake.config.root import Config
from onetake.ledger import Ledger
from onetake.ledger.database import sqlite_url
from onetake.ledger.spending import DailyMeter
from onetake.media.store import MediaStore
from onetake.model.errors import InputError
from onetake.redaction import Redactor


class Channel:
    def __init__(self, config: Config) -> None:
        folder = config.data_dir
        try:
            # For its owner alone: the ledger holds the addresses of uploads in progress.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"data_dir: {folder} cannot be made ({error.strerror}).") from None
        url = config.ledger.url
        self.config = config
        self.redact = Redactor(config.secrets())
        self.ledger = Ledger(url.get_secret_value() if url else sqlite_url(folder / "ledger.db"))
        self.media = MediaStore(folder / "media")

    def meter(self, run_id: str | None) -> DailyMeter:
        limit = self.config.claude.daily_limit
        return DailyMeter(self.ledger.spending, run_id, limit, self.config.timezone)
