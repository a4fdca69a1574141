"""The console, served inside another program's event loop."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from onetake.config.channel import Channel
from onetake.config.console import ConsoleSection
from onetake.console.app import build_app
from onetake.model.errors import InputError

log = logging.getLogger(__name__)


async def serve_console(
    channel: Channel, *, health: Callable[[], dict[str, bool]], metrics: Callable[[], bytes]
) -> None:
    """Runs until cancelled. `health` and `metrics` are called in a thread, and may block."""
    section = channel.config.console
    server = _Guest(
        uvicorn.Config(
            build_app(channel, health=health, metrics=metrics),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
    )
    with _listen(section) as listener:
        log.info("The console is at %s", section.local_url(listener.getsockname()[1]))
        if section.public_url and not section.password:
            log.warning("The console refuses a proxy's requests until console.password is set.")
        try:
            await server.serve([listener])
        finally:
            if server.started:
                # A paused video would hold its connection open for ever.
                for connection in list(server.server_state.connections):
                    connection.transport.abort()
                await server.shutdown()


class _Guest(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the host program."""
        yield

    async def main_loop(self) -> None:
        """Uvicorn's own wakes ten times a second, to see whether it should stop."""
        await asyncio.Event().wait()


def _listen(section: ConsoleSection) -> socket.socket:
    family = socket.AF_INET6 if ":" in section.host else socket.AF_INET
    try:
        return socket.create_server((section.host, section.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise InputError(
            f"The console cannot listen on {section.host}, port {section.port}: {cause}. "
            "Stop what is using it, or change console.port or console.host."
        ) from None
