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
from starlette.types import ASGIApp
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from onetake.config.channel import Channel
from onetake.config.live import LiveConfig
from onetake.config.root import Config
from onetake.ledger import LedgerUnavailable
from onetake.model.errors import InputError, TransientError
from onetake.server import wiring
from onetake.server.changes import current_app, restart_on_change
from onetake.server.host import Host, repeat
from onetake.server.supervisor import Component, Supervisor, run_together
from onetake.server.temporal.connection import ui_url, workflows_url
from onetake.server.temporal.embedded import EmbeddedServer, Ports
from onetake.server.temporal.ownership import connect_as_owner, require_own_namespace

log = logging.getLogger(__name__)

_CHECK_EVERY = timedelta(seconds=5)
_CLEAN_EVERY = timedelta(hours=1)
_SILENCE_SECONDS = 60


async def run_everything(live: LiveConfig, only: Collection[str]) -> None:
    """With no names in `only`, it runs every worker."""
    channel = await _open_once_ledger_answers(live)
    with _single_instance(channel.config):
        await _Service(channel, only, workers_only=False).run()


async def run_workers(live: LiveConfig, only: Collection[str]) -> None:
    await _Service(await _open_once_ledger_answers(live), only, workers_only=True).run()


class _Service:
    def __init__(self, channel: Channel, only: Collection[str], *, workers_only: bool) -> None:
        self._channel = channel
        self._config = channel.config
        """As it was at the start. For the settings that need a restart."""
        self._embedded = EmbeddedServer(self._config.data_dir, self._config.temporal)
        self._only = only
        self._workers_only = workers_only
        self._supervisor = Supervisor(channel.ledger, channel.redact)
        self._has_connected = False

    async def run(self) -> None:
        for name in ("ledger", "temporal", "workers"):
            self._supervisor.report(name, working=False)
        parts: dict[str, Component] = {} if self._workers_only else {"console": self._console}
        parts |= {
            "temporal": self._temporal,
            "ledger": partial(repeat, self._check_ledger, _CHECK_EVERY),
        }
        await run_together(
            [
                self._supervisor.run(parts, essential=("console", "temporal")),
                restart_on_change(self._channel, self._housekeeping_and_watchers),
            ]
        )

    async def _console(self) -> None:
        from onetake.console.app import build_app
        from onetake.console.server import serve_console

        def build(channel: Channel) -> ASGIApp:
            health = self._supervisor.health
            metrics = wiring.build_metrics(channel, health).text
            return build_app(channel, health, metrics, partial(workflows_url, self._config))

        await serve_console(current_app(self._channel, build), self._config.console)

    async def _housekeeping_and_watchers(self, channel: Channel) -> None:
        parts: dict[str, Component] = {"housekeeping": partial(_housekeeping, channel)}
        if not self._workers_only:
            from onetake.publishing.inbox.service import watch_folder

            with suppress(LedgerUnavailable):
                await asyncio.to_thread(_close_orphaned_alerts, channel)
            # A file's destinations are fixed as it is taken in, so files wait out a hold.
            for name, section in ({} if channel.reading.hold else channel.config.watch).items():
                build = partial(wiring.build_watcher, channel, name)
                parts[f"watch.{name}"] = partial(
                    watch_folder, section.path, build, channel.outdated
                )
        await self._supervisor.run(parts)

    async def _temporal(self) -> None:
        """Connects to Temporal, and runs the parts that must restart when the connection does."""
        try:
            async with connect_as_owner(self._channel, first=not self._has_connected) as client:
                self._has_connected = True
                section = self._config.temporal
                ports = None if section.address else self._embedded.running()
                parts: dict[str, Component] = {"workers": self._workers}
                if not self._workers_only:
                    parts |= self._schedules_and_watchdog(client) | self._ui(ports)
                await run_together(
                    [self._check_temporal(client, ports), self._supervisor.run(parts)]
                )
        finally:
            self._supervisor.report("temporal", working=False)
            self._supervisor.report("workers", working=False)

    def _ui(self, ports: Ports | None) -> dict[str, Component]:
        from onetake.server.temporal.ui import serve_ui

        if url := ui_url(self._config):
            log.info("Temporal's UI is at %s", url)
        if not ports or not ports.ui_backend:
            return {}
        return {"temporal_ui": partial(serve_ui, self._channel, ports)}

    def _schedules_and_watchdog(self, client: Client) -> dict[str, Component]:
        async def schedules(channel: Channel) -> None:
            if not channel.reading.hold:
                await wiring.build_schedules(channel, client).sync()
            self._supervisor.report("schedules", working=True)
            await asyncio.Event().wait()

        async def watchdog(channel: Channel) -> None:
            tick = wiring.build_watchdog(channel, client).tick
            await repeat(tick, channel.config.watchdog.interval)

        self._supervisor.report("schedules", working=False)
        return {
            "schedules": partial(restart_on_change, self._channel, schedules),
            "watchdog": partial(restart_on_change, self._channel, watchdog),
        }

    async def _workers(self) -> None:
        self._supervisor.report("workers", working=False)
        channel = await asyncio.to_thread(self._channel.current)
        # A new client: a worker that failed to stop is still registered on the old one.
        async with (
            connect_as_owner(channel, first=False) as client,
            Host(channel, client, resident=True) as host,
        ):
            await (host.serve(self._only) if self._only else host.serve_all())
            self._supervisor.report("workers", working=True)
            log.info("Workers are running: %s", ", ".join(host.names))
            await host.watch()

    async def _check_temporal(self, client: Client, ports: Ports | None) -> None:
        """Raises if the server has moved, has lost its database, is taken over or stays silent."""
        request = DescribeNamespaceRequest(namespace=client.namespace)
        known_id, heard_at = None, time.monotonic()
        while True:
            if not self._config.temporal.address and await self._embedded.ensure() != ports:
                raise TransientError("The embedded server came back on other ports.")
            try:
                reply = await client.workflow_service.describe_namespace(
                    request, timeout=_CHECK_EVERY
                )
                with suppress(LedgerUnavailable):
                    await require_own_namespace(client, self._channel.ledger)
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


async def _housekeeping(channel: Channel) -> None:
    check_disk = partial(asyncio.to_thread, wiring.build_disk_check(channel).check)
    clean = partial(asyncio.to_thread, wiring.build_cleanup(channel).run)
    await run_together([repeat(check_disk, _CHECK_EVERY), repeat(clean, _CLEAN_EVERY)])


async def _open_once_ledger_answers(live: LiveConfig) -> Channel:
    last_error = None
    while True:
        try:
            return await asyncio.to_thread(Channel, live)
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
