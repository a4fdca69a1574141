"""Reads alerts as they stand now, for the owner or for a chat that others may read.

A row records that an incident began. Whether a destination's incident still holds, until when, and
what waits for it are read from the destination and its posts each time.
"""

from collections.abc import Callable, Iterable
from functools import partial

from sqlalchemy import func, select

from onetake.ledger.database import Transaction
from onetake.ledger.reasons import present_reason
from onetake.ledger.tables import AlertRow, DestinationRow, PostRow, RunRow
from onetake.model.journal import CAP, CLOSED, DERIVED, NEEDS_PERSON, Alert, run_name, utc_text
from onetake.model.post import PostState

UNSENT = (PostState.QUEUED, PostState.SENDING, PostState.DEFERRED)
"""The states in which a post waits for its destination."""

_Namer = Callable[[str], str]
"""Gives a run's ID the title that this reader may see."""


def present(tx: Transaction, rows: Iterable[AlertRow]) -> list[Alert]:
    """Leaves out those that no longer hold."""
    return [_alert(row, text) for row in rows if (text := _text(tx, row, partial(_name, tx)))]


def for_chat(tx: Transaction, row: AlertRow) -> Alert:
    """Gives only a public file's title, and nothing from a file that was set aside."""
    if row.kind.startswith("set_aside:"):
        text = "A file in a watched folder was set aside. `onetake status` says why."
        return _alert(row, text).model_copy(update={"remedy": "onetake status"})
    return _alert(row, _text(tx, row, partial(_public_name, tx)) or row.text)


def _alert(row: AlertRow, text: str) -> Alert:
    return Alert.model_validate(row, from_attributes=True).model_copy(update={"text": text})


def _name(tx: Transaction, run_id: str) -> str:
    details = tx.scalar(select(RunRow.details).filter_by(id=run_id, pipeline=None))
    return run_name(run_id, details.title if details else None)


def _public_name(tx: Transaction, run_id: str) -> str:
    run = tx.get(RunRow, run_id)
    return _name(tx, run_id) if run and _is_public(tx, run) else run_id


def _is_public(tx: Transaction, run: RunRow) -> bool:
    """A file that states no privacy takes its destination's, which may be private."""
    if not run.details or run.details.restricted or run.details.embargoed(tx.now):
        return False
    return run.details.privacy == "public" or any(
        post.always_public or (post.receipt and post.receipt.public)
        for post in run.posts.values()
        if not post.announcement
    )


def _text(tx: Transaction, row: AlertRow, named: _Namer) -> str | None:
    if row.kind in DERIVED:
        return None if row.dismissed else _about_destination(tx, row, named)
    if row.kind == PostState.HELD and (post := _held_post(tx, row)):
        return f"{named(post.run_id)} is held on {post.destination}. {present_reason(post)}"
    first_word, space, rest = row.text.partition(" ")
    return named(first_word) + space + rest


def _held_post(tx: Transaction, row: AlertRow) -> PostRow | None:
    post = tx.get(PostRow, (row.run_id, row.destination))
    return post if post and post.state is PostState.HELD else None


def _about_destination(tx: Transaction, row: AlertRow, named: _Namer) -> str | None:
    name, destination = row.destination, tx.get(DestinationRow, row.destination)
    waiting = select(PostRow).filter_by(destination=name).where(PostRow.state.in_(UNSENT))
    if row.kind == CAP:
        waiting = waiting.where(PostRow.backlog_seen_at.is_not(None))
    first = tx.scalar(waiting.order_by(PostRow.backlog_order).limit(1))
    if destination is None or first is None:
        return None
    more = (tx.scalar(waiting.with_only_columns(func.count())) or 1) - 1
    who = named(first.run_id) + (f" and {more} more wait" if more else " waits")
    reason, closed_until = destination.closed_reason, destination.closed_until
    if destination.needs_person:
        text = f"{name} is closed until someone mends it, and {who}. {reason}"
        return text if row.kind == NEEDS_PERSON else None
    if closed_until and closed_until > tx.now:
        text = f"{name} reopens at {utc_text(closed_until)}, and {who}. {reason}"
        return text if row.kind == CLOSED else None
    if row.kind == CAP and first.until and first.until > tx.now:
        return f"{name} takes no more until {utc_text(first.until)}, and {who}. {first.reason}"
    return None
