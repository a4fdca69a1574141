"""The one place that launches FFmpeg and FFprobe."""

import errno
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from onetake.model.errors import DiskFull, PermanentError, TransientError

Checkpoint = Callable[[], None]
"""Called several times a second during long work. It raises to stop that work."""

_POLL_SECONDS = 0.2
_LOG_LINES_SHOWN = 6


class FFmpegFailed(PermanentError):
    """FFmpeg or FFprobe ended with an error of its own."""


class Output(NamedTuple):
    stdout: bytes
    log: str


def carry_on() -> None:
    """A checkpoint that never stops the work."""


def run(
    arguments: Sequence[str],
    *,
    timeout: timedelta,
    checkpoint: Checkpoint = carry_on,
    cwd: Path | None = None,
) -> Output:
    """Run a command line to its end. The process does not outlive this call."""
    program = arguments[0]
    deadline = time.monotonic() + timeout.total_seconds()
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                arguments, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, cwd=cwd
            )
        except FileNotFoundError:
            raise PermanentError(
                f"{program} is not installed. Install FFmpeg, as with `apt install ffmpeg`."
            ) from None
        try:
            while not _ended(process):
                checkpoint()
                if time.monotonic() > deadline:
                    raise TransientError(f"{program} did not finish within {timeout}.")
        finally:
            process.kill()
            process.wait()
        stdout.seek(0)
        stderr.seek(0)
        output = Output(stdout.read(), stderr.read().decode(errors="replace"))
    # FFmpeg exits with 255 when it catches a signal.
    if process.returncode < 0 or process.returncode == 255:
        raise TransientError(f"{program} was stopped from outside.")
    if process.returncode and os.strerror(errno.ENOSPC) in output.log:
        raise DiskFull
    if process.returncode:
        last_lines = " | ".join(output.log.strip().splitlines()[-_LOG_LINES_SHOWN:])
        raise FFmpegFailed(f"{program} failed: {last_lines}")
    return output


def _ended(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True
