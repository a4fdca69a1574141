"""The command line, as a newcomer meets it."""

import json
import os
import shlex
import subprocess
import sys
from datetime import date

import pytest

from onetake.media.probe import probe
from onetake.model.errors import InputError
from onetake.server.temporal.embedded import EmbeddedServer
from tests.rig import SLOT
from tests.samples import tiny_video
from tests.servers import eventually, free_port
from tests.standins import elevenlabs, pexels
from tests.standins.claude import ClaudeStandIn
from tests.standins.discord import DiscordStandIn
from tests.standins.server import Stall
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

ANY_PORTS = {"ONETAKE_TEMPORAL__PORT": "0", "ONETAKE_TEMPORAL__UI_PORT": "0"}


def onetake(*arguments, cwd, python_options=(), **variables):
    command = [sys.executable, *python_options, "-m", "onetake", *arguments]
    env = os.environ | ANY_PORTS | variables
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=240)


def test_init_and_the_command_it_prints_publish_once(tmp_path):
    folder = tmp_path / "Ann's channel, 100%"
    printed = onetake("init", folder.name, cwd=tmp_path).stdout.strip().splitlines()[-1]
    first, second = (onetake(*shlex.split(printed)[1:], cwd=tmp_path) for _ in range(2))

    (video,) = (folder / "out").glob("*.mp4")
    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    assert str(video) in first.stdout
    assert "already published" in second.stdout
    picture = probe(video).picture
    assert (picture.width, picture.height, picture.fps) == (1080, 1920, 30)
    (run,) = json.loads(onetake("status", "--json", cwd=folder).stdout)
    assert "0.46%" in run["narration"]

    (folder / "onetake.toml").write_text("mine")
    assert onetake("init", cwd=folder).returncode == 0
    assert (folder / "onetake.toml").read_text() == "mine"


def test_preview_reports_the_crash_of_2020_and_leaves_no_run(embedded_rig, shared):
    rig = embedded_rig
    source = {"kind": "prices", "file": str(shared / "data" / "sp500-2020.csv")}
    rig.add_pipeline(source=source, writer="template", panel="local", seconds=15)
    out = rig.folder / "new folder" / "preview.mp4"
    done = rig.command(
        "preview", SLOT.pipeline, "--date", date(2020, 3, 16), "--out", out, "--json"
    )
    assert (done.status, "12%" in done.json["narration"]) == (0, True)
    assert probe(out).sound
    assert (rig.ledger.runs.latest(1), rig.delivered()) == ([], [])


def test_render_needs_no_configuration(tmp_path):
    (tmp_path / "script.txt").write_text("Short and sweet.")
    assert onetake("render", "script.txt", "--out", "a/b.mp4", cwd=tmp_path).returncode == 0
    assert "sweet" in (tmp_path / "a" / "b.srt").read_text()
    assert probe(tmp_path / "a" / "b.mp4").seconds > 0.5


def test_two_commands_share_the_embedded_server_which_ends_with_the_last(embedded_rig):
    rig = embedded_rig
    x = rig.add_destination("x", XStandIn(), request_timeout="2m")
    stall = x.inject("post", Stall(after_effect=True))
    slow = rig.spawn("publish", tiny_video(rig.folder / "a.mp4"), "--to", "x")
    quick = rig.spawn("publish", tiny_video(rig.folder / "b.mp4", seed="b"), "--to", "out")
    assert rig.finish(quick).status == 0
    assert stall.reached.wait(90)
    stall.released.set()
    assert (rig.finish(slow).status, len(x.posts)) == (0, 1)
    server = EmbeddedServer(rig.channel.config.data_dir, rig.channel.config.temporal)
    eventually(lambda: not server.running())

    worker = rig.spawn("worker", "--only", "out")
    eventually(lambda: "Workers are running" in worker.log.with_suffix(".log").read_text())
    assert server.running()
    rig.kill(worker)
    eventually(lambda: not server.running())


def test_no_wait_says_that_nothing_will_proceed(rig):
    done = rig.command("publish", tiny_video(rig.folder / "a.mp4"), "--to", "out", "--no-wait")
    assert (done.status, "onetake up" in done.stderr, rig.delivered()) == (0, True, [])
    rig.serve("core", "out")
    eventually(rig.delivered)


def test_status_works_and_run_explains_while_temporal_is_down(embedded_rig):
    rig = embedded_rig
    rig.settings["temporal"] = {"address": f"127.0.0.1:{free_port()}"}
    rig.add_pipeline()
    refused = rig.cli("run", SLOT.pipeline, "--date", SLOT.date)
    assert (refused.status, "cannot be reached" in refused.stderr) == (1, True)
    assert SLOT.id in rig.command("status").stdout
    assert rig.command("cancel", SLOT.id, "--json").json["state"] == "cancelled"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "rate"), "configuration has: rates"),
        (("run", "rates", "--date", "23/11/2026"), "YYYY-MM-DD"),
        (("run", "rates", "--date", ""), "YYYY-MM-DD"),
        (("resume", ""), "no destination"),
        (("preview", "rates", "--out", "/proc/a.mp4"), "cannot be"),
        (("status", "nothing"), "no run"),
        (("retry", "nothing"), "no run"),
        (("pause", "nowhere"), "no destination"),
        (("resolve", "nothing", "out"), "either"),
        (("auth", "out"), "needs no sign-in"),
        (("preview", "rates", "--out", "."), "mp4"),
    ],
)
def test_wrong_usage_says_what_is_right(embedded_rig, arguments, message):
    embedded_rig.add_pipeline()
    with pytest.raises(InputError, match=message):
        embedded_rig.command(*arguments)


def test_status_shows_an_alert_until_it_is_dismissed(embedded_rig):
    rig = embedded_rig
    rig.ledger.slots.skip(rig.start(), "A holiday \x1b[2J[bold].")
    assert (
        "Alert 1: rates-2026-11-23 is skipped. A holiday  [2J[bold]."
        in rig.command("status").stdout
    )
    rig.command("dismiss", 1)
    assert "Alert" not in rig.command("status").stdout


def test_a_terminal_with_few_characters_still_gets_its_report(embedded_rig):
    rig = embedded_rig
    run_id = rig.publish("out", meta={"title": "Café 東京"})
    rig.ledger.slots.skip(rig.start(), "Café 東京")
    plain = onetake("status", cwd=rig.folder, PYTHONIOENCODING="ascii")
    assert (plain.returncode, "Caf? ??" in plain.stdout) == (0, True)
    printed = onetake("status", run_id, "--json", cwd=rig.folder, PYTHONIOENCODING="ascii").stdout
    assert json.loads(printed)["title"] == "Café 東京"


def test_a_run_that_will_not_move_says_what_would_move_it(embedded_rig):
    rig = embedded_rig
    rig.settings["destinations"]["old"] = {"kind": "folder", "path": "old"}
    run_id = rig.publish("old")
    assert "once `onetake up` runs" in rig.command("resume").stderr

    del rig.settings["destinations"]["old"]
    assert "no longer has old" in rig.command("retry", run_id, "--no-wait").stderr
    assert f"onetake retry {run_id}" in rig.command("cancel", run_id).stdout


def test_an_unknown_worker_is_exit_2(embedded_rig):
    refused = embedded_rig.cli("worker", "--only", "nobody")
    assert (refused.status, "core, render, out" in refused.stderr) == (2, True)


def test_a_missing_configuration_is_exit_2(tmp_path):
    done = onetake("status", "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout, "onetake init" in done.stderr) == (2, "", True)


def test_doctor_checks_everything_and_posts_nothing(rig):
    rig.add_pipeline()
    rig.add_claude(ClaudeStandIn())
    kinds = {"youtube": YouTubeStandIn, "x": XStandIn, "chat": DiscordStandIn}
    stand_ins = [rig.add_destination(name, build()) for name, build in kinds.items()]
    assert rig.command("doctor").status == 0

    stand_ins[0].revoke()
    rig.settings["claude"]["api_key"] = "sk-ant-wrong"
    sick = rig.command("doctor", "--json")
    failing = {check["name"]: check["detail"] for check in sick.json if not check["ok"]}
    assert (sick.status, failing.keys()) == (1, {"claude", "destination youtube"})
    assert "onetake auth youtube" in failing["destination youtube"]
    assert not any(each.seen(name) for each in stand_ins for name in each.changing_requests)


def test_doctor_tries_the_keys_for_footage_and_voice_and_each_watched_folder(rig):
    stock = rig.stack.enter_context(pexels.Pexels())
    speech = rig.stack.enter_context(elevenlabs.ElevenLabs())
    keyless = {"writer": "template", "panel": "local"}
    rig.add_pipeline("stock", footage="pexels", **keyless)
    rig.add_pipeline("spoken", voice={"kind": "elevenlabs", "name": elevenlabs.VOICE}, **keyless)

    def failing(pexels_key, elevenlabs_key, inbox):
        rig.settings["pexels"] = {"api_key": pexels_key, "base_url": stock.url}
        rig.settings["elevenlabs"] = {"api_key": elevenlabs_key, "base_url": speech.url}
        rig.settings["watch"] = {"drop": {"path": inbox, "publish": ["out"]}}
        return {check["name"] for check in rig.command("doctor", "--json").json if not check["ok"]}

    assert failing(pexels.KEY, elevenlabs.KEY, "inbox") == set()
    assert failing("no", "no", "rates.csv") == {"pipeline stock", "pipeline spoken", "watch drop"}


@pytest.mark.parametrize(("command", "light"), [("--help", {"sqlalchemy"}), ("status", set())])
def test_help_and_status_import_no_heavy_library(tmp_path, command, light):
    onetake("init", cwd=tmp_path)
    onetake("status", cwd=tmp_path)
    done = onetake(command, cwd=tmp_path, python_options=("-X", "importtime"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = {"temporalio", "anthropic", "piper", "numpy", "PIL", "googleapiclient", "tweepy"}
    heavy |= {"alembic", "fastapi", "requests", "obstore", "nats", *light}
    assert (done.returncode, "typer" in imported, imported & heavy) == (0, True, set())
