"""Moves a ledger's clock, and Temporal's by backfills, since a real server's cannot be set."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

from temporalio.client import ScheduleBackfill

from onetake.config.channel import Channel
from onetake.config.load import load_config
from onetake.model.names import Slot
from onetake.model.schedule import schedule_id
from onetake.server.wiring import build_schedules
from tests.rig import SLOT
from tests.servers import eventually

SCHEDULE = schedule_id(SLOT.pipeline)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def set_clock(rig, moment):
    """It keeps running from there."""
    offset = moment - datetime.now(UTC)
    rig.ledger._database.clock = lambda: datetime.now(UTC) + offset


def pass_time(rig, duration):
    set_clock(rig, rig.ledger.now() + duration)


def daily_at(moment):
    return f"{moment.minute} {moment.hour} * * *"


def slot_of(firing):
    return Slot(pipeline=SLOT.pipeline, date=firing.date())


def distant_time():
    """A time of day at which no Schedule fires by itself while a test runs."""
    return (datetime.now(UTC) - 8 * HOUR).replace(second=0, microsecond=0)


def sync(rig):
    """Applies the settings as they are now."""
    channel = Channel(load_config(rig.config_file))
    with closing(channel.ledger):
        rig.call(build_schedules(channel, rig.client).sync())


def handle(rig, schedule=SCHEDULE):
    return rig.client.get_schedule_handle(schedule)


def describe(rig, schedule=SCHEDULE):
    return rig.call(handle(rig, schedule).describe())


def backfill(rig, start, end, *, firings):
    """Returns the launchers' handles, once there are this many more."""
    before = describe(rig).info.num_actions
    rig.call(handle(rig).backfill(ScheduleBackfill(start, end)))
    eventually(lambda: describe(rig).info.num_actions == before + firings, what="the backfill")
    actions = describe(rig).info.recent_actions[-firings:]
    return [rig.client.get_workflow_handle(each.action.workflow_id) for each in actions]


def outcomes(rig, launchers):
    results = (rig.call(each.result()) for each in launchers)
    return sorted((each["slot"]["date"], each["outcome"]) for each in results)
