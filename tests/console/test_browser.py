"""The console in real Chromium, with real workers behind it."""

import json

import pytest
from playwright.sync_api import expect

from tests.console.support import await_approval, button, decisions
from tests.rig import SLOT
from tests.standins.claude import ClaudeStandIn, prompt_of
from tests.standins.server import drop_request
from tests.standins.x import XStandIn


def test_approve_through_to_publication(rig, visit):
    await_approval(rig)
    rig.serve("core", "out")
    page = visit("/")
    page.get_by_role("link", name="Watch and decide").click()
    page.get_by_label("Title").fill("  ")
    button(page, "Approve").click()
    expect(page.get_by_role("alert")).to_contain_text("title is empty")

    page.get_by_label("Title").fill("Edited")
    page.get_by_label("Title").press("Enter")
    page.get_by_label("Description").fill("One.\nTwo.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#summary .state")).to_have_text("Published")
    sidecar = json.loads((rig.folder / "out" / f"{SLOT.id}.json").read_text())
    assert (sidecar["title"], sidecar["description"]) == ("Edited", "One.\nTwo.")


def test_a_rejections_note_reaches_the_writer(rig, visit):
    rig.add_pipeline(approval=True)
    claude = rig.add_claude(ClaudeStandIn())
    await_approval(rig)
    rig.serve("core")
    page = visit()
    page.get_by_label("tell the writer").fill("Open with the number.")
    button(page, "Reject").click()
    expect(page.locator("#attempt-2")).to_be_visible()
    assert "Open with the number." in prompt_of(claude.seen("script")[0])
    assert rig.delivered() == []


@pytest.mark.parametrize("posted", [True, False])
def test_resolve_a_held_post(rig, visit, posted):
    rig.settings["timing"]["hold_after"] = "0.3s"
    x = rig.add_destination("x", XStandIn())
    x.inject("post", drop_request)
    rig.serve("core", "x")
    run_id = rig.publish("x")
    rig.post(run_id, "x", "held")
    page = visit("/")
    page.get_by_role("link", name="Resolve").click()
    if posted:
        page.get_by_label("give its ID").fill(x.add_post("Put there by hand.").id)
        button(page, "It was posted").click()
    else:
        # Past the time in which the lost request could still arrive.
        clock = rig.ledger._database.clock
        rig.ledger._database.clock = lambda: clock() + rig.channel.config.rules("x").request_timeout
        page.once("dialog", lambda dialog: dialog.accept())
        button(page, "It is not there").click()
    expect(page.locator("#posts .state")).to_have_text("Published")
    expect(page.get_by_role("link", name=x.posts[0].id)).to_be_visible()
    assert (len(x.posts), rig.alerts()) == (1, [])


def test_a_double_click_and_a_second_browser_make_one_decision(rig, visit):
    await_approval(rig)
    first, second = visit(), visit()
    second.get_by_label("tell the writer").fill("Too late.")
    sent = []
    first.on("request", lambda request: request.method == "POST" and sent.append(request))
    button(first, "Approve").dblclick()
    expect(first.locator("#summary .state")).to_have_text("Publishing")
    button(second, "Reject").click()
    expect(second.get_by_role("alert")).to_contain_text("nothing to decide")
    assert (decisions(rig), len(sent)) == (["attempt.approved"], 1)


def test_an_update_leaves_a_playing_video_and_its_form_alone(rig, visit):
    shown = await_approval(rig, seconds=4).video.file.name
    page = visit()
    video = page.locator("video")
    seek_and_play = """async (video) => {
        Object.assign(video, {muted: true, loop: true, currentTime: 3});
        await video.play();
        return video.seekable.end(0);
    }"""
    assert video.evaluate(seek_and_play) == pytest.approx(4, abs=0.1)

    rig.ledger.runs.reject(SLOT.id, attempt=1, note="")
    await_approval(rig, text="Another")
    expect(page.get_by_role("heading", name="Another", level=1)).to_be_visible()
    assert shown in video.get_attribute("src") and not video.evaluate("video => video.paused")
    expect(page.get_by_text("Publish attempt 2?")).to_have_count(0)

    button(page, "Show the latest").click()
    expect(page.get_by_text("Publish attempt 2?")).to_be_visible()
    assert rig.run().video.file.name in video.get_attribute("src")
    expect(video).to_have_js_property("videoWidth", 180)


def test_an_update_leaves_a_half_typed_note_alone(rig, visit):
    await_approval(rig)
    page = visit()
    page.get_by_label("tell the writer").fill("Open with")
    rig.ledger.runs.reject(SLOT.id, attempt=1, note="")
    await_approval(rig, text="Another")
    expect(page.get_by_role("heading", name="Another", level=1)).to_be_visible()
    page.keyboard.type(" the number.")
    expect(page.get_by_label("tell the writer")).to_have_value("Open with the number.")
    button(page, "Approve").click()
    expect(page.get_by_role("alert")).to_contain_text("Watch attempt 2 first")


def test_on_a_phone_nothing_overflows_and_focus_survives_an_update(rig, visit):
    run = await_approval(rig, text="W" * 100)
    rig.channel.media.remove(run.video.file)
    for path in (f"/runs/{run.id}", "/?from=2026-11-23"):
        page = visit(path, viewport={"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        if run.id in path:
            expect(page.get_by_text("It may have been removed")).to_be_visible()
    button(page, "Pause out").press("Enter")
    expect(button(page, "Resume out")).to_be_focused()
