"""From a Schedule's firing to a slot, on a real server."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from temporalio.client import WorkflowFailureError

from onetake.server.wiring import build_watchdog
from tests.samples import seed_slot
from tests.schedules.clock import (
    DAY,
    HOUR,
    backfill,
    daily_at,
    describe,
    distant_time,
    handle,
    outcomes,
    set_clock,
    slot_of,
    sync,
)
from tests.servers import eventually
from tests.standins.claude import ClaudeStandIn
from tests.standins.discord import DiscordStandIn


def look(rig):
    rig.call(build_watchdog(rig.channel, rig.client).check())


def test_a_schedule_fires_through_to_a_published_video(rig):
    # A zone whose date is not UTC's, and will stay so for the next minutes.
    zone = ZoneInfo("Etc/GMT+12" if datetime.now(UTC).hour < 11 else "Etc/GMT-14")
    rig.settings["timezone"] = zone.key
    rig.add_claude(ClaudeStandIn())
    rig.add_pipeline()
    rig.serve()
    due = datetime.now(zone) + timedelta(seconds=75)
    slot = slot_of(due)
    (rig.folder / "rates.csv").write_text(f"Date,EUR/USD\n{slot.date - DAY},1.1\n{slot.date},1.09")
    rig.settings["pipelines"]["rates"]["schedule"] = daily_at(due)
    sync(rig)

    rig.until(slot.id, lambda run: run.state.ended, seconds=200)
    assert rig.settled(slot.id).state == "published"
    child = rig.call(rig.client.get_workflow_handle(slot.id).describe())
    assert rig.call(child.static_summary()) == f"rates for {slot.date}"

    rig.call(handle(rig).trigger())
    again = eventually(lambda: describe(rig).info.recent_actions[1:])[0].action
    launcher = rig.client.get_workflow_handle(again.workflow_id)
    assert outcomes(rig, [launcher]) == [(str(slot.date), "already started")]
    assert rig.delivered() == [f"{slot.id}.mp4"]
    assert not rig.alerts()


@pytest.mark.parametrize(
    ("cron", "day", "expected"),
    [
        ("30 2 * * *", "2025-03-09", ["started"]),
        ("30 1 * * *", "2025-11-02", ["already started", "started"]),
    ],
)
def test_a_clock_change_gives_one_video(rig, cron, day, expected):
    zone = ZoneInfo("America/New_York")
    rig.settings["timezone"] = zone.key
    rig.add_pipeline(schedule=cron)
    midnight = datetime.fromisoformat(day).replace(tzinfo=zone).astimezone(UTC)
    set_clock(rig, midnight)
    rig.ledger.schedules.expect("rates", cron, zone)
    sync(rig)
    # Paused, so that only the backfill fires, whatever the real time is.
    rig.call(handle(rig).pause())
    set_clock(rig, midnight + 3 * HOUR)
    seed_slot(rig.channel, slot := slot_of(midnight), ["out"])
    rig.serve("core", "out")

    launchers = backfill(rig, midnight, midnight + 23 * HOUR, firings=len(expected))
    assert outcomes(rig, launchers) == [(day, outcome) for outcome in expected]
    assert rig.settled(slot.id).state == "published"
    set_clock(rig, midnight + 23 * HOUR)
    rig.call(handle(rig).unpause())
    look(rig)
    assert rig.delivered() == [f"{slot.id}.mp4"]
    assert not rig.alerts()


@pytest.mark.parametrize("down", ["workers", "Temporal"])
def test_a_ten_day_outage_ends_in_one_message_and_no_video(rig, down):
    last = distant_time()
    days = [last - back * DAY for back in range(9, -1, -1)]
    chat = rig.add_destination("chat", DiscordStandIn())
    rig.settings["alerts"] = "chat"
    rig.add_pipeline(schedule=daily_at(last))
    set_clock(rig, days[0] - HOUR)
    rig.ledger.schedules.expect("rates", daily_at(last), ZoneInfo("UTC"))
    set_clock(rig, datetime.now(UTC))
    sync(rig)
    # Without workers the launchers pile up. Temporal itself catches up only its last hours.
    fired = days if down == "workers" else days[-1:]
    launchers = backfill(rig, fired[0] - HOUR, last + HOUR, firings=len(fired))

    rig.serve("core", "chat", "out")
    look(rig)
    assert outcomes(rig, launchers) == [(str(day.date()), "skipped") for day in fired]
    look(rig)
    eventually(lambda: rig.alerts()[0].delivered_at)
    (alert,), (message,) = rig.alerts(), chat.posts
    assert all(str(day.date()) in message.title.replace("\\", "") for day in days)
    assert alert.remedy == f"onetake run rates --date {last.date()}"
    assert [run.state for run in rig.ledger.runs.latest(20)] == ["skipped"] * len(fired)
    assert rig.delivered() == []

    assert rig.ledger.slots.request(slot_of(last)).state == "making"


def test_a_backfill_neither_touches_a_slot_nor_takes_a_future_one(rig):
    last = distant_time()
    rig.add_pipeline(schedule=daily_at(last))
    sync(rig)
    rig.ledger.slots.open(slot_of(last))
    before = rig.run(slot_of(last).id)
    rig.serve("core")

    past, future = backfill(rig, last - HOUR, last + DAY + HOUR, firings=2)
    assert outcomes(rig, [past]) == [(str(last.date()), "already started")]
    with pytest.raises(WorkflowFailureError) as failure:
        rig.call(future.result())
    assert "future" in failure.value.cause.message
    assert rig.ledger.runs.latest(5) == [before]
    assert not rig.alerts()

    with pytest.raises(WorkflowFailureError) as failure:
        rig.call(rig.client.execute_workflow("Launch", "rates", id="mine", task_queue="onetake"))
    assert "start DailyVideo with a date" in failure.value.cause.message
