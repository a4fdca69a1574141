"""Waits for calls that cannot be interrupted, in a way that can be."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from onetake.media.process import POLL_SECONDS, Checkpoint

Result = TypeVar("Result")


def results_of(
    calls: Iterable[Callable[[], Result]], checkpoint: Checkpoint, threads: int = 1
) -> Generator[Result, None, None]:
    """Runs the calls on threads, and yields their results in order.

    When it is stopped, calls that have not begun are dropped, and the rest are not waited for.
    """
    checkpoint()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="voice")
    try:
        for future in [pool.submit(call) for call in calls]:
            while wait([future], POLL_SECONDS).not_done:
                checkpoint()
            yield future.result()
            checkpoint()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
