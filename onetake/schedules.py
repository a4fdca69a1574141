"""Keeps Temporal's Schedules equal to the configuration."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Literal
from zoneinfo import ZoneInfo

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleCalendarSpec,
    ScheduleDescription,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleRange,
    ScheduleSpec,
    ScheduleState,
    ScheduleUpdate,
    ScheduleUpdateInput,
)

from onetake.activities.lookup import if_found
from onetake.ledger.schedules import ScheduleHistory
from onetake.model.cron import Calendar, calendars
from onetake.model.errors import InputError
from onetake.model.names import CORE_QUEUE, publish_queue
from onetake.model.schedule import PREFIX, results_schedule_id, schedule_id
from onetake.model.value import Value

OWNER = "onetake_channel"
"""The memo that holds a channel's ID."""
_CATCH_UP = timedelta(hours=12)
_RESULTS_CRON = "15 6 * * *"
_FIRINGS_LISTED = 5
_STILL_PAUSED = ScheduleState(paused=True, note="It was paused when Temporal lost it.")

State = Literal["active", "paused", "missing", "outdated", "unwanted", "foreign"]


class Listing(Value):
    id: str
    pipeline: str | None
    cron: str | None
    state: State
    paused: bool
    note: str | None
    next_firings: tuple[datetime, ...]


@dataclass(frozen=True)
class _Plan:
    pipeline: str | None
    cron: str
    schedule: Schedule


@dataclass(frozen=True, kw_only=True)
class Schedules:
    client: Client
    history: ScheduleHistory
    crons: Mapping[str, str | None]
    """By pipeline."""
    results_from: Collection[str]
    zone: ZoneInfo
    late_after: timedelta

    async def sync(self) -> None:
        """Create, update and remove this channel's Schedules. Safe on several hosts at once.

        Where someone else's Schedule has a wanted ID, the rest is done and InputError is raised.
        """
        plans, foreign = self._plans(), []
        owner = await asyncio.to_thread(self.history.owner)
        was_paused = await asyncio.to_thread(self.history.paused)
        leftover = await asyncio.to_thread(self.history.expected) | was_paused
        for each in await self._compare(leftover):
            handle, paused = self.client.get_schedule_handle(each.id), each.paused
            match each.state:
                case "missing":
                    schedule = plans[each.id].schedule
                    if each.pipeline and (paused := each.pipeline in was_paused):
                        await asyncio.to_thread(self.history.report_still_paused, each.pipeline)
                        schedule = replace(schedule, state=_STILL_PAUSED)
                    with suppress(ScheduleAlreadyRunningError):
                        await self.client.create_schedule(each.id, schedule, memo={OWNER: owner})
                case "outdated":
                    await handle.update(partial(_update, plans[each.id].schedule))
                case "unwanted":
                    await if_found(handle.delete())
                case "foreign":
                    foreign.append(each.id)
            if (name := each.pipeline) and each.cron and each.state != "foreign":
                leftover.discard(name)
                if paused:
                    await asyncio.to_thread(self.history.record_pause, name)
                else:
                    await asyncio.to_thread(self.history.expect, name, each.cron, self.zone)
        for pipeline in leftover:
            await asyncio.to_thread(self.history.stop_expecting, pipeline)
        if foreign:
            raise InputError(
                f"The Schedule {foreign[0]} was not made by onetake, and was left alone. Rename "
                "the pipeline or, if that Schedule is a leftover, run "
                f"`temporal schedule delete --schedule-id {foreign[0]}`."
            )

    async def listings(self) -> list[Listing]:
        return await self._compare(())

    def _plans(self) -> dict[str, _Plan]:
        def schedule(
            cron: str, action: ScheduleActionStartWorkflow, overlap: ScheduleOverlapPolicy
        ) -> Schedule:
            window = max(_CATCH_UP, self.late_after)
            policy = SchedulePolicy(overlap=overlap, catchup_window=window)
            return Schedule(action=action, spec=_spec(cron, self.zone), policy=policy)

        plans = {}
        for name, cron in self.crons.items():
            if cron:
                launch = ScheduleActionStartWorkflow(
                    "Launch", name, id=f"launch:{name}", task_queue=CORE_QUEUE
                )
                # Otherwise a Launch that waits for a worker would hold back the next firing.
                plan = _Plan(name, cron, schedule(cron, launch, ScheduleOverlapPolicy.ALLOW_ALL))
                plans[schedule_id(name)] = plan
        for name in self.results_from:
            collect = ScheduleActionStartWorkflow(
                "CollectResults", name, id=f"results:{name}", task_queue=publish_queue(name)
            )
            daily = schedule(_RESULTS_CRON, collect, ScheduleOverlapPolicy.SKIP)
            plans[results_schedule_id(name)] = _Plan(None, _RESULTS_CRON, daily)
        return plans

    async def _compare(self, pipelines: Collection[str]) -> list[Listing]:
        plans = self._plans()
        # Temporal's list lags, so the IDs that we know of are looked up as well.
        everything = await self.client.list_schedules()
        listed = [each.id async for each in everything if each.id.startswith(PREFIX)]
        found = []
        for name in dict.fromkeys((*plans, *listed, *map(schedule_id, pipelines))):
            plan = plans.get(name)
            live = await if_found(self.client.get_schedule_handle(name).describe())
            state = await _state(plan, live)
            if plan or state == "unwanted":
                found.append(
                    Listing(
                        id=name,
                        pipeline=plan.pipeline if plan else None,
                        cron=plan.cron if plan else None,
                        state=state,
                        paused=live.schedule.state.paused if live else False,
                        note=live.schedule.state.note if live else None,
                        next_firings=tuple(
                            live.info.next_action_times[:_FIRINGS_LISTED] if live else ()
                        ),
                    )
                )
        return found


def _spec(cron: str, zone: ZoneInfo) -> ScheduleSpec:
    def translate(calendar: Calendar) -> ScheduleCalendarSpec:
        return ScheduleCalendarSpec(
            minute=_ranges([calendar.at.minute]),
            hour=_ranges([calendar.at.hour]),
            day_of_month=_ranges(calendar.days),
            month=_ranges(calendar.months),
            year=_ranges(calendar.years),
            day_of_week=_ranges(calendar.weekdays),
        )

    found = calendars(cron, zone)
    return ScheduleSpec(
        calendars=[*map(translate, found.fire)],
        skip=[*map(translate, found.skip)],
        time_zone_name=zone.key,
    )


def _ranges(numbers: Collection[int]) -> tuple[ScheduleRange, ...]:
    starts = sorted(each for each in numbers if each - 1 not in numbers)
    ends = sorted(each for each in numbers if each + 1 not in numbers)
    return tuple(map(ScheduleRange, starts, ends))


def _update(wanted: Schedule, current: ScheduleUpdateInput) -> ScheduleUpdate:
    """An operator's pause, and its note, are kept."""
    return ScheduleUpdate(replace(wanted, state=current.description.schedule.state))


async def _state(plan: _Plan | None, live: ScheduleDescription | None) -> State:
    if live is None:
        return "missing"
    # The namespace is this channel's, so another channel's ID is from before a takeover.
    if not await live.memo_value(OWNER, None):
        return "foreign"
    if plan is None:
        return "unwanted"
    if await _differs(plan.schedule, live):
        return "outdated"
    return "paused" if live.schedule.state.paused else "active"


async def _differs(wanted: Schedule, live: ScheduleDescription) -> bool:
    """An update discards firings that Temporal has yet to catch up, so avoid needless ones."""
    have, want = live.schedule.action, wanted.action
    assert isinstance(have, ScheduleActionStartWorkflow)
    assert isinstance(want, ScheduleActionStartWorkflow)
    return (
        (live.schedule.spec, live.schedule.policy) != (wanted.spec, wanted.policy)
        or (have.workflow, have.task_queue, have.id) != (want.workflow, want.task_queue, want.id)
        or await live.data_converter.decode(have.args) != list(want.args)
    )
