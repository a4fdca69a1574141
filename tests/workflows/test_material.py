"""What a slot is made from: earlier findings, doubts, and material that is read again."""

from datetime import date, timedelta

import pytest

from onetake.activities.maker import build_maker
from onetake.model.metadata import Metadata
from onetake.model.names import Slot
from onetake.model.post import Route
from onetake.model.verdict import Remark
from onetake.model.video import Video
from tests.rig import RATES, SLOT, Rig
from tests.samples import tiny_video
from tests.standins.claude import ClaudeStandIn


@pytest.fixture
def offline(tmp_path):
    with Rig(tmp_path) as rig:
        rig.add_pipeline(writer="template", panel="local")
        yield rig


def write(rig, slot=SLOT):
    maker = build_maker(rig.channel)
    rig.ledger.slots.open(slot)
    maker.gather_facts(slot)
    ref = maker.write_script(slot)
    assert maker.check_script(ref) == ()
    return ref, rig.run(slot.id).attempts[-1].script


def rewrite(rig, ref):
    rig.ledger.slots.reject_attempt(ref, (Remark(text="No."),))
    return write(rig)[1]


def test_a_corrected_figure_reaches_the_next_script(offline):
    (offline.folder / "rates.csv").write_text(RATES.replace("1.0939", "1.1939"))
    ref, wrong = write(offline)
    (offline.folder / "rates.csv").write_text(RATES)
    assert write(offline)[1] == wrong
    assert "0.46%" not in wrong.narration
    assert "0.46%" in rewrite(offline, ref).narration


@pytest.mark.parametrize("content", ["nonsense", RATES.rpartition("2026-11-23")[0]])
def test_the_stored_facts_serve_when_the_source_has_lost_them(offline, content):
    offline.add_pipeline()
    offline.add_claude(ClaudeStandIn())
    ref, _ = write(offline)
    stored = offline.run(SLOT.id).facts
    (offline.folder / "rates.csv").write_text(content)
    rewrite(offline, ref)
    assert offline.run(SLOT.id).facts == stored


def test_a_corrected_tip_is_the_same_tip(offline):
    tips = offline.folder / "tips.txt"
    tips.write_text(
        "Move your savngs on payday, before you can spend them.\nCancel what you forgot."
    )
    offline.settings["pipelines"][SLOT.pipeline]["source"] = {"kind": "tips", "file": "tips.txt"}
    ref, _ = write(offline)
    tips.write_text(tips.read_text().replace("savngs", "savings"))
    assert "Move your savings" in rewrite(offline, ref).narration


def test_later_slots_know_what_passed_scripts_told(offline):
    slots, earlier = offline.ledger.slots, Slot(pipeline=SLOT.pipeline, date=date(2026, 11, 20))
    ref, script = write(offline, earlier)
    assert slots.history(SLOT.pipeline).told == ()
    slots.keep_video(
        ref, Video(file=offline.channel.media.put(tiny_video(offline.folder / "a.mp4")))
    )
    route = Route(targets=offline.channel.config.targets(["out"]))
    slots.pass_attempt(ref, Metadata(title="A"), route, None)
    write(offline)
    assert script.covered
    assert slots.history(SLOT.pipeline, before=SLOT.id).told == (script.covered,)
    assert slots.history(SLOT.pipeline, before=earlier.id).used == ()


def test_a_doubt_waits_for_approval_with_its_reason(rig):
    rig.add_pipeline()
    rig.add_claude(ClaudeStandIn())
    days = (SLOT.date - timedelta(days=back) for back in range(60, 0, -1))
    rows = "".join(f"{day},{1.09 + day.day / 3000:.4f}\n" for day in days if day.weekday() < 5)
    (rig.folder / "rates.csv").write_text(f"Date,EUR/USD\n{rows}{SLOT.date},10.939\n")
    rig.serve()
    result = rig.command("run", SLOT.pipeline, "--date", SLOT.date, "--json")
    (doubt,) = rig.run(SLOT.id).facts.doubts
    assert (result.status, result.json["state"], rig.delivered()) == (3, "awaiting_approval", [])
    assert doubt in result.json["reason"]
    assert doubt in str(rig.alerts()[0])
    assert rig.run(SLOT.id).approve_by
