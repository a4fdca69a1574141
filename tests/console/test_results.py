"""The results page, in a browser."""

from datetime import date

from playwright.sync_api import expect

from onetake.ledger.tables import AttemptRow
from onetake.model.finding import Told
from onetake.model.names import Slot
from onetake.model.results import Results
from tests.console.support import overflows
from tests.publishing.steps import deliver

VIDEOS = (
    ("rates", 1, "move", 100, 40, 9),
    ("rates", 2, "record", 900, 80, 7),
    ("league", 1, "record", 400, 70, 1),
    ("league", 2, "move", 60, None, 2),
)


def test_the_best_are_named_and_the_table_sorts_and_links(rig, visit):
    rig.settings["destinations"]["sky"] = {"kind": "folder", "path": "sky"}
    results = rig.ledger.results
    for pipeline, day, lead, views, watched, sky_likes in VIDEOS:
        run_id = rig.approved("out", "sky", slot=Slot(pipeline=pipeline, date=date(2026, 10, day)))
        deliver(rig, run_id, rounds=1)
        results.record("out", {run_id: Results(views=views, likes=20, percent_watched=watched)})
        results.record("sky", {run_id: Results(likes=sky_likes)})
        with rig.ledger._database.write() as tx:
            row = tx.get_one(AttemptRow, (run_id, 1))
            row.script = row.script.model_copy(update={"covered": (Told(key="k", kind=lead),)})
    results.record_failure("sky", "The password is wrong.", needs_person=True)

    page = visit("/results")
    expect(page.locator("#best-video a")).to_have_text("rates-2026-10-02")
    expect(page.locator("#best-pipeline a")).to_have_text("rates")
    expect(page.get_by_text("by views on out and likes on sky.")).to_be_visible()
    expect(page.get_by_text("not collected from sky")).to_be_visible()
    expect(page.locator("#leads tbody th")).to_have_text(
        ["A record high or low", "The latest move"]
    )

    titles = page.locator("#videos tbody th > a")
    most_first = ["rates-2026-10-02", "league-2026-10-01", "rates-2026-10-01"]
    for order in (most_first, most_first[::-1]):
        page.locator("#videos").get_by_role("link", name="Watched").click()
        expect(titles).to_have_text([*order, "league-2026-10-02"])
    assert overflows(page) == []
    page.locator("#pipelines").get_by_role("link", name="league").click()
    expect(titles).to_have_text(["league-2026-10-01", "league-2026-10-02"])
    titles.first.click()
    expect(page.locator("#posts")).to_contain_text("Views 400")
