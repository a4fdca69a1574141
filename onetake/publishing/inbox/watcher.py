"""Scans a folder, and imports each video once it has stopped changing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from onetake.ledger.folders import KnownFolder
from onetake.ledger.service_alert import ServiceAlert
from onetake.model.gate import FRESH_FILES
from onetake.publishing.inbox.importer import FileImporter
from onetake.publishing.inbox.listing import Entry

_ASK_AGAIN = timedelta(seconds=5)


@dataclass
class _Waiting:
    entry: Entry
    quiet_since: float
    due: float
    in_bulk: bool = False


class FolderWatcher:
    """Waits use this host's clock, since a file's times may come from another host or a copy."""

    def __init__(
        self,
        importer: FileImporter,
        known: KnownFolder,
        unreadable: ServiceAlert,
        clock: Callable[[], float],
    ) -> None:
        self._importer = importer
        self._section, self._files = importer.section, importer.files
        self._unreadable = unreadable
        self._clock = clock
        self._known = known
        self._registered = self._asking = False
        self._done: dict[str, str | None] = {}
        self._waiting: dict[str, _Waiting] = {}

    def scan(self) -> float:
        """Take in what is ready. Returns the time on the clock when the next scan is due."""
        if (entries := self._list()) is None:
            return self._clock() + self._section.rescan.total_seconds()
        if not self._registered:
            self._known.register(
                [entry.listed for entry in entries.values()], self._section.existing
            )
        if not self._registered or self._asking:
            self._asking = bool(self._known.undecided())
            # `onetake intake` marks the files to look at again.
            if not self._registered or not self._asking:
                self._done = self._files.signatures()
            self._registered = True
        now = self._clock()
        self._waiting = {
            name: self._track(entry, now)
            for name, entry in entries.items()
            if self._done.get(name) != entry.listed.signature
        }
        in_bulk = len(self._waiting) > FRESH_FILES
        for waiting in sorted(self._waiting.values(), key=_arrival):
            waiting.in_bulk |= in_bulk
            if waiting.due <= now:
                self._take(waiting, timedelta(seconds=now - waiting.quiet_since))
        # Last, so that a renamed file's new name is recorded before its old one is dropped.
        if gone := self._done.keys() - entries.keys():
            for name in gone - self._files.forget(gone):
                del self._done[name]
        rest = min(self._section.rescan, _ASK_AGAIN) if self._asking else self._section.rescan
        rescan = self._clock() + rest.total_seconds()
        return min([rescan, *(waiting.due for waiting in self._waiting.values())])

    def _list(self) -> dict[str, Entry] | None:
        folder = self._section.path
        try:
            folder.mkdir(parents=True, exist_ok=True)
            entries = self._importer.listing.videos()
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
        rest = self._section.settle if entry.sidecars else self._section.rest_without_sidecar
        return _Waiting(entry, quiet_since, now + rest.total_seconds())

    def _take(self, waiting: _Waiting, quiet: timedelta) -> None:
        listed = waiting.entry.listed
        again = self._importer.take(waiting.entry, quiet, in_bulk=waiting.in_bulk)
        self._done[listed.name] = None if again else listed.signature
        if again:
            waiting.due = self._clock() + again.total_seconds()
        else:
            del self._waiting[listed.name]


def _arrival(waiting: _Waiting) -> tuple[int, str]:
    return waiting.entry.listed.modified, waiting.entry.listed.name
