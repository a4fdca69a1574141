"""A person's edit or correction, from the command line to the video that follows."""

import json
import sys
import traceback
from datetime import timedelta
from pathlib import Path

import pytest
from PIL import Image
from temporalio.client import WorkflowUpdateFailedError

from onetake.activities.editor import open_editor, reject_run
from onetake.cli.edit import _edit_by_hand
from onetake.media.process import carry_on
from onetake.model.errors import InputError
from onetake.model.metadata import Metadata
from onetake.model.post import Route, Superseded
from onetake.model.script import Draft, DraftScene
from onetake.model.verdict import Remark
from tests.editing import (
    KEYLESS,
    last_script,
    maker_of,
    to_approval,
    use_example_rates,
    use_promo,
    write,
)
from tests.rig import RATES, SLOT, Rig
from tests.servers import eventually
from tests.standins.claude import OVERLOADED, ClaudeStandIn
from tests.standins.server import answer

WORDS = "The euro slid to $1.0939 on a quiet Monday."
MINE = Draft(title="Mine", scenes=(DraftScene(narration=WORDS),))


@pytest.fixture
def offline(tmp_path):
    with Rig(tmp_path) as rig:
        rig.add_pipeline(**KEYLESS)
        yield rig


def edit(rig, attempt=None):
    rig.save()
    return open_editor(rig.channel.current(), SLOT.id).submit(MINE, attempt=attempt)


def reject(rig):
    rig.save()
    return reject_run(rig.channel.current(), SLOT.id, attempt=None, note="")


def fail(rig, bad_input=False):
    rig.ledger.slots.fail(SLOT.id, "It broke.", bad_input=bad_input)


def lapse(rig):
    to_approval(rig, timedelta(0))
    rig.ledger.runs.lapse(SLOT.id)


def test_an_edit_is_rendered_and_waits_whatever_the_panel_and_the_settings_say(rig):
    rig.add_pipeline(**KEYLESS, min_score=10, max_retries=0)
    rig.ledger.slots.reject_attempt(write(rig))
    rig.serve()
    rig.start()
    assert "onetake edit" in rig.settled().reason
    (script := rig.folder / "script.txt").write_text(f"title: Mine\n\n{WORDS}")

    result = rig.command("edit", SLOT.id, "--script", script, "--json")
    assert (result.status, result.json["state"], rig.delivered()) == (3, "awaiting_approval", [])
    assert (result.json["attempts"], result.json["narration"]) == (2, WORDS)
    assert result.json["score"] is not None
    rig.command("approve", SLOT.id, "--attempt", 2)
    assert rig.settled().state == "published"
    assert json.loads((rig.folder / "out" / f"{SLOT.id}.json").read_text())["title"] == "Mine"


STATES = {
    "not begun": lambda rig: rig.start(),
    "making": write,
    "awaiting approval": to_approval,
    "failed": lambda rig: (write(rig), fail(rig)),
    "lapsed": lapse,
    "rejected": lambda rig: (
        rig.ledger.slots.reject_attempt(write(rig)),
        rig.ledger.slots.reject(SLOT.id, "No."),
    ),
}


@pytest.mark.parametrize("state", STATES)
def test_any_run_without_posts_takes_an_edit_at_no_cost_in_retries(offline, state):
    STATES[state](offline)
    before, journal = offline.run(), offline.ledger.journal
    journal.clear_wakeups(journal.wakeups())
    run = edit(offline)
    assert (run.state, run.video, offline.alerts()) == ("making", None, [])
    assert list(journal.wakeups().values()) == [SLOT.id]
    assert run.attempts_left(5) == before.attempts_left(5)
    assert [each.outcome for each in run.attempts].count(None) == 1
    assert write(offline).number == len(before.attempts) + 1
    assert last_script(offline).narration == WORDS


def test_an_edit_leaves_granted_attempts_too(offline):
    STATES["rejected"](offline)
    offline.ledger.runs.retry(SLOT.id, attempts=2)
    assert edit(offline).attempts_left(0) == 2


def test_of_an_edit_and_an_approval_only_the_first_counts(offline):
    runs = offline.ledger.runs
    to_approval(offline)
    stale = open_editor(offline.channel, SLOT.id)
    edit(offline, attempt=1)
    with pytest.raises(InputError, match="nothing to decide"):
        runs.approve(SLOT.id, attempt=None)
    with pytest.raises(InputError, match="moved on to attempt 2"):
        stale.submit(MINE, attempt=1)
    to_approval(offline)
    with pytest.raises(InputError, match="Watch attempt 2"):
        runs.approve(SLOT.id, attempt=1)
    runs.approve(SLOT.id, attempt=2)
    with pytest.raises(InputError, match="cannot be edited"):
        stale.submit(MINE, attempt=None)


def test_work_that_an_edit_overtook_changes_nothing(offline):
    ref, slots = write(offline), offline.ledger.slots
    written, facts = last_script(offline), offline.run().facts
    edited = edit(offline)
    assert not slots.is_in_hand(ref)
    with pytest.raises(Superseded):
        slots.pass_attempt(ref, Metadata(title="Old"), Route(targets=()), None)
    slots.keep_script(ref.model_copy(update={"number": 2}), written)
    slots.renew_facts(SLOT.id, facts.model_copy(update={"headline": "Other"}), attempts=1)
    slots.reject(SLOT.id, "All attempts were rejected.")
    assert offline.run() == edited


def test_an_edit_that_cannot_be_rendered_is_kept_and_not_rewritten(offline):
    write(offline)
    edit(offline)
    offline.ledger.slots.reject_attempt(write(offline), (Remark(text="It is silent."),))
    assert (offline.run().state, offline.alerts()[0].remedy) == (
        "rejected",
        f"onetake edit {SLOT.id}",
    )
    assert open_editor(offline.channel, SLOT.id).draft().scenes == MINE.scenes


def test_an_edit_does_not_wait_for_a_panel_that_is_down(offline):
    offline.add_pipeline(writer="template")
    claude = offline.add_claude(ClaudeStandIn())
    claude.inject("review", answer(OVERLOADED))
    offline.start()
    edit(offline)
    ref, maker = write(offline), maker_of(offline)
    maker.render_video(ref, carry_on)
    maker.review_video(ref, carry_on)
    assert claude.seen("review") and offline.run().state == "awaiting_approval"


def editor_that(rig, monkeypatch, old, new):
    code = "import sys, pathlib; p = pathlib.Path(sys.argv[1]); t = p.read_text()\n"
    code += f"assert '{{' not in t; p.write_text(t.replace({old!r}, {new!r}))"
    (program := rig.folder / "editor.py").write_text(code)
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", f"{sys.executable} {program}")


def test_an_edit_that_fails_its_check_is_kept_until_its_figure_is_confirmed(rig, monkeypatch):
    rig.add_pipeline(**KEYLESS)
    to_approval(rig)
    folder = rig.channel.config.data_dir / "edits"
    editor_that(rig, monkeypatch, "", "")
    with pytest.raises(InputError, match="not changed"):
        rig.command("edit", SLOT.id)
    assert list(folder.iterdir()) == []

    editor_that(rig, monkeypatch, "0.46%", "0.5%")
    with pytest.raises(InputError, match=r"“0\.5%” matches nothing"):
        rig.command("edit", SLOT.id)
    (kept,) = folder.iterdir()
    assert rig.run().state == "awaiting_approval"
    rig.command("edit", SLOT.id, "--script", kept, "--confirm", "0.5%", "--no-wait")
    assert "0.5%" in last_script(rig).narration


def test_an_edit_by_hand_replaces_no_attempt_unannounced(offline, monkeypatch):
    to_approval(offline)
    typed, refusals = iter(["0.5%", "0.46%", "0.46%"]), []

    def type_in(filename):
        if not refusals:
            edit(offline)
        words = f"Title: Late\n\nThe euro lost {next(typed)} on a quiet Monday.\n"
        Path(filename).write_text(words)

    monkeypatch.setattr("click.edit", type_in)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)
    monkeypatch.setattr("onetake.cli.edit.complain", refusals.append)
    _edit_by_hand(open_editor(offline.channel, SLOT.id), "", [], offline.folder / "edits")
    assert ["moved on" in each for each in refusals] == [False, True]
    assert len(offline.run().attempts) == 3


def test_a_rejection_in_temporal_is_refused_if_the_writer_has_nothing_new(rig):
    use_promo(rig)
    to_approval(rig)
    rig.serve("core")
    handle = rig.client.get_workflow_handle(SLOT.id)
    rig.command("run", SLOT.pipeline, "--date", SLOT.date)
    eventually(lambda: rig.call(handle.query("status"))["state"] == "awaiting_approval")
    with pytest.raises(WorkflowUpdateFailedError) as refusal:
        rig.call(handle.execute_update("decide", {"approve": False, "attempt": 1}))
    assert "no other way" in "".join(traceback.format_exception(refusal.value))
    assert rig.run().state == "awaiting_approval"


def test_another_lead_from_the_command_line(rig, monkeypatch):
    use_example_rates(rig)
    to_approval(rig)
    editor_that(rig, monkeypatch, "", "")
    with pytest.raises(InputError, match=r"Choose from: .*jpy\.record"):
        rig.command("edit", SLOT.id, "--lead", "gold")
    rig.command("edit", SLOT.id, "--lead", "jpy.record", "--no-wait")
    assert last_script(rig).told[0] == "jpy.record"
    assert list((rig.channel.config.data_dir / "edits").iterdir()) == []


# Correcting the material


def mend_figure(rig):
    (path := rig.folder / "rates.csv").write_text(RATES.replace("1.0939", "1.1939"))
    yield
    path.write_text(RATES)
    yield
    assert "0.46%" in last_script(rig).narration and "1.1939" not in last_script(rig).narration


def mend_headline(rig):
    promo = use_promo(rig, headline="The makrets in half a minute")
    yield
    promo["headline"] = "The markets in half a minute"
    yield
    assert "makrets" not in last_script(rig).model_dump_json()
    assert last_script(rig).title == promo["headline"]


def mend_picture(rig):
    for name in ("wrong.png", "right.png"):
        Image.new("RGB", (90, 160)).save(rig.folder / name)
    promo = use_promo(rig, media=["wrong.png"])
    yield
    promo["media"] = ["right.png"]
    yield
    assert [Path(each).name for each in rig.run().facts.media] == ["right.png"]


@pytest.mark.parametrize("mend", [mend_figure, mend_headline, mend_picture])
@pytest.mark.parametrize("way", ["reject", "retry", "retry before a script", "grant"])
def test_corrected_material_reaches_the_next_video(offline, mend, way):
    story, runs = mend(offline), offline.ledger.runs
    next(story)
    if way == "reject":
        to_approval(offline)
    elif way == "retry":
        STATES["failed"](offline)
    elif way == "grant":
        STATES["rejected"](offline)
    else:
        maker_of(offline).gather_facts(offline.run(offline.start()).slot)
        fail(offline)
    next(story)
    reject(offline) if way == "reject" else runs.retry(SLOT.id, attempts=int(way == "grant"))
    write(offline)
    next(story, None)
    if way.startswith("retry"):
        assert offline.run().attempts_left(0) == 0 and offline.run().attempts_left(1) == 1


def test_the_editor_drops_a_story_that_only_the_wrong_figure_told(offline):
    use_example_rates(offline)
    right = (path := offline.folder / "rates.csv").read_text()
    path.write_text(right.replace("1.0939", "1.0839"))
    assert "biggest fall" in to_approval(offline).attempts[0].script.narration
    path.write_text(right)
    words = open_editor(offline.channel, SLOT.id).draft().model_dump_json()
    assert "1.0939" in words and "biggest fall" not in words


def test_a_corrected_figure_keeps_its_place_as_the_lead(offline):
    use_example_rates(offline)
    right = (path := offline.folder / "rates.csv").read_text()
    path.write_text(right.replace("1.0939", "1.0938"))
    lead = to_approval(offline).attempts[0].script.told[0]
    path.write_text(right)
    assert "1.0939" in open_editor(offline.channel, SLOT.id).draft().model_dump_json()
    reject(offline)
    write(offline)
    assert last_script(offline).told[0] == lead and "1.0939" in last_script(offline).narration


@pytest.mark.parametrize("content", [RATES, "nonsense"])
def test_a_retry_keeps_the_script_unless_the_material_has_changed(offline, content):
    STATES["failed"](offline)
    before = offline.run()
    (offline.folder / "rates.csv").write_text(content)
    offline.ledger.runs.retry(SLOT.id)
    write(offline)
    assert (offline.run().attempts, offline.run().facts) == (before.attempts, before.facts)
    assert edit(offline).facts == before.facts


def test_a_retry_gives_an_edit_its_mended_picture_and_keeps_its_words(offline):
    story = mend_picture(offline)
    next(story)
    write(offline)
    editor = open_editor(offline.channel, SLOT.id)
    edited = editor.submit(editor.draft().model_copy(update={"title": "Mine"}), attempt=1)
    fail(offline, bad_input=True)
    next(story)
    offline.ledger.runs.retry(SLOT.id)
    write(offline)
    next(story, None)
    assert offline.run().attempts == edited.attempts


def test_a_video_that_passed_stays_through_new_data_and_a_higher_bar(offline):
    lapse(offline)
    passed = offline.run()
    (offline.folder / "rates.csv").write_text(RATES.replace("1.0939", "1.1939"))
    offline.settings["pipelines"][SLOT.pipeline] |= {"min_score": 10, "approval": True}
    offline.ledger.runs.retry(SLOT.id)
    ref, maker = write(offline), maker_of(offline)
    maker.render_video(ref, carry_on)
    maker.review_video(ref, carry_on)
    run = offline.run()
    assert (run.state, run.video, run.facts) == ("awaiting_approval", passed.video, passed.facts)


@pytest.mark.parametrize("source", [use_example_rates, use_promo, lambda rig: None])
def test_each_rejection_gives_another_script_or_is_refused_beforehand(offline, source):
    source(offline)
    offline.settings["pipelines"][SLOT.pipeline]["max_retries"] = 20
    told = [to_approval(offline).attempts[-1].script.narration]
    with pytest.raises(InputError, match=f"onetake edit {SLOT.id}"):
        for _ in range(20):
            offline.command("reject", SLOT.id)
            told.append(to_approval(offline).attempts[-1].script.narration)
    assert len(set(told)) == len(told)
    assert offline.run().state == "awaiting_approval"
