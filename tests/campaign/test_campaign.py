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
    status, report = campaign("--slots 4 --accidents --fault-rate 0.2 --most-held 1")
    assert status == 0, report
    assert "0 duplicates, 0 silently lost, 0 other violations" in report
    for fault in ("SIGKILL", "SIGSTOP", "restart of Temporal", "rename a destination"):
        assert fault in report


def test_without_the_claim_it_finds_a_duplicate():
    status, report = campaign("--guards claim")
    assert status == 0, report
    assert re.search(r"duplicate +claim off: .* has \d+ posts", report), report
