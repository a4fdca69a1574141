from datetime import timedelta

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.config.channel import Channel
from onetake.model.names import PostRef
from onetake.model.post import Outcome, Step
from onetake.model.value import Value
from onetake.publishing.sender import Sender


class Policy(Value):
    """The destination's own timeouts and retries."""

    heartbeat: timedelta
    max_attempts: int
    retry_interval: timedelta


class Order(Value):
    step: Step
    policy: Policy


class PublishingActivities:
    def __init__(self, channel: Channel, destination: str, sender: Sender) -> None:
        section = channel.config.destination(destination)
        self._runs = channel.ledger.runs
        self._sender = sender
        self._policy = Policy(
            heartbeat=channel.config.timing.heartbeat,
            max_attempts=section.max_attempts,
            retry_interval=section.retry_interval,
        )

    @activity.defn(no_thread_cancel_exception=True)
    def next_step(self, post: PostRef) -> Order:
        return Order(step=self._sender.next_step(post.run_id), policy=self._policy)

    @activity.defn(no_thread_cancel_exception=True)
    def send(self, post: PostRef) -> Outcome | None:
        with heartbeats() as checkpoint:
            return self._sender.send(post.run_id, checkpoint)

    @activity.defn(no_thread_cancel_exception=True)
    def record_outcome(self, post: PostRef, outcome: Outcome) -> None:
        self._sender.record(post.run_id, outcome)

    @activity.defn(no_thread_cancel_exception=True)
    def look_up(self, post: PostRef) -> None:
        with heartbeats():
            self._sender.look(post.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def release(self, post: PostRef) -> None:
        with heartbeats():
            self._sender.release(post.run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def follow_up(self, post: PostRef, name: str) -> None:
        with heartbeats():
            self._sender.follow_up(post.run_id, name)

    @activity.defn(no_thread_cancel_exception=True)
    def give_up_for_now(self, post: PostRef, step: Step, reason: str) -> None:
        self._sender.give_up_for_now(post.run_id, step, reason)

    @activity.defn(no_thread_cancel_exception=True)
    def cancel_post(self, post: PostRef) -> None:
        self._runs.cancel(post.run_id, "Cancelled in Temporal.", only=post.destination)
