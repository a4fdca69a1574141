"""A pipeline or a watched folder is renamed or deleted while its posts wait."""

import pytest

from onetake.ledger.posts import Posts
from onetake.ledger.tables import HandledRow, PostRow, RunRow
from tests.publishing.steps import alert_kinds, deliver, restart
from tests.rig import SLOT

OTHER_SOURCE = {"source": {"kind": "prices", "file": "other.csv"}}


@pytest.mark.parametrize(
    ("successor", "state", "alerts"),
    [
        (None, "cancelled", ["cancelled"]),
        (OTHER_SOURCE, "cancelled", ["cancelled"]),
        ({}, "published", []),
        ({"approval": True}, "deferred", ["awaiting_approval"]),
    ],
    ids=["deleted", "replaced", "renamed", "renamed, with approval"],
)
def test_a_slot_follows_its_pipeline(embedded_rig, successor, state, alerts):
    rig = embedded_rig
    rig.add_pipeline()
    rig.add_pipeline("same-source")
    rig.approved("out")
    with rig.ledger._database.write() as tx:
        tx.get(RunRow, SLOT.id).route = rig.channel.config.route(SLOT.pipeline)
    del rig.settings["pipelines"][SLOT.pipeline]
    if successor is not None:
        rig.add_pipeline("new", **successor)
    restart(rig)
    assert (deliver(rig, SLOT.id, rounds=2), alert_kinds(rig)) == ({"out": state}, alerts)


@pytest.mark.parametrize(
    ("path", "state"), [(None, "cancelled"), ("elsewhere", "cancelled"), ("inbox", "published")]
)
def test_a_file_follows_its_watched_folder(embedded_rig, path, state):
    rig = embedded_rig

    def first_listing(name):
        rig.ledger.known_folder(rig.channel.config.watched_folder(name)).register([], "ask")

    rig.settings["watch"] = {"old": {"path": "inbox", "publish": "out"}}
    first_listing("old")
    run_id = rig.publish("out")
    with rig.ledger._database.write() as tx:
        tx.get(PostRow, (run_id, "out")).watched = True
        tx.add(HandledRow(sha256="0", folder="old", run_id=run_id))
    rig.settings["watch"] = {"new": {"path": path, "publish": "out"}} if path else {}
    restart(rig)
    if path:
        assert deliver(rig, run_id, rounds=1) == {"out": "deferred"}
        rig.ledger.journal.clear_wakeups(rig.ledger.journal.wakeups())
        first_listing("new")
        assert run_id in rig.ledger.journal.wakeups().values()
    assert deliver(rig, run_id, rounds=2) == {"out": state}
    assert alert_kinds(rig) == ["cancelled"] * (state == "cancelled")


def test_a_post_that_is_dropped_with_its_pipeline_is_told_though_another_went_out(embedded_rig):
    rig = embedded_rig
    rig.settings["destinations"]["other"] = {"kind": "folder", "path": "other"}
    rig.add_pipeline(publish=["out", "other"])
    rig.approved("out", "other")
    with rig.ledger._database.write() as tx:
        tx.get(RunRow, SLOT.id).route = rig.channel.config.route(SLOT.pipeline)
    deliver(rig, SLOT.id, "out", rounds=2)
    renamed = rig.settings["pipelines"].pop(SLOT.pipeline) | OTHER_SOURCE
    rig.settings["pipelines"]["new"] = renamed
    restart(rig)
    assert deliver(rig, SLOT.id, rounds=2) == {"out": "published", "other": "cancelled"}
    assert alert_kinds(rig) == ["cancelled"]

    rig.settings["pipelines"][SLOT.pipeline] = renamed
    restart(rig)
    rig.ledger.runs.retry(SLOT.id)
    assert deliver(rig, SLOT.id, rounds=2) == {"out": "published", "other": "published"}
    assert not alert_kinds(rig)


def test_approval_that_is_saved_while_a_claim_waits_stops_the_send(embedded_rig, monkeypatch):
    rig, real = embedded_rig, Posts.claim
    rig.add_pipeline()
    rig.approved("out")

    def claim(*arguments):
        rig.settings["pipelines"][SLOT.pipeline]["approval"] = True
        rig.save()
        return real(*arguments)

    monkeypatch.setattr(Posts, "claim", claim)
    assert deliver(rig, SLOT.id, rounds=1) != {"out": "published"}
    restart(rig)
    assert deliver(rig, SLOT.id, rounds=1) == {"out": "deferred"}
    rig.ledger.runs.approve(SLOT.id, attempt=1)
    assert deliver(rig, SLOT.id, rounds=2) == {"out": "published"}
