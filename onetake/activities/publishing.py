"""One destination's activities: requests to its platform, and the bookkeeping between them."""

from datetime import timedelta

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.ledger.posts import Posts
from onetake.ledger.runs import Runs
from onetake.model.gate import Rules
from onetake.model.names import PostRef
from onetake.model.post import FollowUp, Outcome, PostStatus, Turn
from onetake.publishing.sender import Sender


class PublishingActivities:
    def __init__(self, sender: Sender, posts: Posts, runs: Runs) -> None:
        self._sender = sender
        self._posts = posts
        self._runs = runs

    @activity.defn(no_thread_cancel_exception=True)
    def send(self, post: PostRef) -> Outcome:
        with heartbeats() as checkpoint:
            return self._sender.send(post.run_id, checkpoint)

    @activity.defn(no_thread_cancel_exception=True)
    def look_up(self, post: PostRef) -> Outcome:
        with heartbeats():
            return self._sender.look(post.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def last_look(self, post: PostRef) -> Outcome:
        with heartbeats():
            return self._sender.last_look(post.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def release(self, post: PostRef) -> Outcome:
        with heartbeats():
            return self._sender.release(post.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def side_step(self, post: PostRef, name: str) -> FollowUp | Outcome:
        with heartbeats():
            return self._sender.follow_up(post.run_id, name)

    @activity.defn(no_thread_cancel_exception=True)
    def read_rules(self) -> Rules:
        return self._sender.rules

    @activity.defn(no_thread_cancel_exception=True)
    def take_turn(self, post: PostRef) -> Turn:
        return self._sender.take_turn(post.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def record_outcome(self, post: PostRef, outcome: Outcome) -> None:
        self._sender.record(post.run_id, outcome)

    @activity.defn(no_thread_cancel_exception=True)
    def record_processing(self, post: PostRef, reason: str, wait: timedelta | None) -> PostStatus:
        return self._posts.record_processing(post, reason, wait)

    @activity.defn(no_thread_cancel_exception=True)
    def fail_processing(self, post: PostRef, reason: str) -> None:
        self._posts.fail_processing(post, reason)

    @activity.defn(no_thread_cancel_exception=True)
    def record_outage(self, post: PostRef, reason: str, wait: timedelta, alert: bool) -> PostStatus:
        return self._posts.record_outage(post, reason, wait, alert=alert)

    @activity.defn(no_thread_cancel_exception=True)
    def hold_post(self, post: PostRef, miss: Outcome, stop_looking: bool) -> PostStatus:
        return self._posts.hold(post, miss, stop_looking=stop_looking)

    @activity.defn(no_thread_cancel_exception=True)
    def give_up_last_look(self, post: PostRef) -> None:
        self._posts.record_last_look(post, answered=False)

    @activity.defn(no_thread_cancel_exception=True)
    def fail_side_step(self, post: PostRef, name: str, reason: str) -> None:
        self._posts.record_follow_up(post, name, FollowUp(state="failed", reason=reason))

    @activity.defn(no_thread_cancel_exception=True)
    def cancel_post(self, post: PostRef) -> PostStatus:
        self._runs.cancel(post.run_id, "Cancelled in Temporal.", only=post.destination)
        return self._posts.status(post)
