"""What a running process does when the configuration changes."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from onetake.config.channel import Channel, Current
from onetake.server.supervisor import run_together

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

CHECK_FILE_EVERY = timedelta(seconds=1)
_BROKEN, _RESTART = "configuration", "restart"


class Changes:
    """Keeps the alerts about the configuration true, and has waiting posts ask again."""

    def __init__(self, channel: Channel, *, resident: bool) -> None:
        self.channel = channel
        self._resident = resident
        self._broken = channel.ledger.service_alert(_BROKEN)
        self._restart = channel.ledger.service_alert(_RESTART)
        self._is_first = True

    def take_up(self) -> None:
        old, new = self.channel, self.channel.current()
        ledger, reading = new.ledger, new.reading
        # The file may have been mended while no process ran.
        was_held = self._is_first and ledger.journal.open_alerts(kinds=(_BROKEN, _RESTART))
        if new is not old or was_held:
            for name, section in new.config.destinations.items():
                if section != old.config.destinations.get(name):
                    ledger.destinations.keys_changed(name)
            ledger.destinations.wake_posts()
        elif self._is_first and self._resident:
            # Any setting may have changed meanwhile, and a crash can leave a hold with no alert.
            ledger.destinations.wake_waiting()
        self.channel, self._is_first = new, False
        if reading.error and reading.hold:
            self._broken.open(reading.hold, "onetake doctor")
        else:
            self._broken.close()
        # A command cannot tell whether `up` needs a restart, so it leaves this alert alone.
        if self._resident and (notice := reading.restart_notice):
            self._restart.open(reading.hold or notice, "onetake up  # after stopping it")
        elif self._resident:
            self._restart.close()


class _Changed(Exception):
    pass


async def restart_on_change(
    channel: Channel, part: Callable[[Channel], Coroutine[Any, Any, object]]
) -> None:
    """For a part that loses nothing by being cancelled."""

    async def raise_on_change(latest: Channel) -> None:
        while not await asyncio.to_thread(latest.outdated):  # noqa: ASYNC110
            await asyncio.sleep(CHECK_FILE_EVERY.total_seconds())
        raise _Changed

    while True:
        channel = await asyncio.to_thread(channel.current)
        with suppress(_Changed):
            await run_together([part(channel), raise_on_change(channel)])


def current_app(channel: Channel, build: Callable[[Channel], "ASGIApp"]) -> "ASGIApp":
    """Answers each request under the configuration of that moment."""
    current = Current(channel, build)

    async def app(scope: "Scope", receive: "Receive", send: "Send") -> None:
        await (await asyncio.to_thread(current))(scope, receive, send)

    return app
