"""What a post needs next. The claim asks the same question, so the two cannot disagree."""

from datetime import datetime, timedelta

from sqlalchemy import select

from onetake.ledger.database import Transaction
from onetake.ledger.destinations import destination_row, lane, paused
from onetake.ledger.journal import raise_alert
from onetake.ledger.series import hold, out_of_turn, wake_next_parts
from onetake.ledger.tables import PostRow
from onetake.ledger.transitions import move_post
from onetake.model.gate import Obstacle, Rules, obstacle
from onetake.model.post import Action, PostState, Step

TIMEOUTS_IN_A_SEND = 4
"""One in which to begin, and one each to connect, write and read."""


def next_step(tx: Transaction, post: PostRow, rules: Rules) -> Step:
    def step(action: Action, follow_up: str = "") -> Step:
        return Step(action=action, state=post.state, reason=post.reason, follow_up=follow_up)

    def wait(*ends: datetime | None) -> Step:
        end = min(filter(None, (*ends, tx.now + rules.recheck)))
        return step(Action.WAIT).model_copy(update={"wait": max(end - tx.now, timedelta(0))})

    if post.state.ended or post.state is PostState.HELD:
        wake_next_parts(tx, post)
    if not post.due:
        return step(Action.FINISH)

    if post.state is PostState.PUBLISHED:
        pending = {
            name: each.until or tx.now
            for name, each in post.follow_ups.items()
            if each.state == "pending"
        }
        name = min(pending, key=pending.__getitem__)
        if paused(tx, post.destination):
            return wait()
        return wait(pending[name]) if pending[name] > tx.now else step(Action.FOLLOW_UP, name)

    own_wait = post.not_before if post.not_before and post.not_before > tx.now else None
    if post.state is PostState.CANCELLED:
        quiet_at = post.updated_at + TIMEOUTS_IN_A_SEND * rules.request_timeout
        return wait(own_wait or quiet_at) if own_wait or quiet_at > tx.now else step(Action.LOOK)
    if post.open_sends and not post.resumable:
        return wait(own_wait) if own_wait else step(Action.LOOK)

    unclaimed = not post.receipt and not post.open_sends
    expiry = post.expires_at if unclaimed else None
    twin = _twin(tx, post) if unclaimed else None
    if post.cancel_requested:
        move_post(tx, post, PostState.CANCELLED, "Cancelled while it was being sent.")
    elif twin and twin.state is PostState.PUBLISHED:
        post.receipt = twin.receipt
        move_post(tx, post, PostState.PUBLISHED, f"The same bytes went out as {twin.run_id}.")
    elif twin and twin.state.abandoned:
        reason = f"{twin.run_id} has already sent the same bytes. Retry that run first."
        move_post(tx, post, PostState.FAILED, reason)
    elif expiry and expiry <= tx.now:
        reason = f"It could not be sent in time. {post.reason or ''}".strip()
        move_post(tx, post, PostState.EXPIRED, reason)
    elif own_wait:
        return wait(own_wait, expiry)
    elif twin:
        brief = twin.state is PostState.SENDING
        state = PostState.QUEUED if brief else PostState.DEFERRED
        move_post(tx, post, state, f"{twin.run_id} is sending the same bytes.")
        return wait(tx.now + (rules.first_look if brief else rules.probe_interval), expiry)
    elif found := (
        hold(tx, post.run_id)
        or _embargo(tx, post, rules)
        or out_of_turn(tx, post)
        or _obstacle(tx, post, rules)
    ):
        _defer(tx, post, found)
        return wait(found.until, expiry)
    else:
        _admit(tx, post)
        return step(Action.RELEASE if post.receipt else Action.SEND)
    return next_step(tx, post, rules)


def _twin(tx: Transaction, post: PostRow) -> PostRow | None:
    """Another run's post of the same bytes, which has reached this destination or may have."""
    same = select(PostRow).filter_by(destination=post.destination, sha256=post.sha256)
    others = tx.scalars(same.where(PostRow.run_id != post.run_id))
    return next((other for other in others if other.receipt or other.open_sends), None)


def _embargo(tx: Transaction, post: PostRow, rules: Rules) -> Obstacle | None:
    metadata = post.run.details
    if metadata and metadata.embargoed(tx.now) and not rules.stages_privately:
        return Obstacle(kind="embargo", reason="Under embargo.", until=metadata.publish_at)
    return None


def _obstacle(tx: Transaction, post: PostRow, rules: Rules) -> Obstacle | None:
    found = obstacle(lane(tx, post, rules), rules, tx.now)
    if found and not post.backlog_seen_at:
        # It joins the backlog now, so its time must allow for those ahead of it.
        post.backlog_seen_at = tx.now
        return obstacle(lane(tx, post, rules), rules, tx.now)
    return found


def _defer(tx: Transaction, post: PostRow, found: Obstacle) -> None:
    name = post.destination
    move_post(tx, post, PostState.DEFERRED, found.reason, found.until)
    post.backlog_seen_at = tx.now if found.joins_backlog else None
    post.looking_since = None
    if found.kind == "cap":
        text = f"{name} takes no more for now, and {post.run_id} waits. {found.reason}"
        raise_alert(tx, "cap", text, "onetake status", destination=name)


def _admit(tx: Transaction, post: PostRow) -> None:
    if post.backlog_seen_at:
        destination_row(tx, post.destination).last_turn_at = tx.now
    if post.state not in (PostState.SENDING, PostState.HELD):
        move_post(tx, post, PostState.SENDING)
        post.admitted_at = tx.now
