"""The embedded server: one for each data folder, shared by every command that needs it.

Each user holds a shared lock on `users.lock`. A monitor process runs the server until it can take
that lock for itself, so the server ends with its last user, even one that is killed.
"""

import asyncio
import errno
import fcntl
import secrets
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
    """Where `onetake up` serves the UI, behind the console's guard."""
    ui_backend: str = ""
    """The UI's own address, which is unguarded, and so is chosen at random."""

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
        self.folder.chmod(0o700)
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
        with ExitStack() as held:
            port, ui_port = (
                held.enter_context(_reserve(preferred))
                for preferred in (self._section.port, self._section.ui_port)
            )
            ports = Ports(
                port=port.getsockname()[1],
                ui_port=ui_port.getsockname()[1],
                ui_backend=_unguessable_address(),
            )
            (self.folder / "ports.json").write_text(ports.model_dump_json())
            self._spawn(self._command(temporal, ports), monitor, [port, ui_port])

    def _command(self, temporal: Path, ports: Ports) -> list[str]:
        ui_ip, ui_port = ports.ui_backend.split(":")
        server = [str(temporal), "server", "start-dev", "--ip", "127.0.0.1"]
        server += ["--port", str(ports.port), "--ui-ip", ui_ip, "--ui-port", ui_port]
        server += ["--db-filename", str(self.folder / "temporal.db"), "--log-level", "error"]
        server += ["--namespace", self._section.namespace]
        for side in ("Read", "Write"):
            # One partition hands out tasks at once and in order.
            server += ["--dynamic-config-value", f"matching.numTaskqueue{side}Partitions=1"]
        # The HTTP API cannot be turned off, so it answers only to a name that nobody knows.
        hosts = f'frontend.httpAllowedHosts=["{secrets.token_hex()}"]'
        server += ["--dynamic-config-value", hosts]
        no_news = "--ui-disable-news-fetch"
        if no_news in subprocess.run([*server[:3], "-h"], capture_output=True, text=True).stdout:
            server.append(no_news)
        return server

    def _spawn(self, server: list[str], monitor: IO[str], reserved: list[socket.socket]) -> None:
        script = Path(__file__).with_name("monitor.py")
        arguments = [str(self.folder / "users.lock"), str(monitor.fileno()), *server]
        with self.log.open("w") as log:
            self._monitor = subprocess.Popen(
                [sys.executable, "-I", str(script), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[monitor.fileno(), *(each.fileno() for each in reserved)],
                # Out of reach of Ctrl-C, so that workers can drain first.
                start_new_session=True,
            )

    def _ports(self) -> Ports:
        return Ports.model_validate_json((self.folder / "ports.json").read_text())

    def _open(self, name: str) -> IO[str]:
        return (self.folder / f"{name}.lock").open("a")


def _reserve(port: int) -> socket.socket:
    """Binds the UDP port that has the number of a free TCP port, for the monitor to hold.

    The TCP port is free until the server has started, and whenever it restarts. The UDP port
    keeps other channels from taking it then.
    """
    while True:
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        try:
            reservation.bind(("127.0.0.1", port))
            socket.create_server(reservation.getsockname()).close()
        except OSError as error:
            reservation.close()
            if not port and error.errno != errno.EADDRINUSE:
                raise
            port = 0
        else:
            return reservation


def _unguessable_address() -> str:
    """A web page can try every port of 127.0.0.1, but not every port of 16 million addresses."""
    random_ip = "127." + ".".join(str(1 + secrets.randbelow(254)) for _ in range(3))
    # Only Linux has them all.
    ip = random_ip if sys.platform == "linux" else "127.0.0.1"
    with socket.create_server((ip, 0)) as listener:
        return f"{ip}:{listener.getsockname()[1]}"


def _try_lock(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


async def _lock(file: IO[str], mode: int) -> None:
    while not _try_lock(file, mode):  # noqa: ASYNC110 (flock has no awaitable form)
        await asyncio.sleep(_POLL_SECONDS)
