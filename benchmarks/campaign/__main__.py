"""Publishes slots under random faults and accidents, and judges from the platforms' side.

Exits with 1 on any violation, or if too many posts were held. The seed fixes the dice, but not how
processes interleave.
"""

import argparse
import math
import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed

from campaign.accidents import ACCIDENTS
from campaign.drills import DRILLS
from campaign.judge import Verdict
from campaign.round import Plan, at_random, play
from campaign.switches import SWITCHES
from tests.servers import clear_ambient_settings

_ROUND = 90
"""The most slots for one channel, which has each accident once."""
_BOTH = ("postgresql", "sqlite", "sqlite")
_ACCIDENTS = ("upgrade", *ACCIDENTS)


def arguments():
    parser = argparse.ArgumentParser(
        prog="benchmarks/chaos",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="for every random choice")
    add("--slots", type=int, default=100, help="in all, each for all five platforms")
    add(
        "--database",
        choices=("sqlite", "postgresql", "both"),
        default="both",
        help="with both, PostgreSQL has a third of the slots",
    )
    add(
        "--fault-rate",
        type=float,
        default=0.1,
        help="the share of requests that fail among those that change a platform; "
        "reads fail a fifth as often",
    )
    add("--accidents", nargs="*", choices=_ACCIDENTS, default=_ACCIDENTS, help="in each round")
    add("--most-held", type=float, default=0.01, help="the share held for platforms' faults")
    add("--jobs", type=int, default=(os.cpu_count() or 1) + 1, help="rounds at once")
    add("--keep", action="store_true", help="keep each round's ledger and logs")
    add(
        "--guards",
        nargs="*",
        choices=DRILLS,
        metavar="GUARD",
        help="in place of the campaign, provoke these guards or all, each when on and when off",
    )
    for guard in SWITCHES:
        add(f"--no-{guard}", dest="off", action="append_const", const=guard, help="turn it off")
    options = parser.parse_args()
    if options.slots < 4 or not 0 <= options.fault_rate <= 0.5 or options.jobs < 1:
        parser.error("give at least 4 slots and 1 job, and a fault rate from 0 to 0.5")
    return options


def campaign(options):
    databases = _BOTH if options.database == "both" else (options.database,)
    rounds = len(databases) * math.ceil(options.slots / _ROUND / len(databases))
    plans = [
        Plan(
            name=(name := f"{options.seed}/{databases[number % len(databases)]}/{number}"),
            seed=name,
            script=at_random,
            slots=len(range(number, options.slots, rounds)),
            database=databases[number % len(databases)],
            fault_rate=options.fault_rate,
            edits=0.4,
            accidents=tuple(options.accidents),
            off=tuple(options.off or ()),
            keep=options.keep,
        )
        for number in range(rounds)
    ]
    began, verdict = time.monotonic(), Verdict()
    for plan, found in play_all(plans, options.jobs):
        verdict.add(found)
        print(
            f"{plan.name}: {found.slots} slots, {found.faults.total()} faults, "
            f"{len(found.violations)} violations, at {time.monotonic() - began:.0f} s",
            *(f"  {kind}: {text}" for kind, text in found.violations),
            sep="\n",
            file=sys.stderr,
        )
    held = report(verdict, time.monotonic() - began)
    return not verdict.violations and held <= options.most_held


def drill(options):
    plans = [
        Plan(
            name=f"{guard} {'off' if off else 'on'}",
            seed=str(options.seed),
            script=DRILLS[guard],
            platforms=DRILLS[guard].platforms,
            workers=1,
            off=off,
            keep=options.keep,
        )
        for guard in options.guards or DRILLS
        for off in ((), (guard,))
    ]
    surprises = 0
    for plan, verdict in play_all(plans, options.jobs):
        expected = [each for each in verdict.violations if each[0] == plan.script.violation]
        as_expected = bool(expected) if plan.off else not verdict.violations
        surprises += not as_expected
        shown = expected[:1] if as_expected else verdict.violations
        for kind, text in shown or [("no violation", plan.name)]:
            print(f"{'ok' if as_expected else 'WRONG':5}  {kind:18}  {text}", flush=True)
    print(f"{len(plans) // 2} guards, {surprises} rounds not as expected")
    return not surprises


def play_all(plans, jobs):
    with ProcessPoolExecutor(min(jobs, len(plans)), multiprocessing.get_context("fork")) as pool:
        try:
            jobs = {pool.submit(_play_in_a_job, plan): plan for plan in plans}
            yield from ((jobs[job], job.result()) for job in as_completed(jobs))
        except BaseException:
            for process in multiprocessing.active_children():
                process.terminate()
            raise


def _play_in_a_job(plan):
    try:
        return play(plan)
    except Exception:
        # The other rounds still count.
        return Verdict(violations=[("unforeseen error", f"{plan.name}: {traceback.format_exc()}")])
    except (SystemExit, KeyboardInterrupt):
        # The round has ended its processes. The pool would hand this job the next one.
        os._exit(1)


def _stop(*_):
    """A second signal must not cut short the ending of a round's processes."""
    if not isinstance(sys.exception(), SystemExit):
        sys.exit("Stopped.")


def table(title, counts):
    print(f"\n{title}")
    for name, count in sorted(counts.items()):
        print(f"{count:7}  {name}")


def report(verdict, seconds):
    """Returns the share of posts that were held for a platform's fault."""
    table("Faults", verdict.faults)
    sources = Counter()
    for fault, count in verdict.faults.items():
        sources[fault.partition(":")[0].partition(",")[0]] += count
    table("Faults by source", sources)
    table("Alerts raised", verdict.alerts)
    table("Posts at rest, in each round's last ledger", verdict.posts)
    table("Posts sent", verdict.sent)
    table("Held for a platform's fault", verdict.held)
    table("Held because the worker or its ledger went down in mid-send", verdict.held_by_crashes)
    print()
    for kind, text in verdict.violations:
        print(f"{kind}: {text}")
    kinds = Counter(kind for kind, _ in verdict.violations)
    held, sent = verdict.held.total(), verdict.sent.total()
    print(f"{verdict.slots} slots and {verdict.faults.total()} faults in {seconds:.0f} s")
    share, crashed = held / max(sent, 1), verdict.held_by_crashes.total()
    print(f"Of {sent} posts sent, {held} were held for a platform's fault ({share:.2%})")
    print(
        f"With those held after a crash, {held + crashed} ({(held + crashed) / max(sent, 1):.2%})"
    )
    print(
        f"{kinds.pop('duplicate', 0)} duplicates, {kinds.pop('lost', 0)} silently lost, "
        f"{kinds.total()} other violations"
    )
    return share


def main():
    options = arguments()
    clear_ambient_settings()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, _stop)
    return 0 if (campaign if options.guards is None else drill)(options) else 1


if __name__ == "__main__":
    sys.exit(main())
