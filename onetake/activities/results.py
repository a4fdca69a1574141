from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.ledger.results import PostResults
from onetake.model.errors import PermanentError
from onetake.model.publishing import NeedsPerson, Refused, TryLater, name_destination
from onetake.model.results import RECENT, Collector

MOST_VIDEOS = 200
"""Few enough that a collection leaves the platform's quota to posts."""


class QuotaSpent(PermanentError):
    """What is left of the quota belongs to posts, and the next collection catches up."""


@dataclass(frozen=True, kw_only=True)
class ResultsActivities:
    destination: str
    collector: Collector
    results: PostResults
    now: Callable[[], datetime]

    @activity.defn(no_thread_cancel_exception=True)
    def collect_results(self) -> int:
        """Returns how many videos it asked about."""
        remote_ids = self.results.watchable(self.destination, MOST_VIDEOS)
        # A day more, as the platform's days are not UTC's.
        since = (self.now() - RECENT - timedelta(days=1)).date()
        try:
            with heartbeats():
                ids = list(remote_ids.values())
                found = self.collector.collect(ids, since) if ids else {}
        except (TryLater, NeedsPerson, Refused) as refusal:
            failure = QuotaSpent if isinstance(refusal, TryLater) else PermanentError
            raise failure(name_destination(str(refusal), self.destination)) from None
        by_run = {run_id: found[remote_id] for run_id, remote_id in remote_ids.items()}
        self.results.record(self.destination, by_run)
        return len(by_run)

    @activity.defn(no_thread_cancel_exception=True)
    def record_failed_collection(self, reason: str, needs_person: bool) -> None:
        self.results.record_failure(self.destination, reason, needs_person=needs_person)
