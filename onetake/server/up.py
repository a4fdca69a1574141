"""What `onetake up` and `onetake worker` run."""

import asyncio
import functools
import logging
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from filelock import FileLock, Timeout
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from onetake.config.channel import Channel
from onetake.config.root import Config
from onetake.ledger import LedgerUnavailable
from onetake.model.errors import InputError, TransientError
from onetake.server import housekeeping
from onetake.server.host import Host, repeat
from onetake.server.supervisor import Part, Supervisor, together
from onetake.server.temporal.connection import connect, ui_url
from onetake.server.temporal.embedded import EmbeddedServer

log = logging.getLogger(__name__)

_CHECK_EVERY = timedelta(seconds=5)
_TIDY_EVERY = timedelta(hours=1)
_SILENCE_SECONDS = 60
_FINISHED_RUNS = "WorkflowType IN ('DailyVideo', 'PublishFile') AND ExecutionStatus = 'Completed'"
_RUNS_COMPARED = 50


async def run_everything(config: Config, workers: Collection[str]) -> None:
    channel = await _open_once_ledger_answers(config)
    with _only_copy(config):
        with suppress(LedgerUnavailable):
            await asyncio.to_thread(_close_orphaned_incidents, channel)
        await _Service(channel, workers, whole=True).run()


async def run_workers(config: Config, workers: Collection[str]) -> None:
    await _Service(await _open_once_ledger_answers(config), workers, whole=False).run()


class _Service:
    def __init__(self, channel: Channel, workers: Collection[str], *, whole: bool) -> None:
        self._channel = channel
        self._config = channel.config
        self._worker_names = workers
        self._whole = whole
        self._supervisor = Supervisor(channel)

    async def run(self) -> None:
        for name in ("ledger", "temporal", "workers"):
            self._supervisor.report(name, working=False)
        parts = self._console_and_watchers() if self._whole else {}
        parts |= {
            "temporal": self._temporal,
            "ledger": functools.partial(repeat, self._check_ledger, _CHECK_EVERY),
            "housekeeping": self._housekeeping,
        }
        await self._supervisor.keep(parts, vital=("console", "temporal"))

    def _console_and_watchers(self) -> dict[str, Part]:
        from onetake.console.server import serve_console
        from onetake.publishing.inbox.service import watch_folder
        from onetake.server.metrics import Metrics

        channel, supervisor = self._channel, self._supervisor
        metrics = Metrics(channel, supervisor).text
        parts: dict[str, Part] = {
            "console": lambda: serve_console(channel, health=supervisor.health, metrics=metrics)
        }
        for name in self._config.watch:
            parts[f"watch.{name}"] = functools.partial(watch_folder, channel, name)
        return parts

    async def _temporal(self) -> None:
        """Holds the connection, and under it the parts that must start afresh with a new one."""
        try:
            async with connect(self._config) as client:
                if url := ui_url(self._config):
                    log.info("Temporal's UI is at %s", url)
                parts: dict[str, Part] = {"workers": self._workers}
                if self._whole:
                    parts |= self._timekeepers(client)
                await together([self._check_temporal(client), self._supervisor.keep(parts)])
        finally:
            self._supervisor.report("temporal", working=False)

    def _timekeepers(self, client: Client) -> dict[str, Part]:
        from onetake.schedules import sync
        from onetake.server.watchdog import Watchdog

        async def schedules() -> None:
            self._supervisor.report("schedules", working=False)
            # Once only: `onetake schedules --sync` may since have applied a newer configuration.
            await sync(self._config, client)
            self._supervisor.report("schedules", working=True)
            await asyncio.Event().wait()

        self._supervisor.report("schedules", working=False)
        patrol, every = Watchdog(self._channel, client).patrol, self._config.watchdog.interval
        return {"schedules": schedules, "watchdog": functools.partial(repeat, patrol, every)}

    async def _workers(self) -> None:
        self._supervisor.report("workers", working=False)
        # A client of their own, since a worker that never drained keeps its queue on the old one.
        async with (
            connect(self._config) as client,
            Host(self._channel, client, resident=True) as host,
        ):
            await self._check_memory(client)
            await host.serve(self._worker_names)
            self._supervisor.report("workers", working=True)
            log.info("Workers are running: %s", ", ".join(self._worker_names))
            await host.watch()

    async def _check_memory(self, client: Client) -> None:
        """With a ledger that was lost or replaced, a watched folder would all go out again."""
        latest = client.list_workflows(_FINISHED_RUNS, limit=_RUNS_COMPARED)
        finished = {each.id: each.close_time async for each in latest if each.close_time}
        await asyncio.to_thread(self._channel.ledger.pause_if_runs_missing, finished)

    async def _check_temporal(self, client: Client) -> None:
        """Raises if the server has moved, has lost its database, or stays silent."""
        request = DescribeNamespaceRequest(namespace=client.namespace)
        known_id, heard_at = None, time.monotonic()
        while True:
            if not self._config.temporal.address:
                ports = await EmbeddedServer(self._config.data_dir, self._config.temporal).ensure()
                if ports.address != client.service_client.config.target_host:
                    raise TransientError("The embedded server came back on another port.")
            try:
                reply = await client.workflow_service.describe_namespace(
                    request, timeout=_CHECK_EVERY
                )
            except RPCError as error:
                self._supervisor.report("temporal", working=False)
                if time.monotonic() - heard_at > _SILENCE_SECONDS:
                    raise TransientError(f"Temporal does not answer ({error.message}).") from None
            else:
                if known_id not in (None, reply.namespace_info.id):
                    raise TransientError("Temporal has a new database, without the schedules.")
                known_id, heard_at = reply.namespace_info.id, time.monotonic()
                self._supervisor.report("temporal", working=True)
            await asyncio.sleep(_CHECK_EVERY.total_seconds())

    async def _check_ledger(self) -> None:
        working = False
        try:
            await asyncio.to_thread(self._channel.ledger.check_writable)
            working = True
        finally:
            self._supervisor.report("ledger", working=working)

    async def _housekeeping(self) -> None:
        check_disk = housekeeping.DiskWatch(self._channel).check
        await together(
            [
                repeat(lambda: asyncio.to_thread(check_disk), _CHECK_EVERY),
                repeat(lambda: asyncio.to_thread(housekeeping.tidy, self._channel), _TIDY_EVERY),
            ]
        )


async def _open_once_ledger_answers(config: Config) -> Channel:
    last_trouble = None
    while True:
        try:
            return await asyncio.to_thread(Channel, config)
        except LedgerUnavailable as error:
            if str(error) != last_trouble:
                log.warning("%s Waiting for it.", last_trouble := str(error))
        await asyncio.sleep(1)


def _close_orphaned_incidents(channel: Channel) -> None:
    """Those of a part that has left the configuration, which nothing else would ever close."""
    config, ledger = channel.config, channel.ledger
    for alert in ledger.journal.open_alerts():
        folder = re.fullmatch(r"(?:unreadable_folder:|part watch\.)(.+)", alert.kind)
        if (folder and folder[1] not in config.watch) or (
            alert.kind == "events" and not config.events
        ):
            ledger.service_alert(alert.kind).close()


@contextmanager
def _only_copy(config: Config) -> Iterator[None]:
    lock = FileLock(config.data_dir / "up.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"`onetake up` is already running on {config.data_dir}. Stop that one first, "
            "or add workers with `onetake worker`."
        ) from None
    try:
        yield
    finally:
        lock.release()
