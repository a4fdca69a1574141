"""A workflow can outlive its ledger, and then remembers what the new one lacks."""

import pytest
from sqlalchemy import delete
from temporalio.client import WorkflowFailureError

from onetake.config.adapters import build_sender
from onetake.ledger.tables import PostRow
from onetake.ledger.transitions import NotInLedger
from onetake.model.names import PostRef
from onetake.model.post import FollowUp
from onetake.server.upgrade import restart_old_workflows
from tests.servers import eventually


def test_each_step_says_that_the_ledger_lacks_its_subject(embedded_rig):
    rig = embedded_rig
    rig.settings["destinations"]["other"] = {"kind": "folder", "path": "other"}
    post = PostRef(run_id=rig.publish("out"), destination="out")
    assert build_sender(rig.channel, "out").follow_up(post.run_id, "captions").kind == "superseded"
    with pytest.raises(NotInLedger, match="no step"):
        rig.ledger.posts.record_follow_up(post, "captions", FollowUp(state="failed"))
    other = build_sender(rig.channel, "other")
    for step in (other.send, other.look, other.last_look, other.release):
        for run_id in (post.run_id, "file-unknown"):
            with pytest.raises(NotInLedger):
                step(run_id)
    rig.ledger.journal.mark_delivered(404, error="It timed out.")


@pytest.mark.parametrize("noticed", [True, False])
def test_workflows_end_when_their_post_is_gone(rig, noticed):
    rig.ledger.destinations.pause(None)
    rig.serve("core", "out")
    rig.post(run_id := rig.publish("out"), "out", "deferred")
    run, post = (rig.client.get_workflow_handle(each) for each in (run_id, f"{run_id}:out"))
    eventually(lambda: rig.call(run.query("status"))["posts"] == {"out": "deferred"})
    with rig.ledger._database.write() as tx:
        tx.execute(delete(PostRow))
    if noticed:
        rig.ledger.pause_after_takeover()
        eventually(lambda: rig.call(rig.client.count_workflows()).count == 2)
        rig.call(restart_old_workflows(rig.ledger.restarts, rig.ledger.runs, rig.client))
    else:
        rig.call(post.signal("wake"))
    with pytest.raises(WorkflowFailureError) as ending:
        rig.call(post.result())
    assert ("a restore" if noticed else "has no post") in str(ending.value.cause)
    eventually(lambda: rig.call(run.describe()).close_time)


def test_a_restore_asks_for_a_restart(embedded_rig):
    rig = embedded_rig
    rig.ledger.restarts.finish()
    rig.command("backup", backup := rig.folder / "backup.zip")
    rig.command("restore", backup, "--replace")
    assert rig.ledger.restarts.pending()
