"""Reads alerts as they stand now.

A row records that an incident began. Whether a destination's incident still holds, until when, and
what waits for it are read from the destination and its posts each time.
"""

import re
from collections.abc import Iterable

from sqlalchemy import func, select

from onetake.ledger.database import Transaction
from onetake.ledger.reasons import present_reason
from onetake.ledger.tables import AlertRow, DestinationRow, PostRow, RunRow
from onetake.model.journal import CAP, CLOSED, DERIVED, NEEDS_PERSON, Alert, run_name, utc_text
from onetake.model.post import PostState

UNSENT = (PostState.QUEUED, PostState.SENDING, PostState.DEFERRED)
"""The states in which a post waits for its destination."""
_FILE_ID = re.compile(r"\bfile-[0-9a-f]+")


def present(tx: Transaction, rows: Iterable[AlertRow]) -> list[Alert]:
    """Leaves out those that no longer hold."""
    return [alert for row in rows if (alert := _present(tx, row))]


def for_chat(tx: Transaction, row: AlertRow) -> Alert:
    """In its latest wording. Others may read the chat, so only a public file keeps its title."""
    alert = _present(tx, row) or Alert.model_validate(row, from_attributes=True)
    text = alert.text
    for run in tx.scalars(select(RunRow).where(RunRow.id.in_(_FILE_ID.findall(text)))):
        if run.details and not _is_public(tx, run):
            quoted = f'[“"]{re.escape(run.details.title)}[”"]'
            text = re.sub(quoted, "“…”", re.sub(rf"{quoted} \({run.id}\)", run.id, text))
    return alert.model_copy(update={"text": text})


def _is_public(tx: Transaction, run: RunRow) -> bool:
    """A file that states no privacy takes its destination's, which may be private."""
    assert run.details
    if run.details.restricted or run.details.embargoed(tx.now):
        return False
    return run.details.privacy == "public" or any(
        post.always_public or (post.receipt and post.receipt.public)
        for post in run.posts.values()
        if not post.announcement
    )


def _present(tx: Transaction, row: AlertRow) -> Alert | None:
    text: str | None = row.text
    if row.kind in DERIVED:
        text = None if row.dismissed else _about_destination(tx, row)
    elif row.kind == PostState.HELD and (post := _held_post(tx, row)):
        text = f"{_name(tx, post.run_id)} is held on {post.destination}. {present_reason(post)}"
    elif row.run_id and row.text.startswith(row.run_id):
        text = _name(tx, row.run_id) + row.text.removeprefix(row.run_id)
    if text is None:
        return None
    return Alert.model_validate(row, from_attributes=True).model_copy(update={"text": text})


def _held_post(tx: Transaction, row: AlertRow) -> PostRow | None:
    post = tx.get(PostRow, (row.run_id, row.destination))
    return post if post and post.state is PostState.HELD else None


def _about_destination(tx: Transaction, row: AlertRow) -> str | None:
    name, destination = row.destination, tx.get(DestinationRow, row.destination)
    waiting = select(PostRow).filter_by(destination=name).where(PostRow.state.in_(UNSENT))
    if row.kind == CAP:
        waiting = waiting.where(PostRow.backlog_seen_at.is_not(None))
    first = tx.scalar(waiting.order_by(PostRow.backlog_order).limit(1))
    if destination is None or first is None:
        return None
    more = (tx.scalar(waiting.with_only_columns(func.count())) or 1) - 1
    who = _name(tx, first.run_id) + (f" and {more} more wait" if more else " waits")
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


def _name(tx: Transaction, run_id: str) -> str:
    details = tx.scalar(select(RunRow.details).filter_by(id=run_id, pipeline=None))
    return run_name(run_id, details.title if details else None)
