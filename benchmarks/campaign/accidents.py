"""What an owner does to a whole channel. Each is a generator: slots go on at its `yield`."""

import copy
import os
import shutil
import subprocess
import sys
import tarfile
import time
from contextlib import suppress
from pathlib import Path

from campaign.installation import Installation
from campaign.owner import NOT_NOW, Owner
from campaign.stories import OWN, TRIAL, day_of, story
from onetake.model.names import Slot
from onetake.server.backup import back_up, restore
from onetake.server.temporal.ownership import take_over
from tests.standins.x import KEYS

_RELEASE = Path(__file__).parents[2] / "tests" / "upgrade" / "0.1.0.tar.xz"
_REPEATED = 3
"""Slots that are run again after a ledger has forgotten them."""
_VISIT_SECONDS = 20
"""The longest that a copy or a second channel runs."""


def upgrade(world, numbers):
    """Release 0.1.0 begins these slots, on YouTube and X, and is killed with posts in flight."""
    settings = world.first_settings()
    old = copy.deepcopy(settings)
    old["destinations"] = {kind: old["destinations"][kind] for kind in ("youtube", "x")}
    x = old["destinations"]["x"]
    old["destinations"]["x"] = {key: x[key] for key in x if not key.startswith("client_")} | KEYS
    old["pipelines"]["daily"]["publish"] = ["youtube", "x"]
    world.install(old)
    with tarfile.open(_RELEASE) as source:
        source.extractall(code := world.folder / "released", filter="data")
    for number in numbers:
        world.wishes.offered[title := story(OWN, number)].add("daily")
        (code / f"{day_of(number)} {title}.mp4").write_bytes(world.studio.video_of(title))
    command = [sys.executable, Path(__file__).with_name("released.py"), world.home.config_file]
    with (world.home.folder / "released.log").open("w") as log:
        environment = os.environ | {"PYTHONPATH": str(code), "PYTHONSAFEPATH": "1"}
        process = subprocess.Popen(command, cwd=code, env=environment, stdout=log, stderr=log)
    try:
        _until(lambda: len(world.accounts.uploads) >= len(numbers) or process.poll(), 120)
        assert process.poll() is None, (world.home.folder / "released.log").read_text()
    finally:
        process.kill()
        process.wait()
    world.platforms.let_minutes_pass(announced=())
    world.judge.forgive_side_steps()
    world.upgraded_at = time.time()
    world.home.settings |= settings
    world.home.save()
    world.start(sign_in=True)
    world.storm.count("accident: upgrade from 0.1.0")


def delete_data(world, operators, number, repeated=_REPEATED):
    """With SQLite, Temporal goes too, as the embedded server would. Otherwise it is taken over."""
    yield
    with world.turn:
        with world.stopped() as record:
            world.records.append(record)
            world.home.ledger.close()
            shutil.rmtree(world.home.folder / "data")
            world.install(world.home.settings | (world.new_database() or world.new_namespace()))
            rig = world.home.rig
            world.insist(lambda: rig.call(take_over(rig.client, rig.ledger, embedded=False)))
        world.start()
        if repeated:
            world.insist(operators.repeat_the_latest, repeated)


def restore_a_backup(world, operators, number):
    file = world.folder / "backup.zip"
    world.insist(back_up, world.home.ledger, world.home.channel.media, file)
    yield
    with world.turn:
        with world.stopped() as record:
            world.records.append(record)
            # It refuses until the killed workers have been silent for a heartbeat.
            world.insist(lambda: restore(world.home.channel.config, file, replace=True))
            world.install(world.home.settings)
        world.start()
        world.insist(operators.repeat_the_latest, _REPEATED)


def copy_data(world, operators, number):
    """The copy later runs in the original's place, until its alert. Then the original is back."""
    folder = world.folder / "copy"
    with world.turn:
        with world.stopped():
            folder.mkdir()
            subprocess.run(["cp", "-a", world.home.folder / "data", folder], check=True)
            database = _copy_database(world)
        world.start()
    yield
    with world.turn, world.storm.upset():
        with world.stopped():
            settings = world.home.settings | database | world.new_namespace()
        original, world.home = world.home, Installation(world.stack, folder, settings)
        world.start()
        # An embedded server would have been copied with its workflows.
        world.insist(world.home.ledger.destinations.wake_posts)
        world.insist(operators.repeat_the_latest, _REPEATED)
        _until(lambda: any(alert.kind == "restored" for alert in world.home.rig.alerts()))
        with world.stopped() as record:
            world.records.append(record)
        world.home = original
        world.start()


def start_a_second_channel(world, operators, number):
    """A trial on the same accounts makes the next day's slot. Its sign-in voids X's token."""
    yield
    trial = second_channel(world, world.new_namespace())
    owner, slot = Owner(world, trial), Slot(pipeline=trial.pipeline, date=day_of(number))
    world.wishes.offered[story(TRIAL, number)].add(slot.pipeline)
    world.insist(lambda: trial.ledger.slots.request(slot))

    def is_on_youtube():
        world.act(owner.attend)
        return world.accounts.of("youtube", story(TRIAL, number)) or time.time() > deadline

    with world.storm.upset():
        worker, deadline = world.launch(trial), time.time() + _VISIT_SECONDS
        try:
            if "x" in trial.names:
                world.act(owner.sign_in, "x")
            world.wait(is_on_youtube)
        finally:
            worker.kill()
            worker.join()
    with world.machines.servers_up:
        world.records.append(world.let_minutes_pass(trial))


def second_channel(world, namespace):
    """It keeps its videos private on YouTube."""
    home = world.home
    with world.turn:
        settings = copy.deepcopy(home.settings) | namespace | world.new_database()
        names = [home.names[kind] for kind in ("youtube", "x") if kind in home.names]
        settings["pipelines"][home.pipeline] |= {"label": TRIAL, "publish": names}
    settings["destinations"] = {name: settings["destinations"][name] for name in names}
    settings["destinations"][names[0]]["privacy"] = "private"
    return Installation(world.stack, world.folder / "trial", settings)


ACCIDENTS = {
    "copy": copy_data,
    "restore": restore_a_backup,
    "second": start_a_second_channel,
    "delete": delete_data,
}


def _copy_database(world):
    if not world.postgres:
        return {}
    server, _, name = world.home.settings["ledger"]["url"].rpartition("/")
    with world.postgres._connect() as connection:
        ending = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
        connection.execute(ending, [name])
        connection.execute(f"CREATE DATABASE {name}_copy TEMPLATE {name}")
        # Without it, a crash can leave the copy's sequences behind its rows.
        connection.execute("CHECKPOINT")
    return {"ledger": {"url": f"{server}/{name}_copy"}}


def _until(condition, seconds=_VISIT_SECONDS):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*NOT_NOW):
            if condition():
                return
        time.sleep(0.1)
