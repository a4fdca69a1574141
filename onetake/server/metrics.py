"""Prometheus metrics. They are read from the ledger, so they cover every host and any restart."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from onetake.config.channel import Channel
from onetake.ledger import LedgerUnavailable
from onetake.model.post import PostState
from onetake.model.run import RunState
from onetake.server.supervisor import Supervisor


class Metrics(Collector):
    def __init__(self, channel: Channel, supervisor: Supervisor) -> None:
        self._channel = channel
        self._supervisor = supervisor

    def text(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        health = self._supervisor.health()
        yield _gauge("part_up", "Whether a part of this process works.", health, "part")
        free = shutil.disk_usage(self._channel.config.data_dir).free
        yield _gauge("disk_free_bytes", "Room on the disk of data_dir.", free)
        with suppress(LedgerUnavailable):
            yield from self._work()
            yield from self._destinations()

    def _work(self) -> Iterator[Metric]:
        config, ledger = self._channel.config, self._channel.ledger
        counts = ledger.overview.counts()
        # Zeros too: a series that is absent cannot be alerted on.
        runs = dict.fromkeys(RunState, 0) | counts.runs
        posts = {(name, state): 0 for name in config.destinations for state in PostState}
        running = self._channel.running_workers()
        workers = {name: name in running for name in config.workers}
        yield _gauge("runs", "Runs by state.", runs, "state")
        yield _gauge("posts", "Posts by state.", posts | counts.posts, "destination", "state")
        yield _gauge("worker_up", "Whether any host runs this worker.", workers, "worker")
        yield _gauge("open_alerts", "Alerts that are open.", counts.open_alerts)
        waiting = counts.waiting_events if config.events else 0
        yield _gauge("waiting_events", "Events that NATS has yet to take.", waiting)
        spent = ledger.spending.today(config.timezone)
        yield _gauge("claude_spent_today_dollars", "Claude's cost since midnight.", spent)
        yield _gauge("claude_daily_limit_dollars", "The limit on it.", config.claude.daily_limit)

    def _destinations(self) -> Iterator[Metric]:
        config, ledger = self._channel.config, self._channel.ledger
        conditions = {name: ledger.destinations.condition(name) for name in config.destinations}
        caps, used = {}, {}
        for name, condition in conditions.items():
            rules = config.rules(name)
            caps[name, "day"], caps[name, "month"] = rules.daily_cap, rules.monthly_cap
            used[name, "day"] = condition.sent_in_a_day
            used[name, "month"] = condition.sent_in_a_month
        limited = {key: cap for key, cap in caps.items() if cap}
        yield _gauge("cap", "Posts allowed in the window.", limited, "destination", "window")
        yield _gauge("cap_used", "Posts counted in the window.", used, "destination", "window")
        for metric, field, meaning in (
            ("backlog", "backlog", "Deferred posts."),
            ("paused", "paused", "Whether a person has paused it."),
            ("needs_person", "needs_person", "Whether it is closed until someone mends it."),
        ):
            values = {name: getattr(each, field) for name, each in conditions.items()}
            yield _gauge(f"destination_{metric}", meaning, values, "destination")
        closed = {name: each.closed_until is not None for name, each in conditions.items()}
        yield _gauge("destination_closed", "Whether it is closed.", closed, "destination")


def _gauge(name: str, meaning: str, values: float | Mapping[Any, float], *labels: str) -> Metric:
    if not isinstance(values, Mapping):
        return GaugeMetricFamily(f"onetake_{name}", meaning, value=values)
    gauge = GaugeMetricFamily(f"onetake_{name}", meaning, labels=labels)
    for key, value in values.items():
        gauge.add_metric(key if isinstance(key, tuple) else [key], value)
    return gauge
