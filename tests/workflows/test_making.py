"""From facts to a verdict, through the real SDK."""

import json
from datetime import date

import pytest
from temporalio.client import WorkflowUpdateFailedError

from onetake.activities.maker import Maker
from onetake.activities.runs import Decision
from onetake.model.errors import InputError, PermanentError
from onetake.model.names import Slot
from onetake.workflows.daily_video import DailyVideo
from tests.rig import RATES, SLOT
from tests.servers import eventually
from tests.standins.claude import OVERLOADED, ClaudeStandIn, error, prompt_of, stop
from tests.standins.server import answer


@pytest.fixture
def claude(rig):
    rig.add_pipeline()
    return rig.add_claude(ClaudeStandIn())


def configure(rig, **options):
    rig.settings["pipelines"][SLOT.pipeline] |= options


def make(rig):
    rig.serve()
    return rig.settled(rig.start())


def false_draft(percent="0.46%"):
    scene = {"headline": "", "finding": "", "emphasis": "", "keywords": [], "kind": "text"}
    lines = (f"The euro rose {percent} on the day.", "That is all there is for today.")
    scenes = [scene | {"narration": line} for line in lines]
    return {"scenes": scenes, "title": "The euro", "description": "", "tags": []}


def test_reject_reject_accept(rig, claude):
    configure(rig, synthetic_media=True)
    claude.scores = [4, 6, 8]
    claude.inject("script", answer(OVERLOADED))
    # The file is lost after the first script, so the stored facts serve the later ones.
    claude.inject("review", lambda effect: ((rig.folder / "rates.csv").unlink(), effect())[1])
    run = make(rig)

    assert [each.verdict.score for each in run.attempts] == [4, 6, 8]
    assert (run.state, run.metadata.synthetic_media) == ("published", True)
    assert (rig.folder / "out" / f"{SLOT.id}.mp4").read_bytes() == rig.channel.media.fetch(
        run.attempts[2].video.file
    ).read_bytes()
    finding = run.attempts[0].verdict.reviews[0].remarks[0].text
    assert finding in prompt_of(claude.seen("script")[-1])
    assert rig.command("status", SLOT.id, "--json").json["cost"]["output_tokens"] == 12 * 500

    described = rig.call(rig.client.get_workflow_handle(SLOT.id).describe())
    labels = {pair.key.name: pair.value for pair in described.typed_search_attributes}
    assert labels.items() >= {
        ("OnetakePipeline", "rates"),
        ("OnetakeDate", "2026-11-23"),
        ("OnetakeState", "published"),
    }
    assert rig.call(described.static_summary()) == "rates for 2026-11-23"
    assert finding in " ".join(rig.call(described.memo())["findings"])


def test_six_rejections_end_the_slot_until_a_person_grants_more(rig, claude):
    # Five are vetoed, which needs no render. The panel rejects the sixth.
    claude.drafts.extend(false_draft(f"{number}.5%") for number in range(5))
    claude.scores = [3, 9]
    run = make(rig)
    assert (run.state, len(run.attempts), rig.delivered()) == ("rejected", 6, [])
    assert "--attempts" in rig.alerts()[0].remedy

    assert rig.command("run", SLOT.pipeline, "--date", SLOT.date).status == 1
    assert rig.command("retry", SLOT.id).status == 1
    rig.call(rig.client.execute_workflow(DailyVideo.run, SLOT, id=SLOT.id, task_queue="onetake"))
    assert len(claude.seen("script")) == 6

    granted = rig.command("retry", SLOT.id, "--attempts", 1, "--json")
    assert (granted.status, granted.json["attempts"], rig.alerts()) == (0, 7, [])


def test_a_reviewer_who_refuses_is_no_approval(rig, claude):
    configure(rig, max_retries=0)
    claude.scores = [10]
    claude.inject("review", stop("refusal", "No."))
    run = make(rig)
    assert (run.state, run.score, rig.delivered()) == ("rejected", None, [])


def test_a_false_figure_is_vetoed_before_any_render(rig, claude):
    configure(rig, max_retries=0)
    claude.drafts.append(false_draft())
    run = make(rig)
    assert (run.state, run.attempts[0].video, claude.seen("review")) == ("rejected", None, [])
    assert "0.46%" in run.reason


def test_the_template_stops_early_rather_than_repeat_itself(rig):
    rig.add_pipeline(writer="template", panel="local", min_score=10, seconds=10)
    run = make(rig)
    assert run.state == "rejected"
    assert len(run.attempts) < 3
    assert "can only repeat" in run.reason


def test_a_wrong_key_fails_at_once_and_costs_no_attempt(rig, claude):
    claude.always("script", answer(error(401, "authentication_error", "invalid API key")))
    run = make(rig)
    assert (run.state, run.attempts, len(claude.seen("script"))) == ("failed", (), 1)
    assert rig.alerts()[0].remedy == f"onetake retry {SLOT.id}"
    assert rig.command("run", SLOT.pipeline, "--date", SLOT.date).status == 2


def test_a_check_that_cannot_run_fails_the_slot_with_an_alert(rig, claude, monkeypatch):
    def fail(*_):
        raise PermanentError("No dictionary.")

    monkeypatch.setattr(Maker, "check_script", fail)
    run = make(rig)
    assert (run.state, run.reason, rig.alerts()[0].kind) == ("failed", "No dictionary.", "failed")


def test_the_daily_limit_stops_the_spending(rig, claude):
    rig.settings["claude"]["daily_limit"] = 0.001
    run = make(rig)
    assert (run.state, len(claude.seen("script")), claude.seen("review")) == ("failed", 1, [])
    assert "daily_limit" in run.reason


def test_bad_data_is_exit_2_and_leaves_the_slot_and_old_data_is_skipped(rig, claude):
    rig.serve()
    prices = rig.folder / "rates.csv"
    prices.write_text("Date,USD\n01/02/2026,1.1\n02/02/2026,1.2\n")
    refused = rig.cli("run", SLOT.pipeline, "--date", SLOT.date)
    assert refused.status == 2
    assert "rates.csv" in refused.stderr

    prices.write_text("Date,USD\n2026-11-02,1.1\n2026-11-03,1.2\n")
    stale = rig.command("run", SLOT.pipeline, "--date", SLOT.date, "--json")
    assert (stale.status, stale.json["state"]) == (1, "skipped")
    rig.settled()
    history = rig.history(SLOT.id)
    assert history.results["gather_facts"] == [{"state": "skipped", "reason": rig.run().reason}]
    assert "activity_task_failed" not in history.kinds

    prices.write_text(RATES)
    mended = rig.command("run", SLOT.pipeline, "--date", SLOT.date, "--json")
    assert (mended.status, mended.json["attempts"]) == (0, 1)

    next_day = rig.start(Slot(pipeline=SLOT.pipeline, date=date(2026, 11, 24)))
    assert rig.settled(next_day).state == "skipped"


def test_data_mended_along_with_a_missing_key_is_read_again(rig):
    rig.add_pipeline()
    rig.serve()
    assert rig.settled(rig.start()).bad_input
    (rig.folder / "rates.csv").write_text(RATES.replace("1.0939", "1.0777"))
    assert "1.0777" in rig.settled(rig.start()).facts.model_dump_json()


def awaiting(rig, attempts):
    return rig.until(
        SLOT.id, lambda run: run.state == "awaiting_approval" and len(run.attempts) == attempts
    )


def test_approval_applies_only_to_the_video_that_was_shown(rig, claude):
    configure(rig, approval=True)
    rig.serve()
    assert rig.command("run", SLOT.pipeline, "--date", SLOT.date).status == 3
    rig.command("reject", SLOT.id, "--note", "Open with the number.")
    awaiting(rig, 2)
    assert "Open with the number." in prompt_of(claude.seen("script")[1])

    handle = rig.client.get_workflow_handle(SLOT.id)
    eventually(lambda: rig.call(handle.query("status"))["attempts"] == 2)
    with pytest.raises(WorkflowUpdateFailedError) as refusal:
        rig.call(handle.execute_update(DailyVideo.decide, Decision(approve=True, attempt=1)))
    assert "Watch attempt 2" in str(refusal.value.cause)
    assert "workflow_execution_update_accepted" not in rig.history(SLOT.id).kinds
    with pytest.raises(InputError, match="title"):
        rig.command("approve", SLOT.id, "--attempt", 2, "--title", "x" * 1001)
    assert rig.delivered() == []

    decision = Decision(approve=True, attempt=2, title="Edited")
    rig.call(handle.execute_update(DailyVideo.decide, decision))
    assert rig.settled().state == "published"
    assert json.loads((rig.folder / "out" / f"{SLOT.id}.json").read_text())["title"] == "Edited"
    assert "lapse_approval" not in rig.history(SLOT.id).results


def test_no_answer_means_no_post(rig, claude):
    configure(rig, approval=True, approve_within="1s")
    run = make(rig)
    assert (run.state, rig.delivered()) == ("cancelled", [])
    with pytest.raises(InputError):
        rig.command("approve", SLOT.id)

    rig.ledger.runs.retry(SLOT.id)
    assert len(rig.settled().attempts) == 1
    kinds = [event.kind for event in rig.ledger.journal.timeline(SLOT.id)]
    assert kinds.count("run.awaiting_approval") == 2
    assert (len(claude.seen("script")), len(claude.seen("review"))) == (1, 3)
