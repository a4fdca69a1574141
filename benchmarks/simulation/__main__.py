"""Runs the example channel under `onetake up` through 30 simulated days, with real renders.

It fails on a missing or doubled post, a table's story told twice, a figure that a separate
calculation contradicts or cannot check, memory or disk that grows beyond what is kept, or an alert.
The month has 68 videos, and takes about nine minutes on two cores.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from simulation import checks, plan
from simulation.drafts import draft_month
from simulation.figures import audit_figures
from simulation.live import live_month
from simulation.sheet import write_sheet
from tests.servers import clear_ambient_settings

_FAULTS_SHOWN = 30


def report(label, faults):
    faults = list(faults)
    print(f"{'MISS' if faults else 'ok  '} {label}: {len(faults)}")
    for fault in faults[:_FAULTS_SHOWN]:
        print(f"       {fault}")
    return not faults


def judge_stories(videos):
    audit = audit_figures(videos)
    print(f"{len(videos)} videos; {audit.checked} figures borne out, and {audit.ticks} axis ticks")
    return (
        report("stories told twice", checks.told_twice(videos))
        & report("figures contradicted", audit.wrong)
        & report("figures unchecked", audit.unchecked)
    )


def judge_month(record, pipelines):
    posts = sum(sum(counts.values()) for counts in record.posts.values())
    print(f"\n{len(record.evenings)} days; {posts} posts; media kept for {record.keep_days} days")
    for label, sizes in {
        "Memory at rest": [each.megabytes for each in record.evenings],
        "Media and other files": [each.disk(permanent=False) for each in record.evenings],
        "Ledger, Temporal and reserve": [each.disk(permanent=True) for each in record.evenings],
    }.items():
        print(f"{label}, MB each evening:", *(f"{size:.0f}" for size in sizes))
    return (
        judge_stories(record.videos)
        & report("missing or doubled posts", checks.missing_or_doubled(record, pipelines))
        & report("files that outstayed their time", checks.disk_growth(record))
        & report("memory that grew", checks.memory_growth(record))
        & report("alerts and tracebacks", checks.complaints(record))
    )


def main():
    parser = argparse.ArgumentParser(prog="benchmarks/month", description=__doc__)
    parser.add_argument("--days", type=int, default=30, choices=range(3, 31), metavar="3..30")
    parser.add_argument("--only", action="append", choices=plan.PIPELINES, help="May repeat.")
    parser.add_argument("--no-render", action="store_true", help="Check only stories and figures.")
    options = parser.parse_args()
    clear_ambient_settings()
    days, pipelines = plan.days(options.days), options.only or plan.PIPELINES
    if options.no_render:
        with tempfile.TemporaryDirectory() as folder:
            return judge_stories(list(draft_month(Path(folder), days, pipelines)))
    out = Path(tempfile.mkdtemp(prefix="onetake-month-"))
    print(f"The channel, its videos and its log are in {out}", flush=True)
    # The default of 30 days would remove nothing within the month.
    record = live_month(out, days, pipelines, keep_days=max(1, len(days) // 4))
    write_sheet(record, out / "month.png")
    print(f"The contact sheet is {out / 'month.png'}")
    return judge_month(record, pipelines)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
