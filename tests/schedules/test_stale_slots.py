"""A slot is made near its day, or not at all."""

from datetime import timedelta

import pytest
from temporalio.client import WorkflowFailureError

from onetake.model.errors import InputError
from onetake.model.names import CORE_QUEUE, Slot
from tests.rig import SLOT
from tests.schedules.clock import DAY, pass_time


def start_in_temporal(rig, slot):
    start = rig.client.start_workflow("DailyVideo", slot, id=slot.id, task_queue=CORE_QUEUE)
    return rig.call(start)


@pytest.mark.parametrize("opened_in", ["the ledger", "Temporal"])
def test_a_slot_left_half_made_expires(rig, opened_in):
    rig.add_pipeline(writer="template", panel="local")
    rig.start() if opened_in == "the ledger" else start_in_temporal(rig, SLOT)
    pass_time(rig, 9 * DAY)
    rig.serve("core")
    run = rig.until(SLOT.id, lambda run: run.state != "making" or run.facts)
    assert (run.state, run.facts) == ("skipped", None)
    assert "expired" in run.reason
    assert [alert.remedy for alert in rig.alerts()] == [f"onetake retry {SLOT.id}"]


@pytest.mark.parametrize("has_expired", [True, False])
@pytest.mark.parametrize("command", ["run", "retry"])
def test_a_person_can_still_have_it_made(embedded_rig, command, has_expired):
    rig = embedded_rig
    slots = rig.ledger.slots
    slots.open(SLOT)
    pass_time(rig, 9 * DAY)
    if has_expired:
        assert slots.expire(SLOT.id, 2 * DAY)
    slots.request(SLOT) if command == "run" else rig.ledger.runs.retry(SLOT.id)
    assert not slots.expire(SLOT.id, 2 * DAY)
    assert rig.run().state == "making"


def test_a_date_past_tomorrow_is_refused_however_it_is_started(rig):
    rig.add_pipeline()
    config = rig.channel.config
    config.require_startable(Slot(pipeline=SLOT.pipeline, date=config.today() + DAY))
    slot = Slot(pipeline=SLOT.pipeline, date=config.today() + timedelta(days=3))
    with pytest.raises(InputError, match="after tomorrow"):
        rig.command("run", slot.pipeline, "--date", slot.date)

    rig.serve("core")
    with pytest.raises(WorkflowFailureError) as failure:
        rig.call(start_in_temporal(rig, slot).result())
    assert "after tomorrow" in str(failure.value.cause)
    assert rig.ledger.runs.state(slot.id) is None


def test_workers_that_died_before_the_clock_was_set_back_are_not_running(embedded_rig):
    rig = embedded_rig
    rig.ledger.presence.announce("crashed", ["core", "out"])
    assert rig.channel.running_workers() == {"core", "out"}
    pass_time(rig, -timedelta(hours=1))
    assert not rig.channel.running_workers()
