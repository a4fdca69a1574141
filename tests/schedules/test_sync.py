import asyncio
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from temporalio.api.workflowservice.v1 import ListScheduleMatchingTimesRequest
from temporalio.client import Schedule, ScheduleActionStartWorkflow, ScheduleSpec

from onetake.activities.lookup import if_found
from onetake.model.cron import firings
from onetake.model.errors import InputError
from onetake.server.wiring import build_schedules
from tests.schedules.clock import SCHEDULE, describe, handle, sync
from tests.servers import eventually
from tests.standins.youtube import YouTubeStandIn


def states(rig, *options):
    return {each["id"]: each["state"] for each in rig.command("schedules", "--json", *options).json}


def test_created_changed_only_when_different_and_removed(rig):
    rig.settings["timezone"] = "America/Santiago"
    rig.add_pipeline(schedule="30 0 1,15 * MON-FRI")
    rig.add_pipeline("by-hand")
    assert states(rig) == {SCHEDULE: "missing"}
    assert states(rig, "--sync") == {SCHEDULE: "active"}
    sync(rig)
    assert describe(rig).info.last_updated_at is None

    rig.call(handle(rig).pause(note="On holiday"))
    rig.add_pipeline(schedule="0 9 * * *")
    assert states(rig) == {SCHEDULE: "outdated"}
    assert states(rig, "--sync") == {SCHEDULE: "paused"}
    shown = rig.command("schedules").stdout
    assert "Paused. On holiday" in shown
    assert shown.count(" 09:00 ") == 5

    rig.add_pipeline()
    eventually(lambda: states(rig) == {SCHEDULE: "unwanted"})
    sync(rig)
    eventually(lambda: not rig.call(if_found(handle(rig).describe())))


def test_two_hosts_may_sync_at_once(rig):
    rig.add_pipeline(schedule="0 9 * * *")
    schedules = build_schedules(rig.channel, rig.client)

    async def both():
        await asyncio.gather(schedules.sync(), schedules.sync())

    rig.call(both())
    assert states(rig) == {SCHEDULE: "active"}


def test_the_schedules_of_others_are_left_alone(rig):
    action = ScheduleActionStartWorkflow("Backup", id="backup", task_queue="elsewhere")
    theirs = ["onetake-backup", SCHEDULE]
    for name in theirs:
        rig.call(rig.client.create_schedule(name, Schedule(action, ScheduleSpec())))
    eventually(lambda: all(name in rig.temporal("schedule", "list").stdout for name in theirs))

    rig.add_pipeline("tips", schedule="0 7 * * *")
    rig.add_pipeline(schedule="0 9 * * *")
    with pytest.raises(InputError, match=f"{SCHEDULE} was not made by onetake"):
        sync(rig)
    assert states(rig) == {"onetake-tips": "active", SCHEDULE: "foreign"}
    assert [describe(rig, name).info.last_updated_at for name in theirs] == [None] * 2


def test_each_youtube_destination_has_its_results_collected(rig):
    rig.add_destination("youtube", YouTubeStandIn())
    name = "onetake-results:youtube"
    assert states(rig, "--sync") == {name: "active"}
    rig.serve("youtube")
    rig.call(handle(rig, name).trigger())
    action = eventually(lambda: describe(rig, name).info.recent_actions)[0].action
    assert rig.call(rig.client.get_workflow_handle(action.workflow_id).result()) == 0


CASES = {
    "UTC": ["0 8 1,15 * MON", "0 8 */2 * FRI", "0 8 * FEB 7", "@monthly"],
    "America/New_York": ["30 2 * * *", "30 1 * * *", "30 2 * * MON-FRI"],
    "Europe/Berlin": ["30 2 * * *"],
    "America/Santiago": ["0 0 * * *", "0 12 * * SAT", "0 12 * * SUN"],
    "America/Nuuk": ["30 23 * * SAT"],
    "Australia/Lord_Howe": ["15 2 * * *"],
}


def test_temporal_fires_when_we_say_that_it_will(rig):
    start, end = datetime(2026, 1, 1, 0, 7, tzinfo=UTC), datetime(2027, 1, 1, 0, 7, tzinfo=UTC)
    for zone_name, lines in CASES.items():
        rig.settings |= {"timezone": zone_name, "pipelines": {}}
        names = {f"{zone_name.split('/')[-1]}-{number}": cron for number, cron in enumerate(lines)}
        for name, cron in names.items():
            rig.add_pipeline(name, schedule=cron)
        sync(rig)
        zone = ZoneInfo(zone_name)
        for name, cron in names.items():
            request = ListScheduleMatchingTimesRequest(
                namespace=rig.client.namespace,
                schedule_id=f"onetake-{name}",
                start_time=start,
                end_time=end,
            )
            reply = rig.call(rig.client.workflow_service.list_schedule_matching_times(request))
            times = [each.ToDatetime(UTC) for each in reply.start_time]
            first_of_day = {each.astimezone(zone).date(): each for each in reversed(times)}
            ours = [each.astimezone(UTC) for each in firings(cron, zone, start, end)]
            assert sorted(first_of_day.values()) == ours, (zone_name, cron)
            assert len(times) <= len(ours) + 1, "only a repeated hour fires twice"
