"""Editing, starting, previewing and uploading, in real Chromium and through the API."""

import json
import socket

import pytest
from playwright.sync_api import expect

from onetake.console.guard import MAX_UPLOAD_BYTES
from tests.editing import last_script, to_approval, use_example_rates, use_promo
from tests.rig import SLOT
from tests.samples import tiny_video
from tests.servers import eventually

PHONE = {"viewport": {"width": 340, "height": 700}}
EDITOR = f"/runs/{SLOT.id}/edit"


def button(page, name):
    return page.get_by_role("button", name=name)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") == 340


def test_reword_reorder_and_drop_scenes_and_confirm_a_figure(rig, visit):
    use_example_rates(rig)
    first, second, *rest = to_approval(rig).attempts[0].script.scenes
    page = visit(**PHONE)
    page.get_by_role("link", name="Edit the script").click()
    spoken = page.get_by_label("Spoken")
    expect(spoken.first).to_have_value(first.narration)
    words = f"<b>Look</b>: 7.77% of you asked. {first.narration}"
    spoken.first.fill(words)
    page.get_by_label("Headline").first.fill("A new low")
    button(page, "Move down").first.click()
    button(page, "Drop").last.click()
    confirmation = page.get_by_label("“7.77%” in scene 2's narration")
    expect(confirmation).to_be_visible()
    assert fits(page)

    button(page, "Render this edit").click()
    expect(page.get_by_role("alert")).to_contain_text("Correct it, or confirm it")
    assert rig.run().state == "awaiting_approval"
    confirmation.check()
    button(page, "Render this edit").click()
    expect(page.locator("#attempt-2")).to_contain_text("Edited")
    scenes = last_script(rig).scenes
    wanted = [second.narration, words, *(each.narration for each in rest[:-1])]
    assert [each.narration for each in scenes] == wanted
    assert (scenes[1].headline, scenes[1].kind) == ("A new low", first.kind)
    assert scenes[1].citations

    to_approval(rig)
    expect(page.get_by_text("Publish attempt 2?")).to_be_visible()


def test_pick_another_lead_while_the_run_moves_on(rig, visit):
    use_example_rates(rig)
    yen = to_approval(rig).facts.finding("jpy.record")
    page = visit(EDITOR)
    page.get_by_role("link", name=yen.text).click()
    expect(page.get_by_role("listitem").filter(has_text="The lead")).to_contain_text(yen.text)
    rig.ledger.runs.reject(SLOT.id, attempt=1, note="")
    to_approval(rig)
    button(page, "Render this edit").click()
    expect(page.get_by_role("alert")).to_contain_text("moved on to attempt 2")
    button(page, "Render this edit").click()
    expect(page.locator("#attempt-3")).to_be_visible()
    assert last_script(rig).told[0] == yen.id


def test_an_edit_outlasts_a_silent_proxy_and_replaces_no_attempt_unannounced(rig, visit):
    use_example_rates(rig)
    to_approval(rig)
    page = visit(EDITOR)
    page.get_by_label("Spoken").first.fill(words := "7.77% of you asked.")
    page.route("**/api/**", lambda route: route.fulfill(status=502), times=1)
    button(page, "Render this edit").click()
    expect(page.get_by_role("alert")).to_contain_text("Your edit is still here")

    rig.ledger.runs.reject(SLOT.id, attempt=1, note="")
    to_approval(rig)
    # The server refuses it for its figure, and says nothing of attempt 2.
    button(page, "Render this edit").click()
    expect(page.get_by_role("alert")).to_contain_text("moved on to attempt 2")
    expect(page.get_by_label("Spoken").first).to_have_value(words)


def test_a_second_tab_keeps_its_video_until_a_person_asks_for_the_new_one(rig, visit):
    use_example_rates(rig)
    watched = to_approval(rig).video.file.name
    first, second = visit(), visit()
    expect(first.get_by_label("Title")).to_have_attribute("maxlength", "1000")
    button(first, "Reject and rewrite").click()
    expect(first.locator("video")).to_have_count(0)
    newer = to_approval(rig)
    expect(first.get_by_text("Publish attempt 2?")).to_be_visible()

    expect(second.locator("#attempt-2 .state")).to_have_text("Passed")
    expect(second.get_by_role("status")).to_contain_text("replaced by a new attempt")
    assert watched in second.locator("video").get_attribute("src")
    button(second, "Approve").click()
    expect(second.get_by_role("alert")).to_contain_text("Watch attempt 2 first")
    button(second, "Show the latest").click()
    expect(second.get_by_text("Publish attempt 2?")).to_be_visible()
    assert newer.video.file.name in second.locator("video").get_attribute("src")


def test_a_writer_with_nothing_new_says_so_and_offers_the_editor(rig, visit):
    use_promo(rig)
    to_approval(rig)
    page = visit()
    expect(page.locator("#decision")).to_contain_text("no other way to tell this")
    button(page, "Write again").click()
    expect(page.get_by_role("alert")).to_contain_text("the material has not changed")
    assert rig.run().state == "awaiting_approval"
    page.get_by_role("link", name="Edit the script").click()
    expect(page.get_by_label("Spoken").first).to_have_value(last_script(rig).hook)


def test_preview_tomorrow_and_run_now(rig, visit):
    use_promo(rig, headline="The markets in half a minute")
    page = visit("/", **PHONE)
    page.get_by_role("link", name="New", exact=True).click()
    button(page, "Preview").click()
    expect(page.locator("#preview")).to_contain_text("Every weekday we show you")
    assert fits(page) and rig.ledger.runs.latest(1) == []
    button(page, "Run now").click()
    expect(page.locator("#summary .state")).to_have_text("Making")
    today = f"{SLOT.pipeline}-{rig.channel.config.today()}"
    assert list(rig.ledger.journal.wakeups().values()) == [today]


def test_upload_through_to_publication(rig, visit):
    rig.add_pipeline()
    page = visit("/new")
    rig.serve("core", "out")
    (fake := rig.folder / "notes.mp4").write_text("Not a video.")
    page.get_by_label("Video, up to").set_input_files(fake)
    page.get_by_label("out", exact=True).check()
    button(page, "Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("notes.mp4: ")
    assert str(rig.folder) not in page.get_by_role("alert").inner_text()

    video = tiny_video(rig.folder / "My clip #1.mp4", padding=300_000)
    page.get_by_label("Video, up to").set_input_files(video)
    page.get_by_label("Description").fill("One & two.\nThree.")
    button(page, "Upload").click()
    expect(page.locator("#summary .state")).to_have_text("Published")
    (sent,) = (rig.folder / "out").glob("*.mp4")
    meta = json.loads(sent.with_suffix(".json").read_text())
    assert (meta["title"], meta["description"]) == ("My clip #1", "One & two.\nThree.")
    assert sent.read_bytes() == video.read_bytes()


def test_the_api_edits_starts_and_previews(rig, connect):
    use_example_rates(rig)
    web, day = connect(), {"pipeline": SLOT.pipeline, "date": str(SLOT.date)}
    assert (
        "1.0939" in web.post("/api/previews", json=day).json()["script"]["scenes"][0]["narration"]
    )
    assert web.post("/api/previews", json=day | {"date": "2099-01-01"}).json()["skipped"]
    for wrong in ({"pipeline": "gone"}, day | {"date": "2099-01-01"}):
        assert web.post("/api/runs", json=wrong).status_code == 409
    assert web.post("/api/runs", json=day).json()["state"] == "making"

    script = {"script": "The euro fell by a remarkable 9.9% on Monday."}
    assert web.post(f"/api{EDITOR}", json=script).status_code == 409
    assert web.post(f"/api{EDITOR}", json=script | {"lead": "usd.move"}).status_code == 422
    assert web.post(EDITOR, data=script | {"confirm": "9.9%"}).json()["attempts"] == 1
    assert web.post(f"/api{EDITOR}", json={"lead": "usd.move"}).json()["attempts"] == 2
    assert web.post("/api/runs/none/edit", json=script).status_code == 404


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        ("a.mp4?to=out", {"auth": None}, 401),
        ("a.mp4?to=out", {"headers": {"Sec-Fetch-Site": "cross-site"}}, 403),
        ("a.mp4?to=gone", {}, 409),
        ("a.mp4", {}, 422),
        ("a%00.mp4?to=out", {}, 409),
        ("a.mp4?to=out&privacy=private&title=Mine", {}, 200),
    ],
)
def test_an_upload_is_guarded_and_leaves_nothing_behind(rig, connect, path, options, status):
    web, video = connect(password="fake"), tiny_video(rig.folder / "a.mp4").read_bytes()
    reply = web.put(f"/api/files/{path}", content=video, **{"auth": ("", "fake")} | options)
    assert reply.status_code == status
    runs = rig.ledger.runs.latest(5)
    assert [(run.metadata.title, run.metadata.privacy) for run in runs] == (
        [("Mine", "private")] if status == 200 else []
    )
    assert list(rig.channel.config.scratch_dir.glob("*")) == []


def test_an_upload_that_is_too_large_or_cut_short_publishes_nothing(rig, connect):
    url, scratch = connect().base_url, rig.channel.config.scratch_dir
    video = tiny_video(rig.folder / "a.mp4").read_bytes()
    head = "PUT /api/files/a.mp4?to=out HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n"
    with socket.create_connection((url.host, url.port)) as connection:
        connection.sendall(head.format(MAX_UPLOAD_BYTES + 1).encode())
        assert b" 413 " in connection.recv(100)
    with socket.create_connection((url.host, url.port)) as connection:
        connection.sendall(head.format(len(video) + 1).encode() + video)
        eventually(lambda: list(scratch.rglob("a.mp4")))
    eventually(lambda: not list(scratch.glob("*")))
    assert rig.ledger.runs.latest(1) == []
