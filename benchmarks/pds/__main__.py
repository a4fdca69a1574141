"""Runs the Bluesky adapter against the real account server, on loopback.

First it tries single faults. Then real workers publish slots while requests fail at random.
The video service is a stand-in, which stores each video on the real server.

Install the server outside this repository first, with Node 22 or newer:

    npm install --prefix FOLDER @atproto/pds@0.5.35 @did-plc/server@0.0.1
"""

import argparse
import json
import logging
import random
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from onetake.model.names import Slot
from pds.cases import CASES, publisher_for
from pds.server import Account, real_server
from tests.platforms.attempts import Attempts
from tests.rig import Rig
from tests.samples import payload_of, tiny_video
from tests.servers import TemporalServer, clear_ambient_settings
from tests.standins.server import (
    Reply,
    answer,
    answer_after_effect,
    drop_reply,
    drop_request,
    truncate_reply,
)

_FAULTS = (drop_request, drop_reply, truncate_reply, answer(Reply(503)))
_FAULTS += (answer_after_effect(Reply(503)),)


def run_cases(server, folder):
    failed = 0
    payload = payload_of(tiny_video(folder / "video.mp4"))
    for case in CASES:
        verdict = "ok"
        try:
            with Account(server) as account:
                case(account, Attempts(publisher_for(account), payload))
        except KeyboardInterrupt:
            raise
        except BaseException:  # What `pytest.raises` throws is no Exception.
            traceback.print_exc()
            verdict, failed = "FAILED", failed + 1
        print(f"{verdict:7}{case.__name__.replace('_', ' ')}", flush=True)
    print(f"{len(CASES) - failed} of {len(CASES)} cases passed.")
    return not failed


def run_slots(server, folder, count, seed):
    dice, faults = random.Random(seed), Counter()

    def choose_fault(request):
        if dice.random() < (0.5 if request.name == "put" else 0.15):
            faults[request.name] += 1
            return dice.choice(_FAULTS)
        return None

    with TemporalServer() as temporal, Rig(folder, temporal) as rig:
        account = rig.add_destination("sky", Account(server))
        account.choose_fault = choose_fault
        rig.settings["timing"]["hold_after"] = "2m"
        rig.serve()
        days = (date(2026, 1, 1) + timedelta(days=number) for number in range(count))
        ids = [rig.approved("sky", slot=Slot(pipeline="rates", date=day)) for day in days]
        runs = [rig.until(each, lambda run: run.posts["sky"].state.ended, 240) for each in ids]
        records = account.records()
        right = sum(
            (receipt := run.posts["sky"].receipt) is not None
            and account.video_of(records[receipt.remote_id])
            == rig.channel.media.fetch(run.video.file).read_bytes()
            for run in runs
        )
    print(
        f"{count} slots under {faults.total()} faults ({faults['put']} on the write): "
        f"{right} published with the right video, {len(account.created)} records written, "
        f"{len(records)} on the server, {len(account.seen('login'))} login requests."
    )
    return count == right == len(account.created) == len(records)


def main():
    parser = argparse.ArgumentParser(
        "benchmarks/bluesky", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="where npm installed the server")
    parser.add_argument("--node", default=shutil.which("node"), help="the Node program")
    parser.add_argument("--slots", type=int, default=30)
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    package = options.folder / "node_modules/@atproto/pds/package.json"
    if not package.exists() or not options.node:
        parser.error("Node or the server is not installed. See --help.")
    print(f"@atproto/pds {json.loads(package.read_text())['version']}")
    clear_ambient_settings()
    # Each fault would print a traceback.
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="onetake-pds-") as name:
        (data := Path(name, "server")).mkdir()
        with real_server(options.folder.resolve(), options.node, data) as server:
            cases = run_cases(server, Path(name))
            slots = not options.slots or run_slots(server, Path(name), options.slots, options.seed)
    sys.exit(0 if cases and slots else 1)


main()
