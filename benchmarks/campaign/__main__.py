"""Publishes slots under random faults, and judges the result from the platforms' side.

Exits with 1 on any violation. The seed fixes the dice, but not how processes interleave.
"""

import argparse
import math
import signal
import sys
import time
from collections import Counter

from campaign.judge import Verdict
from campaign.round import Plan, play

_ROUND = 100
"""Slots for one channel. Each new channel has empty caps, and so another race to fill them."""


def arguments():
    parser = argparse.ArgumentParser(
        prog="benchmarks/chaos",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="for every random choice")
    add("--slots", type=int, default=100, help="in all, each for YouTube, X and Discord")
    add(
        "--database",
        choices=("sqlite", "postgresql", "both"),
        default="both",
        help="with both, they share the slots",
    )
    add(
        "--fault-rate",
        type=float,
        default=0.1,
        help="the share of requests that fail among those that change a platform; "
        "reads fail a fifth as often",
    )
    add("--no-claim", action="store_true", help="disable the claim, to see the campaign fail")
    add("--keep", action="store_true", help="keep each round's ledger and logs")
    options = parser.parse_args()
    if options.slots < 4 or not 0 <= options.fault_rate <= 0.5:
        parser.error("give at least 4 slots, and a fault rate from 0 to 0.5")
    return options


def plans(options):
    databases = ("sqlite", "postgresql") if options.database == "both" else (options.database,)
    rounds = len(databases) * math.ceil(options.slots / _ROUND / len(databases))
    for number in range(rounds):
        database = databases[number % len(databases)]
        yield Plan(
            seed=f"{options.seed}/{database}/{number}",
            slots=len(range(number, options.slots, rounds)),
            database=database,
            fault_rate=options.fault_rate,
            claims=not options.no_claim,
            keep=options.keep,
        )


def table(title, counts):
    print(f"\n{title}")
    for name, count in sorted(counts.items()):
        print(f"{count:7}  {name}")


def report(verdict, seconds):
    table("Faults", verdict.faults)
    table("Posts sent", verdict.sent)
    table("Posts at rest", verdict.posts)
    table("Held, or settled by the operator", verdict.held)
    table("Also seen", verdict.notes)
    print()
    for kind, text in verdict.violations:
        print(f"{kind}: {text}")
    kinds = Counter(kind for kind, _ in verdict.violations)
    held, sent = verdict.held.total(), verdict.sent.total()
    print(f"{verdict.slots} slots and {verdict.faults.total()} faults in {seconds:.0f} s")
    print(f"{held} held of {sent} posts sent ({held / max(sent, 1):.2%})")
    print(
        f"{kinds.pop('duplicate', 0)} duplicates, {kinds.pop('lost', 0)} silently lost, "
        f"{kinds.total()} other violations"
    )


def main():
    options, began, verdict = arguments(), time.monotonic(), Verdict()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    for plan in plans(options):
        verdict.add(found := play(plan))
        print(
            f"{plan.seed}: {found.slots} slots, {found.faults.total()} faults, "
            f"{len(found.violations)} violations, at {time.monotonic() - began:.0f} s",
            file=sys.stderr,
        )
    report(verdict, time.monotonic() - began)
    return 1 if verdict.violations else 0


if __name__ == "__main__":
    sys.exit(main())
