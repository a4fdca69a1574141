"""Turning a finished video into a run."""

from onetake.ledger.database import Transaction
from onetake.ledger.journal import record
from onetake.ledger.tables import ConversionRow, RunRow
from onetake.ledger.transitions import add_run, move_post, queue_posts
from onetake.model.errors import InputError
from onetake.model.metadata import Limits, Metadata
from onetake.model.names import file_run_id
from onetake.model.post import PostState, Route
from onetake.model.run import RunState
from onetake.model.video import MediaRef, Video


def queue_file(
    tx: Transaction, file: MediaRef, metadata: Metadata, route: Route, *, stated: bool
) -> tuple[RunRow, list[str]]:
    """The video's run, and the destinations that this request added to it."""
    conversion = tx.get(ConversionRow, file.sha256)
    identity = conversion.original if conversion else file.sha256
    run_id = file_run_id(identity) + ("-vertical" if conversion else "")
    video = Video(file=file)
    run = tx.get(RunRow, run_id) or add_run(
        tx, RunRow(id=run_id, state=RunState.PUBLISHING, video=video, details=metadata)
    )
    if stated:
        _apply_second_request(tx, run, metadata)
    if all(post.state.ended and not post.ticket for post in run.posts.values()):
        # Housekeeping may have removed the earlier copy, and nothing is using it.
        run.video = video
    added = [target.name for target in route.targets if target.name not in run.posts]
    if added:
        _fit_text(tx, run, route.limits, metadata if stated else None)
    queue_posts(tx, run, route)
    for name in added:
        # So a destination takes the original or its conversion, and never both.
        run.posts[name].sha256 = identity
    return run, added


def note_conversion(tx: Transaction, converted: str, original: str) -> None:
    earlier = tx.get(ConversionRow, original)
    tx.merge(ConversionRow(sha256=converted, original=earlier.original if earlier else original))
    tx.flush()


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
    if begun or (more_restricted(run.details, metadata) and not _all_abandoned(run)):
        return False
    _replace(tx, run, metadata)
    return True


def _apply_second_request(tx: Transaction, run: RunRow, metadata: Metadata) -> None:
    """A second request's metadata replaces the first only if every post was abandoned."""
    assert run.details
    if _all_abandoned(run):
        _replace(tx, run, metadata)
    elif (metadata.restricted and not run.details.restricted) or (
        metadata.publish_at and metadata.publish_at != run.details.publish_at
    ):
        raise InputError(
            f"These bytes are already {run.id}, without this privacy or embargo, and a run keeps "
            f"its first metadata. `onetake cancel {run.id}` stops what has not gone out."
        )


def _fit_text(tx: Transaction, run: RunRow, limits: Limits, stated: Metadata | None) -> None:
    """If an added destination would refuse the run's first text, use the new request's."""
    assert run.details
    if faults := limits.violations(run.details.title, run.details.description, run.details.tags):
        if stated is None:
            raise InputError(
                f"These bytes are already {run.id}, whose {'; '.join(faults)}. "
                "Give text that fits in a metadata file."
            )
        fields = ("title", "description", "tags", "localizations")
        run.details = run.details.model_copy(update={key: getattr(stated, key) for key in fields})
        record(tx, "metadata.replaced", stated.title, run_id=run.id)


def _all_abandoned(run: RunRow) -> bool:
    return all(
        post.state.abandoned and not post.receipt and not post.open_sends
        for post in run.posts.values()
    )


def _replace(tx: Transaction, run: RunRow, metadata: Metadata) -> None:
    if metadata != run.details:
        record(tx, "metadata.replaced", metadata.title, run_id=run.id)
    run.details = metadata
    for post in run.posts.values():
        post.ticket = None
        if post.withheld and not post.state.ended:
            move_post(tx, post, PostState.CANCELLED, f"The video is {metadata.privacy}.")
