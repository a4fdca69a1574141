"""Ends a process on time, though its threads may be blocked in calls that nothing can interrupt.

Leaving them mid-call is as safe as a crash: a claim is on disk before its send begins.
"""

import asyncio
import ctypes
import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NoReturn

import psutil

from onetake.model.errors import InputError

log = logging.getLogger(__name__)

_STOP_SECONDS = 25
_THREADS = 64
"""Python's default is six on two cores, which a few watched folders could fill."""
_M_ARENA_MAX = -8
"""From glibc's malloc.h."""


def run_until_stopped(service: Callable[[], Coroutine[Any, Any, None]]) -> NoReturn:
    """SIGTERM or SIGINT cancels the service, and the process then exits with 0."""
    _limit_heaps()
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    task = loop.create_task(service())

    def stop() -> None:
        if not task.cancelling():
            log.info("Stopping.")
            exit_within(_STOP_SECONDS, 0)
            task.cancel()

    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop)
    try:
        loop.run_until_complete(task)
    except asyncio.CancelledError:
        _exit(0)
    except BaseException as error:
        # Time enough for the caller to report it.
        exit_within(5, 2 if isinstance(error, InputError) else 1)
        raise
    _exit(0)


def _limit_heaps() -> None:
    """glibc spreads threads over eight heaps a core, and each keeps memory that a render freed.

    It reads the limit only once, so this must come before the threads start.
    """
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 2)


def exit_within(seconds: float, status: int) -> None:
    """Has no effect if the process ends sooner."""
    # Threads that are left behind fail in ways that tell the user nothing.
    threading.excepthook = lambda _: None
    warnings.simplefilter("ignore", RuntimeWarning)
    timer = threading.Timer(seconds, _exit, [status])
    timer.daemon = True
    timer.start()


def _exit(status: int) -> NoReturn:
    try:
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error, OSError):
                # The embedded server has a session of its own, and ends with its last user.
                if os.getsid(child.pid) == os.getsid(0):
                    child.kill()
        sys.stdout.flush()
    finally:
        os._exit(status)
