"""One suite over every destination: whatever happens to a request, there is at most one post."""

import json
import os
import signal

import pytest

from tests.servers import eventually
from tests.standins.bluesky import BlueskyStandIn
from tests.standins.discord import DiscordBotStandIn, DiscordStandIn
from tests.standins.instagram import InstagramStandIn
from tests.standins.server import Reply, Stall, answer_after_effect, drop_reply, drop_request
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

KINDS = {"youtube": YouTubeStandIn, "x": XStandIn, "discord": DiscordStandIn}
KINDS |= {"bluesky": BlueskyStandIn, "instagram": InstagramStandIn, "bot": DiscordBotStandIn}
ONLY_THE_COMMIT = ("bluesky", "instagram", "bot")
"""To save time. Their other requests are broken in tests/platforms."""
SEVERAL_CHUNKS = 300_000
INSERTS = {"youtube-insert_captions", "youtube-insert_playlist_item"}


class Gauntlet:
    """One destination for each request that changes a platform, with a fault on that request."""

    def __init__(self, rig, make_fault):
        self.rig = rig
        self.stand_ins, self.faults = {}, {}
        for kind, build in KINDS.items():
            requests = (
                [build.commit_request] if kind in ONLY_THE_COMMIT else build.changing_requests
            )
            for request in requests:
                name = f"{kind}-{request}"
                (folder := rig.folder / name).mkdir()
                self.stand_ins[name] = stand_in = rig.add_destination(name, build())
                rig.settings["destinations"][name] |= stand_in.section(folder)
                self.faults[name] = stand_in.inject(request, make_fault())
        # A link that comes after the announcement, so that there is an edit.
        self.stand_ins["x-late"] = rig.add_destination("x-late", XStandIn())

    def start(self):
        self.rig.ledger.destinations.pause("x-late")
        self.run_id = self.rig.approved("out", *self.stand_ins, padding=SEVERAL_CHUNKS, seconds=3)
        self.rig.post(self.run_id, "discord-edit", "published")
        self.rig.ledger.destinations.resume("x-late")

    def wait_for_stalls(self):
        for name, stall in self.faults.items():
            assert stall.reached.wait(120), name

    def verify(self, *, held, unconfirmed=()):
        run = self.rig.until(
            self.run_id,
            lambda run: (
                set(run.due) <= held
                and {name for name, post in run.posts.items() if post.state != "published"} == held
                and all(run.posts[name].state == "held" for name in held)
            ),
        )
        content = self.rig.channel.media.fetch(run.video.file).read_bytes()
        assert (self.rig.folder / "out" / f"{run.id}.mp4").read_bytes() == content
        for name, stand_in in self.stand_ins.items():
            if name in held:
                assert len(stand_in.posts) <= 1, name
                continue
            (post,) = stand_in.posts
            assert (post.id, post.visible) == (run.posts[name].receipt.remote_id, True), name
            assert post.content in (content, None), name
            undone = [each for each in run.posts[name].follow_ups.values() if each.state != "done"]
            assert [each.unconfirmed for each in undone] == [True] * (name in unconfirmed), name
            for videos in (each["videos"] for each in getattr(stand_in, "playlists", {}).values()):
                assert videos == [post.id] or (undone and not videos), name
        assert run.posts["x-late"].receipt.url in self.stand_ins["discord-edit"].posts[0].title
        return run


@pytest.mark.parametrize(
    ("fault", "held"),
    [
        # A webhook cannot be asked what it has. On X and Instagram, absence proves nothing.
        (answer_after_effect(Reply(503)), {"discord-send"}),
        (drop_request, {"discord-send", "x-post", "instagram-publish"}),
    ],
    ids=["5xx after the effect", "dropped request"],
)
def test_a_lost_answer(rig, fault, held):
    gauntlet = Gauntlet(rig, lambda: fault)
    rig.serve()
    gauntlet.start()
    run = gauntlet.verify(held=held, unconfirmed=INSERTS if fault is drop_request else ())
    assert run.state == ("publishing" if "x-post" in held else "published")


def test_sigkill_after_the_effect(rig):
    gauntlet = Gauntlet(rig, lambda: Stall(after_effect=True))
    for section in rig.settings["destinations"].values():
        section["request_timeout"] = "3m"
    doomed = rig.spawn("worker")
    gauntlet.start()
    gauntlet.wait_for_stalls()
    rig.kill(doomed)
    rig.serve()
    gauntlet.verify(held={"discord-send"})


def test_an_old_attempt_wakes_beside_its_retry(rig):
    gauntlet = Gauntlet(rig, lambda: Stall(after_effect=False, seconds=240))
    for section in rig.settings["destinations"].values():
        section["request_timeout"] = "4m"
    frozen = rig.spawn("worker")
    gauntlet.start()
    gauntlet.wait_for_stalls()
    with rig.ledger._database.write():
        # So that it is not frozen with SQLite's lock in its hands.
        os.kill(frozen.pid, signal.SIGSTOP)
    rig.serve()
    gauntlet.verify(held={"discord-send", "x-post", "instagram-publish"}, unconfirmed=INSERTS)

    os.kill(frozen.pid, signal.SIGCONT)
    for stall in gauntlet.faults.values():
        stall.released.set()
        assert stall.finished.wait(60)
    rig.until(gauntlet.run_id, lambda run: not run.has_work)
    frozen.terminate()
    assert frozen.wait(60) == 0
    run = rig.run(gauntlet.run_id)
    for name, stand_in in gauntlet.stand_ins.items():
        assert [post.id for post in stand_in.posts] == [run.posts[name].receipt.remote_id], name


def test_a_dropped_reply_and_no_secret_in_a_log_an_error_or_history(rig):
    gauntlet = Gauntlet(rig, lambda: drop_reply)
    for stand_in in gauntlet.stand_ins.values():
        for request in stand_in.lookup_requests:
            stand_in.inject(request, drop_request)
    rig.settings["alerts"] = "alerts"
    alerts = rig.add_destination("alerts", DiscordStandIn())
    alerts.inject("send", drop_request)
    worker = rig.spawn("worker")
    gauntlet.start()
    run = gauntlet.verify(held={"discord-send"})
    assert run.state == "published"
    eventually(lambda: alerts.posts)
    worker.terminate()
    printed = rig.finish(worker)

    async def histories(client):
        return [history async for history in client.list_workflows().map_histories()]

    events = [event for history in rig.call(histories(rig.client)) for event in history.events]
    assert any(
        event.activity_task_started_event_attributes.last_failure.message for event in events
    )
    seen = b"".join(event.SerializeToString() for event in events).decode("latin-1")
    seen += printed.stdout + printed.stderr + json.dumps(rig.command("status", "--json").json)
    seen += str(rig.ledger.journal.timeline(run.id)) + alerts.posts[0].title
    secrets = {secret for each in gauntlet.stand_ins.values() for secret in each.secrets}
    assert len(secrets) > 20
    assert [each for each in {*secrets, "upload_id="} if each in seen] == []
