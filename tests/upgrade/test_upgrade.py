"""Release 0.1.0 really runs, is killed with work in flight, and this code takes over."""

import math
import subprocess
import sys
from pathlib import Path

from onetake.activities.lookup import if_found
from onetake.activities.visibility import STATE
from onetake.config.adapters import build_sender
from onetake.config.load import load_config
from onetake.server.temporal.connection import connect
from tests.inbox.conftest import Desk
from tests.rig import SLOT, Rig
from tests.samples import remux, tiny_video
from tests.servers import eventually
from tests.standins.server import Stall, answer, drop_reply
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

HERE = Path(__file__).parent
PIPELINES = {
    "approval": "out",
    "deferred": "busy",
    "held": "x",
    "upload": "youtube",
    "cancelled": "busy",
}
APPROVAL, DEFERRED, HELD, UPLOAD, CANCELLED = (f"{name}-{SLOT.date}" for name in PIPELINES)


def test_what_the_release_left_in_flight_finishes_once(rig, released, new_ledger_url, tmp_path):
    rig.settings["ledger"] = {"url": new_ledger_url()}
    rig.settings["timing"]["hold_after"] = "0.2s"
    busy, x = (rig.add_destination(name, XStandIn()) for name in ("busy", "x"))
    for name in ("busy", "x"):
        del rig.settings["destinations"][name]["old_keys_alert"]
    youtube = rig.add_destination("youtube", YouTubeStandIn(), request_timeout="2m")
    busy.always("initialize", answer(busy.quota_reply()))
    x.inject("post", drop_reply)
    x.timeline_lag_seconds = math.inf
    upload = youtube.inject("chunk", Stall(after_effect=True))
    for name, destination in PIPELINES.items():
        rig.add_pipeline(name, publish=[destination], approval=name == "approval")
        tiny_video(rig.folder / f"{name}.mp4", seed=name, padding=700_000)

    # Until the release has ended, this process must not open the ledger, which would migrate it.
    command = [sys.executable, HERE / "released_worker.py", rig.config_file]
    rig.processes.append(old := subprocess.Popen(command, start_new_session=True, **released))

    client = rig.enter(connect(load_config(rig.config_file)))

    def wait_for(states):
        """Both releases keep a workflow's state in the same search attribute."""
        for workflow_id, state in states.items():
            handle = client.get_workflow_handle(workflow_id)

            def reached(handle=handle, state=state):
                found = rig.call(if_found(handle.describe()))
                running = found and not found.close_time
                return running and found.typed_search_attributes.get(STATE) == state

            eventually(reached, what=f"{workflow_id} being {state}")

    waiting = {APPROVAL: "awaiting_approval", f"{DEFERRED}:busy": "deferred", f"{HELD}:x": "held"}
    wait_for(waiting | {f"{CANCELLED}:busy": "deferred"})
    assert upload.reached.wait(60)
    rig.kill(old)
    rig.temporal("workflow", "cancel", "-w", CANCELLED)
    backup = tmp_path / "backup.zip"
    command = [sys.executable, "-m", "onetake", "backup", backup, "--config", rig.config_file]
    subprocess.run(command, check=True, capture_output=True, **released)

    handle = client.get_workflow_handle(APPROVAL)
    first = client.get_workflow_handle(APPROVAL, run_id=rig.call(handle.describe()).run_id)
    rig.serve("core", *rig.settings["destinations"])
    assert rig.call(first.describe()).status.name == "TERMINATED"
    assert rig.settled(UPLOAD).state == "published"
    assert rig.settled(CANCELLED).state == "cancelled"
    wait_for(waiting)

    # A second process finds nothing to restart.
    restarted = rig.call(handle.describe()).run_id
    assert rig.command("retry", DEFERRED).status == 3
    assert rig.call(handle.describe()).run_id == restarted

    busy.mend()
    x.timeline_lag_seconds = 0
    rig.command("approve", APPROVAL)
    rig.command("resume", "busy")
    assert [rig.settled(each).state for each in (APPROVAL, DEFERRED, HELD)] == ["published"] * 3
    assert rig.delivered() == [f"{APPROVAL}.mp4"]
    assert len(youtube.seen("start")) == 1
    assert sorted(alert.remedy for alert in rig.alerts()) == ["onetake auth busy", "onetake auth x"]

    (tmp_path / "restored").mkdir()
    with Rig(tmp_path / "restored") as new:
        new.settings |= {"destinations": rig.settings["destinations"]}
        new.settings["ledger"] = {"url": new_ledger_url()}
        new.command("restore", backup)
        new.command("resume")
        for name, destination in PIPELINES.items():
            run = new.run(f"{name}-{SLOT.date}")
            assert run.attempts[0].verdict.messages == ("editor: A slow start.",)
            assert run.facts and new.channel.media.fetch(run.video.file)
            if run.posts:
                assert build_sender(new.channel, destination).send(run.id).kind == "superseded"
        assert build_sender(new.channel, "x").look(HELD).receipt.remote_id == x.posts[0].id
    assert [len(each.posts) for each in (busy, x, youtube)] == [1, 1, 1]
    assert youtube.posts[0].content == (rig.folder / "upload.mp4").read_bytes()


def test_the_release_s_files_keep_their_runs_and_its_folder_is_known(ledger_rig, released):
    desk = Desk(rig := ledger_rig)
    desk.seen_empty = False
    kept, removed = desk.drop("kept.mp4"), desk.drop("removed.mp4")
    command = [sys.executable, HERE / "released_watcher.py", rig.config_file]
    subprocess.run(command, check=True, **released)
    next((rig.folder / "data" / "media").glob(removed.removeprefix("file-") + "*")).unlink()

    desk.section["publish"] = ["other"]
    remux(desk.inbox / "kept.mp4", desk.inbox / "remux.mkv")
    (desk.inbox / "removed.mp4").rename(desk.inbox / "renamed.mp4")
    new = desk.drop("new.mp4")
    desk.wait()
    posts = {run.id: [*run.posts] for run in desk.runs()}
    assert (posts, desk.alerts()) == ({kept: ["out"], removed: ["out"], new: ["other"]}, [])
    accept = desk.channel.intake(["out"]).accept
    assert [accept(desk.inbox / name).id for name in ("remux.mkv", "renamed.mp4")] == [
        kept,
        removed,
    ]
