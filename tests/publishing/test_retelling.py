"""Two pipelines do not tell one account the same thing."""

from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import text

from onetake.activities.drafter import build_drafter
from onetake.config.adapters import build_sender
from onetake.model.names import Slot
from onetake.model.run import material_of
from tests.publishing.steps import alert_kinds, deliver
from tests.rig import SLOT
from tests.standins.claude import ClaudeStandIn
from tests.standins.x import XStandIn

FRIDAY = Slot(pipeline="weekdays", date=date(2026, 11, 20))
SATURDAY = Slot(pipeline="weekend", date=date(2026, 11, 21))
NEXT_FRIDAY = Slot(pipeline="weekdays", date=date(2026, 11, 27))


def test_the_later_run_is_skipped_and_names_the_earlier(ledger_rig):
    rig = ledger_rig
    deliver(rig, rig.approved("out", slot=FRIDAY, narration="The euro fell."))
    deliver(rig, rig.approved("out", slot=SATURDAY, narration="The  euro FELL."))
    run = rig.ledger.slots.request(SATURDAY)
    assert (run.state, alert_kinds(rig)) == ("skipped", ["retold"])
    assert FRIDAY.id in run.reason
    assert rig.delivered() == [f"{FRIDAY.id}.mp4"]
    assert rig.ledger.slots.history(SATURDAY.pipeline).used == (FRIDAY.id,)


@pytest.mark.parametrize(
    ("slot", "to", "days"),
    [(NEXT_FRIDAY, "out", 7), (SATURDAY, "other", 1), (SATURDAY, "out", 31)],
    ids=["its own pipeline", "another account", "a month later"],
)
def test_what_may_be_told_again(embedded_rig, slot, to, days):
    rig = embedded_rig
    rig.settings["destinations"]["other"] = {"kind": "folder", "path": "other"}
    deliver(rig, rig.approved("out", slot=FRIDAY, narration="Visit our shop."))
    rig.ledger._database.clock = lambda: datetime.now(UTC) + timedelta(days=days)
    run_id = rig.approved(to, slot=slot, narration="Visit our shop.")
    assert deliver(rig, run_id) == {to: "published"}


def test_of_two_that_upload_at_once_only_one_is_claimed(embedded_rig):
    rig = embedded_rig
    x = rig.add_destination("x", XStandIn())
    first, second = (rig.approved("x", slot=slot, narration="Hi.") for slot in (FRIDAY, SATURDAY))

    def overtake(effect):
        build_sender(rig.channel, "x").send(first)
        return effect()

    x.inject("finalize", overtake)
    assert deliver(rig, second) == {"x": "cancelled"}
    assert [post.title for post in x.posts] == [FRIDAY.id]


def test_material_is_the_same_under_another_name_and_not_under_another_brief(embedded_rig):
    rig = embedded_rig
    options = {"old": {}, "new": {}, "french": {"language": "fr"}}
    for name, settings in options.items():
        rig.add_pipeline(name, **settings)

    def material(name, day=SLOT.date):
        facts = build_drafter(rig.channel, name).read(Slot(pipeline=name, date=day))
        return material_of(facts, rig.channel.config.brief(name))

    assert material("old") == material("new", SLOT.date + timedelta(days=1))
    assert material("old") not in (material("french"), material("new", FRIDAY.date))


def test_the_same_material_in_other_words_is_a_retelling(rig):
    rig.add_claude(ClaudeStandIn())
    for name in ("old", "new"):
        rig.add_pipeline(name)
    rig.serve()
    first = rig.settled(rig.start(Slot(pipeline="old", date=SLOT.date)))
    with rig.ledger._database.write() as tx:
        tx.execute(text("UPDATE runs SET narration = 'other words'"))
    second = rig.settled(rig.start(Slot(pipeline="new", date=SLOT.date)))
    assert (first.state, second.state) == ("published", "skipped")
