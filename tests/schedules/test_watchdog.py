"""The watchdog's diagnoses, with a real server and real workers."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from onetake.activities.lookup import if_found
from onetake.server.host import repeat
from onetake.server.wiring import build_watchdog
from tests.publishing.steps import restart
from tests.schedules.clock import (
    DAY,
    HOUR,
    daily_at,
    describe,
    distant_time,
    handle,
    pass_time,
    set_clock,
    slot_of,
    sync,
)
from tests.servers import eventually
from tests.standins.discord import DiscordStandIn
from tests.standins.server import Reply, answer
from tests.standins.web import WebStandIn
from tests.standins.youtube import YouTubeStandIn


@pytest.fixture
def firing(rig):
    """The next firing of the rig's pipeline."""
    rig.add_pipeline(schedule=daily_at(last := distant_time()))
    return last + DAY


def look(rig):
    """A new watchdog each time, as after a restart. It may leave nothing for the dispatcher."""
    wakeups = rig.ledger.journal.wakeups()
    rig.call(build_watchdog(rig.channel, rig.client).check())
    assert rig.ledger.journal.wakeups().keys() <= wakeups.keys()
    return rig.alerts()


def workers_seen(rig, *names):
    eventually(lambda: rig.ledger.presence.running(rig.channel.config.timing.heartbeat) >= {*names})


def test_never_started(rig, firing):
    sync(rig)
    assert look(rig) == [], "the last firing's time was before the Schedule existed"
    set_clock(rig, firing + 2 * HOUR)
    (alert,) = look(rig)
    assert f"{slot_of(firing).id} has no video. It never started." in alert.text
    assert "No worker is on the task queue onetake." in alert.text
    assert look(rig) == [alert]
    rig.start(slot_of(firing))
    assert look(rig) == []

    rig.call(handle(rig).delete())
    eventually(lambda: rig.command("schedules", "--json").json[0]["state"] == "missing")
    pass_time(rig, DAY)
    assert any("Temporal has no Schedule onetake-rates" in alert.text for alert in look(rig))


def test_a_pipeline_that_another_host_synced_is_watched(rig):
    assert not rig.channel.config.pipelines
    rig.add_pipeline(schedule=daily_at(distant_time()))
    sync(rig)
    pass_time(rig, DAY)
    (alert,) = look(rig)
    assert "this host lacks this pipeline" in alert.text


def test_days_under_a_pause_are_not_missed(rig, firing):
    sync(rig)
    rig.call(handle(rig).pause())
    set_clock(rig, firing + DAY + HOUR / 2)
    assert look(rig) == []
    rig.call(handle(rig).unpause())
    assert look(rig) == []
    pass_time(rig, 2 * HOUR)
    assert look(rig) == []
    pass_time(rig, DAY)
    (alert,) = look(rig)
    assert alert.text.startswith(f"{slot_of(firing + 2 * DAY).id} has no video. ")


def test_a_pause_outlasts_the_loss_of_its_schedule_but_not_its_removal(rig, firing):
    def is_deleted():
        return not rig.call(if_found(handle(rig).describe()))

    sync(rig)
    rig.call(handle(rig).pause())
    assert look(rig) == []
    rig.call(handle(rig).delete())
    eventually(is_deleted)
    assert look(rig) == []
    sync(rig)
    assert describe(rig).schedule.state.paused
    assert [alert.kind for alert in look(rig)] == ["still_paused:rates"]
    rig.call(handle(rig).unpause())
    assert look(rig) == []

    rig.call(handle(rig).pause())
    sync(rig)
    cron = rig.settings["pipelines"]["rates"].pop("schedule")
    sync(rig)
    eventually(is_deleted)
    rig.add_pipeline(schedule=cron)
    sync(rig)
    assert (describe(rig).schedule.state.paused, look(rig)) == (False, [])


def test_no_worker_on_a_queue(rig, firing):
    chat = rig.add_destination("chat", DiscordStandIn())
    rig.settings["alerts"] = "chat"
    sync(rig)
    set_clock(rig, firing)
    rig.serve("core", "chat")
    run_id = rig.approved("out", slot=slot_of(firing))
    eventually(lambda: not rig.ledger.journal.wakeups())
    pass_time(rig, 2 * HOUR)
    workers_seen(rig, "core")
    look(rig)
    eventually(lambda: look(rig)[0].delivered_at)
    assert "onetake worker --only out" in chat.posts[0].title

    rig.serve("out")
    assert rig.settled(run_id).state == "published"
    assert look(rig) == []
    assert len(chat.posts) == 1


@pytest.mark.parametrize(("fault", "word"), [("quota", "quota"), ("token", "onetake auth")])
def test_a_closed_destination_is_diagnosed_without_a_second_message(rig, firing, fault, word):
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    chat = rig.add_destination("chat", DiscordStandIn())
    rig.settings["alerts"] = "chat"
    rig.settings["pipelines"]["rates"]["publish"] = ["youtube"]
    if fault == "quota":
        youtube.always("start", answer(youtube.quota_reply()))
    else:
        youtube.revoke()
    # The firing is behind us, so that the platform's own times are in the ledger's future.
    set_clock(rig, firing - DAY - HOUR)
    look(rig)
    set_clock(rig, firing - DAY)
    rig.serve("core", "chat", "youtube")
    run_id = rig.approved("youtube", slot=slot_of(firing - DAY))
    rig.post(run_id, "youtube", "deferred")
    eventually(lambda: chat.posts)

    pass_time(rig, 2 * HOUR)
    workers_seen(rig, "core", "youtube")
    look(rig)
    (alert,) = look(rig)
    (diagnosis,) = (e for e in rig.ledger.journal.timeline(run_id) if "watchdog" in e.kind)
    assert word in alert.text
    assert word in diagnosis.text
    assert len(chat.posts) == 1


def test_a_post_to_a_destination_that_was_removed(rig):
    rig.settings["destinations"]["gone"] = {"kind": "folder", "path": "gone"}
    run_id = rig.publish("gone")
    del rig.settings["destinations"]["gone"]
    restart(rig)
    (alert,) = look(rig)
    assert alert.text == f"“clip” ({run_id}) waits for gone, which is not in the configuration."
    rig.ledger.runs.cancel(run_id, "")
    assert look(rig) == []


def test_a_run_with_no_open_workflow(rig):
    rig.ledger.destinations.pause(None)
    run_id = rig.publish("out")
    assert look(rig) == [], "its wake-up has yet to be dispatched"
    rig.serve()
    rig.post(run_id, "out", "deferred")
    eventually(lambda: not rig.ledger.journal.wakeups())

    rig.call(rig.client.get_workflow_handle(run_id).terminate())
    assert look(rig) == [], "its post carries on alone"
    rig.call(rig.client.get_workflow_handle(f"{run_id}:out").terminate())
    (alert,) = look(rig)
    assert (alert.kind, alert.remedy) == ("stranded", f"onetake retry {run_id}")
    assert look(rig) == [alert]

    rig.ledger.runs.retry(run_id)
    assert look(rig) == []


@asynccontextmanager
async def watching(rig, client):
    every = rig.channel.config.watchdog.interval
    task = asyncio.create_task(repeat(build_watchdog(rig.channel, client).tick, every))
    yield
    assert not task.done(), task.exception()
    task.cancel()


def test_the_watch_keeps_a_heartbeat_and_never_logs_its_address(rig, firing, caplog):
    monitor = rig.stack.enter_context(WebStandIn())
    monitor.pages["secret-key"] = "OK"
    monitor.inject("page", answer(Reply(503)), times=3)
    url = f"{monitor.url}/pages/secret-key"
    rig.settings["watchdog"] = {"interval": "0.1s", "heartbeat_url": url}
    sync(rig)
    rig.enter(watching(rig, rig.client))
    eventually(lambda: len(monitor.seen("page")) > 4)
    assert caplog.messages == ["The heartbeat did not reach 127.0.0.1: it answered 503."]

    set_clock(rig, firing + 2 * HOUR)
    assert eventually(rig.alerts)[0].kind == "missed:rates"
