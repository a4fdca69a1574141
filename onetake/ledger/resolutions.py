"""A person's word on a held post. `publishing/resolver.py` checks it with the platform first."""

from sqlalchemy import delete, select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import names_of
from onetake.ledger.evidence import overrule
from onetake.ledger.journal import record, wake
from onetake.ledger.posts import record_receipt, reset_looking, subject_of
from onetake.ledger.tables import REMOTE_ID, PostRow, ResultRow
from onetake.ledger.transitions import find_post, move_post
from onetake.model.errors import InputError
from onetake.model.gate import Rules
from onetake.model.names import PostRef
from onetake.model.post import Outcome, PostState


class Resolutions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def require_new_id(self, ref: PostRef, remote_id: str) -> None:
        with self._database.read() as tx:
            _require_new_id(tx, find_post(tx, ref), remote_id)

    def adopt(self, ref: PostRef, rules: Rules, posted: Outcome, *, by_hand: bool) -> None:
        """A person, or their last look, found the post. A person may correct their earlier word."""
        assert posted.receipt
        with self._database.write() as tx:
            post, receipt = find_post(tx, ref), posted.receipt
            _require_new_id(tx, post, receipt.remote_id)
            if post.by_hand:
                _take_back(tx, post)
            if not post.open_sends and post.state is not PostState.HELD:
                raise InputError(f"{ref.id} is {post.state}, so there is nothing to resolve.")
            ticket, steps = post.ticket, posted.follow_ups
            if receipt.earlier or not post.open_sends:
                receipt, steps = receipt.model_copy(update={"earlier": True}), ()
            record_receipt(tx, post, rules, receipt, steps)
            if by_hand:
                # The ticket stays, so that the looking can go on if this is taken back.
                post.by_hand, post.ticket = True, ticket
            wake(tx, ref.run_id)

    def take_back(self, ref: PostRef) -> bool:
        """Undo `resolve --posted`, which leaves the post held. False if there was none."""
        with self._database.write() as tx:
            if by_hand := (post := find_post(tx, ref)).by_hand:
                _take_back(tx, post)
            return by_hand

    def dismiss(self, ref: PostRef, *, last_send: int | None) -> None:
        """A person vouches that nothing is on the platform, which allows a new send."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            rejected_upload = post.receipt and post.state is PostState.FAILED
            if post.state is PostState.HELD and not post.open_sends:
                overrule(tx, post)
            elif not post.open_sends and not rejected_upload:
                raise InputError(f"{ref.id} is {post.state}, so there is nothing to resolve.")
            quiet_at = max((send.quiet_at for send in post.open_sends), default=tx.now)
            if quiet_at > tx.now or post.last_send != last_send:
                seconds = max((quiet_at - tx.now).total_seconds(), 0) + 1
                raise InputError(f"A send may still be under way. Try again in {seconds:.0f} s.")
            for send in post.open_sends:
                send.outcome = "dismissed"
            post.receipt = post.expires_at = None
            reset_looking(post)
            record(tx, "post.dismissed", run_id=ref.run_id, destination=ref.destination)
            if post.cancel_requested:
                move_post(tx, post, PostState.CANCELLED, "Cancelled, and nothing was posted.")
            else:
                move_post(tx, post, PostState.QUEUED)
            wake(tx, ref.run_id)


def _require_new_id(tx: Transaction, post: PostRow, remote_id: str) -> None:
    on_account = PostRow.destination.in_(names_of(tx, post.destination))
    others = select(PostRow.run_id).where(on_account, PostRow.sha256 != post.sha256)
    if owner := tx.scalar(others.where(REMOTE_ID == remote_id).limit(1)):  # noqa: SIM300
        raise InputError(f"{remote_id} is the post of {owner}. Give the ID of this run's post.")


def _take_back(tx: Transaction, post: PostRow) -> None:
    assert post.receipt
    remote_id = post.receipt.remote_id
    same = select(PostRow).filter_by(sha256=post.sha256, by_hand=False)
    on_account = PostRow.destination.in_(names_of(tx, post.destination))
    # Posts of the same video have copied the receipt.
    for twin in tx.scalars(same.where(on_account, REMOTE_ID == remote_id)).all():  # noqa: SIM300
        twin.receipt = None
        move_post(tx, twin, PostState.QUEUED)
        wake(tx, twin.run_id)
    for send in post.sends:
        send.outcome = None if send.outcome == "posted" else send.outcome
    post.receipt, post.by_hand, post.follow_ups = None, False, {}
    post.looked_enough = not (post.open_sends and post.ticket)
    tx.execute(delete(ResultRow).filter_by(**subject_of(post)))
    move_post(tx, post, PostState.HELD, f"{remote_id} was given by mistake. Check there.")
    wake(tx, post.run_id)
