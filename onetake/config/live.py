"""The configuration as the file and `.env` have it now."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from onetake.config.load import dotenv_beside, load_config
from onetake.config.root import Config
from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError

log = logging.getLogger(__name__)

_SETTLE_SECONDS = 0.5
_STORAGE = ("data_dir", "ledger", "media", "temporal.address", "temporal.namespace")
"""A change to these stops all work until a restart, since the process has the old ones open."""
_CONNECTIONS = ("temporal", "console.host", "console.port")


@dataclass(frozen=True)
class Reading:
    config: Config
    """While the file is broken, the last good one."""
    error: str | None = None
    needs_restart: tuple[str, ...] = ()
    """The settings that have changed, and that a running process cannot take up."""

    @property
    def hold(self) -> str | None:
        """Why nothing may be made or sent."""
        if self.error:
            return f"The configuration cannot be used, so nothing is sent. {self.error}"
        if set(self.needs_restart) & set(_STORAGE):
            return f"{self.restart_notice} Until then nothing is sent."
        return None

    @property
    def restart_notice(self) -> str | None:
        names = ", ".join(self.needs_restart)
        return f"The change to {names} needs a restart of onetake." if names else None


class LiveConfig:
    def __init__(self, config: Config, path: Path | None = None) -> None:
        """With no path, it never changes."""
        self.latest = Reading(config)
        self.redact = config.redactor()
        self._first = config
        self._path = path and path.absolute()
        self._content: tuple[bytes | None, ...] | None = None
        self._lock = threading.Lock()

    @classmethod
    def load(cls, path: Path) -> "LiveConfig":
        return cls(load_config(path), path)

    def read(self) -> Reading:
        """Returns the same object until a setting changes. Blocks while the file is being saved."""
        with self._lock:
            if self._path and (content := _content(self._path)) != self._content:
                reading = self._load(self._path)
                # Half a file can be valid, so a change counts once the file has stayed the same.
                while reading != self.latest:
                    time.sleep(_SETTLE_SECONDS)
                    if content == (content := _content(self._path)):
                        self._adopt(reading)
                    else:
                        reading = self._load(self._path)
                self._content = content
            return self.latest

    def _load(self, path: Path) -> Reading:
        try:
            config = load_config(path)
        except (InputError, OSError) as error:
            return Reading(self.latest.config, self.redact(str(error)), self.latest.needs_restart)
        if changed := self._changed(config, _STORAGE):
            return Reading(self.latest.config, needs_restart=changed)
        changed = self._changed(config, _CONNECTIONS)
        # Whole sections, since a console on an open address must not lose its password.
        sections = {name.partition(".")[0] for name in changed}
        kept = {name: getattr(self.latest.config, name) for name in sections}
        return Reading(config.model_copy(update=kept), needs_restart=changed)

    def _changed(self, config: Config, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(n for n in names if attrgetter(n)(config) != attrgetter(n)(self._first))

    def _adopt(self, reading: Reading) -> None:
        self.redact.add(reading.config.secrets())
        self.latest = reading
        if trouble := reading.hold or reading.restart_notice:
            log.warning("%s", trouble)
        else:
            log.info("The configuration has changed, and is in use.")


def _content(path: Path) -> tuple[bytes | None, ...]:
    def read(file: Path) -> bytes | None:
        with suppress(InputError, OSError):
            return read_bytes(file, limit=MEGABYTE) if file.is_file() else None
        return None

    return read(path), read(dotenv_beside(path))
