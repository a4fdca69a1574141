"""The console, served inside another program's event loop."""

import asyncio
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from onetake.config.console import ConsoleSection
from onetake.model.errors import InputError

log = logging.getLogger(__name__)


async def serve_console(app: ASGIApp, section: ConsoleSection) -> None:
    """Runs until cancelled."""
    with _listen(section) as listener:
        log.info("The console is at %s", section.local_url(listener.getsockname()[1]))
        if section.public_url and not section.password:
            log.warning("The console refuses a proxy's requests until console.password is set.")
        await serve(app, listener)


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    server = _Server(
        uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
    )
    try:
        await server.serve([listener])
    finally:
        if server.started:
            # A paused video would hold its connection open for ever.
            for connection in list(server.server_state.connections):
                connection.transport.abort()
            await server.shutdown()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signal handling to `onetake up`."""
        yield

    async def main_loop(self) -> None:
        """Uvicorn's loop polls ten times a second. This one waits to be cancelled."""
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
