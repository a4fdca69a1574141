"""`facts`, `draft`, `preview --script` and what `doctor` says of a source."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from onetake.activities.drafter import build_drafter
from onetake.cli.doctor import _material
from onetake.model.errors import InputError
from tests.rig import RATES, SLOT, Rig
from tests.standins.claude import ClaudeStandIn

TODAY = (SLOT.pipeline, "--date", SLOT.date)


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        rig.add_pipeline(writer="template", panel="local")
        yield rig


def test_facts_shows_the_reading_and_the_findings(rig):
    result = rig.command("facts", *TODAY, "--json")
    (series,) = result.json["series"]
    assert (result.status, result.json["date"], result.json["doubts"]) == (0, "2026-11-23", [])
    assert series.items() >= {"measure": "price", "value": 1.0939, "previous": 1.099}.items()
    assert any("0.46%" in finding["text"] for finding in result.json["findings"])
    printed = rig.command("facts", *TODAY).stdout
    assert all(line in printed for line in result.json["reading"])
    assert result.json["findings"][0]["id"] in printed


@pytest.mark.parametrize("command", ["facts", "draft"])
def test_a_day_that_would_be_skipped_exits_1(rig, command):
    result = rig.command(command, SLOT.pipeline, "--date", "2027-06-01", "--json")
    assert (result.status, "stale" in result.json["skipped"]) == (1, True)


def test_a_draft_uses_no_slot_and_loads_nothing_heavy(rig):
    rig.settings["pipelines"][SLOT.pipeline]["brief"] = "Be funny."
    command = [sys.executable, "-X", "importtime", "-m", "onetake", "draft", *map(str, TODAY)]
    done = subprocess.run([*command, "--config", rig.config_file], capture_output=True, text=True)
    assert done.returncode == 0
    assert "0.46%" in done.stdout
    assert "cannot follow `brief`" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"temporalio", "anthropic", "skia", "onnxruntime", "onetake.studio.studio"}
    assert rig.command("status", "--json").json == []


def test_a_vetoed_draft_exits_1(rig):
    rig.add_pipeline()
    scene = {"kind": "text", "narration": "The euro lost 5% of its value.", "finding": ""}
    scene |= {"headline": "", "emphasis": "", "keywords": []}
    reply = {"scenes": [scene], "title": "A fall", "description": "", "tags": []}
    rig.add_claude(ClaudeStandIn()).drafts.append(reply)
    result = rig.command("draft", *TODAY, "--json")
    assert (result.status, result.json["lead"]) == (1, None)
    assert '"5%"' in result.json["vetoes"][0]


def test_an_edited_draft_is_what_preview_renders(rig):
    path, out = rig.folder / "drafts" / "script.txt", rig.folder / "preview.mp4"
    drafted = rig.command("draft", *TODAY, "--out", path, "--json").json
    assert drafted["lead"] and "{" in path.read_text() and "{" not in drafted["narration"]

    path.write_text("title: Mine\n[number eur_usd.moved]\nOuch.")
    with pytest.raises(InputError, match=r"script\.txt, line 2"):
        rig.command("preview", *TODAY, "--script", path, "--out", out)
    path.write_text("title: Mine\n[number eur_usd.move]\nOuch, {eur_usd.move}.")
    shown = rig.command("preview", *TODAY, "--script", path, "--out", out, "--json").json
    assert shown["title"] == "Mine"
    assert shown["narration"].startswith("Ouch, down 0.46%")
    assert out.exists()


def test_preview_says_that_a_doubt_would_hold_the_video(rig):
    rows = "".join(f"2026-10-{day:02},{1.09 + day / 3000:.4f}\n" for day in range(1, 31))
    (rig.folder / "rates.csv").write_text(f"Date,EUR/USD\n{rows}2026-10-31,10.939\n")
    (script := rig.folder / "script.txt").write_text("title: Mine\n[number eur_usd.move]\nOuch.")
    options = ("--date", "2026-10-31", "--script", script, "--out", rig.folder / "a.mp4")
    assert "10.939" in str(rig.command("preview", SLOT.pipeline, *options, "--json").json["doubts"])


def test_doctor_says_how_a_source_was_read_even_when_it_is_stale(rig):
    reading = rig.command("facts", *TODAY, "--json").json["reading"]
    (rig.folder / "rates.csv").write_text(RATES.replace("2026", "2020"))
    stale, *how = _material(rig.channel, SLOT.pipeline)
    assert "is stale" in stale
    assert len(how) == len(reading) > 0


def test_doctor_knows_what_was_already_told(rig):
    rig.settings["pipelines"][SLOT.pipeline]["source"]["max_age"] = "36500d"
    assert _material(rig.channel, SLOT.pipeline)[0] == "has material for today."
    rig.ledger.slots.open(SLOT)
    rig.ledger.slots.keep_facts(SLOT.id, build_drafter(rig.channel, SLOT.pipeline).read(SLOT))
    assert "would skip today" in _material(rig.channel, SLOT.pipeline)[0]


def test_the_tutorials_files_give_the_finding_that_it_quotes(rig):
    page = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
    (rig.folder / "sales.csv").write_text(re.search(r"(?s)```csv\n(.*?)```", page)[1])
    rig.settings.update(tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", page)[1]))
    printed = rig.command("facts", "bread").stdout
    assert "Figures for 2024, which has the best story" in printed
    assert re.search(r'such as\s+"(.*?)"', page)[1] in printed
