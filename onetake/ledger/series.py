"""Which series a part belongs to, and when its turn comes on a destination."""

import uuid
from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import select

from onetake.ledger.database import Transaction
from onetake.ledger.journal import raise_alert, resolve_alerts, wake
from onetake.ledger.tables import PartRow, PostRow, RunRow, WatchedFileRow
from onetake.model.gate import Obstacle
from onetake.model.post import PostState
from onetake.model.series import Part

_LONGEST_GAP = timedelta(days=45)
"""Between two parts of one series. It allows for a monthly one."""
_ONE_BATCH = timedelta(days=1)
_GRACE = timedelta(minutes=1)
"""Parts that are copied in together may land in any order."""


def add_part(
    tx: Transaction,
    run: RunRow,
    part: Part,
    *,
    folder: str | None = None,
    waits_on: Collection[str] = (),
    patience: timedelta = timedelta(0),
) -> None:
    if not run.posts:
        return  # It awaits approval, as a likely repeat of a part that has its place.
    series = _series_for(tx, run, part, folder)
    others = _parts(tx, series)
    later = [other for other in others if other.number > part.number]
    tx.add(
        PartRow(
            **dict(part),
            run=run,
            folder=folder,
            series=series,
            arrived_at=tx.now,
            late=any(other.run.state.ended for other in later),
            waits_on=tuple(waits_on),
            patience=patience.total_seconds(),
        )
    )
    resolve_alerts(tx, kinds=[_missing(series, part.number)])
    for other in later:
        if not other.run.state.ended:
            wake(tx, other.run_id)


def skip_wait(tx: Transaction, run: RunRow, destinations: Collection[str]) -> None:
    """Stop this part from waiting for earlier ones on these destinations."""
    for part in tx.scalars(select(PartRow).filter_by(run_id=run.id)):
        part.waits_on = tuple(name for name in part.waits_on if name not in destinations)


def earlier_part_wait(tx: Transaction, post: PostRow) -> Obstacle | None:
    # Once an upload has begun, waiting cannot change the order.
    if post.receipt or post.open_sends:
        return None
    for part in tx.scalars(select(PartRow).filter_by(run_id=post.run_id)).all():
        if post.destination in part.waits_on and (found := _waits(tx, part, post.destination)):
            return found
    return None


def wake_next_parts(tx: Transaction, post: PostRow) -> None:
    """This post has ended or is held back, which changes what later parts wait for."""
    if post.run.pipeline:
        return
    for part in tx.scalars(select(PartRow).filter_by(run_id=post.run_id)).all():
        for other in _parts(tx, part.series):
            later = other.run.posts.get(post.destination) if other.number > part.number else None
            if later and not _is_stopped(tx, later):
                wake(tx, other.run_id)
                break  # The rest wait for this one.


def file_hold(tx: Transaction, run_id: str) -> Obstacle | None:
    """The problem with a watched file that holds this run back, if there is one."""
    problem = tx.scalar(select(WatchedFileRow.problem).filter_by(run_id=run_id, holds=True))
    return Obstacle(kind="order", reason=problem, until=None) if problem else None


def _waits(tx: Transaction, part: PartRow, destination: str) -> Obstacle | None:
    patience = timedelta(seconds=part.patience)
    earlier = [other for other in _parts(tx, part.series) if other.number < part.number]
    missing = sorted({*range(1, part.number)} - {other.number for other in earlier})
    report_at = part.arrived_at + min(_GRACE, patience / 2)
    if missing and tx.now >= report_at:
        _report(tx, part, missing)
    if missing and tx.now < part.arrived_at + patience:
        reason = f"Waiting for part {missing[0]}, which is missing."
        until = report_at if tx.now < report_at else part.arrived_at + patience
        return Obstacle(kind="order", reason=reason, until=until)
    for other in reversed(earlier):
        post = other.run.posts.get(destination)
        if post is None or post.state in (PostState.PUBLISHED, PostState.CANCELLED):
            continue
        if _is_stopped(tx, post):
            # Time for a person to mend it and keep the order.
            until = max(post.updated_at, part.arrived_at) + patience
            if until > tx.now:
                reason = f"{_waiting_for(other)}, which is {post.state}."
                return Obstacle(kind="order", reason=reason, until=until)
        else:
            return Obstacle(kind="order", reason=f"{_waiting_for(other)}.", until=None)
    return None


def _is_stopped(tx: Transaction, post: PostRow) -> bool:
    return post.state.ended or post.state is PostState.HELD or bool(file_hold(tx, post.run_id))


def _report(tx: Transaction, part: PartRow, missing: Sequence[int]) -> None:
    deadline = part.arrived_at + timedelta(seconds=part.patience)
    wanted = ", ".join(f"part {number}" for number in missing)
    text = (
        f"{part.run_id} is missing {wanted} before it. "
        f"Part {part.number} waits until {deadline:%Y-%m-%d %H:%M %Z}, and then goes out anyway."
    )
    remedy = f'Put {wanted} in the watched folder "{part.folder}".'
    raise_alert(tx, _missing(part.series, missing[-1]), text, remedy)


def _series_for(tx: Transaction, run: RunRow, part: Part, folder: str | None) -> str:
    """The newest series of this name if it has room for the part, else a new one."""
    namesakes = [
        other
        for other in tx.scalars(select(PartRow).filter_by(name=part.name).order_by(PartRow.id))
        if other.arrived_at > tx.now - _LONGEST_GAP
        and _agree(other.folder, folder)
        and _agree(other.total, part.total)
    ]
    # In "Part 2 of 3: Rome", the last word may be the series or only this part.
    alike = [other for other in namesakes if not part.name and other.subtitle == part.subtitle]
    candidates = [_parts(tx, other.series) for other in (*alike[-1:], *namesakes[-1:])]
    for members in candidates:
        if all(
            other.number != part.number or other.run is run or _withdrawn(other.run)
            for other in members
        ):
            return members[0].series
    series = uuid.uuid4().hex[:8]
    for other in candidates[0] if candidates else ():
        if other.late and other.number < part.number and other.arrived_at > tx.now - _ONE_BATCH:
            # That part was filed as a late one of the old series, but belongs to the new.
            other.series = series
            for later in candidates[0]:
                if later.number > other.number and not later.run.state.ended:
                    wake(tx, later.run_id)
    return series


def _agree(one: object, another: object) -> bool:
    return one is None or another is None or one == another


def _withdrawn(run: RunRow) -> bool:
    """Nothing of it went out, so another file may take its number."""
    return all(post.state.abandoned for post in run.posts.values())


def _parts(tx: Transaction, series: str) -> list[PartRow]:
    """In order. Of two files with one number, the newer counts."""
    rows = tx.scalars(select(PartRow).filter_by(series=series).order_by(PartRow.number, PartRow.id))
    return list({row.number: row for row in rows}.values())


def _waiting_for(part: PartRow) -> str:
    return f"Waiting for part {part.number} ({part.run_id})"


def _missing(series: str, number: int) -> str:
    return f"missing_part:{series}/{number}"
