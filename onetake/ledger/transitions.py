"""The only code that changes a run's or a post's state.

Each change brings its event and its alert, and leaves the run consistent with its posts.
"""

from datetime import datetime
from typing import TypeVar

from sqlalchemy.orm import joinedload

from onetake.ledger.database import Transaction
from onetake.ledger.destinations import wake_next_in_backlog
from onetake.ledger.journal import raise_alert, record, resolve_alerts, resolve_if_none_waits
from onetake.ledger.reasons import present_reason
from onetake.ledger.series import wake_next_parts
from onetake.ledger.tables import PostRow, RunRow
from onetake.model.errors import InputError
from onetake.model.names import PostRef
from onetake.model.post import FollowUp, Post, PostState, Route
from onetake.model.run import Outline, Run, RunState, state_of_posts

Shape = TypeVar("Shape", bound=Outline)

_POST_REMEDIES = {
    PostState.FAILED: "onetake retry {run}",
    PostState.EXPIRED: "onetake retry {run}",
    PostState.HELD: "onetake resolve {run} {destination} --posted REMOTE_ID  # or --not-posted",
}
_WITH_RUN = (joinedload(PostRow.run), joinedload(PostRow.sends))


class NotInLedger(InputError):
    """It is never retried, so it ends a workflow that remembers more than the ledger holds."""


def find_run(tx: Transaction, run_id: str) -> RunRow:
    if (run := tx.get(RunRow, run_id)) is None:
        raise NotInLedger(f'There is no run "{run_id}". `onetake status` lists them.')
    return run


def find_post(tx: Transaction, ref: PostRef) -> PostRow:
    if (post := tx.get(PostRow, (ref.run_id, ref.destination), options=_WITH_RUN)) is None:
        raise NotInLedger(f'{find_run(tx, ref.run_id).id} has no post for "{ref.destination}".')
    return post


def find_side_step(post: PostRow, name: str) -> FollowUp:
    if name not in post.follow_ups:
        raise NotInLedger(f'{post.run_id} has no step "{name}" on {post.destination}.')
    return post.follow_ups[name]


def snapshot(run: RunRow) -> Run:
    return _read(run, Run)


def outline(run: RunRow) -> Outline:
    return _read(run, Outline)


def _read(run: RunRow, shape: type[Shape]) -> Shape:
    # SQLAlchemy keeps the name `metadata` for itself.
    fields = {name: getattr(run, name) for name in shape.model_fields} | {"metadata": run.details}
    fields["posts"] = {name: _view(post) for name, post in run.posts.items()}
    return shape.model_validate(fields, from_attributes=True)


def add_run(tx: Transaction, run: RunRow) -> RunRow:
    run.created_at = run.updated_at = tx.now
    tx.add(run)
    tx.flush()
    record(tx, f"run.{run.state}", run_id=run.id)
    return run


def move_run(
    tx: Transaction, run: RunRow, state: RunState, reason: str | None = None, *, remedy: str = ""
) -> None:
    """A remedy makes the change an alert."""
    if state is not run.state:
        resolve_alerts(tx, run_id=run.id)
        record(tx, f"run.{state}", reason or "", run_id=run.id)
    run.state, run.reason, run.updated_at = state, reason, tx.now
    run.bad_input = run.fired_late = False
    if remedy:
        text = f"{run.id} is {state.replace('_', ' ')}. {reason}"
        raise_alert(tx, state, text, remedy, run_id=run.id)


def queue_posts(tx: Transaction, run: RunRow, route: Route) -> None:
    """Add a post for each of the route's destinations that the run lacks."""
    assert run.video and run.details
    # In a backlog the newest slot goes first, then files in the order they came.
    order = -tx.now.timestamp() if run.pipeline else tx.now.timestamp()
    added = [target for target in route.targets if target.name not in run.posts]
    for target in added:
        expiry = None if target.announces else route.expire_after
        run.posts[target.name] = PostRow(
            destination=target.name,
            sha256=run.video.file.sha256,
            announcement=target.announces,
            always_public=target.always_public,
            watched=target.watched,
            state=PostState.QUEUED,
            expires_at=tx.now + expiry if expiry else None,
            backlog_order=order,
            updated_at=tx.now,
        )
        record(tx, "post.queued", run_id=run.id, destination=target.name)
    tx.flush()
    for target in added:
        if (post := run.posts[target.name]).withheld:
            _change(tx, post, PostState.CANCELLED, f"The video is {run.details.privacy}.")
    settle(tx, run)


def move_post(
    tx: Transaction,
    post: PostRow,
    state: PostState,
    reason: str | None = None,
    until: datetime | None = None,
) -> None:
    newly_published = state is PostState.PUBLISHED and post.state is not state
    if _change(tx, post, state, reason, until):
        if newly_published:
            _add_link_to_announcements(post)
        settle(tx, post.run)


def cancel_posts(tx: Transaction, run: RunRow, reason: str, only: str | None = None) -> None:
    for post in sorted(run.posts.values(), key=lambda post: not post.announcement):
        if only not in (None, post.destination):
            continue
        if post.open_sends:
            # A request that has left cannot be called back, so the looking goes on.
            if not post.cancel_requested and not post.state.ended:
                subject = {"run_id": run.id, "destination": post.destination}
                record(tx, "post.cancel_requested", reason, **subject)
                run.updated_at = tx.now
            post.cancel_requested = True
        elif not post.state.ended:
            move_post(tx, post, PostState.CANCELLED, reason)


def settle(tx: Transaction, run: RunRow) -> None:
    """Derive the run's state, and which posts have work, from its posts."""
    videos = [_view(post) for post in run.posts.values() if not post.announcement]
    state = state_of_posts([post.state for post in videos])
    if state is RunState.CANCELLED and run.repeats:
        state = RunState.SKIPPED
    # A folder has no link, so it is announced only when no link will come.
    news = (post for post in videos if post.receipt and not post.receipt.earlier)
    worth_announcing = any(post.link or (post.live and state.ended) for post in news)
    for post in run.posts.values():
        waits_for_news = (
            post.announcement and post.state is PostState.QUEUED and not worth_announcing
        )
        if waits_for_news and state.ended:
            _change(tx, post, PostState.CANCELLED, "Nothing public to announce.")
        post.due = not waits_for_news and _has_work(post)
    if run.state is RunState.AWAITING_APPROVAL:
        if not state.ended:
            return
        # It was never approved, so a retry asks again.
        run.approve_by = None
    troubles = [f"{post.destination}: {post.reason}" for post in videos if post.state.abandoned]
    move_run(tx, run, state, " ".join(troubles) or None)


def _view(post: PostRow) -> Post:
    # Read here, since pydantic would turn a database's failure into a ValidationError.
    fields = {name: getattr(post, name) for name in Post.model_fields}
    return Post(**fields | {"reason": present_reason(post)})


def _has_work(post: PostRow) -> bool:
    if post.state is PostState.PUBLISHED:
        return any(each.state == "pending" for each in post.follow_ups.values())
    if post.state is PostState.CANCELLED:
        # A request may have been on its way, so one that has reached its platform gets a last look.
        return bool(post.receipt or post.open_sends) and not post.looked_enough
    return not post.state.ended and not post.looked_enough


def _change(
    tx: Transaction,
    post: PostRow,
    state: PostState,
    reason: str | None,
    until: datetime | None = None,
) -> bool:
    post.until = until
    if state is not PostState.SENDING:
        post.admitted_at = None
    if state is not PostState.DEFERRED:
        post.backlog_seen_at = None
    if (state, reason) == (post.state, post.reason):
        return False
    run_id, destination = post.run_id, post.destination
    if state is not post.state:
        record(tx, f"post.{state}", reason or "", run_id=run_id, destination=destination)
        # An outage is one incident, however often its post goes back and forth.
        over = None if state.ended else [*_POST_REMEDIES]
        resolve_alerts(tx, run_id=run_id, destination=destination, kinds=over)
    makes_way = state is not post.state and (state.ended or state is PostState.HELD)
    post.state, post.reason, post.updated_at = state, reason, tx.now
    if makes_way:
        wake_next_in_backlog(tx, destination)
        wake_next_parts(tx, post)
    if state.ended:
        resolve_if_none_waits(tx, destination)
    if remedy := _POST_REMEDIES.get(state):
        text = f"{run_id} is {state} on {destination}. {reason}"
        remedy = remedy.format(run=run_id, destination=destination)
        raise_alert(tx, state, text, remedy, run_id=run_id, destination=destination)
    return True


def _add_link_to_announcements(post: PostRow) -> None:
    if not _view(post).link:
        return
    for other in post.run.posts.values():
        # One that is not claimed yet reads the links when it is.
        if other.announcement and other.sends:
            other.follow_ups = {**other.follow_ups, f"link to {post.destination}": FollowUp()}
