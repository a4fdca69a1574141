"""Workers that stay until they are told to stop."""

import asyncio
import logging
import signal
from collections.abc import Collection
from contextlib import suppress

from onetake.channel import Channel
from onetake.temporal.connection import connect, ui_url
from onetake.worker.host import Host

log = logging.getLogger(__name__)


async def run_workers(channel: Channel, names: Collection[str]) -> None:
    """Drains and returns on SIGTERM or SIGINT."""
    task = asyncio.current_task()
    assert task

    def stop() -> None:
        if not task.cancelling():
            task.cancel()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        async with connect(channel.config) as client, Host(channel, client, resident=True) as host:
            await host.serve(names)
            log.info("Workers are running: %s", ", ".join(names))
            if url := ui_url(channel.config):
                log.info("Temporal's UI is at %s", url)
            await host.watch()
