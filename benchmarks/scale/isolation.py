"""X's time to publish while YouTube is out of quota with a backlog, against its usual time.

The time runs from a video's acceptance to its post on the stand-in. The usual time is measured
before the backlog builds and again after it is cancelled, so that drift cancels out.
"""

import argparse
import itertools
import statistics
import sys
import threading
import time

from scale.channel import dispatch, judge, start_up, throwaway_rig
from tests.standins.server import answer
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

seeds = itertools.count()


def time_x(rig, x, samples):
    posted = threading.Event()
    x.always("post", lambda effect: (effect(), posted.set())[0])
    times = []
    for _ in range(samples):
        posted.clear()
        run_id = rig.publish("youtube", "x", seed=next(seeds))
        start = time.perf_counter()
        dispatch(rig)
        assert posted.wait(120)
        times.append(time.perf_counter() - start)
        rig.post(run_id, "youtube", "published", "deferred")
        rig.until(run_id, lambda run: run.due in ((), ("youtube",)))
        time.sleep(0.5)
    return times


def main():
    parser = argparse.ArgumentParser(prog="benchmarks/isolation", description=__doc__)
    parser.add_argument("--deferred", type=int, default=200)
    parser.add_argument("--samples", type=int, default=40)
    options = parser.parse_args()
    with throwaway_rig() as rig:
        roomy = {"daily_cap": 10_000, "monthly_cap": 10_000}
        youtube = rig.add_destination("youtube", YouTubeStandIn(), **roomy)
        x = rig.add_destination("x", XStandIn(), **roomy)
        start_up(rig)
        time_x(rig, x, 3)
        usual = time_x(rig, x, options.samples // 2)

        youtube.always("start", answer(youtube.quota_reply()))
        starts = len(youtube.seen("start"))
        for run_id in [rig.publish("youtube", seed=next(seeds)) for _ in range(options.deferred)]:
            rig.post(run_id, "youtube", "deferred")
        time.sleep(10)
        blocked = time_x(rig, x, options.samples)
        probes = len(youtube.seen("start")) - starts

        for run in rig.ledger.runs.latest(10_000):
            if run.has_work:
                rig.settled(rig.ledger.runs.cancel(run.id, "Measured.").id)
        youtube.mend()
        rig.ledger.destinations.resume("youtube")
        usual += time_x(rig, x, options.samples // 2)

    usual, blocked = statistics.median(usual), statistics.median(blocked)
    print(f"X, usual: {usual:.3f} s. With {options.deferred} uploads deferred: {blocked:.3f} s.")
    print(f"Upload requests that reached YouTube while it was out of quota: {probes}")
    sys.exit(0 if judge("ratio of medians", blocked / usual, 1.1) else 1)


main()
