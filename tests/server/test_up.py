"""`onetake up` and its kin, as real processes."""

import asyncio
import re
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests

from onetake.media.store import sha256_of
from onetake.model.names import Slot, file_run_id
from onetake.server.temporal.connection import connect
from tests.postgres import PostgresServer
from tests.rig import SLOT, Rig
from tests.samples import tiny_video
from tests.servers import TemporalServer, eventually
from tests.standins.claude import ClaudeStandIn
from tests.standins.server import Stall
from tests.standins.x import XStandIn


class Up:
    def __init__(self, rig, *arguments):
        rig.settings["console"] = {"port": 0}
        self.rig = rig
        self.process = rig.spawn("up", *arguments)

    def log(self):
        assert self.process.poll() is None, self.process.log.with_suffix(".log").read_text()
        return self.process.log.with_suffix(".log").read_text()

    def get(self, path):
        url = eventually(lambda: re.search(r"console is at (\S+)", self.log()))[1]
        return requests.get(url.rstrip("/") + path, timeout=60)

    def until_healthy(self):
        eventually(lambda: self.get("/healthz").ok, what="health")

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def freeze_ffmpeg(self):
        with suppress(psutil.NoSuchProcess):
            for child in self.family():
                if child.name() == "ffmpeg":
                    child.suspend()
                    return alive(child)

    def stop(self):
        family = self.family()
        self.process.terminate()
        result = self.rig.finish(self.process)
        assert result.status == 0
        eventually(lambda: not [each for each in family if alive(each)], 10, "the children's end")
        return result


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


async def worker_pids(rig, run_id):
    async with connect(rig.channel.config) as client:
        history = await client.get_workflow_handle(run_id).fetch_history()
    workers = (each.workflow_task_completed_event_attributes.identity for each in history.events)
    return {int(identity.partition("@")[0]) for identity in workers if identity}


def test_one_copy_runs_everything_and_leaves_nothing_behind(embedded_rig):
    rig = embedded_rig
    rig.settings["timing"]["heartbeat"] = "60s"
    up = Up(rig)
    up.until_healthy()
    second = rig.cli("up")
    assert second.status == 2
    assert "already running" in second.stderr

    # First the monitor and its server, as a careless cleanup would.
    monitor, server = up.family()
    monitor.kill()
    server.kill()
    eventually(lambda: up.log().count("Workers are running") == 2)
    up.until_healthy()

    eventually(lambda: rig.ledger.presence.running(rig.channel.config.timing.heartbeat))
    done = rig.command("publish", tiny_video(rig.folder / "clip.mp4"), "--to", "out", "--json")
    assert done.status == 0
    assert asyncio.run(worker_pids(rig, done.json["id"])) == {up.process.pid}
    assert 'onetake_runs{state="published"} 1.0' in up.get("/metrics").text
    up.stop()
    assert not rig.ledger.presence.running(rig.channel.config.timing.heartbeat)


def test_a_lost_ledger_keeps_its_schedules_and_sends_nothing_again(embedded_rig):
    rig = embedded_rig
    x = rig.add_destination("x", XStandIn())
    rig.add_pipeline(schedule="30 17 29 2 *", writer="template", panel="local")
    rig.settings["watch"] = {"drop": {"path": "inbox", "publish": ["x"], "settle": "0.1s"}}
    rig.settings["watch"]["drop"] |= {"sidecar_wait": "0s", "existing": "publish"}
    run_id = file_run_id(sha256_of(tiny_video(rig.folder / "inbox" / "clip.mp4")))
    up = Up(rig)
    up.until_healthy()

    async def is_listed():
        async with connect(rig.channel.config) as client:
            query = "WorkflowType = 'PublishFile' AND ExecutionStatus = 'Completed'"
            return (await client.count_workflows(query)).count

    eventually(lambda: asyncio.run(is_listed()))
    up.stop()

    rig.settings["ledger"] = {"url": f"sqlite:///{rig.folder}/mistyped.db"}
    del rig.channel
    for kind in ("events", "unreadable_folder:gone", "part watch.gone"):
        rig.ledger.service_alert(kind).open("Of a part that is no longer set up.", "")
    up = Up(rig)
    up.until_healthy()
    rig.post(run_id, "x", "deferred")
    assert len(x.posts) == 1
    assert [alert.kind for alert in rig.alerts()] == ["restored"]
    eventually(lambda: "another ledger" in up.log())
    up.stop()


def test_up_takes_up_new_parts_and_guards_temporals_ui(embedded_rig):
    rig = embedded_rig
    up = Up(rig)
    up.until_healthy()
    ui = re.search(r"UI is at (\S+)", up.log())[1]
    api = f"{ui}/api/v1/namespaces/default/workflows"
    eventually(lambda: requests.get(api, timeout=60).ok)
    assert "<html" in requests.get(ui, timeout=60).text
    assert (
        requests.post(api, headers={"Origin": "https://other.example"}, timeout=60).status_code
        == 403
    )

    # Nor does the server answer on any port of its own, such as that of its HTTP API.
    _, server = up.family()
    listening = [each.laddr for each in server.net_connections() if each.status == "LISTEN"]
    urls = [f"http://127.0.0.1:{each.port}" for each in listening if each.ip == "127.0.0.1"]
    for url in (ui, *urls):
        with suppress(requests.ConnectionError):
            reply = requests.get(
                f"{url}/api/v1/namespaces", headers={"Host": "other.example"}, timeout=60
            )
            assert "namespaceInfo" not in reply.text, url

    rig.settings["console"]["password"] = "open sesame"
    rig.settings["destinations"]["new"] = {"kind": "folder", "path": "new"}
    quick = {"settle": "0.1s", "sidecar_wait": "0s", "existing": "publish"}
    rig.settings["watch"] = {"drop": {"path": "inbox", "publish": ["new"]} | quick}
    rig.add_pipeline(schedule="30 17 29 2 *", writer="template", panel="local")
    tiny_video(rig.folder / "inbox" / "clip.mp4")
    rig.save()
    assert up.get("/").status_code == requests.get(api, timeout=60).status_code == 401
    assert requests.get(api, auth=("", "open sesame"), timeout=60).ok
    eventually(lambda: rig.delivered("new"))
    eventually(lambda: rig.command("schedules", "--json").json[0]["state"] == "active")
    assert up.get("/healthz").json()["watch.drop"]
    up.stop()


def test_a_taken_console_port_is_a_clear_exit(rig):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        rig.settings["console"] = {"port": taken.getsockname()[1]}
        result = rig.cli("up")
    assert result.status == 2
    assert "console.port" in result.stderr


def test_temporal_is_down_at_the_start_and_later_loses_its_database(tmp_path):
    server = TemporalServer()
    with Rig(tmp_path) as rig:
        rig.settings["temporal"] = {"address": server.address}
        rig.add_pipeline(schedule="30 17 29 2 *", writer="template", panel="local")
        up = Up(rig, "--only", "core")
        reply = up.get("/healthz")
        assert (reply.status_code, reply.json()["temporal"]) == (503, False)
        for _ in range(2):
            with server:
                eventually(lambda: SLOT.pipeline in server.cli("schedule", "list").stdout)
                up.until_healthy()
        assert 'onetake_worker_up{worker="out"} 0.0' in up.get("/metrics").text
        up.stop()


@pytest.mark.skipif(not PostgresServer.installed(), reason="PostgreSQL is not installed")
def test_the_ledger_is_down_at_the_start_and_later(rig):
    with PostgresServer() as postgres:
        rig.settings["ledger"] = {"url": postgres.new_database()}
        postgres.stop()
        up = Up(rig)
        eventually(lambda: "Waiting for it" in up.log())
        postgres.start()
        up.until_healthy()

        postgres.stop()
        eventually(lambda: not up.get("/healthz").json()["ledger"])
        assert 'onetake_part_up{part="ledger"} 0.0' in up.get("/metrics").text
        postgres.start()
        up.until_healthy()
        rig.until(rig.publish("out"), lambda run: run.state == "published")
        up.stop()


def test_a_stop_waits_for_no_hanging_request_or_render_and_nothing_is_posted_twice(rig):
    claude = rig.add_claude(ClaudeStandIn())
    x = rig.add_destination("x", XStandIn(), request_timeout="10m")
    rig.add_pipeline()
    rig.add_pipeline("other")
    stalls = [
        claude.inject("script", Stall(after_effect=False, seconds=600)),
        x.inject("post", Stall(after_effect=True, seconds=600)),
    ]
    rig.start()
    run_id = rig.publish("x")
    up = Up(rig)
    assert all(stall.reached.wait(90) for stall in stalls)
    rig.start(Slot(pipeline="other", date=SLOT.date))
    eventually(up.freeze_ffmpeg, 200)
    assert "did not stop in time" in up.stop().stderr
    assert not any(stall.finished.is_set() for stall in stalls)

    rig.serve("x")
    rig.post(run_id, "x", "published")
    assert len(x.posts) == 1


def test_ctrl_c_ends_a_command_whose_request_hangs(rig):
    x = rig.add_destination("x", XStandIn(), request_timeout="10m")
    stall = x.inject("post", Stall(after_effect=True, seconds=600))
    # A shell's background jobs ignore SIGINT, and children inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = rig.spawn("publish", tiny_video(rig.folder / "clip.mp4"), "--to", "x")
    signal.signal(signal.SIGINT, before)
    assert stall.reached.wait(90)
    eventually(lambda: "Still waiting" in process.log.with_suffix(".log").read_text())
    process.send_signal(signal.SIGINT)
    result = rig.finish(process)
    assert result.status == 130
    assert "The run is kept" in result.stderr
    assert not stall.finished.is_set()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_the_systemd_unit_is_valid():
    unit = Path(__file__).parents[2] / "deploy" / "onetake.service"
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0
    assert unit.name not in done.stderr
