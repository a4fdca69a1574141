"""Runs each `temporal` command of docs/temporal.md, as it is written there."""

import re
import shlex
from datetime import date
from pathlib import Path

import pytest

from onetake.model.names import Slot
from tests.schedules.clock import daily_at, describe, distant_time, sync
from tests.servers import eventually
from tests.standins.claude import ClaudeStandIn

PAGE = (Path(__file__).parents[2] / "docs" / "temporal.md").read_text()
RECIPES = dict(re.findall(r"^### ([^\n]+)\n(?:(?!^#).)*?^```sh\n(.*?)^```", PAGE, re.M | re.S))
SLOT = Slot(pipeline="market-scorecard", date=date(2026, 11, 23))
SCHEDULE = "onetake-market-scorecard"


@pytest.fixture
def follow(rig):
    def follow(heading):
        program, *arguments = shlex.split(RECIPES[heading].replace("\\\n", ""))
        assert program == "temporal"
        return rig.temporal(*arguments).stdout

    return follow


def test_every_recipe_has_a_test():
    followed = re.findall(r'follow\("(.+?)"\)', Path(__file__).read_text())
    assert set(RECIPES) <= set(followed)
    assert len(RECIPES) == len(re.findall(r"^temporal ", PAGE, re.M))


def test_a_slot_from_start_to_reset(rig, follow):
    claude = rig.add_claude(ClaudeStandIn())
    claude.scores = [6]
    rig.add_pipeline(SLOT.pipeline, approval=True, min_score=5)
    rig.serve()
    follow("Start or resume a slot")
    rig.until(SLOT.id, lambda run: run.state == "awaiting_approval", seconds=200)

    eventually(lambda: SLOT.id in follow("Find the runs that wait for approval"))
    finding = rig.run(SLOT.id).attempts[0].verdict.reviews[0].remarks[0].text
    assert finding in follow("Read a run's findings")
    assert "awaiting_approval" in follow("Ask how a run stands")
    assert "write_script" in follow("Read a run's history")
    assert rig.client.identity in follow("See the workers on a queue")
    follow("Approve a video")
    assert rig.settled(SLOT.id).state == "published"
    eventually(lambda: f"{SLOT.id}:out" in follow("List a day's workflows"))

    asked = len(claude.seen("script"))
    follow("Reset a run")
    assert rig.settled(SLOT.id).state == "published"
    assert len(claude.seen("script")) == asked
    assert rig.delivered() == [f"{SLOT.id}.mp4"]


def test_posts_are_restarted_and_cancelled(rig, follow):
    rig.add_pipeline(SLOT.pipeline, publish=["out", "youtube"])
    rig.settings["destinations"]["youtube"] = {"kind": "folder", "path": "youtube"}
    rig.ledger.destinations.pause(None)
    rig.serve("core", "out", "youtube")
    rig.approved("out", "youtube", slot=SLOT)
    rig.post(SLOT.id, "youtube", "deferred")
    workflow = rig.client.get_workflow_handle(f"{SLOT.id}:youtube")

    first = rig.call(workflow.describe()).run_id
    follow("Restart a post's workflow")
    eventually(lambda: rig.call(workflow.describe()).run_id != first)
    assert rig.run(SLOT.id).posts["youtube"].state == "deferred"

    follow("Cancel one post")
    rig.post(SLOT.id, "youtube", "cancelled")
    assert not rig.run(SLOT.id).posts["out"].state.ended
    follow("Cancel a run")
    assert rig.settled(SLOT.id).state == "cancelled"


def test_a_schedule_is_paused_triggered_and_backfilled(rig, follow):
    rig.add_pipeline(SLOT.pipeline, schedule=daily_at(distant_time()))
    sync(rig)
    rig.serve("core")
    eventually(lambda: SCHEDULE in follow("List the Schedules"))
    follow("Pause a Schedule")
    assert describe(rig, SCHEDULE).schedule.state.paused
    follow("Unpause a Schedule")
    assert not describe(rig, SCHEDULE).schedule.state.paused

    follow("Backfill old days")
    eventually(lambda: [run.state for run in rig.ledger.runs.latest(5)] == ["skipped"] * 3)
    assert len(rig.alerts()) == 1
    follow("Make today's video now")
    fired = eventually(lambda: describe(rig, SCHEDULE).info.recent_actions[3:])[0]
    today = Slot(pipeline=SLOT.pipeline, date=fired.scheduled_at.date())
    eventually(lambda: rig.ledger.runs.state(today.id))


def test_retention_is_raised(rig, follow):
    follow("Keep histories for 90 days")
    assert "2160h" in rig.temporal("operator", "namespace", "describe").stdout
