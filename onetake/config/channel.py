"""A configuration with the ledger and media that it names."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from onetake.config.live import LiveConfig
from onetake.config.root import Config
from onetake.ledger import Ledger, LedgerMoved
from onetake.ledger.spending import DailyMeter
from onetake.media.store import MediaStore
from onetake.model.errors import InputError
from onetake.model.post import Route, Superseded

if TYPE_CHECKING:
    from onetake.publishing.inbox.intake import Intake

T = TypeVar("T")


class Channel:
    """Its `config` never changes. `current` gives the channel as the file has it now."""

    def __init__(self, source: Config | LiveConfig) -> None:
        self._live = source if isinstance(source, LiveConfig) else LiveConfig(source)
        self.reading = self._live.latest
        config = self.config
        folder = config.data_dir
        try:
            # Only its owner may read it: the ledger holds the addresses of uploads in progress.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"data_dir: {folder} cannot be made ({error.strerror}).") from None
        if old := ledger_left_behind(config):
            # A ledger that knows nothing of those runs would publish them again.
            raise InputError(
                f"ledger.url names PostgreSQL, but {old} still holds runs or a sign-in. Run "
                "`onetake move-storage`, or take that file away if they no longer matter."
            )
        self.redact = self._live.redact
        self.media = open_media(config)
        self.ledger = open_ledger(config)

    @property
    def config(self) -> Config:
        return self.reading.config

    def current(self) -> Self:
        """Itself, if no setting has changed. It reads the file, and may block for a moment."""
        if (reading := self._live.read()) is self.reading:
            return self
        newer = copy(self)
        newer.reading = reading
        return newer

    def outdated(self) -> bool:
        return self._live.read() is not self.reading

    def is_current(self) -> bool:
        """Its settings are those in the file, and the file is not broken."""
        return not self.outdated() and not self.reading.hold

    def require_current(self) -> None:
        """Call it just before a decision. The workflow then repeats the step under new settings."""
        if not self.is_current():
            raise Superseded

    def running_workers(self) -> set[str]:
        """The workers that `up` or `worker`, on any host, has announced within a heartbeat."""
        return self.ledger.presence.running(self.config.timing.heartbeat)

    def intake(self, destinations: Sequence[str]) -> "Intake":
        from onetake.publishing.inbox.intake import Intake

        route = Route(targets=self.config.targets(destinations))
        return Intake(self.ledger, self.media, self.config.timezone, route)

    def meter(self, run_id: str | None) -> DailyMeter:
        limit = self.config.claude.daily_limit
        return DailyMeter(self.ledger.spending, run_id, limit, self.config.timezone)


class Current(Generic[T]):
    """Gives what `build` makes of the channel, and builds it again after each change."""

    def __init__(self, channel: Channel, build: Callable[[Channel], T]) -> None:
        self._build = build
        self._built = channel, build(channel)

    def __call__(self) -> T:
        channel, built = self._built
        if (newer := channel.current()) is not channel:
            self._built = newer, (built := self._build(newer))
        return built


def open_ledger(config: Config) -> Ledger:
    url = config.ledger.url
    return Ledger(url.get_secret_value() if url else _ledger_file(config))


def open_media(config: Config) -> MediaStore:
    folder = config.data_dir / "media"
    if not config.media.url:
        return MediaStore(folder)
    try:
        from onetake.media.bucket import Bucket
    except ImportError:
        raise InputError("media.url: S3 needs onetake's `s3` extra. Install it.") from None
    return MediaStore(folder, Bucket(config.media))


def ledger_left_behind(config: Config) -> Path | None:
    """The SQLite ledger in `data_dir`, if it holds anything that has not moved to PostgreSQL."""
    url, file = config.ledger.url, _ledger_file(config)
    if url and url.get_secret_value().startswith("postgres") and file.exists():
        with suppress(LedgerMoved), closing(Ledger(file)) as ledger:
            return file if ledger.transfer.is_worth_moving() else None
    return None


def _ledger_file(config: Config) -> Path:
    return config.data_dir / "ledger.db"
