"""A workflow can outlive its ledger, and then remembers steps that the restored one lacks."""

from onetake.config.adapters import build_sender
from onetake.model.names import PostRef
from onetake.model.post import FollowUp


def test_a_side_step_that_the_ledger_lacks_is_passed_over(embedded_rig):
    rig = embedded_rig
    run_id = rig.publish("out")
    assert build_sender(rig.channel, "out").follow_up(run_id, "captions").state == "pending"
    failed = FollowUp(state="failed", reason="It timed out.")
    rig.ledger.posts.record_follow_up(PostRef(run_id=run_id, destination="out"), "captions", failed)
    assert rig.run(run_id).posts["out"].follow_ups == {}
