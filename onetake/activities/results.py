from datetime import timedelta

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.config.channel import Channel
from onetake.model.errors import PermanentError
from onetake.model.publishing import NeedsPerson, Refused, TryLater, name_destination
from onetake.model.results import RECENT, Collector

MOST_VIDEOS = 200
"""Four units of YouTube's quota."""


class ResultsActivities:
    def __init__(self, channel: Channel, destination: str, collector: Collector) -> None:
        self._results = channel.ledger.results
        self._clock = channel.ledger.now
        self._destination = destination
        self._collector = collector

    @activity.defn(no_thread_cancel_exception=True)
    def collect_results(self) -> int:
        """Returns how many videos it asked about."""
        remote_ids = self._results.watchable(self._destination, MOST_VIDEOS)
        if not remote_ids:
            return 0
        # A day more, as the platform's days are not UTC's.
        since = (self._clock() - RECENT - timedelta(days=1)).date()
        try:
            with heartbeats():
                found = self._collector.collect(list(remote_ids.values()), since)
        except (TryLater, NeedsPerson, Refused) as refusal:
            # What is left of the quota belongs to posts, and the next collection catches up.
            raise PermanentError(name_destination(str(refusal), self._destination)) from None
        by_run = {run_id: found[remote_id] for run_id, remote_id in remote_ids.items()}
        self._results.record(self._destination, by_run)
        return len(by_run)
