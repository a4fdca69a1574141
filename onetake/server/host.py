"""Runs workers in this process."""

import asyncio
import logging
import time
import uuid
from collections.abc import Awaitable, Callable, Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Self

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker

from onetake.config.channel import Channel, Current
from onetake.model.errors import TransientError
from onetake.model.names import CORE
from onetake.server.changes import CHECK_FILE_EVERY, Changes
from onetake.server.dispatch import Dispatcher
from onetake.server.renames import Renames
from onetake.server.upgrade import restart_old_workflows
from onetake.worker import GRACE, build_worker, fixed_settings

log = logging.getLogger(__name__)

Job = Callable[[], Awaitable[None]]

_DISPATCH_EVERY = timedelta(seconds=0.5)
_ANNOUNCE_CHECK_EVERY = timedelta(seconds=0.2)
_RELAY_EVERY = timedelta(seconds=1)
_DRAIN_SECONDS = GRACE.total_seconds() + 4
"""The workers' grace, and time for the activities that they then cancel to stop."""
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


@dataclass
class _Running:
    worker: Worker
    fixed_settings: Hashable
    polling: asyncio.Task[None]
    stopping: asyncio.Task[None] | None = None


class Host:
    """A resident host tells the ledger that it is there, so that commands leave the work to it.

    Its workers follow the configuration as destinations come, change and go.
    """

    def __init__(self, channel: Channel, client: Client, *, resident: bool) -> None:
        self._changes = Changes(channel, resident=resident)
        self._client = client
        self._resident = resident
        self._identity = uuid.uuid4().hex
        self._wanted: set[str] = set()
        self._wants_all = False
        self._workers: dict[str, _Running] = {}
        self._renames = Renames(client, resident=resident)
        self._matching = asyncio.Lock()
        self._jobs: list[asyncio.Task[None]] = []
        self._dispatcher = Current(channel, self._build_dispatcher)
        self._relay = Current(channel, _build_relay)
        self._announced: tuple[set[str], float] = set(), 0

    @property
    def channel(self) -> Channel:
        """As the file had it a moment ago."""
        return self._changes.channel

    @property
    def names(self) -> Collection[str]:
        return self._workers.keys()

    async def __aenter__(self) -> Self:
        ledger = self.channel.ledger
        await restart_old_workflows(ledger.restarts, ledger.runs, self._client)
        self._repeat(self._dispatch, _DISPATCH_EVERY)
        self._repeat(self._follow_configuration, CHECK_FILE_EVERY)
        self._repeat(self._relay_events, _RELAY_EVERY)
        if self._resident:
            self._repeat(self._announce, _ANNOUNCE_CHECK_EVERY)
        return self

    async def serve(self, names: Collection[str]) -> None:
        self._wanted.update(names)
        await self._match_workers()

    async def serve_all(self) -> None:
        self._wants_all = True
        await self._match_workers()

    async def watch(self, timeout: float | None = None) -> None:  # noqa: ASYNC109
        """Wait, and raise if a worker or a job has died."""
        ended, _ = await asyncio.wait(
            self._jobs, timeout=timeout, return_when=asyncio.FIRST_COMPLETED
        )
        for task in ended:
            task.result()

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Takes a bounded time. An activity that is still blocked then is left behind."""
        for job in self._jobs:
            job.cancel()
        leaving: list[Awaitable[object]] = [*self._jobs]
        for each in self._workers.values():
            leaving += (each.polling, each.worker.shutdown())
        if self._resident:
            presence = self.channel.ledger.presence
            leaving.append(asyncio.to_thread(presence.announce, self._identity, ()))
        interrupted = kind is asyncio.CancelledError and not self._resident
        seconds = _HASTY_DRAIN_SECONDS if interrupted else _DRAIN_SECONDS
        everything = asyncio.gather(*leaving, return_exceptions=True)
        await asyncio.wait([everything], timeout=seconds)
        if not everything.done():
            log.warning("Some work did not stop in time. The next worker takes it up.")
        with suppress(TransientError, TimeoutError):
            await asyncio.wait_for(self._relay_events(), _LAST_EVENTS_SECONDS)

    def _repeat(self, job: Job, every: timedelta) -> None:
        self._jobs.append(asyncio.create_task(repeat(job, every)))

    async def _follow_configuration(self) -> None:
        await asyncio.to_thread(self._changes.take_up)
        await self._match_workers()

    async def _match_workers(self) -> None:
        async with self._matching:
            channel = self.channel
            config = channel.config
            wanted = [name for name in config.workers if self._wants_all or name in self._wanted]
            await self._renames.follow(channel, wanted)
            for name, each in list(self._workers.items()):
                if each.polling.done():
                    self._workers.pop(name).polling.result()
                elif each.fixed_settings != fixed_settings(config, name) and not each.stopping:
                    each.stopping = asyncio.create_task(each.worker.shutdown())
            for name in (name for name in wanted if name not in self._workers):
                if name in config.destinations:
                    # A new process may have been given a new key.
                    await asyncio.to_thread(channel.ledger.destinations.keys_changed, name)
                worker = await build_worker(channel, self._client, name)
                polling = asyncio.create_task(worker.run())
                self._workers[name] = _Running(worker, fixed_settings(config, name), polling)

    def _build_dispatcher(self, channel: Channel) -> Dispatcher:
        ledger = channel.ledger
        return Dispatcher(ledger.journal, ledger.runs, self._client, channel.config.alerts)

    async def _dispatch(self) -> None:
        await (await asyncio.to_thread(self._dispatcher)).flush()

    async def _relay_events(self) -> None:
        if CORE in self._workers:
            await (await asyncio.to_thread(self._relay))()

    async def _announce(self) -> None:
        """Three times in a heartbeat, and whenever the workers have changed."""
        (before, at), names, now = self._announced, set(self.names), time.monotonic()
        if names != before or now - at > self.channel.config.timing.heartbeat.total_seconds() / 3:
            await asyncio.to_thread(self.channel.ledger.presence.announce, self._identity, names)
            self._announced = names, now


def _build_relay(channel: Channel) -> Job:
    if section := channel.config.events:
        from onetake.server.wiring import build_relay

        return build_relay(channel, section).flush
    return partial(asyncio.to_thread, channel.ledger.outbox.discard)
