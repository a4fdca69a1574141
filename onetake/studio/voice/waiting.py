"""Runs calls that cannot be interrupted, while their caller still can be."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from onetake.media.process import Checkpoint

Result = TypeVar("Result")

_POLL_SECONDS = 0.2
_MAX_THREADS = 3
"""Each holds a sentence's working memory."""


def results_of(calls: Iterable[Callable[[], Result]], checkpoint: Checkpoint) -> list[Result]:
    """When the checkpoint raises, calls not yet begun are dropped, and the rest end unheeded."""
    checkpoint()
    pool = ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1), thread_name_prefix="voice")
    try:
        futures = [pool.submit(call) for call in calls]
        while wait(futures, _POLL_SECONDS).not_done:
            checkpoint()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
