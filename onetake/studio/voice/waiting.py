"""Runs blocking calls in threads, so that the caller can still be cancelled."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from onetake.media.process import Checkpoint

Result = TypeVar("Result")

_POLL_SECONDS = 0.2
_MAX_THREADS = 3
"""Few threads, since each needs the memory to synthesise a sentence."""


def results_of(calls: Iterable[Callable[[], Result]], checkpoint: Checkpoint) -> list[Result]:
    """If the checkpoint raises, pending calls are cancelled and running ones are ignored."""
    checkpoint()
    pool = ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1), thread_name_prefix="voice")
    try:
        futures = [pool.submit(call) for call in calls]
        while wait(futures, _POLL_SECONDS).not_done:
            checkpoint()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
