"""What Temporal's UI shows of a run."""

from types import SimpleNamespace

import pytest
from temporalio.client import WorkflowFailureError
from temporalio.service import RPCError, RPCStatusCode

from onetake.activities.visibility import register_search_attributes
from tests.rig import SLOT
from tests.servers import eventually
from tests.standins.claude import ClaudeStandIn
from tests.standins.discord import DiscordStandIn
from tests.standins.server import answer, drop_reply
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn


def status(rig, workflow_id):
    return rig.call(rig.client.get_workflow_handle(workflow_id).query("status"))


def test_a_run_has_a_short_history_that_says_what_happened(rig):
    rig.add_claude(ClaudeStandIn())
    rig.add_destination("youtube", YouTubeStandIn())
    rig.add_destination("chat", DiscordStandIn())
    # The longest way to two destinations: one has side steps, and the other waits for it.
    rig.add_pipeline(publish=["youtube", "chat"])
    rig.serve()
    run = rig.settled(rig.start())

    history = rig.history(SLOT.id)
    assert len(history.kinds) <= 65, history.kinds
    assert "timer_started" not in history.kinds
    results = {name: each[-1] for name, each in history.results.items()}
    assert "1.0939" in str(results["gather_facts"]["facts"])
    assert results["write_script"]["title"] == run.metadata.title
    assert results["render_video"]["file"] == run.video.file.name
    assert (results["review_video"]["passed"], results["review_video"]["score"]) == (
        True,
        run.score,
    )
    released = rig.history(f"{SLOT.id}:youtube").results["release"][-1]
    assert released["receipt"]["url"] == run.links["youtube"]
    assert status(rig, SLOT.id).items() >= {("state", "published"), ("title", run.metadata.title)}
    assert status(rig, SLOT.id)["links"] == run.links


def test_a_quota_and_a_lost_reply_each_say_so(rig):
    x = rig.add_destination("x", XStandIn())
    x.inject("initialize", answer(x.quota_reply()))
    x.inject("post", drop_reply)
    rig.serve()
    run_id = rig.publish("x")
    post = f"{run_id}:x"
    rig.post(run_id, "x", "deferred")
    waiting = eventually(lambda: (each := status(rig, post))["sleeps_until"] and each)
    assert waiting["state"] == "deferred"
    eventually(lambda: status(rig, run_id)["posts"] == {"x": "deferred"})

    rig.command("resume", "x")
    run = rig.settled(run_id)
    deferred, unknown = rig.history(post).results["send"]
    assert (deferred["kind"], deferred["until"]) == ("deferred", waiting["until"])
    assert (unknown["kind"], status(rig, post)["url"]) == ("unknown", run.links["x"])


def test_endless_processing_fails_the_post_and_its_workflow(rig):
    rig.settings["timing"]["processing_limit"] = "0.5s"
    youtube = rig.add_destination("youtube", YouTubeStandIn(), poll_interval="0.3s")
    youtube.outcome = {"uploadStatus": "uploaded"}
    rig.serve()
    run = rig.settled(rig.publish("youtube", "out"))
    assert (run.state, len(youtube.posts)) == ("partial", 1)
    with pytest.raises(WorkflowFailureError) as failure:
        rig.call(rig.client.get_workflow_handle(f"{run.id}:youtube").result())
    assert "took too long" in str(failure.value.cause)
    assert "timer_started" not in rig.history(run.id).kinds


def test_a_run_that_is_started_again_hears_when_its_old_posts_end(rig):
    rig.ledger.destinations.pause("out")
    rig.serve("core", "out")
    rig.post(run_id := rig.publish("out"), "out", "deferred")
    rig.temporal("workflow", "terminate", "-w", run_id)
    rig.ledger.runs.retry(run_id)
    eventually(lambda: "signal_external_workflow_execution_initiated" in rig.history(run_id).kinds)
    rig.command("resume")
    assert rig.settled(run_id).state == "published"
    rig.call(rig.client.get_workflow_handle(f"{run_id}:out").result())
    assert rig.history(f"{run_id}:out").kinds.count("external_workflow_execution_signaled") == 2


def test_search_attributes_that_exist_are_used_where_operator_calls_are_refused(rig):
    async def refuse(request):
        raise RPCError("Request unauthorized.", RPCStatusCode.PERMISSION_DENIED, b"")

    rig.temporal("operator", "search-attribute", "create", "--name=OnetakeState", "--type=Keyword")
    client = SimpleNamespace(
        namespace=rig.client.namespace,
        count_workflows=rig.client.count_workflows,
        operator_service=SimpleNamespace(
            list_search_attributes=refuse, add_search_attributes=refuse
        ),
    )
    assert rig.call(register_search_attributes(client)) == ("OnetakeState",)
