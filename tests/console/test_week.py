"""The week page says what is true now. Posts are sent without Temporal, which is quick."""

import re
from datetime import UTC, date, datetime, timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import event

from onetake.config.adapters import build_resolver, build_sender
from onetake.console.week import build_week
from onetake.model.journal import in_zone
from onetake.model.names import PostRef, Slot
from onetake.model.post import Outcome
from onetake.publishing.inbox.listing import list_videos
from tests.console.support import await_approval, button, overflows, refuse, set_clock
from tests.publishing.steps import deliver
from tests.rig import SLOT
from tests.servers import eventually
from tests.standins.discord import DiscordStandIn
from tests.standins.server import answer, drop_request
from tests.standins.x import XStandIn
from tests.standins.youtube import QUOTA_EXCEEDED, YouTubeStandIn

NOON = datetime(2026, 11, 23, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)


def send(rig, run_id, name):
    return build_sender(rig.channel, name).send(run_id)


def texts(rig):
    return [in_zone(alert.text, rig.channel.config.timezone) for alert in rig.alerts()]


def test_a_closure_is_told_as_it_stands(rig):
    rig.settings["timezone"] = "Asia/Tokyo"
    set_clock(rig, NOON)
    first, second = (rig.publish("out", seed=n, meta={"title": f"Clip {n}"}) for n in (1, 2))
    refuse(rig, first, "out", "deferred", until=NOON + HOUR)
    (text,) = texts(rig)
    assert text.startswith("out reopens at 2026-11-23 22:00 JST, and “Clip ")
    assert "and 1 more wait" in text

    set_clock(rig, NOON + 2 * HOUR)
    assert texts(rig) == []
    refuse(rig, first, "out", "deferred", until=NOON + 19 * HOUR)
    rig.ledger.runs.cancel(first, "No.")
    assert f"2026-11-24 16:00 JST, and “Clip 2” ({second}) waits" in texts(rig)[0]
    assert [alert.id for alert in rig.alerts()] == [1]

    rig.ledger.runs.cancel(second, "No.")
    assert texts(rig) == []
    assert send(rig, rig.publish("out", seed=3), "out").kind == "superseded"
    assert [alert.id for alert in rig.alerts()] == [2]


def test_status_and_chat_give_a_files_title_and_local_times(rig):
    rig.settings |= {"timezone": "Asia/Tokyo", "alerts": "chat"}
    chat = rig.add_destination("chat", DiscordStandIn())
    run_id = rig.publish("out", meta={"title": "My clip", "privacyStatus": "public"})
    refuse(rig, run_id, "out", "deferred", until=NOON.replace(year=2100))
    told = f"out reopens at 2100-11-23 21:00 JST, and “My clip” ({run_id}) waits."
    table, _, alerts = rig.command("status").stdout.partition("Alert")
    assert "My clip" in table and told in alerts
    assert "“My clip”" in rig.command("status", run_id).stdout
    rig.serve("chat")
    assert "21:00 JST, and “My clip”" in eventually(lambda: chat.posts)[0].title


@pytest.mark.parametrize(
    "meta",
    [
        {"privacyStatus": "unlisted"},
        {"privacyStatus": "private", "publishAt": "2020-01-01T00:00:00Z"},
        {"privacyStatus": "public", "publishAt": "2100-01-01T00:00:00Z"},
        {},
    ],
)
def test_the_title_of_a_file_that_may_not_be_public_stays_out_of_chat(rig, meta):
    rig.add_destination("youtube", YouTubeStandIn())
    meta = meta | {"title": "Our (secret) plan"}
    first, _lookalike = (rig.publish("youtube", seed=n, meta=meta) for n in (1, 2))
    refuse(rig, first, "youtube", "deferred", until=NOON.replace(year=2101))
    assert len(rig.alerts()) >= 2
    for alert in rig.alerts():
        assert "secret" in alert.text
        delivered = rig.ledger.journal.alert(alert.id).text
        assert "secret" not in delivered and "file-" in delivered


def test_a_dead_token_is_told_until_new_keys_come(rig):
    set_clock(rig, NOON)
    refuse(rig, run_id := rig.publish("out"), "out", "needs person")
    set_clock(rig, NOON + HOUR)
    (alert,) = rig.alerts()
    assert rig.ledger.destinations.condition("out").needs_person
    rig.ledger.results.record_failure("out", "Dead.", needs_person=True)
    rig.ledger.destinations.keys_changed("out")
    assert (rig.alerts(), rig.ledger.overview.counts().open_alerts) == ([], 0)
    refuse(rig, run_id, "out", "needs person")
    assert rig.alerts() == [alert]

    rig.command("dismiss", alert.id)
    set_clock(rig, NOON + 2 * HOUR)
    refuse(rig, run_id, "out", "needs person")
    assert rig.alerts() == []


def test_resume_now_reports_what_the_destination_said(rig, visit):
    x = rig.add_destination("x", XStandIn())
    for route in ("me", "timeline", "initialize"):
        x.always(route, answer(x.CREDITS_DEPLETED))
    refuse(rig, rig.publish("x", meta={"title": "My clip"}), "x", "needs person")
    page = visit("/")
    expect(page.locator("#needs")).to_contain_text("“My clip”")
    button(page, "Resume now").click()
    expect(page.locator("#toast")).to_contain_text("x still refuses.")
    assert rig.ledger.destinations.condition("x").closed_until
    x.mend()
    button(page, "Resume now").click()
    expect(page.locator("#toast")).to_contain_text("x answers: posts as @")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_a_tile_shows_each_destination_and_a_backlog_links_to_its_posts(rig, visit):
    rig.settings["timezone"] = "America/New_York"
    for name in ("late", "doubt", "still"):
        rig.settings["destinations"][name] = {"kind": "folder", "path": name}
    set_clock(rig, NOON)
    run_id = rig.approved("out", "late", "doubt", "still")
    send(rig, run_id, "out")
    refuse(rig, run_id, "late", "deferred", until=NOON + 24 * HOUR)
    ref, rules = PostRef(run_id=run_id, destination="doubt"), rig.channel.config.rules("doubt")
    rig.ledger.posts.keep_ticket(ref, rules, None, ticket := {"staged": "a"})
    miss = Outcome(kind="not seen", send_id=rig.ledger.posts.claim(ref, rules, ticket).send_id)
    rig.ledger.posts.hold(ref, miss, stop_looking=True)

    page = visit("/")
    button(page, "Pause still").click()
    expect(page.locator(".pause")).to_contain_text("Publishing is paused to still")
    lines = ["doubt held", "late waiting until 24 Nov 07:00", "out live", "still paused"]
    expect(page.locator(".tile .post")).to_have_text(lines)
    expect(page.locator(".tile .state")).to_have_text("Held")
    expect(page.locator("#needs .state")).to_have_text(["Held"])
    expect(page.locator("#waits")).to_contain_text("late reopens at Tue 24 Nov, 07:00")
    button(page, "Dismiss").click()
    expect(page.locator("#waits")).to_have_count(0)

    page.get_by_role("link", name="1 post").click()
    expect(page.locator("#backlog")).to_contain_text("until Tue 24 Nov, 07:00")
    page.get_by_role("link", name=run_id).click()
    expect(page.locator("#posts")).to_contain_text("Waits until Tue 24 Nov, 07:00")


def test_a_pause_shows_at_the_top(rig, visit):
    page = visit("/")
    button(page, "Pause all").click()
    expect(page.locator("#attention")).to_contain_text("Publishing is paused everywhere")
    expect(page.get_by_text("Nothing needs you")).to_have_count(0)
    button(page, "Resume publishing").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_decisions_about_files_are_made_from_their_alerts(rig, visit):
    rig.settings["watch"] = {"drop": {"path": "videos", "publish": ["out"]}}
    late = rig.publish("out", meta={"privacyStatus": "private", "publishAt": "2020-01-01T00:00Z"})
    listed = [entry.listed for entry in list_videos(rig.folder / "videos").values()]
    rig.ledger.known_folder(rig.channel.config.watched_folder("drop")).register(listed, "ask")
    page = visit("/")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Skip them").click()
    expect(page.locator("#toast")).to_have_text("1 video will be skipped.")
    button(page, "Make it public").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert not rig.run(late).metadata.restricted


def held_on_x(rig):
    x = rig.add_destination("x", XStandIn())
    x.inject("post", drop_request)
    run_id, sender = rig.publish("x"), build_sender(rig.channel, "x")
    deliver(rig, run_id, rounds=4)
    rig.ledger.posts.hold(
        PostRef(run_id=run_id, destination="x"), sender.look(run_id), stop_looking=True
    )
    return x, run_id


def test_an_alert_that_is_delivered_after_its_hold_has_ended_keeps_its_reason(rig):
    x, run_id = held_on_x(rig)
    (alert,) = rig.alerts()
    build_resolver(rig.channel, "x").posted(run_id, x.add_post("Put there by hand.").id)
    assert rig.ledger.journal.alert(alert.id).text.endswith(alert.text.partition("x. ")[2])


def test_a_wrong_id_is_taken_back(rig, visit):
    x, run_id = held_on_x(rig)
    page = visit(f"/runs/{run_id}")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("give its ID").fill(x.add_post("Another post.").id)
    button(page, "It was posted").click()
    button(page, "That was the wrong ID").click()
    expect(page.locator("#posts .state")).to_have_text("Held")
    assert rig.run(run_id).posts["x"].receipt is None
    assert [alert.kind for alert in rig.alerts()] == ["held"]


def test_a_cancelled_held_post_says_so_and_is_not_sent_again(rig, visit):
    x, run_id = held_on_x(rig)
    page = visit(f"/runs/{run_id}")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Cancel run").click()
    expect(page.locator("#posts")).to_contain_text("Cancelled, but a send had begun")
    expect(page.locator(".timeline")).to_contain_text("Post cancel requested")
    assert "Cancelled, but" in rig.command("status").stdout
    set_clock(rig, datetime.now(UTC) + HOUR)
    button(page, "It is not there: leave it cancelled").click()
    expect(page.locator("#toast")).to_contain_text("It stays cancelled")
    expect(page.locator("#summary .state")).to_have_text("Cancelled")
    assert (x.posts, rig.alerts()) == ([], [])
    button(page, "Retry").click()
    expect(page.locator("#posts .state")).to_have_text("Queued")


@pytest.mark.parametrize(("whole", "words"), [(True, "private copy"), (False, "unfinished upload")])
def test_a_cancelled_upload_mentions_what_it_left(rig, whole, words):
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    run_id = rig.publish("youtube")
    if not whole:
        youtube.always("last_chunk", answer(QUOTA_EXCEEDED))
    send(rig, run_id, "youtube")
    assert words in rig.command("cancel", run_id).stdout


def test_next_is_the_first_slot_without_a_run(rig):
    rig.add_pipeline(schedule="30 17 * * *")
    rig.add_pipeline("monthly", schedule="0 9 15 * *")
    set_clock(rig, NOON)
    rig.approved("out")
    config = rig.channel.config
    week = build_week(rig.ledger, config.timezone, config.pipelines, False, None)
    assert [f"{row.next_firing:%d %b}" for row in week.rows] == ["24 Nov", "15 Dec"]


def test_an_empty_week_suggests_a_pipeline_that_has_material_on_any_day(rig, connect):
    rig.add_pipeline()
    rig.add_pipeline("tips", source={"kind": "tips", "file": "tips.txt"})
    web = connect()
    assert "onetake run tips" in web.get("/").text
    for day in ("abc", "2026-02-30", "9999-12-31"):
        assert f"“{day}” is not a day" in web.get("/", params={"from": day}).json()["error"]


def test_lists_read_no_facts_and_as_often_however_many_runs_there_are(rig, connect):
    web, statements = connect(), []
    engine = rig.ledger._database.engine
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    set_clock(rig, NOON)

    def count():
        statements.clear()
        thumbnail = f"/runs/{SLOT.id}/media/{rig.ledger.overview.media(SLOT.id)[1].name}"
        for path in ("/", "/backlog/out", "/results", "/api/runs", thumbnail):
            assert web.get(path).status_code == 200
        assert [each for each in statements if re.search(r"runs\.facts\b", each)] == []
        return len(statements)

    rig.approved("out")
    few = count()
    for day in range(1, 23):
        rig.start(Slot(pipeline="rates", date=date(2026, 11, day)))
    assert count() == few


def test_lists_work_on_each_database(ledger_rig):
    rig = ledger_rig
    refuse(rig, run_id := rig.approved("out"), "out", "needs person")
    overview = rig.ledger.overview
    assert (overview.attention(1).total, overview.counts().open_alerts) == (1, 1)
    assert [card.id for card in overview.backlog("out", 1)] == [run_id]


def test_a_list_as_json_keeps_each_runs_warnings(ledger_rig):
    rig = ledger_rig
    await_approval(rig, text="A note.")
    rig.publish("out")
    listed = rig.command("status", "--json").json
    assert [run["warnings"] for run in listed] == [[], ["A note."]]


def test_on_a_phone_with_large_text_nothing_is_cut_off(rig, visit):
    set_clock(rig, NOON)
    remedy = "The token is dead. " * 15 + "Run `onetake auth out`."
    refuse(rig, rig.approved("out"), "out", "needs person", reason=remedy)
    for path in ("/", "/backlog/out"):
        assert overflows(visit(path), ".alerts .text") == []
