"""Times the render beside FFmpeg alone, bar_chart_race and MoneyPrinterTurbo, and checks targets.

Run it on a quiet machine with 5 GB of temporary space. It exits with 1 if a target is missed.
"""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from rendering.rows import Rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/render", description=__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(__file__).parents[3] / "shared" / "bench",
        help="holds script.txt and footage/ (default: ../shared/bench)",
    )
    parser.add_argument("--only", action="append", choices=Rows.NAMES, help="may be repeated")
    parser.add_argument("--no-peer", action="store_true", help="the peers take minutes")
    parser.add_argument("--runs", type=int, choices=(1, 3, 5), default=3, help="of each of ours")
    options = parser.parse_args()
    material = options.folder.absolute()
    if not (material / "script.txt").is_file() or not (material / "footage").is_dir():
        parser.error(f"{material} must hold script.txt and a folder named footage")
    print(f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.", end=" ")
    print(f"Medians of {options.runs}.\n\n| Work | Seconds | CPU seconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="onetake-benchmark-") as scratch:
        rows = Rows(material, Path(scratch), runs=options.runs, peers=not options.no_peer)
        names = dict.fromkeys(options.only or Rows.NAMES)
        results = [result for name in names for result in getattr(rows, name)()]
    print("\n| Measure | Result | Target | Met |\n|---|---|---|---|")
    for name, value, target, met in results:
        print(f"| {name} | {value} | {target} | {'yes' if met else 'NO'} |")
    return 0 if all(result.met for result in results) else 1


sys.exit(main())
