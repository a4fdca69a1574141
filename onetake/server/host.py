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

from onetake.config.channel import Channel
from onetake.model.errors import TransientError
from onetake.model.names import CORE
from onetake.server.dispatch import Dispatcher
from onetake.server.upgrade import restart_old_workflows
from onetake.worker import GRACE, build_worker

log = logging.getLogger(__name__)

Job = Callable[[], Awaitable[None]]

_DISPATCH_EVERY = timedelta(seconds=0.5)
_RELAY_EVERY = timedelta(seconds=1)
_DISCARD_EVERY = timedelta(minutes=1)
_DRAIN_SECONDS = GRACE.total_seconds() + 4
"""With time for what is then cancelled to notice."""
_HASTY_DRAIN_SECONDS = 3
_LAST_EVENTS_SECONDS = 3


async def repeat(job: Job, every: timedelta) -> None:
    """Run a job again and again, through outages of the ledger or of Temporal."""
    last_trouble = None
    while True:
        try:
            await job()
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
        self._jobs: list[asyncio.Task[None]] = []
        self._relay: Job | None = None

    @property
    def names(self) -> Collection[str]:
        return self._workers.keys()

    async def __aenter__(self) -> Self:
        ledger = self._channel.ledger
        await restart_old_workflows(ledger.restarts, ledger.runs, self._client)
        dispatcher = Dispatcher(
            ledger.journal, ledger.runs, self._client, self._channel.config.alerts
        )
        self._repeat(dispatcher.flush, _DISPATCH_EVERY)
        return self

    async def serve(self, names: Collection[str]) -> None:
        config, ledger = self._channel.config, self._channel.ledger
        first = not self._workers
        for name in (name for name in names if name not in self._workers):
            if name in config.destinations:
                # A new process has read the configuration again, perhaps with a new key.
                await asyncio.to_thread(ledger.destinations.keys_changed, name)
            self._workers[name] = worker = await build_worker(self._channel, self._client, name)
            self._polling.append(asyncio.create_task(worker.run()))
            if name == CORE:
                self._start_relay()
        if self._resident and first:
            self._repeat(lambda: self._announce(list(self.names)), config.timing.heartbeat / 3)

    async def watch(self, timeout: float | None = None) -> None:  # noqa: ASYNC109
        """Wait, and raise if a worker or a job has died."""
        tasks = (*self._polling, *self._jobs)
        ended, _ = await asyncio.wait(tasks, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            task.result()

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Takes a bounded time. An activity that is still blocked then is left behind."""
        for job in self._jobs:
            job.cancel()
        leaving: list[Awaitable[object]] = [*self._jobs, *self._polling]
        leaving += (worker.shutdown() for worker in self._workers.values())
        if self._resident:
            leaving.append(self._announce(()))
        interrupted = kind is asyncio.CancelledError and not self._resident
        seconds = _HASTY_DRAIN_SECONDS if interrupted else _DRAIN_SECONDS
        everything = asyncio.gather(*leaving, return_exceptions=True)
        await asyncio.wait([everything], timeout=seconds)
        if not everything.done():
            log.warning("Some work did not stop in time. The next worker takes it up.")
        if self._relay:
            with suppress(TransientError, TimeoutError):
                await asyncio.wait_for(self._relay(), _LAST_EVENTS_SECONDS)

    def _repeat(self, job: Job, every: timedelta) -> None:
        self._jobs.append(asyncio.create_task(repeat(job, every)))

    def _start_relay(self) -> None:
        if section := self._channel.config.events:
            from onetake.server.wiring import build_relay

            self._relay, every = build_relay(self._channel, section).flush, _RELAY_EVERY
        else:
            discard = self._channel.ledger.outbox.discard
            self._relay, every = lambda: asyncio.to_thread(discard), _DISCARD_EVERY
        self._repeat(self._relay, every)

    async def _announce(self, names: Collection[str]) -> None:
        await asyncio.to_thread(self._channel.ledger.presence.announce, self._identity, names)
