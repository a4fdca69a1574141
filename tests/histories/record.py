"""Saves histories for the replay test, in a folder named for this release.

.venv/bin/python -m tests.histories.record
"""

import json
import tempfile
from datetime import date
from importlib.metadata import version
from pathlib import Path

from onetake import schedules
from onetake.activities.runs import Decision
from onetake.model.names import Slot
from onetake.model.schedule import results_schedule_id, schedule_id
from onetake.workflows.daily_video import DailyVideo
from tests.rig import SLOT, Rig
from tests.servers import TemporalServer, clear_ambient_settings, eventually
from tests.standins.claude import ClaudeStandIn, error
from tests.standins.discord import DiscordStandIn
from tests.standins.server import Reply, answer, drop_reply
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

# These name the machine that recorded the history, and replay does not read them.
_LOCAL = {"identity", "stackTrace", "stickyTaskQueue", "workerVersion", "binaryChecksum"}


def portable(value):
    if isinstance(value, list):
        return [portable(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("kind") == "TASK_QUEUE_KIND_STICKY":
        return {"name": value["normalName"]}
    return {key: portable(item) for key, item in value.items() if key not in _LOCAL}


def play(rig):
    """Returns a name for each workflow worth keeping."""
    claude = rig.add_claude(ClaudeStandIn())
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    x = rig.add_destination("x", XStandIn(), max_attempts=1)
    rig.add_destination("chat", DiscordStandIn())
    rig.settings["alerts"] = "chat"
    rig.add_pipeline(approval=True, publish=["youtube", "x", "chat"], schedule="0 0 1 1 *")
    rig.add_pipeline("broken")
    claude.scores = [4, 8]
    youtube.inject("start", answer(youtube.quota_reply()))
    x.inject("initialize", answer(Reply(503)))
    x.inject("post", drop_reply)
    rig.serve()

    rig.until(rig.start(), lambda run: run.state == "awaiting_approval")
    handle = rig.client.get_workflow_handle(SLOT.id)
    rig.call(handle.execute_update(DailyVideo.decide, Decision(approve=True, attempt=2)))
    rig.post(SLOT.id, "youtube", "deferred")
    rig.post(SLOT.id, "chat", "published")
    rig.ledger.destinations.resume("youtube")
    rig.settled()

    claude.always("script", answer(error(401, "authentication_error", "invalid API key")))
    failed = rig.settled(rig.start(Slot(pipeline="broken", date=date(2026, 11, 23)))).id

    rig.ledger.destinations.pause("x")
    rig.post(file := rig.publish("x"), "x", "deferred")
    rig.temporal("workflow", "cancel", "-w", file)
    rig.settled(file)

    rig.call(schedules.sync(rig.channel.config, rig.client))
    started = {}
    for name, schedule in (
        ("launch", schedule_id("rates")),
        ("results", results_schedule_id("youtube")),
    ):
        scheduled = rig.client.get_schedule_handle(schedule)
        rig.call(scheduled.trigger())
        actions = eventually(lambda h=scheduled: rig.call(h.describe()).info.recent_actions)
        started[name] = actions[0].action.workflow_id
    return started | {
        "rejected-then-approved": SLOT.id,
        "quota-wait": f"{SLOT.id}:youtube",
        "outage-and-lost-reply": f"{SLOT.id}:x",
        "announcement-edit": f"{SLOT.id}:chat",
        "failed": failed,
        "cancelled-file": file,
        "cancelled-post": f"{file}:x",
        "alert": "alert:1",
    }


def main():
    clear_ambient_settings()
    out = Path(__file__).with_name(version("onetake"))
    out.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        TemporalServer() as server,
        Rig(Path(folder), server) as rig,
    ):
        for name, workflow_id in play(rig).items():
            handle = rig.client.get_workflow_handle(workflow_id)
            eventually(lambda h=handle: rig.call(h.describe()).close_time, what=name)
            events = portable(rig.call(handle.fetch_history()).to_json_dict()["events"])
            lines = ",\n".join(json.dumps(event, separators=(",", ":")) for event in events)
            saved = f'{{"workflowId":{json.dumps(workflow_id)},"events":[\n{lines}\n]}}\n'
            (out / f"{name}.json").write_text(saved)


if __name__ == "__main__":
    main()
