"""The one place that launches FFmpeg and FFprobe."""

import errno
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, Self

from onetake.model.errors import DiskFull, PermanentError, TransientError

Checkpoint = Callable[[], None]
"""Called several times a second during long work. It raises to stop that work."""

POLL_SECONDS = 0.2
_LOG_LINES_SHOWN = 6
_BUFFER_BYTES = 4 << 20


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
    with Process(arguments, timeout=timeout, checkpoint=checkpoint, cwd=cwd) as process:
        return process.finish()


class Process:
    """A running program, whose input can be written and output read. Leaving `with` kills it."""

    def __init__(
        self,
        arguments: Sequence[str],
        *,
        timeout: timedelta,
        checkpoint: Checkpoint = carry_on,
        cwd: Path | None = None,
    ) -> None:
        self._program, self._timeout, self._checkpoint = arguments[0], timeout, checkpoint
        self._started = self._checked = time.monotonic()
        # A socket carries frames for a third less CPU time than a pipe, and takes a timeout.
        self._socket, theirs = socket.socketpair()
        with theirs, ExitStack() as stack:
            stack.enter_context(self._socket).settimeout(POLL_SECONDS)
            theirs.setblocking(True)
            for end in (self._socket, theirs):
                with suppress(OSError):
                    end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
            self._log = stack.enter_context(tempfile.TemporaryFile())
            pipe = theirs.fileno()
            try:
                self._process = subprocess.Popen(
                    arguments, stdin=pipe, stdout=pipe, stderr=self._log, cwd=cwd
                )
            except FileNotFoundError:
                raise PermanentError(
                    f"{self._program} is not installed. "
                    "Install FFmpeg, as with `apt install ffmpeg`."
                ) from None
            stack.callback(self._process.wait)
            stack.callback(self._process.kill)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    @property
    def has_logged(self) -> bool:
        return os.fstat(self._log.fileno()).st_size > 0

    def write(self, content: memoryview) -> None:
        """Raises the program's error if it has stopped reading."""
        rest = content.cast("B")
        while rest:
            self._check()
            try:
                rest = rest[self._socket.send(rest) :]
            except TimeoutError:
                continue
            except ConnectionError:
                self.finish()
                raise FFmpegFailed(f"{self._program} ended before its input did.") from None

    def read_into(self, buffer: memoryview) -> int:
        """Returns how many bytes were read. Fewer than fit means that the output has ended."""
        whole, filled = buffer.cast("B"), 0
        with suppress(ConnectionError):
            while filled < len(whole):
                self._check()
                with suppress(TimeoutError):
                    if not (count := self._socket.recv_into(whole[filled:])):
                        break
                    filled += count
        return filled

    def end_input(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def finish(self) -> Output:
        """Wait for the program's end, and raise if it failed."""
        self.end_input()
        stdout, chunk = bytearray(), memoryview(bytearray(1 << 16))
        while count := self.read_into(chunk):
            stdout += chunk[:count]
        while self._process.returncode is None:
            self._check()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(POLL_SECONDS)
        self._log.seek(0)
        status, log = self._process.returncode, self._log.read().decode(errors="replace")
        # FFmpeg exits with 255 when it catches a signal.
        if status < 0 or status == 255:
            raise TransientError(f"{self._program} was stopped from outside.")
        if status and os.strerror(errno.ENOSPC) in log:
            raise DiskFull
        if status:
            last_lines = " | ".join(log.strip().splitlines()[-_LOG_LINES_SHOWN:])
            raise FFmpegFailed(f"{self._program} failed: {last_lines}")
        return Output(bytes(stdout), log)

    def _check(self) -> None:
        now = time.monotonic()
        if now - self._checked >= POLL_SECONDS:
            self._checked = now
            self._checkpoint()
            if now - self._started > self._timeout.total_seconds():
                raise TransientError(f"{self._program} did not finish within {self._timeout}.")
