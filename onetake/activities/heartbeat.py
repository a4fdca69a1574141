"""Heartbeats for blocking work."""

import contextvars
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from temporalio import activity
from temporalio.exceptions import CancelledError

from onetake.media.process import Checkpoint

_LONGEST_GAP_SECONDS = 1.0


@contextmanager
def heartbeats() -> Iterator[Checkpoint]:
    """Beat from a thread, and give the work a checkpoint that raises once it is cancelled.

    Cancellation comes only at checkpoints. Thrown into the thread at any line, it could land
    between a platform's reply and the ledger write that records it.
    """
    timeout = activity.info().heartbeat_timeout
    gap = min(timeout.total_seconds() / 4, _LONGEST_GAP_SECONDS) if timeout else None
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(gap):
            # RuntimeError: the worker has left this activity behind, and closed its loop.
            with suppress(TimeoutError, RuntimeError):
                activity.heartbeat()

    thread = threading.Thread(target=contextvars.copy_context().run, args=(beat,), daemon=True)
    thread.start()
    try:
        yield _checkpoint
    finally:
        finished.set()
        thread.join()


def _checkpoint() -> None:
    if activity.is_cancelled():
        raise CancelledError("The activity was cancelled.")
