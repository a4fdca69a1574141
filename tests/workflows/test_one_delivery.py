"""However a slot is started again, it is made once and delivered once."""

import asyncio
import json
import shutil

import psutil
import pytest
from temporalio.client import WorkflowFailureError
from temporalio.common import WorkflowIDConflictPolicy

from onetake.workflows.daily_video import DailyVideo
from tests.rig import SLOT
from tests.servers import eventually
from tests.standins.claude import ClaudeStandIn
from tests.standins.discord import DiscordStandIn
from tests.standins.server import Stall
from tests.standins.x import XStandIn

START = ("workflow", "start", "--type", "DailyVideo", "--task-queue", "onetake")
START_SLOT = (*START, "--workflow-id", SLOT.id, "--input", SLOT.model_dump_json())


class Witnesses:
    """The folder would hide a second delivery under the same name, so X counts them too."""

    def __init__(self, rig):
        self.rig = rig
        self.claude = rig.add_claude(ClaudeStandIn())
        self.x = rig.add_destination("x", XStandIn())
        rig.add_pipeline(publish=["out", "x"])

    def saw_one_of_everything(self):
        run = self.rig.run()
        assert (run.state, len(run.attempts)) == ("published", 1)
        assert len(self.claude.seen("script")) == 1
        assert len(self.x.posts) == 1
        assert self.rig.delivered() == [f"{SLOT.id}.mp4"]


def executions(rig):
    query = f"WorkflowId = '{SLOT.id}'"
    return json.loads(rig.temporal("workflow", "list", "-q", query, "-o", "json").stdout)


def test_29_starts_then_a_start_from_the_cli_then_resets(rig):
    witnesses = Witnesses(rig)
    rig.serve()
    client = rig.client

    async def start_29():
        options = {"id_conflict_policy": WorkflowIDConflictPolicy.USE_EXISTING}
        return await asyncio.gather(
            *(
                client.start_workflow(
                    DailyVideo.run, SLOT, id=SLOT.id, task_queue="onetake", **options
                )
                for _ in range(29)
            ),
            *(asyncio.to_thread(rig.start) for _ in range(29)),
        )

    rig.ledger.runs.latest(1)
    first_run = rig.call(start_29())[0].result_run_id
    rig.settled()
    witnesses.saw_one_of_everything()

    rig.temporal(*START_SLOT)
    rig.settled()
    witnesses.saw_one_of_everything()

    # Back to the start, and to just before each step's result was known.
    history = rig.call(client.get_workflow_handle(SLOT.id, run_id=first_run).fetch_history())
    tasks = [
        e.event_id for e in history.events if e.HasField("workflow_task_completed_event_attributes")
    ]
    for event in tasks[:8]:
        reset = ("workflow", "reset", "-w", SLOT.id, "-r", first_run, "--reason", "test")
        rig.temporal(*reset, "--event-id", str(event))
        rig.settled()
        witnesses.saw_one_of_everything()
    eventually(lambda: len(executions(rig)) >= 10)


def test_terminated_and_restarted_during_review_and_during_a_send(rig):
    witnesses = Witnesses(rig)
    review = witnesses.claude.inject("review", Stall(after_effect=True))
    send = witnesses.x.inject("post", Stall(after_effect=True))
    rig.serve()
    rig.start()
    for stall, workflows in ((review, [SLOT.id]), (send, [SLOT.id, f"{SLOT.id}:x"])):
        assert stall.reached.wait(90)
        for workflow in workflows:
            rig.temporal("workflow", "terminate", "-w", workflow)
        rig.temporal(*START_SLOT)
        stall.released.set()
    rig.settled()
    witnesses.saw_one_of_everything()


@pytest.mark.parametrize("suffix", ["", ":x"], ids=["run", "post"])
def test_after_a_reset_in_mid_send_the_run_still_hears_of_its_post(rig, suffix):
    """The run has no timer to fall back on, and its announcement waits for that news."""
    x, chat = rig.add_destination("x", XStandIn()), rig.add_destination("chat", DiscordStandIn())
    send = x.inject("post", Stall(after_effect=False))
    rig.serve("core", "x", "chat")
    run_id = rig.publish("x", "chat")
    assert send.reached.wait(60)
    rig.temporal("workflow", "reset", "-w", run_id + suffix, "-t", "LastWorkflowTask", "--reason=a")
    send.released.set()
    assert (rig.settled(run_id).state, len(x.posts), len(chat.posts)) == ("published", 1, 1)


def test_an_emptied_temporal_database(embedded_rig):
    rig = embedded_rig
    witnesses = Witnesses(rig)
    witnesses.x.inject("initialize", lambda effect: witnesses.x.quota_reply())
    assert rig.cli("run", SLOT.pipeline, "--date", SLOT.date).status == 3

    shutil.rmtree(rig.folder / "data" / "temporal")
    rig.command("resume", "x")
    assert rig.cli("run", SLOT.pipeline, "--date", SLOT.date).status == 0
    witnesses.saw_one_of_everything()

    shutil.rmtree(rig.folder / "data" / "temporal")
    rig.serve()
    report = rig.call(
        rig.client.execute_workflow(DailyVideo.run, SLOT, id=SLOT.id, task_queue="onetake")
    )
    assert (report.state, report.attempts) == ("published", 1)
    witnesses.saw_one_of_everything()


def encoder_of(process):
    for child in psutil.Process(process.pid).children(recursive=True):
        try:
            if "libx264" in child.cmdline():
                return child
        except psutil.Error:
            continue
    return None


def test_a_worker_killed_mid_render_is_replaced_within_a_minute(rig):
    witnesses = Witnesses(rig)
    del rig.settings["timing"]["heartbeat"]
    doomed = rig.spawn("worker", "--only", "render")
    rig.serve("core", "out", "x")
    rig.start()
    eventually(lambda: encoder_of(doomed))
    rig.kill(doomed)
    rig.serve("render")
    rig.until(SLOT.id, lambda run: run.attempts[0].video, seconds=60)
    rig.settled()
    witnesses.saw_one_of_everything()


@pytest.mark.parametrize("through", ["onetake", "temporal"])
def test_cancelling_kills_ffmpeg_and_retry_resumes(rig, through):
    witnesses = Witnesses(rig)
    worker = rig.spawn("worker", "--only", "render")
    rig.serve("core", "out", "x")
    rig.start()
    encoder = eventually(lambda: encoder_of(worker))
    # Frozen, so that it can end only by being killed.
    encoder.suspend()
    if through == "onetake":
        rig.command("cancel", SLOT.id)
    else:
        rig.temporal("workflow", "cancel", "-w", SLOT.id)
    eventually(lambda: not encoder.is_running())
    assert rig.settled().state == "cancelled"
    assert rig.command("run", SLOT.pipeline, "--date", SLOT.date).status == 1

    rig.ledger.runs.retry(SLOT.id)
    rig.settled()
    witnesses.saw_one_of_everything()


@pytest.mark.parametrize(
    ("workflow_id", "arguments", "expected"),
    [
        ("mistyped", [SLOT], SLOT.id),
        (SLOT.id, [], "pipeline"),
        (SLOT.id, [{"pipeline": "rates", "date": "yesterday"}], "valid date"),
        ("other-2026-11-23", [{"pipeline": "other", "date": "2026-11-23"}], "no pipeline"),
    ],
)
def test_a_wrong_start_fails_at_once_and_leaves_nothing(rig, workflow_id, arguments, expected):
    rig.add_pipeline()
    rig.serve("core")
    with pytest.raises(WorkflowFailureError) as failure:
        rig.call(
            rig.client.execute_workflow(
                "DailyVideo", args=arguments, id=workflow_id, task_queue="onetake"
            )
        )
    assert expected in f"{failure.value.cause} {failure.value.cause.cause}"
    assert rig.ledger.runs.latest(1) == []
