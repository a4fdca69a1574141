"""What the ledger makes of missed and overdue slots, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from importlib import import_module
from zoneinfo import ZoneInfo

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import text as sql

from onetake.ledger.recovery import hold_unfinished
from onetake.model.facts import Facts
from onetake.model.metadata import Metadata
from onetake.model.names import AttemptRef, Slot
from onetake.model.post import Route
from onetake.model.script import Scene, Script
from onetake.model.video import Video
from tests.rig import SLOT
from tests.samples import seed_slot
from tests.schedules.clock import DAY, HOUR, pass_time, set_clock

FIRING = datetime(2026, 11, 23, 8, tzinfo=UTC)
EVERYONE = ("core", "render", "out")
ATTEMPT = AttemptRef(run_id=SLOT.id, number=1)


@pytest.fixture
def rig(ledger_rig):
    set_clock(ledger_rig, FIRING - HOUR)
    history(ledger_rig).expect("rates", "0 8 * * *", ZoneInfo("UTC"))
    set_clock(ledger_rig, FIRING)
    return ledger_rig


def history(rig):
    return rig.ledger.schedules


def missed(rig):
    history(rig).report("rates", "It never started.", HOUR)
    return [(alert.id, alert.text) for alert in rig.alerts()]


def diagnose(rig, workers=EVERYONE):
    rig.ledger.overdue.diagnose(HOUR, workers)
    return [(alert.kind, alert.text, alert.remedy) for alert in rig.alerts()]


def first_attempt(rig):
    slots = rig.ledger.slots
    slots.open(SLOT)
    slots.keep_facts(SLOT.id, Facts(kind="custom", key="key", date=SLOT.date))
    slots.keep_script(ATTEMPT, Script(title="Rates", scenes=(Scene(narration="Hello."),)))


def test_missed_days_are_one_incident_until_the_pipeline_runs_again(rig):
    pass_time(rig, HOUR * 0.9)
    assert missed(rig) == []
    pass_time(rig, HOUR * 0.2)
    with ThreadPoolExecutor(4) as hosts:
        list(hosts.map(missed, [rig] * 4))
    assert missed(rig) == [(1, "rates-2026-11-23 has no video. It never started.")]
    pass_time(rig, DAY)
    text = "rates-2026-11-24 has no video, and there is none for 2026-11-23. It never started."
    assert missed(rig) == [(1, text)]

    set_clock(rig, FIRING + 2 * DAY)
    rig.ledger.slots.open(Slot(pipeline="rates", date=SLOT.date + 2 * DAY))
    # No watchdog has looked since, and the next late firing is still news.
    pass_time(rig, DAY + 5 * HOUR)
    history(rig).skip_late(Slot(pipeline="rates", date=SLOT.date + 3 * DAY), "late", HOUR)
    ((number, text),) = missed(rig)
    assert (number, text[:30]) == (2, "rates-2026-11-26 has no video.")

    rig.ledger.slots.request(Slot(pipeline="rates", date=SLOT.date + 3 * DAY))
    assert missed(rig) == missed(rig) == []


def test_a_late_firing_in_an_older_ledger_is_still_a_missed_day(rig):
    pass_time(rig, 5 * HOUR)
    history(rig).skip_late(SLOT, "late", HOUR)
    rig.ledger.slots.open(quiet := Slot(pipeline="rates", date=SLOT.date - DAY))
    rig.ledger.slots.skip(quiet.id, "Nothing is new.")
    with rig.ledger._database.write() as tx:
        tx.execute(sql("ALTER TABLE runs DROP COLUMN fired_late"))
        with Operations.context(MigrationContext.configure(tx.connection())):
            import_module("onetake.ledger.migrations.versions.0011_late_firings").upgrade()
    (_, text), _skipped = missed(rig)
    assert text.startswith("rates-2026-11-23 has no video. A firing that comes late")


def test_a_changed_line_neither_hides_missed_days_nor_invents_them(rig):
    pass_time(rig, 2 * DAY - HOUR)
    history(rig).expect("rates", "0 5 * * *", ZoneInfo("UTC"))
    pass_time(rig, 5 * HOUR)
    ((_, text),) = missed(rig)
    assert text.startswith("rates-2026-11-24 has no video, and there is none for 2026-11-23.")


def test_a_slot_that_is_still_being_made_gives_its_findings(rig):
    first_attempt(rig)
    rig.ledger.slots.reject_attempt(ATTEMPT, ("The figure 7% is not in the facts.",))
    assert diagnose(rig) == []
    pass_time(rig, 2 * HOUR)
    ((kind, text, _),) = diagnose(rig)
    assert kind == "overdue"
    assert "Attempt 1 was rejected: The figure 7% is not in the facts." in text
    assert len(diagnose(rig, workers=())) == 1

    rig.ledger.slots.reject(SLOT.id, "No attempt passed.")
    pass_time(rig, 2 * HOUR)
    assert [kind for kind, *_ in diagnose(rig)] == ["rejected"]


def test_a_wait_for_approval_is_told_once_and_approval_starts_the_deadline_again(rig):
    first_attempt(rig)
    rig.ledger.slots.keep_video(ATTEMPT, Video(file=rig.channel.media.put(rig.config_file)))
    route = Route(targets=rig.channel.config.targets(["out"]))
    rig.ledger.slots.pass_attempt(ATTEMPT, Metadata(title="Rates"), route, DAY)
    pass_time(rig, 2 * HOUR)
    assert [kind for kind, *_ in diagnose(rig)] == ["awaiting_approval"]
    assert "waits for a person" in rig.ledger.journal.timeline(SLOT.id)[-1].text

    rig.ledger.runs.approve(SLOT.id, attempt=1)
    assert diagnose(rig, workers=["core"]) == []
    pass_time(rig, 2 * HOUR)
    text = f"{SLOT.id} is overdue. No worker is on the task queue onetake-publish-out."
    assert diagnose(rig, workers=["core"]) == [("overdue", text, "onetake worker --only out")]


def test_no_alert_for_paused_publishing_or_for_a_day_that_was_not_scheduled(rig):
    seed_slot(rig.channel, SLOT, ["out"])
    rig.ledger.destinations.pause(None)
    rig.ledger.slots.open(Slot(pipeline="rates", date=SLOT.date - DAY))
    pass_time(rig, 2 * HOUR)
    assert diagnose(rig, workers=()) == []


def test_days_that_a_restore_has_forgotten_are_not_offered_for_a_second_run(rig):
    pass_time(rig, 3 * DAY - HOUR)
    with rig.ledger._database.write() as tx:
        hold_unfinished(tx, FIRING - HOUR)
    assert missed(rig) == []
    pass_time(rig, 3 * HOUR)
    assert missed(rig) == [(1, "rates-2026-11-26 has no video. It never started.")]


def test_a_run_that_only_temporal_knows_pauses_publishing_once(rig):
    def paused_by(finished):
        rig.ledger.pause_if_runs_missing(finished)
        return rig.ledger.destinations.condition("out").paused

    assert not paused_by({rig.start(): FIRING})
    assert paused_by({SLOT.id: FIRING, "file-lost": FIRING - DAY})
    rig.ledger.destinations.resume(None)
    assert not paused_by({"file-lost": FIRING - DAY})
    assert paused_by({"file-lost-later": FIRING + DAY})


def test_files_with_no_worker_are_one_alert_until_it_is_back(rig):
    def unserved(*workers):
        rig.ledger.overdue.report_unserved(HOUR, workers)
        return [(alert.id, alert.remedy) for alert in rig.alerts()]

    for seed in "ab":
        rig.publish("out", seed=seed)
    assert unserved("core") == []
    pass_time(rig, 2 * HOUR)
    assert unserved("core") == unserved("core") == [(1, "onetake worker --only out")]
    assert unserved("out") == [(2, "onetake worker --only core")]
    assert unserved(*EVERYONE) == []
    rig.ledger.destinations.pause("out")
    assert unserved() == []
