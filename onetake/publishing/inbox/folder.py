"""Follows a folder's files until each has come to rest."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from onetake.config.channel import Channel
from onetake.media.process import Checkpoint, carry_on
from onetake.model.post import Route
from onetake.model.watching import WatchedFolder
from onetake.publishing.inbox.listing import Entry, list_videos
from onetake.publishing.inbox.reception import Reception


@dataclass
class _Waiting:
    entry: Entry
    quiet_since: float
    due: float


class FolderWatcher:
    """Times come from this host's own clock: a file's may be another host's, or restored."""

    def __init__(
        self,
        channel: Channel,
        name: str,
        checkpoint: Checkpoint = carry_on,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._section = channel.config.watch[name]
        self._book = channel.ledger.watched_files(
            WatchedFolder(
                name=name,
                path=channel.config.watch[name].path,
                route=Route(targets=channel.config.targets(channel.config.watch[name].publish)),
                part_wait=channel.config.watch[name].part_wait,
                configured=frozenset(channel.config.watch),
            )
        )
        self._reception = Reception(channel, name, self._book, checkpoint)
        self._clock = clock
        self._done = self._book.signatures()
        self._waiting: dict[str, _Waiting] = {}
        self._unreadable = channel.ledger.service_alert(f"unreadable_folder:{name}")

    def sweep(self) -> float:
        """Take in what is ready. Returns the time on the clock when the next sweep is due."""
        if (entries := self._list()) is None:
            return self._clock() + self._section.rescan.total_seconds()
        now = self._clock()
        self._waiting = {
            name: self._follow(entry, now)
            for name, entry in entries.items()
            if self._done.get(name) != entry.listed.signature
        }
        for waiting in sorted(self._waiting.values(), key=_arrival):
            if waiting.due <= now:
                self._take(waiting, timedelta(seconds=now - waiting.quiet_since))
        # After the taking, so that a renamed file is known by its new name first.
        if gone := self._done.keys() - entries.keys():
            for name in gone - self._book.forget(gone):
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

    def _follow(self, entry: Entry, now: float) -> _Waiting:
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
        again = self._reception.take(waiting.entry, quiet)
        self._done[listed.name] = None if again else listed.signature
        if again:
            waiting.due = self._clock() + again.total_seconds()
        else:
            del self._waiting[listed.name]


def _arrival(waiting: _Waiting) -> tuple[int, str]:
    return waiting.entry.modified, waiting.entry.listed.name
