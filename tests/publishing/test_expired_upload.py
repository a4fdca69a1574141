"""The one case in which a post in doubt is sent afresh with no person."""

from datetime import timedelta

from onetake.config.adapters import build_sender
from onetake.model.names import PostRef
from tests.rig import SLOT
from tests.standins.instagram import InstagramStandIn
from tests.standins.server import drop_request


def test_a_held_reel_goes_out_once_its_container_has_expired(rig):
    gram = rig.add_destination("reels", InstagramStandIn(), request_timeout="3s")
    gram.inject("publish", drop_request)
    rig.serve()
    run_id = rig.approved("reels", seconds=3)
    rig.post(run_id, "reels", "held")
    gram.expire_containers()
    post = rig.post(run_id, "reels", "published")
    assert [made.id for made in gram.posts] == [post.receipt.remote_id]
    assert not rig.alerts()


def test_absence_counts_only_for_the_newest_send_and_once_it_is_over(rig):
    gram = rig.add_destination("reels", InstagramStandIn())
    gram.inject("publish", drop_request)
    run_id, sender = rig.approved("reels", seconds=3), build_sender(rig.channel, "reels")
    claim = sender.send(run_id).send_id
    gram.expire_containers()
    assert sender.look(run_id).kind == "not seen"
    later = rig.ledger.now() + timedelta(minutes=1)
    rig.ledger._database.clock = lambda: later
    ref = PostRef(run_id=SLOT.id, destination="reels")
    assert not rig.ledger.posts.record_absence(ref, last_send=claim - 1)
    assert sender.look(run_id).kind == "absent"
    assert rig.run(run_id).posts["reels"].in_doubt_since is None
