"""What `onetake up` and `onetake worker` run."""

import asyncio
import logging
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from filelock import FileLock, Timeout
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from onetake.config.channel import Channel
from onetake.config.root import Config
from onetake.ledger import LedgerUnavailable
from onetake.model.errors import InputError, TransientError
from onetake.server import wiring
from onetake.server.host import Host, repeat
from onetake.server.supervisor import Component, Supervisor, run_together
from onetake.server.temporal.connection import connect, ui_url, workflows_url
from onetake.server.temporal.embedded import EmbeddedServer

log = logging.getLogger(__name__)

_CHECK_EVERY = timedelta(seconds=5)
_CLEAN_EVERY = timedelta(hours=1)
_SILENCE_SECONDS = 60
_FINISHED_RUNS = "WorkflowType IN ('DailyVideo', 'PublishFile') AND ExecutionStatus = 'Completed'"
_RUNS_COMPARED = 50


async def run_everything(config: Config, workers: Collection[str]) -> None:
    channel = await _open_once_ledger_answers(config)
    with _single_instance(config):
        with suppress(LedgerUnavailable):
            await asyncio.to_thread(_close_orphaned_alerts, channel)
        await _Service(channel, workers, workers_only=False).run()


async def run_workers(config: Config, workers: Collection[str]) -> None:
    await _Service(await _open_once_ledger_answers(config), workers, workers_only=True).run()


class _Service:
    def __init__(self, channel: Channel, workers: Collection[str], *, workers_only: bool) -> None:
        self._channel = channel
        self._config = channel.config
        self._worker_names = workers
        self._workers_only = workers_only
        self._supervisor = Supervisor(channel.ledger, channel.redact)

    async def run(self) -> None:
        for name in ("ledger", "temporal", "workers"):
            self._supervisor.report(name, working=False)
        parts = {} if self._workers_only else self._console_and_watchers()
        parts |= {
            "temporal": self._temporal,
            "ledger": partial(repeat, self._check_ledger, _CHECK_EVERY),
            "housekeeping": self._housekeeping,
        }
        await self._supervisor.run(parts, essential=("console", "temporal"))

    def _console_and_watchers(self) -> dict[str, Component]:
        from onetake.console.app import build_app
        from onetake.console.server import serve_console
        from onetake.publishing.inbox.service import watch_folder

        channel, health = self._channel, self._supervisor.health
        metrics = wiring.build_metrics(channel, health).text
        app = build_app(channel, health, metrics, partial(workflows_url, self._config))
        parts: dict[str, Component] = {"console": partial(serve_console, app, self._config.console)}
        for name, section in self._config.watch.items():
            build = partial(wiring.build_watcher, channel, name)
            parts[f"watch.{name}"] = partial(watch_folder, section.path, build)
        return parts

    async def _temporal(self) -> None:
        """Connects to Temporal, and runs the parts that must restart when the connection does."""
        try:
            async with connect(self._config) as client:
                if url := ui_url(self._config):
                    log.info("Temporal's UI is at %s", url)
                parts: dict[str, Component] = {"workers": self._workers}
                if not self._workers_only:
                    parts |= self._schedules_and_watchdog(client)
                await run_together([self._check_temporal(client), self._supervisor.run(parts)])
        finally:
            self._supervisor.report("temporal", working=False)

    def _schedules_and_watchdog(self, client: Client) -> dict[str, Component]:
        async def schedules() -> None:
            self._supervisor.report("schedules", working=False)
            # Once only: `onetake schedules --sync` may since have applied a newer configuration.
            await wiring.build_schedules(self._channel, client).sync()
            self._supervisor.report("schedules", working=True)
            await asyncio.Event().wait()

        self._supervisor.report("schedules", working=False)
        tick = wiring.build_watchdog(self._channel, client).tick
        every = self._config.watchdog.interval
        return {"schedules": schedules, "watchdog": partial(repeat, tick, every)}

    async def _workers(self) -> None:
        self._supervisor.report("workers", working=False)
        # A new client: a worker that failed to stop is still registered on the old one.
        async with (
            connect(self._config) as client,
            Host(self._channel, client, resident=True) as host,
        ):
            await self._check_ledger_is_current(client)
            await host.serve(self._worker_names)
            self._supervisor.report("workers", working=True)
            log.info("Workers are running: %s", ", ".join(self._worker_names))
            await host.watch()

    async def _check_ledger_is_current(self, client: Client) -> None:
        """Pause if the ledger was lost or replaced: it would publish every watched file again."""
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
        check_disk = partial(asyncio.to_thread, wiring.build_disk_check(self._channel).check)
        clean = partial(asyncio.to_thread, wiring.build_cleanup(self._channel).run)
        await run_together([repeat(check_disk, _CHECK_EVERY), repeat(clean, _CLEAN_EVERY)])


async def _open_once_ledger_answers(config: Config) -> Channel:
    last_error = None
    while True:
        try:
            return await asyncio.to_thread(Channel, config)
        except LedgerUnavailable as error:
            if str(error) != last_error:
                log.warning("%s Waiting for it.", last_error := str(error))
        await asyncio.sleep(1)


def _close_orphaned_alerts(channel: Channel) -> None:
    """Close the alerts of parts that are no longer configured. Nothing else would."""
    config, ledger = channel.config, channel.ledger
    for alert in ledger.journal.open_alerts():
        folder = re.fullmatch(r"(?:unreadable_folder:|part watch\.)(.+)", alert.kind)
        if (folder and folder[1] not in config.watch) or (
            alert.kind == "events" and not config.events
        ):
            ledger.service_alert(alert.kind).close()


@contextmanager
def _single_instance(config: Config) -> Iterator[None]:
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
