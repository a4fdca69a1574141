"""From YouTube's figures to the ledger, the writer, the page and the command."""

from datetime import date, timedelta

import httpx
import pytest
from temporalio.client import WorkflowFailureError

from onetake.activities.maker import build_maker
from onetake.ledger.tables import AttemptRow
from onetake.model.names import PostRef, Slot, publish_queue
from onetake.model.post import Outcome
from onetake.model.publishing import Receipt
from onetake.model.results import Results
from onetake.model.script import Scene, Script
from onetake.workflows.collect_results import CollectResults
from tests.console.support import open_console
from tests.rig import SLOT
from tests.samples import seed_slot
from tests.standins.claude import ClaudeStandIn, fence_of
from tests.standins.server import answer
from tests.standins.youtube import BACKEND_ERROR, QUOTA_EXCEEDED, YouTubeStandIn


@pytest.fixture
def youtube(rig):
    return rig.add_destination("youtube", YouTubeStandIn())


@pytest.fixture
def audience(rig, youtube):
    return lambda: rig.ledger.results


def published(rig, day, remote_id, *, public=True):
    slot = Slot(pipeline="rates", date=date(2026, 10, day))
    seed_slot(rig.channel, slot, ["youtube"])
    ref, receipt = PostRef(run_id=slot.id, destination="youtube"), Receipt(remote_id=remote_id)
    receipt = receipt.model_copy(update={"public": public})
    posted = Outcome(kind="posted", receipt=receipt)
    rig.ledger.posts.record(ref, rig.channel.config.rules("youtube"), posted)
    rig.ledger.posts.record_release(ref, receipt)
    return slot.id


def collect(rig):
    options = {"id": "results", "task_queue": publish_queue("youtube")}
    return rig.call(rig.client.execute_workflow(CollectResults.run, "youtube", **options))


def test_a_known_figure_outlives_a_missing_one(rig, youtube, audience):
    counts = {"viewCount": "120", "likeCount": "7"}
    video = youtube.add_video(statistics=counts, percent_watched=64.5)
    run_id, deleted = published(rig, 1, video.id), published(rig, 2, "deleted")
    rig.serve("youtube")
    youtube.inject("videos", answer(BACKEND_ERROR))
    assert collect(rig) == 2
    assert audience().of_run(deleted) == {"youtube": Results()}

    video.statistics, video.percent_watched = {"viewCount": "150"}, None
    collect(rig)
    assert audience().of_run(run_id)["youtube"] == Results(views=150, likes=7, percent_watched=64.5)


@pytest.mark.parametrize("trouble", ["quota", "token"])
def test_a_refusal_is_told_but_not_repeated_and_closes_nothing(rig, youtube, trouble):
    run_id = published(rig, 1, youtube.add_video().id)
    before = rig.run(run_id), rig.ledger.destinations.condition("youtube")
    if trouble == "quota":
        youtube.always("videos", answer(QUOTA_EXCEEDED))
    else:
        youtube.revoke()
    rig.serve("youtube")
    with pytest.raises(WorkflowFailureError) as failure:
        collect(rig)
    assert ("quota" if trouble == "quota" else "auth youtube") in str(failure.value.cause.cause)
    assert sum("statistics" in each.url for each in youtube.seen("videos")) <= 1
    assert (rig.run(run_id), rig.ledger.destinations.condition("youtube")) == before
    (alert,) = rig.alerts()
    assert "not collected from youtube" in alert.text
    assert alert.clears_by_itself == (trouble == "quota")
    rig.ledger.results.record("youtube", {})
    assert rig.alerts() == []


def test_only_the_newest_public_videos_are_asked_about(rig, audience):
    database = rig.ledger._database
    now = database.clock()
    for day, age in enumerate((91, 3, 2, 1), 1):
        database.clock = lambda age=age: now - timedelta(days=age)
        published(rig, day, f"{age} days old")
    database.clock = lambda: now
    published(rig, 9, "private", public=False)
    assert [*audience().watchable("youtube", 2).values()] == ["1 days old", "2 days old"]
    assert len(audience().watchable("youtube", 200)) == 3


def test_missing_figures_are_shown_as_missing(rig, audience):
    url = open_console(rig)
    assert rig.command("stats", "--json").json == []
    figures = {published(rig, 1, "a"): Results(views=0), published(rig, 2, "b"): Results()}
    audience().record("youtube", figures)

    (summary,) = rig.command("stats", "--json").json
    assert [video["views"] for video in summary["videos"]] == [None, 0]
    assert (summary["views"], summary["likes"]) == (0, None)
    rows = [line.split() for line in rig.command("stats", "rates").stdout.splitlines()]
    assert rows[1] == ["rates-2026-10-02", "youtube", "8", *"–––"]
    assert rows[2] == ["rates-2026-10-01", "youtube", "8", *"0––"]
    page = httpx.get(f"{url}/results", trust_env=False, timeout=60).text
    assert (page.count("<rect"), page.count('class="missing"')) == (1, 3)


def test_the_writer_gets_the_best_and_worst_hooks(rig, audience):

    rig.add_pipeline()
    claude = rig.add_claude(ClaudeStandIn())
    for day in range(1, 9):
        run_id = published(rig, day, str(day))
        audience().record("youtube", {run_id: Results(views=500, percent_watched=10 * day)})
        with rig.ledger._database.write() as tx:
            script = Script(title="A title", scenes=(Scene(narration=f"Hook {day}."),))
            tx.get_one(AttemptRow, (run_id, 1)).script = script
    maker = build_maker(rig.channel)
    rig.start()
    maker.gather_facts(SLOT)
    maker.write_script(SLOT)
    (request,) = claude.seen("script")
    assert fence_of(request, "best_hooks") == ["Hook 8.", "Hook 7.", "Hook 6."]
    assert fence_of(request, "worst_hooks") == ["Hook 1.", "Hook 2.", "Hook 3."]
