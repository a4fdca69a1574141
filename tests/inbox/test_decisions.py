"""A person's decisions about a file, with its workflows running."""

from datetime import UTC, datetime, timedelta

import httpx
import pytest

from onetake.model.errors import InputError
from tests.console.support import open_console
from tests.samples import tiny_video
from tests.servers import eventually
from tests.standins.discord import DiscordStandIn
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

ROME = {"title": "Rome"}


def test_new_exports_are_approved_rejected_or_lapse(rig):
    address = open_console(rig)
    web = rig.stack.enter_context(httpx.Client(base_url=address, timeout=60, trust_env=False))
    first, by_console, by_update, late = (rig.publish("out", seed=n, meta=ROME) for n in range(4))
    rig.serve("core", "out")
    video = tiny_video(rig.folder / "Rome.mp4", seed="rejected")
    waiting = rig.command("publish", video, "--to", "out", "--json")
    assert (waiting.status, waiting.json["state"]) == (3, "awaiting_approval")
    assert "is rejected" in rig.command("reject", waiting.json["id"]).stdout
    assert rig.settled(waiting.json["id"]).state == "rejected"

    assert "Watch and decide" in web.get("/").text
    page = web.get(f"/runs/{by_console}").text
    assert "Publish this file too?" in page and first in page and 'value="0"' in page
    web.post(f"/runs/{by_console}/approve", data={"attempt": 0, "title": "Two"}).raise_for_status()
    assert rig.settled(by_console).metadata.title == "Two"

    handle = rig.client.get_workflow_handle(by_update)
    eventually(lambda: rig.call(handle.query("status"))["state"] == "awaiting_approval")
    rig.call(handle.execute_update("decide", {"approve": True}))
    assert rig.settled(by_update).state == "published"

    rig.ledger._database.clock = lambda: datetime.now(UTC) + timedelta(days=8)
    rig.ledger.runs.retry(late)
    assert rig.settled(late).reason == "Nobody approved it in time."
    assert rig.delivered() == sorted(f"{each}.mp4" for each in (first, by_console, by_update))


def test_a_missed_release_time_is_kept_only_if_it_was_ahead_at_intake(rig):
    stand_ins = {"youtube": YouTubeStandIn(), "x": XStandIn(), "chat": DiscordStandIn()}
    youtube, x, chat = (rig.add_destination(*each) for each in stand_ins.items())
    database, now = rig.ledger._database, datetime.now(UTC)
    meta = {"privacyStatus": "private", "publishAt": str(now - timedelta(hours=1))}
    clock, database.clock = database.clock, lambda: now - timedelta(hours=2)
    in_time = rig.publish(*stand_ins, seed="in time", meta=meta)
    database.clock = clock
    rig.serve("core", *stand_ins)
    assert rig.settled(in_time).state == "published"
    with pytest.raises(InputError, match="nothing to release"):
        rig.command("release", in_time)

    def seen():
        return [post.visible for post in youtube.posts], len(x.posts), len(chat.posts)

    missed = rig.publish(*stand_ins, seed="missed", meta=meta)
    assert "stays private" in rig.settled(missed).warnings[0]
    assert seen() == ([True, False], 1, 1)
    assert [alert.remedy for alert in rig.alerts()] == [f"onetake release {missed}"]
    rig.command("release", missed)
    assert rig.settled(missed).state == "published"
    assert (seen(), rig.alerts()) == (([True, True], 2, 2), [])
