"""Facts and scripts that release 0.1.0 really made open whole, and their runs go on."""

import json
import subprocess
import sys
from pathlib import Path

from onetake.activities.maker import build_maker
from onetake.model.names import Slot
from tests.rig import SLOT, Rig

RATES = "Date,EUR/USD,EUR/JPY\n" + "".join(
    f"2026-11-{day},{1.2 - day / 200:.4f},{170 + day % 3}\n" for day in (16, 17, 18, 19, 20, 23)
)


def test_stored_series_become_findings(released, new_ledger_url, tmp_path):
    with Rig(tmp_path) as rig:
        rig.settings["ledger"] = {"url": new_ledger_url()}
        for name in ("rendered", "written", "orphaned"):
            rig.add_pipeline(name, writer="template", max_retries=0)
        (tmp_path / "rates.csv").write_text(RATES)
        command = [sys.executable, Path(__file__).with_name("released_stories.py"), rig.config_file]
        old = json.loads(subprocess.run(command, stdout=subprocess.PIPE, **released).stdout)

        run = rig.run(f"rendered-{SLOT.date}")
        for series, finding in zip(old["facts"]["series"], run.facts.findings, strict=True):
            line = finding.chart("line")
            points = zip(map(str, line.dates), line.trace.values, strict=True)
            assert list(points) == [tuple(point.values()) for point in series["history"]]
        assert run.facts.findings[0].text == "The euro fell 1.36% against the dollar."
        scenes = run.attempts[0].script.scenes
        assert [each.narration for each in scenes] == [
            each["narration"] for each in old["script"]["scenes"]
        ]
        assert [each.kind for each in scenes] == ["number", "line", "board", "closing"]
        assert all(run.facts.finding(each.finding).chart(each.kind) for each in scenes[:3])

        maker = build_maker(rig.channel)

        def vetoes(name):
            return maker.check_script(maker.write_script(Slot(pipeline=name, date=SLOT.date)))

        assert not vetoes("rendered")
        # A script that was never rendered is written anew, though the pipeline allows no retry.
        assert vetoes("written") and not vetoes("written")
        (tmp_path / "rates.csv").unlink()
        assert vetoes("orphaned") and not vetoes("orphaned")
        assert rig.run(f"orphaned-{SLOT.date}").attempts[1].script.told
