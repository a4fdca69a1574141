"""onetake under load. Each size runs beside a tenth of itself."""

import argparse
import itertools
import statistics
import sys
import time
from datetime import UTC, date, datetime, timedelta

from onetake.model.names import Slot
from scale.channel import PeakMemory, dispatch, judge, start_up, throwaway_rig
from tests.rig import SLOT
from tests.standins.claude import ClaudeStandIn
from tests.standins.server import answer
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn


class NeverTheSame(ClaudeStandIn):
    """Among a hundred random scripts two can be alike, and the ledger would send only one."""

    def __init__(self):
        super().__init__()
        words = "calm steady quiet plain clear brief simple fresh light easy smooth neat"
        self._openings = itertools.cycle(itertools.permutations(words.split(), 2))

    def _script(self, request):
        script = super()._script(request)
        closing = script["scenes"][-1]
        words = (*next(self._openings), *closing["narration"].split()[2:])
        closing["narration"] = " ".join(words).capitalize()
        return script


def write_rates(rig, last_day, days):
    rows = (
        f"{last_day - timedelta(days=n)},{1.1 + n * n % 17 / 1000:.4f}" for n in range(days + 1)
    )
    (rig.folder / "rates.csv").write_text("\n".join(("Date,EUR/USD", *rows)))


def fire_pipelines(count):
    """Real Schedules in one minute, through real three-second renders, to a folder."""
    with throwaway_rig() as rig:
        rig.add_claude(NeverTheSame())
        rig.settings["claude"]["daily_limit"] = 1000
        firing = (datetime.now(UTC) + timedelta(seconds=90)).replace(second=0, microsecond=0)
        for number in range(count):
            # Its own brief, or the ledger would refuse to tell one account the same material.
            cron = f"{firing.minute} {firing.hour} * * *"
            rig.add_pipeline(f"p{number}", schedule=cron, call_to_action=f"Show {number}.")
        write_rates(rig, firing.date(), 2)
        with PeakMemory(start_up(rig)) as memory:
            for number in range(count):
                slot = Slot(pipeline=f"p{number}", date=firing.date())
                run = rig.until(slot.id, lambda run: not run.has_work, seconds=3600)
                assert run.state == "published", run.reason
        return (datetime.now(UTC) - firing).total_seconds(), memory.megabytes


def defer_posts(count):
    """The time to take in and defer a backlog for YouTube, with a post to X after every tenth."""
    with throwaway_rig() as rig:
        youtube = rig.add_destination("youtube", YouTubeStandIn())
        x = rig.add_destination("x", XStandIn(), daily_cap=10_000, monthly_cap=10_000)
        youtube.always("start", answer(youtube.quota_reply()))
        with PeakMemory(start_up(rig)) as memory:
            start = time.perf_counter()
            backlog = []
            for number in range(count):
                backlog.append(rig.publish("youtube", seed=number))
                if number % 10 == 9:
                    rig.post(rig.publish("x", seed=f"x{number}"), "x", "published")
            for run_id in backlog:
                rig.post(run_id, "youtube", "deferred")
        assert len(x.posts) == count // 10
        return time.perf_counter() - start, memory.megabytes


def growth(label, measure, size):
    (small_time, small_memory), (time_, memory) = measure(size // 10), measure(size)
    print(f"{size // 10} {label}: {small_time:.1f} s, {small_memory:.0f} MB")
    print(f"{size} {label}: {time_:.1f} s, {memory:.0f} MB")
    # A tenth over, for the noise between two runs.
    return judge("time", time_ / small_time, 11, "×") & judge(
        "memory", memory / small_memory, 10, "×"
    )


def orchestration(runs=9):
    """A run's time from request to its workflow's end, less the time inside its activities.

    Local activities, which are the bookkeeping and the script's check, count as orchestration.
    """
    with throwaway_rig() as rig:
        rig.add_claude(ClaudeStandIn())
        rig.add_pipeline()
        write_rates(rig, date(2026, 11, runs + 1), runs + 1)
        start_up(rig)
        client, added, checking = rig.client, [], []
        for day in range(1, runs + 2):
            requested = datetime.now(UTC)
            run_id = rig.start(Slot(pipeline=SLOT.pipeline, date=date(2026, 11, day)))
            dispatch(rig)
            handles = [client.get_workflow_handle(each) for each in (run_id, f"{run_id}:out")]
            assert rig.call(handles[0].result())["state"] == "published"
            total = datetime.now(UTC) - requested
            histories = [rig.call(handle.fetch_history()).events for handle in handles]
            working = sum(map(_in_activities, histories), timedelta())
            added.append((total - working).total_seconds())
            checking.append(_checking(histories[0]).total_seconds())
    print(f"The first run after a start: {added[0]:.2f} s")
    print(f"The task that checks the script, which counts: {statistics.median(checking[1:]):.3f} s")
    return judge("orchestration, median", statistics.median(added[1:]), 2, " s")


def _checking(events):
    for event in events:
        marker = event.marker_recorded_event_attributes
        if "data" in marker.details and b"check_script" in marker.details["data"].payloads[0].data:
            end = events[marker.workflow_task_completed_event_id - 1]
            start = events[end.workflow_task_completed_event_attributes.started_event_id - 1]
            return end.event_time.ToDatetime() - start.event_time.ToDatetime()
    raise AssertionError("The script was not checked.")


def _in_activities(events):
    times = {event.event_id: event.event_time.ToDatetime() for event in events}
    return sum(
        (
            times[event.event_id] - times[started]
            for event in events
            if (started := event.activity_task_completed_event_attributes.started_event_id)
        ),
        timedelta(),
    )


PARTS = ("orchestration", "backlog", "pipelines")


def main():
    parser = argparse.ArgumentParser(prog="benchmarks/load", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="May repeat.")
    parser.add_argument("--deferred", type=int, default=1000, help="At least 10.")
    parser.add_argument("--pipelines", type=int, default=100, help="At least 10.")
    options = parser.parse_args()
    measure = {
        "orchestration": orchestration,
        "backlog": lambda: growth("deferred posts", defer_posts, options.deferred),
        "pipelines": lambda: growth("pipelines", fire_pipelines, options.pipelines),
    }
    passed = [measure[part]() for part in options.only or PARTS]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
