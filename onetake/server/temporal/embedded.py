"""The embedded server: one for each data folder, shared by every command that needs it.

Each user holds a shared lock on `users.lock`. A monitor process runs the server until it can take
that lock for itself, so the server ends with its last user, even one that is killed.
"""

import asyncio
import fcntl
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import IO

from onetake.config.storage import TemporalSection
from onetake.model.value import Value
from onetake.server.temporal import program

_POLL_SECONDS = 0.05
_STOP_SECONDS = 15
_RUNNING = "keeper"
"""The lock that the monitor holds. Processes of an earlier release look for this name."""


class Ports(Value):
    port: int
    ui_port: int

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def ui_url(self) -> str:
        return f"http://127.0.0.1:{self.ui_port}"


class EmbeddedServer:
    def __init__(self, data_dir: Path, section: TemporalSection) -> None:
        self.folder = data_dir / "temporal"
        self.log = self.folder / "server.log"
        self._section = section

    @asynccontextmanager
    async def shared(self) -> AsyncIterator[Ports]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._open("users") as users:
            await _lock(users, fcntl.LOCK_SH)
            try:
                yield await self.ensure()
            finally:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._leave(users), _STOP_SECONDS)

    async def ensure(self) -> Ports:
        """Start the monitor unless it runs. Call this only inside `shared`."""
        with self._open("start") as turn, self._open(_RUNNING) as monitor:
            await _lock(turn, fcntl.LOCK_EX)
            if not self.running():
                await _lock(monitor, fcntl.LOCK_EX)
                self._start_monitor(await program.find(), monitor)
            return self._ports()

    def running(self) -> Ports | None:
        with suppress(FileNotFoundError), self._open(_RUNNING) as monitor:
            return None if _try_lock(monitor, fcntl.LOCK_SH) else self._ports()
        return None

    async def _leave(self, users: IO[str]) -> None:
        """Return once the server has stopped, or at once if others still use it."""
        fcntl.flock(users, fcntl.LOCK_UN)
        while self.running():
            if _try_lock(users, fcntl.LOCK_EX):
                # Nobody else is here, so the monitor is about to take this lock.
                fcntl.flock(users, fcntl.LOCK_UN)
            elif _try_lock(users, fcntl.LOCK_SH):
                return
            await asyncio.sleep(_POLL_SECONDS)

    def _start_monitor(self, temporal: Path, monitor: IO[str]) -> None:
        ports = self._choose_ports()
        (self.folder / "ports.json").write_text(ports.model_dump_json())
        server = [str(temporal), "server", "start-dev", "--ip", "127.0.0.1"]
        server += ["--port", str(ports.port), "--ui-port", str(ports.ui_port)]
        server += ["--db-filename", str(self.folder / "temporal.db"), "--log-level", "error"]
        server += ["--namespace", self._section.namespace]
        for side in ("Read", "Write"):
            # One partition hands out tasks at once and in order.
            server += ["--dynamic-config-value", f"matching.numTaskqueue{side}Partitions=1"]
        no_news = "--ui-disable-news-fetch"
        if no_news in subprocess.run([*server[:3], "-h"], capture_output=True, text=True).stdout:
            server.append(no_news)
        script = Path(__file__).with_name("monitor.py")
        arguments = [str(self.folder / "users.lock"), str(monitor.fileno()), *server]
        with self.log.open("w") as log:
            self._monitor = subprocess.Popen(
                [sys.executable, "-I", str(script), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[monitor.fileno()],
                # Out of reach of Ctrl-C, so that workers can drain first.
                start_new_session=True,
            )

    def _choose_ports(self) -> Ports:
        with ExitStack() as held:

            def free(preferred: int) -> int:
                try:
                    listener = socket.create_server(("127.0.0.1", preferred))
                except OSError:
                    listener = socket.create_server(("127.0.0.1", 0))
                port: int = held.enter_context(listener).getsockname()[1]
                return port

            return Ports(port=free(self._section.port), ui_port=free(self._section.ui_port))

    def _ports(self) -> Ports:
        return Ports.model_validate_json((self.folder / "ports.json").read_text())

    def _open(self, name: str) -> IO[str]:
        return (self.folder / f"{name}.lock").open("a")


def _try_lock(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


async def _lock(file: IO[str], mode: int) -> None:
    while not _try_lock(file, mode):  # noqa: ASYNC110 (flock has no awaitable form)
        await asyncio.sleep(_POLL_SECONDS)
