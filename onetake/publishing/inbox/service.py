"""Runs one watched folder for as long as `onetake up` does."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import watchfiles

from onetake.media.process import Checkpoint
from onetake.publishing.inbox.watcher import FolderWatcher

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_STOP_SECONDS = 3


class _Stopped(BaseException):
    """Not an Exception, so that no file is set aside for it."""


async def watch_folder(
    path: Path,
    build: Callable[[Checkpoint], FolderWatcher],
    outdated: Callable[[], bool] = lambda: False,
) -> None:
    """Never returns. It only writes to the ledger, from which the dispatcher starts workflows.

    Once its settings are `outdated` it queues no more, and waits to be cancelled.
    """
    stop = threading.Event()
    ended: Future[None] = Future()
    ended.set_running_or_notify_cancel()

    def checkpoint() -> None:
        if stop.is_set() or (outdated() and stop.wait()):
            raise _Stopped

    def work() -> None:
        try:
            with suppress(_Stopped):
                watcher = build(checkpoint)
                due = watcher.scan()
                for changed in _ticks(path, stop):
                    if changed or time.monotonic() >= due:
                        due = watcher.scan()
            ended.set_result(None)
        except Exception as error:
            ended.set_exception(error)

    # A daemon thread of its own: a read from a dead network mount must not hold up the exit.
    thread = threading.Thread(target=work, name=f"watch-{path.name}", daemon=True)
    thread.start()
    try:
        await asyncio.wrap_future(ended)
    finally:
        stop.set()
        await asyncio.to_thread(thread.join, _STOP_SECONDS)


def _ticks(folder: Path, stop: threading.Event) -> Iterator[bool]:
    """Whether anything changed. Events only bring the next scan forward."""
    try:
        events = watchfiles.watch(
            folder,
            watch_filter=None,
            recursive=False,
            stop_event=stop,
            step=int(_TICK_SECONDS * 500),
            rust_timeout=int(_TICK_SECONDS * 1000),
            yield_on_timeout=True,
        )
        for number, changes in enumerate(events):
            # Scan at the first tick too, for files that came before watching began.
            yield bool(changes) or number == 0
    except (OSError, RuntimeError) as error:
        log.warning("%s gives no events (%s), so only rescans find its files", folder, error)
    while not stop.wait(_TICK_SECONDS):
        yield False
