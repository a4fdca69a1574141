"""Scans a folder, and imports each video once it has stopped changing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from onetake.ledger.service_alert import ServiceAlert
from onetake.publishing.inbox.importer import FileImporter
from onetake.publishing.inbox.listing import Entry, list_videos


@dataclass
class _Waiting:
    entry: Entry
    quiet_since: float
    due: float


class FolderWatcher:
    """Waits use this host's clock, since a file's times may come from another host or a copy."""

    def __init__(
        self, importer: FileImporter, unreadable: ServiceAlert, clock: Callable[[], float]
    ) -> None:
        self._importer = importer
        self._section, self._files = importer.section, importer.files
        self._unreadable = unreadable
        self._clock = clock
        self._done = self._files.signatures()
        self._waiting: dict[str, _Waiting] = {}

    def scan(self) -> float:
        """Take in what is ready. Returns the time on the clock when the next scan is due."""
        if (entries := self._list()) is None:
            return self._clock() + self._section.rescan.total_seconds()
        now = self._clock()
        self._waiting = {
            name: self._track(entry, now)
            for name, entry in entries.items()
            if self._done.get(name) != entry.listed.signature
        }
        for waiting in sorted(self._waiting.values(), key=_arrival):
            if waiting.due <= now:
                self._take(waiting, timedelta(seconds=now - waiting.quiet_since))
        # Last, so that a renamed file's new name is recorded before its old one is dropped.
        if gone := self._done.keys() - entries.keys():
            for name in gone - self._files.forget(gone):
                del self._done[name]
        rescan = self._clock() + self._section.rescan.total_seconds()
        return min([rescan, *(waiting.due for waiting in self._waiting.values())])

    def _list(self) -> dict[str, Entry] | None:
        folder = self._section.path
        try:
            folder.mkdir(parents=True, exist_ok=True)
            entries = list_videos(folder)
        except OSError as error:
            text = f"The watched folder {folder} cannot be read ({error.strerror})."
            self._unreadable.open(text, "Check its path, its owner and its mount.")
            return None
        self._unreadable.close()
        return entries

    def _track(self, entry: Entry, now: float) -> _Waiting:
        before = self._waiting.get(entry.listed.name)
        if before and before.entry == entry:
            return before
        quiet_since = before.quiet_since if before and before.entry.stamp == entry.stamp else now
        rest = self._section.settle
        if not entry.sidecars:
            rest = max(rest, self._section.sidecar_wait)
        return _Waiting(entry, quiet_since, now + rest.total_seconds())

    def _take(self, waiting: _Waiting, quiet: timedelta) -> None:
        listed = waiting.entry.listed
        again = self._importer.take(waiting.entry, quiet)
        self._done[listed.name] = None if again else listed.signature
        if again:
            waiting.due = self._clock() + again.total_seconds()
        else:
            del self._waiting[listed.name]


def _arrival(waiting: _Waiting) -> tuple[int, str]:
    return waiting.entry.modified, waiting.entry.listed.name
