"""The watcher as `onetake up` runs it."""

import asyncio
import subprocess
import threading
from contextlib import asynccontextmanager, suppress
from functools import partial

import psutil

from onetake.publishing.inbox.service import watch_folder
from onetake.server.wiring import build_watcher
from tests.samples import tiny_video
from tests.servers import eventually
from tests.standins.x import XStandIn

QUICK = {"path": "inbox", "settle": "0.2s", "sidecar_wait": "0s", "existing": "publish"}


@asynccontextmanager
async def watching(channel):
    task = asyncio.create_task(
        watch_folder(channel.config.watch["drop"].path, partial(build_watcher, channel, "drop"))
    )
    yield
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


def test_a_series_dropped_backwards_goes_out_forwards(rig):
    x = rig.add_destination("x", XStandIn())
    # With no rescan in time, only events can find the files.
    rig.settings["watch"] = {"drop": QUICK | {"publish": ["out", "x"], "rescan": "1h"}}
    rig.serve()
    rig.enter(watching(rig.channel))
    eventually((rig.folder / "inbox").is_dir)
    for count, number in enumerate((3, 2, 1), 1):
        tiny_video(rig.folder / "inbox" / f"Rome part {number} of 3.mp4", seed=number)
        eventually(lambda count=count: len(rig.ledger.runs.latest(9)) == count)
    runs = sorted(rig.ledger.runs.latest(9), key=lambda run: run.metadata.title)
    runs = [rig.settled(run.id) for run in runs]
    assert [run.state for run in runs] == ["published"] * 3
    assert len(x.posts) == 3
    for destination in ("out", "x"):
        claims = [run.posts[destination].last_send for run in runs]
        assert claims == sorted(claims)


def test_rescans_find_what_gives_no_event(embedded_rig):
    rig, inbox = embedded_rig, embedded_rig.folder / "inbox"
    rig.settings["watch"] = {"drop": QUICK | {"publish": ["out"], "rescan": "0.5s"}}
    # The link's target is outside the folder, where nothing listens.
    inbox.mkdir()
    (inbox / "a.mp4").symlink_to(target := rig.folder / "elsewhere" / "a.mp4")
    rig.enter(watching(rig.channel))
    eventually(rig.alerts)
    tiny_video(target)
    eventually(lambda: rig.ledger.runs.latest(1) and not rig.alerts())


def test_cancelling_stops_a_conversion(embedded_rig):
    rig, inbox = embedded_rig, embedded_rig.folder / "inbox"
    rig.settings["watch"] = {"drop": QUICK | {"publish": ["out"], "vertical": True}}
    inbox.mkdir()
    command = "ffmpeg -v error -f lavfi -i color=s=16x16:r=1:d=3000 -preset ultrafast"
    subprocess.run([*command.split(), inbox / "long.mp4"], check=True)

    def converting():
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if "-filter_complex" in child.cmdline():
                    return child

    async def cancel_midway():
        async with watching(rig.channel):
            return await asyncio.to_thread(eventually, converting)

    ffmpeg = asyncio.run(cancel_midway())
    eventually(lambda: all(thread.name != "watch-drop" for thread in threading.enumerate()))
    assert not ffmpeg.is_running()
    assert not rig.ledger.runs.latest(1) and not rig.alerts()
    assert not list((rig.channel.config.scratch_dir).iterdir())
