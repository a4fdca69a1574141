"""What the accounts list that this ledger did not send, and what follows from it.

A ledger vouches for an account once it has heard from it in the ledger's present place. A new,
copied or restored one has not. See `publishing/witnesses.py` for the asking.
"""

import html
import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import false, func, select, update

from onetake.ledger.accounts import take_over_former_names
from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import EVERYWHERE, destination_row, destination_rows, names_of
from onetake.ledger.recovery import last_told_behind, pause_everywhere
from onetake.ledger.tables import REMOTE_ID, DestinationRow, PostRow, SendRow, UnknownPostRow
from onetake.ledger.transitions import find_post, move_post
from onetake.ledger.turns import stage_of
from onetake.model.names import PostRef, digest_of, marker
from onetake.model.post import PostState, Stage, Superseded
from onetake.model.publishing import Receipt, RecentPost
from onetake.model.value import Value

_FIRST_REACH = timedelta(days=90)
_OVERLAP = timedelta(hours=1)
"""A platform may list a post late, and its clock may differ."""
_LINK = re.compile(r"https?://\S+|(?<![\w-])[\w-]+\.[a-z]{2,}\S*", re.IGNORECASE)


class Standing(Value):
    vouched: bool
    heard_at: datetime | None
    """When it last answered, if it has since this process opened the ledger."""
    ask_from: datetime


class Evidence:
    def __init__(self, database: Database) -> None:
        self._database = database
        # While no process ran, the ledger may have been put back, or a copy of it may have run.
        self._opened_at = database.clock()

    def standing(self, name: str) -> Standing:
        with self._database.read() as tx:
            row = destination_rows(tx).get(name) or DestinationRow()
            heard_at = row.heard_at
            return Standing(
                vouched=row.place == tx.place(),
                heard_at=heard_at if heard_at and heard_at >= self._opened_at else None,
                ask_from=heard_at - _OVERLAP if heard_at else tx.now - _FIRST_REACH,
            )

    def fell_behind_since(self, moment: datetime) -> bool:
        with self._database.read() as tx:
            return (last_told_behind(tx) or moment) > moment

    def begin_asking(
        self, names: Collection[str], *, in_run: Collection[str], patience: timedelta
    ) -> list[str]:
        """Those that the caller must ask. Other callers wait for them, up to `patience`."""

        def begin(tx: Transaction) -> list[str]:
            due = [
                row
                for row in (destination_row(tx, name) for name in names)
                if not row.asked_at or row.asked_at < self._opened_at
                if row.name in in_run or row.place != tx.place()
            ]
            for row in due:
                row.asked_at, row.asking_until = tx.now, tx.now + patience
            return [row.name for row in due]

        return self._database.write_if_needed(begin)

    def being_asked(self, names: Collection[str]) -> list[str]:
        with self._database.read() as tx:
            busy = select(DestinationRow.name).where(DestinationRow.asking_until > tx.now)
            return list(tx.scalars(busy.where(DestinationRow.name.in_(names))))

    def record_silence(self, name: str) -> None:
        with self._database.write() as tx:
            row = destination_row(tx, name)
            row.asked_at, row.asking_until = tx.now, None

    def record_listing(
        self, name: str, listed: Sequence[RecentPost], configured: Collection[str]
    ) -> None:
        with self._database.write() as tx:
            row = destination_row(tx, name)
            if row.account and listed:
                if row.place != tx.place():
                    _recognise_former_names(tx, row, listed, configured)
                unknown = _keep_unknown(tx, row, listed)
                if row.place != tx.place():
                    pause_if_behind(tx, name, unknown)
            row.place, row.heard_at, row.asking_until = tx.place(), tx.now, None

    def compare(self, ref: PostRef, sha256: str, wording: str) -> Receipt | None:
        """The post, if it is provably there. If it may be, holds it and raises Superseded."""
        with self._database.read() as tx:
            if not matches(tx, find_post(tx, ref), wording):
                return None
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if not (found := matches(tx, post, wording)):
                return None
            if stage_of(post) is not Stage.UNSENT or post.open_sends:
                raise Superseded
            own = [each for each in found if each.account == _account(tx, post.destination)]
            seen = (own or found)[0].post
            if not all(each.reported for each in found):
                _pause(tx, seen)
            for each in own:
                if _proves(each.post, post, sha256):
                    return Receipt(remote_id=each.remote_id, url=each.post.url, earlier=True)
            for each in own:
                each.holds = post.run_id
            post.looked_enough = True
            if own:
                reason = f"The account has {_shown(seen)}, which may be this video."
            else:
                reason = f"This run seems to have gone out before, as {_shown(seen)}."
            move_post(tx, post, PostState.HELD, f"{reason} Nothing was sent or changed.")
        raise Superseded


def pause_if_behind(tx: Transaction, name: str, unknown: Sequence[UnknownPostRow]) -> None:
    """Pause if the account has a post by onetake that is newer than all that the ledger knows."""
    if destination_row(tx, EVERYWHERE).place == tx.place():
        # The owner has been told already.
        for each in unknown:
            each.reported = True
        return
    sends = select(func.max(SendRow.claimed_at)).where(SendRow.destination.in_(names_of(tx, name)))
    latest = tx.scalar(sends)
    for post in (each.post for each in unknown if each.marker):
        if not latest or not post.posted_at or post.posted_at > latest:
            _pause(tx, post)
            return


def matches(tx: Transaction, post: PostRow, wording: str) -> list[UnknownPostRow]:
    """Unknown posts with this run's marker on any account, or with its text on its own."""
    if post.overruled:
        return []
    names = names_of(tx, post.destination)
    # An announcement follows only a post that this ledger made, so no marker tells of it.
    alike = false() if post.announcement else UnknownPostRow.marker == marker(post.run_id)
    if (gist := _gist(wording)) and not _same_title_in_doubt(tx, post, names):
        account = UnknownPostRow.account == _account(tx, post.destination)
        alike |= account & (UnknownPostRow.gist == gist)
    found = tx.scalars(select(UnknownPostRow).where(alike)).all()
    # A post on this account may have been found since. One on another still tells of the run.
    known = _known_ids(tx, names, [each.remote_id for each in found]) if found else ()
    return [each for each in found if each.remote_id not in known]


def overrule(tx: Transaction, post: PostRow) -> None:
    """A person says that what was found is not this post."""
    post.overruled = True
    account = _account(tx, post.destination)
    held = update(UnknownPostRow).filter_by(account=account, holds=post.run_id)
    # Otherwise the same text would hold a recurring promo every day.
    tx.execute(held.values(gist=None))


def _proves(seen: RecentPost, post: PostRow, sha256: str) -> bool:
    return seen.marker == marker(post.run_id) and sha256.startswith(seen.digest or "none")


def _same_title_in_doubt(tx: Transaction, post: PostRow, names: Collection[str]) -> bool:
    """Another post of ours, whose reply has not come, would explain the text."""
    assert post.run.details
    sending = select(PostRow).where(PostRow.destination.in_(names), PostRow.run_id != post.run_id)
    others = tx.scalars(sending.join(PostRow.sends).where(SendRow.outcome.is_(None)))
    title = post.run.details.title
    return any(each.run.details and each.run.details.title == title for each in others)


def _keep_unknown(
    tx: Transaction, row: DestinationRow, listed: Sequence[RecentPost]
) -> list[UnknownPostRow]:
    """Returns those that are news."""
    names = names_of(tx, row.name)
    known = _known_ids(tx, names, [each.remote_id for each in listed])
    others = {each.remote_id: each for each in listed if each.remote_id not in known}
    stored = select(UnknownPostRow).filter_by(account=row.account)
    for old in tx.scalars(stored.where(UnknownPostRow.remote_id.in_(others))):
        # It may have been hidden or shown since.
        old.post = others.pop(old.remote_id).model_copy(update={"text": ""})
    runs: dict[str | None, str] = {}
    if any(each.marker for each in others.values()):
        ids = tx.scalars(select(PostRow.run_id).where(PostRow.destination.in_(names)))
        runs = {marker(run_id): run_id for run_id in ids}
    news = [
        UnknownPostRow(
            account=row.account,
            remote_id=each.remote_id,
            post=each.model_copy(update={"text": ""}),
            marker=each.marker,
            gist=_gist(each.text),
        )
        for each in others.values()
        if each.marker not in runs or not _is_ours(tx, runs[each.marker], names, each)
    ]
    tx.add_all(news)
    return news


def _is_ours(tx: Transaction, run_id: str, names: Collection[str], seen: RecentPost) -> bool:
    """It is an upload of ours that is under way, or one that a finished post left unfinished."""
    posts = select(PostRow).filter_by(run_id=run_id).where(PostRow.destination.in_(names))
    return any(
        post.receipt
        or ((post.ticket or {}).get("label") == seen.label if seen.label else post.sends)
        for post in tx.scalars(posts)
    )


def _recognise_former_names(
    tx: Transaction, row: DestinationRow, listed: Sequence[RecentPost], configured: Collection[str]
) -> None:
    """A name that was dropped before its account was recorded is known by its posts."""
    names = select(PostRow.destination).where(
        PostRow.destination.not_in(configured), REMOTE_ID.in_([each.remote_id for each in listed])
    )
    for name in tx.scalars(names.distinct()).all():
        former = destination_row(tx, name)
        former.account = former.account or row.account
    take_over_former_names(tx, row, configured)


def _known_ids(tx: Transaction, names: Collection[str], ids: Collection[str]) -> set[str]:
    return set(
        tx.scalars(select(REMOTE_ID).where(PostRow.destination.in_(names), REMOTE_ID.in_(ids)))
    )


def _account(tx: Transaction, name: str) -> str | None:
    row = destination_rows(tx).get(name)
    return row.account if row else None


def _pause(tx: Transaction, seen: RecentPost) -> None:
    cause = (
        f"This ledger has no record of {_shown(seen)}. It may be new, or an old copy, or another "
        "onetake may be posting there too"
    )
    pause_everywhere(tx, cause)
    tx.execute(update(UnknownPostRow).values(reported=True))


def _shown(seen: RecentPost) -> str:
    return seen.url or seen.remote_id


def _gist(text: str) -> str | None:
    """Stands for a text, whatever a platform does to its links, escapes and spacing."""
    words = _LINK.sub("", html.unescape(text)).strip()
    return digest_of(words) if words else None
