"""The JSON API."""

import json
import re
from datetime import date

from onetake.model.names import Slot
from tests.console.support import await_approval, decisions
from tests.rig import SLOT
from tests.samples import tiny_video

RUN = f"/api/runs/{SLOT.id}"


def test_runs_are_listed_and_read(rig, connect):
    web = connect()
    await_approval(rig)
    other = rig.start(Slot(pipeline="tips", date=date(2026, 1, 5)))
    file = rig.publish("out", meta={"title": "My clip"})

    def listed(**filters):
        return [run["id"] for run in web.get("/api/runs", params=filters).json()]

    assert listed() == [file, other, SLOT.id]
    assert listed(limit=1, offset=1) == listed(pipeline="tips") == [other]
    assert listed(state="awaiting_approval") == [SLOT.id]
    newest = web.get("/api/runs").json()[0]
    assert (newest["title"], newest["posts"]["out"]["state"]) == ("My clip", "queued")
    assert web.get(RUN).json() == rig.command("status", SLOT.id, "--json").json
    assert [alert["run_id"] for alert in web.get("/api/alerts").json()] == [SLOT.id]
    for path, status in (("/api/runs/absent", 404), ("/api/runs?state=odd", 422)):
        reply = web.get(path, headers={"Accept": "text/html"})
        assert (reply.status_code, [*reply.json()]) == (status, ["error"])


def test_a_decision_that_cannot_be_read_changes_nothing(rig, connect):
    web = connect()
    await_approval(rig)
    as_json = {"Content-Type": "application/json"}
    for status, request in (
        (409, {"json": {"attempt": 2}}),
        (422, {"json": {"atempt": 2}}),
        (422, {"json": [2]}),
        (422, {"content": '{"attempt": 2', "headers": as_json}),
        (415, {"data": {"attempt": 2}}),
        (415, {"params": {"attempt": 2}}),
    ):
        reply = web.post(f"{RUN}/approve", **request)
        assert (reply.status_code, [*reply.json()]) == (status, ["error"]), request
    assert web.post(f"{RUN}/approve", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert decisions(rig) == []


def test_decisions(rig, connect):
    web = connect()
    await_approval(rig)
    approved = web.post(f"{RUN}/approve", json={"attempt": 1, "title": "Better"}).json()
    assert (approved["message"], approved["title"]) == ("Approved.", "Better")
    assert web.post(f"{RUN}/cancel").json()["state"] == "cancelled"
    assert web.post(f"{RUN}/retry").json()["state"] == "publishing"
    assert web.post(f"{RUN}/resolve").status_code == 422
    for verb, paused in (("pause", True), ("resume", False)):
        assert web.post(f"/api/{verb}", json={"destination": "out"}).status_code == 200
        assert rig.ledger.destinations.condition("out").paused is paused


def test_decisions_about_files(rig, connect):
    rig.settings["watch"] = {"drop": {"path": "inbox", "publish": ["out"]}}
    tiny_video(rig.folder / "inbox" / "old.mp4")
    web = connect()
    for message in ("1 video will be skipped.", "No video waits for a decision."):
        reply = web.post("/api/watch/drop/intake", json={"existing": "skip"})
        assert reply.json() == {"message": message}
    meta = {"privacyStatus": "private", "publishAt": "2020-01-01T00:00:00Z"}
    late = rig.publish("out", seed="late", meta=meta)
    assert web.post(f"/api/runs/{late}/release").json()["warnings"] == []
    assert web.post(f"/api/runs/{late}/release").status_code == 409


def test_the_description_covers_the_api_and_needs_the_password(connect):
    web = connect(password="fake")
    for path in ("/api/openapi.json", "/api/runs"):
        assert web.get(path).status_code == 401
    web.auth = ("", "fake")
    document = web.get("/api/openapi.json").json()
    assert all(path.startswith("/api/") for path in document["paths"])
    operations = {
        each["operationId"]: each for path in document["paths"].values() for each in path.values()
    }
    verbs = "approve reject cancel retry resolve pause resume dismiss intake release list_runs"
    assert operations.keys() >= set(verbs.split())
    assert all(each["description"] for each in operations.values())
    assert "Approval" in json.dumps(operations["approve"]["requestBody"])
    named = re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))
    assert set(named) == document["components"]["schemas"].keys()
    assert [web.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]
