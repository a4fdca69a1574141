"""Builds each part of `onetake up` from the channel, handing it only what it uses."""

import time
from collections.abc import Callable, Mapping

from temporalio.client import Client

from onetake.config.channel import Channel
from onetake.config.events import EventsSection
from onetake.media.process import Checkpoint
from onetake.publishing.inbox.importer import FileImporter
from onetake.publishing.inbox.listing import Listing
from onetake.publishing.inbox.watcher import FolderWatcher
from onetake.schedules import Schedules
from onetake.server.events import Relay
from onetake.server.housekeeping import Cleanup, DiskCheck
from onetake.server.metrics import Metrics
from onetake.server.watchdog import Watchdog


def build_watcher(
    channel: Channel, name: str, checkpoint: Checkpoint, clock: Callable[[], float] = time.monotonic
) -> FolderWatcher:
    config, section = channel.config, channel.config.watch[name]
    folder = config.watched_folder(name)
    importer = FileImporter(
        section=section,
        listing=Listing(section.path),
        intake=channel.intake(section.publish),
        files=channel.ledger.watched_files(folder),
        scratch_dir=config.scratch_dir,
        redact=channel.redact,
        retry_after=config.timing.probe_interval,
        checkpoint=checkpoint,
    )
    unreadable = channel.ledger.service_alert(f"unreadable_folder:{name}")
    return FolderWatcher(importer, channel.ledger.known_folder(folder), unreadable, clock)


def build_schedules(channel: Channel, client: Client) -> Schedules:
    config = channel.config
    return Schedules(
        client=client,
        history=channel.ledger.schedules,
        crons={name: each.schedule for name, each in config.pipelines.items()},
        results_from=config.results_from,
        zone=config.timezone,
        late_after=config.watchdog.late_after,
    )


def build_watchdog(channel: Channel, client: Client) -> Watchdog:
    config = channel.config
    return Watchdog(
        client=client,
        history=channel.ledger.schedules,
        overdue=channel.ledger.overdue,
        section=config.watchdog,
        crons={name: each.schedule for name, each in config.pipelines.items()},
        destinations=config.destinations,
        zone=config.timezone,
        running_workers=channel.running_workers,
    )


def build_relay(channel: Channel, section: EventsSection) -> Relay:
    config = channel.config
    kinds = {name: each.kind for name, each in config.destinations.items()}
    lease = config.timing.heartbeat
    return Relay(channel.ledger, section, pipelines=config.pipelines, platforms=kinds, lease=lease)


def build_metrics(channel: Channel, health: Callable[[], Mapping[str, bool]]) -> Metrics:
    def workers() -> dict[str, bool]:
        running = channel.running_workers()
        return {name: name in running for name in config.workers}

    config = channel.config
    return Metrics(
        ledger=channel.ledger,
        health=health,
        workers=workers,
        rules={name: config.rules(name) for name in config.destinations},
        data_dir=config.data_dir,
        zone=config.timezone,
        daily_limit=config.claude.daily_limit,
        relays_events=bool(config.events),
    )


def build_cleanup(channel: Channel) -> Cleanup:
    return Cleanup(
        ledger=channel.ledger,
        media=channel.media,
        section=channel.config.housekeeping,
        scratch_dir=channel.config.scratch_dir,
        cache_dir=channel.config.cache_dir,
    )


def build_disk_check(channel: Channel) -> DiskCheck:
    config, alert = channel.config, channel.ledger.service_alert("disk")
    return DiskCheck(config.data_dir, config.housekeeping.min_free_mb, alert)
