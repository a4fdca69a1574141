"""What the pages hold, and what their actions do, without a browser."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
from PIL import Image

from onetake.config.adapters import build_sender
from onetake.console.week import build_week
from onetake.model.names import PostRef, Slot
from onetake.model.post import Outcome
from tests.console.support import await_approval, decisions
from tests.rig import SLOT
from tests.stories.material import EURO

RUN = f"/runs/{SLOT.id}"
NOON = datetime(2026, 11, 23, 12, tzinfo=UTC)


def words(reply):
    assert reply.status_code == 200
    return " ".join(re.sub(r"<[^>]*>", " ", reply.text).split())


def test_an_empty_channel_says_what_to_do(rig, connect):
    rig.add_pipeline()
    web = connect()
    assert "Nothing needs you" in words(web.get("/"))
    assert "onetake run rates" in words(web.get("/"))
    assert "No results yet" in words(web.get("/results"))
    assert web.get("/runs/absent", headers={"Accept": "text/html"}).status_code == 404
    assert web.get("/?from=9999-12-31").status_code == 422


def test_a_run_shows_its_findings_and_why_it_waits(rig, connect):
    web = connect()
    rig.ledger.slots.open(SLOT)
    rig.ledger.slots.keep_facts(SLOT.id, EURO.model_copy(update={"doubts": ("A slipped point?",)}))
    await_approval(rig)
    page = words(web.get(RUN))
    assert "The euro fell 0.46%" in page
    assert page.index("A slipped point?") < page.index("Approve")


def test_the_week_is_in_local_days(rig):
    rig.settings["timezone"] = "Pacific/Auckland"
    rig.add_pipeline(schedule="30 17 * * MON-FRI")
    rig.ledger._database.clock = lambda: NOON  # Already Tuesday there.
    await_approval(rig)
    rig.start(old := Slot(pipeline="rates", date=date(2026, 1, 5)))
    file_id = rig.publish("out")

    config = rig.channel.config
    week = build_week(rig.ledger, config.timezone, config.pipelines, False, None)
    rates, files = week.rows
    assert week.today == date(2026, 11, 24)
    assert {cell.day.day: cell.cards[0].id for cell in rates.cells if cell.cards} == {23: SLOT.id}
    assert {cell.day.day: cell.cards[0].id for cell in files.cells if cell.cards} == {24: file_id}
    assert [cell.day.day for cell in rates.cells if cell.firing] == [24, 25, 26]
    assert rates.next_firing == datetime(2026, 11, 24, 4, 30, tzinfo=UTC)
    assert [card.id for card in week.elsewhere] == [old.id]


def test_a_paused_schedule_shows_no_coming_firing(rig, connect):
    rig.add_pipeline(schedule="0 8 * * *")
    web, history = connect(), rig.ledger.schedules
    for _ in range(2):
        history.expect("rates", "0 8 * * *", rig.channel.config.timezone)
        assert "08:00 Scheduled" in words(web.get("/"))
        history.stop_expecting("rates")
        page = words(web.get("/"))
        assert "Its schedule is paused" in page and "Scheduled" not in page


def test_a_users_own_file_has_a_picture_that_goes_to_no_platform(rig, connect):
    web = connect()
    shown, removed = (rig.run(rig.publish("out", seed=seed)) for seed in "ab")
    assert f"runs/{removed.id}/still" in web.get("/").text
    picture = Image.open(io.BytesIO(web.get(f"/runs/{shown.id}/still").content))
    assert (picture.format, picture.size) == ("JPEG", (360, 640))
    assert rig.run(shown.id).video.thumbnail is None
    rig.channel.media.remove(removed.video.file)
    for run_id in (removed.id, rig.start()):
        assert web.get(f"/runs/{run_id}/still").status_code == 404


def test_a_destination_says_when_it_reopens(rig, connect):
    rig.settings["destinations"]["out"]["daily_cap"] = 1
    web = connect()
    rig.ledger._database.clock = lambda: NOON
    sender = build_sender(rig.channel, "out")
    for seed in "ab":
        sender.send(run_id := rig.publish("out", seed=seed))
    assert re.search(r"1 of 1 .* Backlog 1 post Reopens Tue 24 Nov, 12:00", words(web.get("/")))

    dead = Outcome(kind="needs person", command="auth", reason="Run `onetake auth out`.")
    ref = PostRef(run_id=run_id, destination="out")
    rig.ledger.posts.record(ref, rig.channel.config.rules("out"), dead)
    assert "onetake auth out" in words(web.get("/")).partition("Today")[0]


def test_an_approval_is_never_crowded_out_or_dismissed(rig, connect):
    web = connect()
    await_approval(rig)
    for day in range(1, 21):
        rig.ledger.slots.skip(rig.start(Slot(pipeline="rates", date=date(2026, 1, day))), "Shut.")
    page = words(web.get("/"))
    assert page.index("Watch and decide") < page.index("Shut.") and "9 more" in page

    statuses = [web.post(f"/alerts/{alert.id}/dismiss").status_code for alert in rig.alerts()]
    assert statuses == [409] + [200] * 20
    assert [alert.kind for alert in rig.alerts()] == ["awaiting_approval"]


def test_of_many_decisions_at_once_one_counts(rig, connect):
    web = connect()
    await_approval(rig)
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda verb: web.post(f"{RUN}/{verb}"), ["approve", "reject"] * 3)
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    assert len(decisions(rig)) == 1


def test_a_decision_about_another_attempt_is_refused(rig, connect):
    web = connect()
    await_approval(rig)
    web.post(f"{RUN}/reject", data={"attempt": 1, "note": "Again."})
    await_approval(rig)
    for status, request in (
        (409, {"data": {"attempt": 1}}),
        (409, {"data": {"title": "Of which video?"}}),
        (409, {"data": {"attempt": 2, "title": "x" * 1001}}),
        (409, {"data": {"attempt": 2, "title": " "}}),
        (422, {"data": {"atempt": 1}}),
        (422, {"data": {"attempt": ""}}),
        (415, {"json": {"attempt": 1}}),
        (415, {"params": {"attempt": 1}}),
    ):
        reply = web.post(f"{RUN}/approve", **request)
        assert (reply.status_code, [*reply.json()]) == (status, ["error"]), request
    assert decisions(rig) == ["attempt.rejected"]

    edits = {"attempt": 2, "description": ""}
    assert web.post(f"{RUN}/approve", data=edits).json()["state"] == "publishing"
    assert (rig.run().metadata.title, rig.run().metadata.description) == ("The euro slips", "")


def test_cancel_retry_and_pause(rig, connect):
    web = connect()
    rig.start()
    assert web.post(f"{RUN}/cancel").json()["state"] == "cancelled"
    assert "No video was made" in words(web.get(RUN))
    assert web.post(f"{RUN}/retry").json()["state"] == "making"
    rig.ledger.slots.reject(SLOT.id, "Dull.")
    assert web.post(f"{RUN}/retry").json()["state"] == "rejected"
    assert web.post(f"{RUN}/retry", data={"attempts": 2}).json()["state"] == "making"

    assert web.post(f"{RUN}/resolve", data={"destination": "out"}).status_code == 422
    assert web.post("/resume", data={"destination": ""}).status_code == 422
    assert web.post("/pause", data={"destination": "absent"}).status_code == 409
    assert web.post("/pause", data={"destination": ["absent", "out"]}).status_code == 422
    for fields in ({"destination": "out"}, {}):
        web.post("/pause", data=fields)
        assert rig.ledger.destinations.condition("out").paused
        web.post("/resume", data=fields)
        assert not rig.ledger.destinations.condition("out").paused


@pytest.mark.parametrize("text", ['</textarea></title><b id="evil">\'{{ 7 }}', "javascript:evil()"])
def test_outside_text_stays_text(rig, connect, text):
    web = connect()
    await_approval(rig, text=text)
    pages = [web.get(path).text for path in (RUN, "/?from=2026-11-23")]
    rig.ledger.runs.approve(SLOT.id, attempt=1, title="Fine", description="")
    build_sender(rig.channel, "out").send(SLOT.id)
    for page in (*pages, web.get(RUN).text):
        assert "evil" in page
        assert "<b id=" not in page and 'href="javascript' not in page


def test_only_the_runs_own_media_is_served(rig, connect):
    web = connect()
    video = await_approval(rig).video.file
    other = rig.run(rig.publish("out")).video.file
    content = rig.channel.media.path(video).read_bytes()
    part = web.get(f"{RUN}/media/{video.name}", headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, content[10:20])
    for name in (other.name, "..%2Fledger.db", "%00"):
        assert web.get(f"{RUN}/media/{name}").status_code == 404
    assert web.get("/static/..%2Fapp.py").status_code == 404


def test_media_is_hashed_once_unless_it_changes(rig, connect):
    web, store = connect(), rig.channel.media
    video = await_approval(rig).video.file
    fetch, fetched = store.fetch, []
    store.fetch = lambda ref: fetched.append(ref) or fetch(ref)
    url = f"{RUN}/media/{video.name}"
    assert ([web.get(url).status_code for _ in range(3)], fetched) == ([200] * 3, [video])

    (forged := rig.folder / "forged").write_bytes(bytes(video.size))
    forged.replace(store.path(video))
    assert web.get(url).status_code == 410
    store.remove(video)
    assert (web.get(url).status_code, web.get(RUN).status_code) == (410, 200)
