"""Whether a post may go on. The claim asks the same question, so the two cannot disagree."""

from datetime import datetime, timedelta

from sqlalchemy import bindparam, select

from onetake.ledger.approval import require_approval
from onetake.ledger.database import Transaction
from onetake.ledger.destinations import (
    availability,
    destination_row,
    names_of,
    paused,
    report_closure,
)
from onetake.ledger.journal import raise_alert
from onetake.ledger.retelling import told_by_another, withhold
from onetake.ledger.routes import PostRoute, approve_within
from onetake.ledger.series import earlier_part_wait, file_hold
from onetake.ledger.tables import PostRow
from onetake.ledger.transitions import move_post
from onetake.model.gate import Obstacle, Rules, obstacle
from onetake.model.journal import CAP
from onetake.model.post import PostState, PostStatus, Stage, Turn
from onetake.model.run import RunState

TIMEOUTS_IN_A_SEND = 4
"""One in which to begin, and one each to connect, write and read."""
GATED = (Stage.UNSENT, Stage.UPLOADED)
"""The stages whose next step can make a post public."""
_SAME_VIDEO = select(PostRow).where(
    PostRow.sha256 == bindparam("sha256"),
    PostRow.destination.in_(bindparam("names")),
    (PostRow.run_id != bindparam("run_id")) | (PostRow.destination != bindparam("destination")),
)


def stage_of(post: PostRow) -> Stage:
    if not post.due:
        return Stage.DONE
    if post.state is PostState.PUBLISHED:
        return Stage.SIDE_STEPS
    if post.state is PostState.CANCELLED:
        return Stage.CANCELLED_LATE
    if post.open_sends and not post.resumable:
        return Stage.IN_DOUBT
    return Stage.UPLOADED if post.receipt else Stage.UNSENT


def status_of(post: PostRow) -> PostStatus:
    url = post.receipt.url if post.receipt else None
    return PostStatus(state=post.state, reason=post.reason, until=post.until, url=url)


def take_turn(tx: Transaction, post: PostRow, rules: Rules) -> Turn:
    """Writes only at a gated stage, where it admits the post, defers it or ends it."""
    if stage_of(post) in GATED and not post.announcement and not post.cancel_requested:
        require_approval(tx, post.run, approve_within(post.run, rules))
    opens = _pass_gate(tx, post, rules) if stage_of(post) in GATED else tx.now
    stage, side_step = stage_of(post), ""
    if stage is Stage.SIDE_STEPS:
        opens, side_step = min(
            (
                (each.until or tx.now, name)
                for name, each in post.follow_ups.items()
                if each.state == "pending"
            ),
            key=lambda pending: pending[0],
        )
        opens = None if rules.hold or paused(tx, post.destination) else opens
    elif stage is Stage.CANCELLED_LATE:
        opens = post.updated_at + TIMEOUTS_IN_A_SEND * rules.request_timeout
    return Turn(
        status=status_of(post),
        stage=stage,
        wait="until woken" if opens is None else max(opens - tx.now, timedelta(0)) or None,
        side_step=side_step,
        in_doubt=bool(post.open_sends),
    )


def _pass_gate(tx: Transaction, post: PostRow, rules: Rules) -> datetime | None:
    """Returns when to ask again: now if it need not wait, and None if only a wake-up can help."""
    unclaimed = not post.receipt and not post.open_sends
    is_file = post.run.pipeline is None
    expiry = post.expires_at if unclaimed else None
    twin = _twin(tx, post) if unclaimed else None
    route = PostRoute(tx, post, rules)

    def wait(until: datetime | None) -> datetime | None:
        soonest = min(filter(None, (until, expiry)), default=None)
        return soonest and max(soonest, tx.now + timedelta(milliseconds=1))

    if post.cancel_requested:
        move_post(tx, post, PostState.CANCELLED, "Cancelled while it was being sent.")
    elif not rules.hold and route.no_longer_listed():
        route.cancel_unlisted()
    elif twin and twin.state is PostState.PUBLISHED:
        post.receipt = twin.receipt
        move_post(tx, post, PostState.PUBLISHED, f"The same video went out as {twin.run_id}.")
    elif twin and twin.state.abandoned:
        reason = f"{twin.run_id} has already sent the same video. Retry that run first."
        move_post(tx, post, PostState.FAILED, reason)
    elif unclaimed and not twin and (earlier := told_by_another(tx, post)):
        withhold(tx, post, earlier)
    elif unclaimed and not rules.can_look_up and _announces_a_copied_claim(tx, post):
        post.looked_enough = True
        reason = "This ledger is a copy, and its original may have announced this. Check there."
        move_post(tx, post, PostState.HELD, reason)
    elif expiry and expiry <= tx.now:
        reason = f"It could not be sent in time. {post.reason or ''}".strip()
        move_post(tx, post, PostState.EXPIRED, reason)
    elif twin:
        brief = twin.state is PostState.SENDING
        state = PostState.QUEUED if brief else PostState.DEFERRED
        move_post(tx, post, state, f"{twin.run_id} is sending the same video.")
        return wait(tx.now + (rules.first_look if brief else rules.probe_interval))
    elif found := (
        _held_by_settings(post, rules)
        or route.unsettled_rename
        or (is_file and file_hold(tx, post.run_id))
        or _embargo(tx, post, rules)
        or (is_file and earlier_part_wait(tx, post))
        or _obstacle(tx, post, rules)
    ):
        _defer(tx, post, found)
        return wait(found.until)
    else:
        _admit(tx, post)
    return tx.now


def _twin(tx: Transaction, post: PostRow) -> PostRow | None:
    """Another post of the same video, which has reached this account or may have."""
    own = {"sha256": post.sha256, "run_id": post.run_id, "destination": post.destination}
    others = tx.scalars(_SAME_VIDEO, own | {"names": names_of(tx, post.destination)}).all()
    return next((other for other in others if other.receipt or other.open_sends), None)


def _announces_a_copied_claim(tx: Transaction, post: PostRow) -> bool:
    if not post.announcement or post.overruled:
        return False
    sends = (send for each in post.run.posts.values() for send in each.sends)
    places = {send.place for send in sends if send.outcome in (None, "posted")}
    return bool(places - {None, tx.place()})


def _held_by_settings(post: PostRow, rules: Rules) -> Obstacle | None:
    if rules.hold:
        return Obstacle(kind="paused", reason=rules.hold, until=None)
    if post.run.state is RunState.AWAITING_APPROVAL and not post.announcement:
        return Obstacle(kind="order", reason="Awaiting approval.", until=post.run.approve_by)
    return None


def _embargo(tx: Transaction, post: PostRow, rules: Rules) -> Obstacle | None:
    metadata = post.run.details
    if metadata and metadata.embargoed(tx.now) and not rules.stages_privately:
        return Obstacle(kind="embargo", reason="Under embargo.", until=metadata.publish_at)
    return None


def _obstacle(tx: Transaction, post: PostRow, rules: Rules) -> Obstacle | None:
    if post.spaced and not (post.admitted_at or post.receipt or post.open_sends):
        post.backlog_seen_at = post.backlog_seen_at or tx.now
    found = obstacle(availability(tx, post, rules), rules, tx.now)
    if found and not post.backlog_seen_at:
        # It joins the backlog now, so its time must allow for those ahead of it.
        post.backlog_seen_at = tx.now
        return obstacle(availability(tx, post, rules), rules, tx.now)
    return found


def _defer(tx: Transaction, post: PostRow, found: Obstacle) -> None:
    name = post.destination
    move_post(tx, post, PostState.DEFERRED, found.reason, found.until)
    post.backlog_seen_at = (post.backlog_seen_at or tx.now) if found.joins_backlog else None
    if found.kind == "closed":
        report_closure(tx, post)
    elif found.kind == "cap":
        text = f"{name} takes no more for now. {found.reason}"
        raise_alert(tx, CAP, text, "onetake status", destination=name)


def _admit(tx: Transaction, post: PostRow) -> None:
    if post.backlog_seen_at:
        destination_row(tx, post.destination).last_turn_at = tx.now
    if post.state not in (PostState.SENDING, PostState.HELD):
        move_post(tx, post, PostState.SENDING)
        post.admitted_at = tx.now
