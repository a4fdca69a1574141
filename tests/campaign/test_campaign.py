"""A short seeded campaign, and proof that it can fail. `benchmarks/chaos` runs long ones."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.timeout(900)


def campaign(options):
    paths = os.pathsep.join(map(str, (ROOT, ROOT / "benchmarks")))
    command = [sys.executable, "-m", "campaign", "--database", "sqlite", *options.split()]
    with subprocess.Popen(
        command, env=os.environ | {"PYTHONPATH": paths}, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            report = process.communicate()[0]
        finally:
            # Not a kill, which would leave it no time to end its own processes.
            process.terminate()
    return process.returncode, report


def test_nothing_goes_twice_and_nothing_is_lost():
    status, report = campaign("--seed 1 --slots 6 --fault-rate 0.25")
    assert status == 0, report
    assert "0 duplicates, 0 silently lost, 0 other violations" in report
    for fault in ("irreversible request", "SIGKILL", "SIGSTOP", "restart of Temporal"):
        assert fault in report
    for destination in ("youtube", "x"):
        assert f"{destination}: waits for the cap" in report


def test_without_the_claim_it_finds_duplicates():
    # With this seed, the first replies of both X and Discord are lost.
    status, report = campaign("--seed 64 --slots 4 --fault-rate 0.25 --no-claim")
    assert status == 1, report
    assert re.search(r"^duplicate: .* has \d+ posts", report, re.MULTILINE), report
