import json
from datetime import UTC, datetime, timedelta
from functools import cached_property

import pytest

from onetake.config.adapters import build_sender
from onetake.config.channel import Channel
from onetake.config.load import load_config
from onetake.media.store import sha256_of
from onetake.model.names import file_run_id
from onetake.server.wiring import build_watcher
from tests.samples import tiny_video

START = datetime(2026, 11, 23, 12, tzinfo=UTC)


class Desk:
    """A watched folder with default waits, on a clock that the test moves, without Temporal."""

    def __init__(self, rig):
        self.rig = rig
        self.inbox = rig.folder / "inbox"
        self.seconds = 0.0
        self.seen_empty = True
        """Whether the ledger knew the folders before the first video came."""
        self.settings = rig.settings
        self.settings["destinations"]["other"] = {"kind": "folder", "path": "other"}
        self.settings["watch"] = {"drop": {"path": "inbox", "publish": ["out"]}}
        self.section = self.settings["watch"]["drop"]

    @cached_property
    def channel(self):
        channel = Channel(load_config(self.rig.config_file))
        channel.ledger._database.clock = lambda: START + timedelta(seconds=self.seconds)
        for name in channel.config.watch if self.seen_empty else ():
            channel.ledger.known_folder(channel.config.watched_folder(name)).register([], "ask")
        self.rig.stack.callback(channel.ledger.close)
        return channel

    @cached_property
    def watchers(self):
        return [self.watcher(name) for name in self.settings["watch"]]

    def watcher(self, name="drop", checkpoint=lambda: None):
        return build_watcher(self.channel, name, checkpoint, lambda: self.seconds)

    def restart(self):
        del self.channel, self.watchers

    def wait(self, seconds=25):
        for step in (0, seconds):
            self.seconds += step
            for watcher in self.watchers:
                watcher.scan()

    def drop(self, name, *, seed=None, meta=None, **options):
        """Returns the ID that the video's run will have."""
        video = tiny_video(self.inbox / name, seed=seed or name, **options)
        if meta:
            video.with_suffix(".json").write_text(json.dumps(meta))
        return file_run_id(sha256_of(video))

    def runs(self):
        return self.channel.ledger.runs.latest(100)

    def run(self, run_id):
        return self.channel.ledger.runs.get(run_id)

    def alerts(self):
        return self.channel.ledger.journal.open_alerts()

    def sender(self, destination):
        return build_sender(self.channel, destination)

    def send(self, run_id, destination="out"):
        """One turn of the post's workflow. Returns the post."""
        self.sender(destination).send(run_id)
        self.sender(destination).take_turn(run_id)
        return self.run(run_id).posts[destination]

    def woken(self):
        journal = self.channel.ledger.journal
        journal.clear_wakeups(wakeups := journal.wakeups())
        return set(wakeups.values())


@pytest.fixture
def desk(embedded_rig):
    desk = Desk(embedded_rig)
    desk.inbox.mkdir()
    return desk
