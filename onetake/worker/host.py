"""Runs workers in this process."""

import asyncio
import logging
import uuid
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from datetime import timedelta
from typing import Self

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker

from onetake.channel import Channel
from onetake.model.errors import TransientError
from onetake.worker.dispatch import Dispatcher
from onetake.worker.queues import build_worker

log = logging.getLogger(__name__)

_DISPATCH_EVERY = timedelta(seconds=0.5)


async def repeat(chore: Callable[[], Awaitable[None]], every: timedelta) -> None:
    """Keep up a chore through outages of the ledger or of Temporal."""
    last_trouble = None
    while True:
        try:
            await chore()
            last_trouble = None
        except (TransientError, RPCError) as error:
            if str(error) != last_trouble:
                log.warning("%s", last_trouble := str(error))
        await asyncio.sleep(every.total_seconds())


class Host:
    """A resident host tells the ledger that it is there, so that commands leave the work to it."""

    def __init__(self, channel: Channel, client: Client, *, resident: bool) -> None:
        self._channel = channel
        self._client = client
        self._resident = resident
        self._identity = uuid.uuid4().hex
        self._workers: dict[str, Worker] = {}
        self._polling: list[asyncio.Task[None]] = []
        self._chores: list[asyncio.Task[None]] = []

    @property
    def names(self) -> Collection[str]:
        return self._workers.keys()

    async def __aenter__(self) -> Self:
        dispatch = Dispatcher(self._channel, self._client).flush
        self._chores.append(asyncio.create_task(repeat(dispatch, _DISPATCH_EVERY)))
        return self

    async def serve(self, names: Collection[str]) -> None:
        config, ledger = self._channel.config, self._channel.ledger
        for name in (name for name in names if name not in self._workers):
            if name in config.destinations:
                # A new process has read the configuration again, perhaps with a new key.
                await asyncio.to_thread(ledger.destinations.keys_changed, name)
            self._workers[name] = worker = build_worker(self._channel, self._client, name)
            self._polling.append(asyncio.create_task(worker.run()))
        if self._resident:
            every = config.timing.heartbeat / 3
            self._chores.append(asyncio.create_task(repeat(self._announce, every)))

    async def watch(self, timeout: float | None = None) -> None:  # noqa: ASYNC109
        """Wait, and raise if a worker or a chore has died."""
        tasks = (*self._polling, *self._chores)
        ended, _ = await asyncio.wait(tasks, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            task.result()

    async def __aexit__(self, *_: object) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        if self._resident:
            with suppress(TransientError):
                await asyncio.to_thread(self._channel.ledger.presence.announce, self._identity, ())
        await asyncio.gather(*(worker.shutdown() for worker in self._workers.values()))
        await asyncio.gather(*self._polling, return_exceptions=True)

    async def _announce(self) -> None:
        presence = self._channel.ledger.presence
        await asyncio.to_thread(presence.announce, self._identity, list(self.names))
