"""Turning a finished video into a run, and changing what is said about it."""

from datetime import timedelta

from onetake.ledger.database import Transaction
from onetake.ledger.fingerprints import first_of, identity_of, lookalike
from onetake.ledger.journal import raise_alert, record, resolve_alerts
from onetake.ledger.tables import RunRow
from onetake.ledger.transitions import add_run, move_post, move_run, queue_posts
from onetake.model.errors import InputError
from onetake.model.metadata import Limits, Metadata
from onetake.model.names import file_run_id
from onetake.model.post import PostState, Route
from onetake.model.run import RunState
from onetake.model.video import MediaRef, Video
from onetake.model.watching import Extras

_APPROVE_WITHIN = timedelta(days=7)


def queue_file(
    tx: Transaction,
    file: MediaRef,
    metadata: Metadata,
    route: Route,
    *,
    stated: bool,
    extras: Extras | None,
) -> tuple[RunRow, list[str]]:
    """The video's run, and the posts that this request added to it."""
    identity = identity_of(tx, file.sha256)
    run_id = file_run_id(identity) + ("" if identity == first_of(tx, file.sha256) else "-vertical")
    if (run := tx.get(RunRow, run_id)) is None:
        run = _add_file_run(tx, RunRow(id=run_id, video=Video(file=file), details=metadata))
    elif stated:
        _apply_second_request(tx, run, as_first_read(run, metadata))
    if run.state.ended and not any(post.due or post.ticket for post in run.posts.values()):
        # Housekeeping may have removed the earlier copy, and nothing is using it.
        assert run.video
        run.video = run.video.model_copy(update={"file": file})
    if any(target.name not in run.posts for target in route.targets):
        _fit_text(tx, run, route.limits, metadata if stated else None)
    added = []
    if run.approve_by and not run.posts:
        earlier = run.route.targets if run.route else ()
        targets = {target.name: target for target in (*earlier, *route.targets)}
        run.route = Route(targets=tuple(targets.values()))
    else:
        added = queue_file_posts(tx, run, route)
    if extras:
        attach(tx, run, extras)
    return run, added


def queue_file_posts(tx: Transaction, run: RunRow, route: Route) -> list[str]:
    assert run.video
    added = [target.name for target in route.targets if target.name not in run.posts]
    queue_posts(tx, run, route)
    for target in route.targets:
        run.posts[target.name].watched &= target.watched
    for name in added:
        # So a destination takes one file of this video: not also a remux or a conversion.
        run.posts[name].sha256 = identity_of(tx, run.video.file.sha256)
    return added


def ask_approval(tx: Transaction, run: RunRow, reason: str) -> None:
    run.approve_by = tx.now + _APPROVE_WITHIN
    remedy = f"onetake approve {run.id}  # or reject"
    move_run(tx, run, RunState.AWAITING_APPROVAL, reason, remedy=remedy)


def attach(tx: Transaction, run: RunRow, extras: Extras) -> None:
    """Give the posts that are still to go a thumbnail and captions."""
    assert run.video
    if run.state is not RunState.PUBLISHED:
        found = {name: value for name, value in extras if value is not None}
        if (video := run.video.model_copy(update=found)) != run.video:
            run.video, run.updated_at = video, tx.now


def as_first_read(run: RunRow, metadata: Metadata) -> Metadata:
    """A release time that was still ahead when the run was taken in has not been missed."""
    assert run.details
    if metadata.missed_release and metadata.missed_release == run.details.publish_at:
        return metadata.released()
    return metadata


def more_restricted(new: Metadata, old: Metadata) -> bool:
    later = new.publish_at and (not old.publish_at or new.publish_at > old.publish_at)
    return bool(later) or (new.restricted and not old.restricted)


def amend(tx: Transaction, run: RunRow, metadata: Metadata) -> bool:
    """Accept new metadata if no upload has begun and it lifts no privacy or embargo."""
    assert run.details
    begun = any(
        post.receipt or post.open_sends or post.state is PostState.SENDING
        for post in run.posts.values()
    )
    old = run.details
    if old.publish_at and not old.embargoed(tx.now):
        old = old.model_copy(update={"publish_at": None})
    if begun or (more_restricted(old, metadata) and not _all_abandoned(run)):
        return False
    _replace(tx, run, metadata)
    return True


def release_late(tx: Transaction, run: RunRow) -> None:
    """Make public a video that stayed private because it came after its release time."""
    if not run.details or not run.details.missed_release:
        raise InputError(f"{run.id} did not miss a publishAt, so there is nothing to release.")
    posts = sorted(run.posts.values(), key=lambda post: post.announcement)
    if busy := [post.destination for post in posts if post.open_sends or post.admitted_at]:
        raise InputError(f"{run.id} is still being sent to {busy[0]}. Try again once it is there.")
    kept_back = [
        post
        for post in posts
        if (post.state is PostState.CANCELLED and (post.withheld or post.announcement))
        or (post.state is PostState.PUBLISHED and post.receipt and not post.receipt.public)
    ]
    run.details = run.details.released()
    record(tx, "file.released", "A person made it public.", run_id=run.id)
    _report_missed_release(tx, run)
    for post in kept_back:
        move_post(tx, post, PostState.QUEUED)


def _add_file_run(tx: Transaction, run: RunRow) -> RunRow:
    assert run.video and run.details
    earlier = lookalike(tx, identity_of(tx, run.video.file.sha256), run.details.title)
    run.state = RunState.AWAITING_APPROVAL if earlier else RunState.PUBLISHING
    add_run(tx, run)
    if earlier:
        reason = f"It has the title and length of {earlier.id}, and may be a new export."
        ask_approval(tx, run, reason)
    _report_missed_release(tx, run)
    return run


def _report_missed_release(tx: Transaction, run: RunRow) -> None:
    assert run.details
    # An alert about the run itself would close when the private upload ends the run.
    kind = f"stays_private:{run.id}"
    if warning := run.details.warning:
        text = f"{run.id} came too late. {warning}"
        raise_alert(tx, kind, text, f"onetake release {run.id}")
    else:
        resolve_alerts(tx, kinds=[kind])


def _apply_second_request(tx: Transaction, run: RunRow, metadata: Metadata) -> None:
    """A second request's metadata replaces the first only if every post was abandoned."""
    assert run.details
    if _all_abandoned(run):
        _replace(tx, run, metadata)
    elif (metadata.restricted and not run.details.restricted) or (
        metadata.publish_at and metadata.publish_at != run.details.publish_at
    ):
        raise InputError(
            f"This video is already {run.id}, without this privacy or embargo, and a run keeps "
            f"its first metadata. `onetake cancel {run.id}` stops what has not gone out."
        )


def _fit_text(tx: Transaction, run: RunRow, limits: Limits, stated: Metadata | None) -> None:
    """If an added destination would refuse the run's first text, use the new request's."""
    assert run.details
    if faults := limits.violations(run.details.title, run.details.description, run.details.tags):
        if stated is None:
            raise InputError(
                f"This video is already {run.id}, whose {'; '.join(faults)}. "
                "Give text that fits in a metadata file."
            )
        fields = ("title", "description", "tags", "localizations")
        run.details = run.details.model_copy(update={key: getattr(stated, key) for key in fields})
        record(tx, "metadata.replaced", stated.title, run_id=run.id)


def _all_abandoned(run: RunRow) -> bool:
    sent = any(post.receipt or post.open_sends for post in run.posts.values())
    abandoned = all(post.state.abandoned for post in run.posts.values())
    return run.state.ended and abandoned and not sent


def _replace(tx: Transaction, run: RunRow, metadata: Metadata) -> None:
    if metadata != run.details:
        record(tx, "metadata.replaced", metadata.title, run_id=run.id)
    run.details = metadata
    _report_missed_release(tx, run)
    for post in run.posts.values():
        post.ticket = None
        if post.withheld and not post.state.ended:
            move_post(tx, post, PostState.CANCELLED, f"The video is {metadata.privacy}.")
