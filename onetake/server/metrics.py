"""Prometheus metrics. They are read from the ledger, so they cover every host and any restart."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from onetake.ledger import Ledger, LedgerUnavailable
from onetake.model.gate import Rules
from onetake.model.post import PostState
from onetake.model.run import RunState


@dataclass(frozen=True, kw_only=True)
class Metrics(Collector):
    ledger: Ledger
    health: Callable[[], Mapping[str, bool]]
    workers: Callable[[], Mapping[str, bool]]
    """Whether each configured worker is running."""
    rules: Mapping[str, Rules]
    """By destination."""
    data_dir: Path
    zone: ZoneInfo
    daily_limit: float
    relays_events: bool

    def text(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        yield _gauge("part_up", "Whether a part of this process works.", self.health(), "part")
        free = shutil.disk_usage(self.data_dir).free
        yield _gauge("disk_free_bytes", "Room on the disk of data_dir.", free)
        with suppress(LedgerUnavailable):
            yield from self._work()
            yield from self._destinations()

    def _work(self) -> Iterator[Metric]:
        counts = self.ledger.overview.counts()
        # Zeros too: a series that is absent cannot be alerted on.
        runs = dict.fromkeys(RunState, 0) | counts.runs
        posts = {(name, state): 0 for name in self.rules for state in PostState}
        yield _gauge("runs", "Runs by state.", runs, "state")
        yield _gauge("posts", "Posts by state.", posts | counts.posts, "destination", "state")
        yield _gauge("worker_up", "Whether any host runs this worker.", self.workers(), "worker")
        yield _gauge("open_alerts", "Alerts that are open.", counts.open_alerts)
        waiting = counts.waiting_events if self.relays_events else 0
        yield _gauge("waiting_events", "Events that NATS has yet to take.", waiting)
        spent = self.ledger.spending.today(self.zone)
        yield _gauge("claude_spent_today_dollars", "Claude's cost since midnight.", spent)
        yield _gauge("claude_daily_limit_dollars", "The limit on it.", self.daily_limit)

    def _destinations(self) -> Iterator[Metric]:
        conditions = {name: self.ledger.destinations.condition(name) for name in self.rules}
        caps, used = {}, {}
        for name, condition in conditions.items():
            rules = self.rules[name]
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
