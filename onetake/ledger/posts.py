"""Claims and outcomes of posts. `publishing/sender.py` makes the requests between them."""

from datetime import datetime, timedelta

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import close, note_success
from onetake.ledger.journal import raise_alert, record, resolve_alerts, wake
from onetake.ledger.tables import PostRow, SendRow
from onetake.ledger.transitions import find_post, find_side_step, move_post, outline, settle
from onetake.ledger.turns import TIMEOUTS_IN_A_SEND, status_of, take_turn
from onetake.model.gate import Rules
from onetake.model.names import PostRef
from onetake.model.post import FollowUp, Outcome, PostState, PostStatus, Stage, Superseded, Turn
from onetake.model.publishing import Receipt, Ticket
from onetake.model.run import Outline
from onetake.model.value import Value


class Claim(Value):
    send_id: int
    begin_by: datetime
    """A sender that stalls past this gives the claim back, since a person may have overruled it."""
    run: Outline


class Posts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def status(self, ref: PostRef) -> PostStatus:
        with self._database.read() as tx:
            return status_of(find_post(tx, ref))

    def run_of(self, ref: PostRef) -> Outline:
        with self._database.read() as tx:
            return outline(find_post(tx, ref).run)

    def take_turn(self, ref: PostRef, rules: Rules) -> Turn:
        """Admit the post, or record why it waits. Takes the write lock only for that."""
        return self._database.write_if_needed(lambda tx: take_turn(tx, find_post(tx, ref), rules))

    def keep_ticket(self, ref: PostRef, rules: Rules, old: Ticket | None, new: Ticket) -> None:
        """Compare-and-set. Raises Superseded if it lost, or if the upload should not go on."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            kept = post.ticket == old and not post.open_sends and not post.receipt
            if kept:
                post.ticket = new
            if kept and take_turn(tx, post, rules).allows(Stage.UNSENT):
                return
        raise Superseded

    def keep_receipt(self, ref: PostRef, old: Receipt, new: Receipt) -> None:
        """Compare-and-set. Raises Superseded if it lost."""
        with self._database.write() as tx:
            if (post := find_post(tx, ref)).receipt != old:
                raise Superseded
            post.receipt = new

    def claim(self, ref: PostRef, rules: Rules, ticket: Ticket) -> Claim:
        """Take the right to send once. The pause, the caps and the claim are one transaction."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.ticket == ticket and take_turn(tx, post, rules).allows(Stage.UNSENT):
                quiet_at = tx.now + TIMEOUTS_IN_A_SEND * rules.request_timeout
                send = SendRow(claimed_at=tx.now, quiet_at=quiet_at, place=tx.place())
                post.sends.append(send)
                post.resumable = False
                record(tx, "post.claimed", run_id=ref.run_id, destination=ref.destination)
                tx.flush()
                begin_by = tx.now + rules.request_timeout
                return Claim(send_id=send.id, begin_by=begin_by, run=outline(post.run))
        raise Superseded

    def record(self, ref: PostRef, rules: Rules, outcome: Outcome) -> None:
        """Safe to repeat, and to call from an attempt that was long since replaced."""
        with self._database.write() as tx:
            _record(tx, find_post(tx, ref), rules, outcome)

    def record_miss(self, ref: PostRef, miss: Outcome) -> bool:
        """A look found no post. False if the post was settled or claimed again meanwhile."""

        def note(tx: Transaction) -> bool:
            if current := _still_missing(post := find_post(tx, ref), miss):
                post.resumable = miss.kind == "resumable"
            return current

        return self._database.write_if_needed(note)

    def record_absence(self, ref: PostRef, *, last_send: int | None) -> bool:
        """The platform ruled out a post, which allows a new send. False while one is under way."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            missing = _still_missing(post, Outcome(kind="absent", send_id=last_send))
            if not missing or any(send.quiet_at > tx.now for send in post.open_sends):
                return False
            for send in post.open_sends:
                send.outcome = "no effect"
            reset_looking(post)
            move_post(tx, post, PostState.QUEUED, "The platform says that nothing was posted.")
            wake(tx, ref.run_id)
            return True

    def hold(self, ref: PostRef, miss: Outcome, *, stop_looking: bool) -> PostStatus:
        """Looking has not settled it, so a person is asked to."""
        reason = "It may have been posted. Check there. Until that is ruled out, it is not resent."
        reason += f" The last look failed: {miss.reason}" if miss.kind == "no answer" else ""
        with self._database.write() as tx:
            if _still_missing(post := find_post(tx, ref), miss):
                post.looked_enough = stop_looking
                move_post(tx, post, PostState.HELD, reason)
                settle(tx, post.run)
            return status_of(post)

    def record_last_look(self, ref: PostRef, *, answered: bool) -> None:
        """End the looking for a cancelled post."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.state is not PostState.CANCELLED:
                return
            post.looked_enough = True
            if not answered:
                text = f"{ref.run_id} was cancelled, but may be on {ref.destination}. Check there."
                remedy = f"onetake status {ref.run_id}"
                raise_alert(tx, "unconfirmed", text, remedy, **subject_of(post))
            settle(tx, post.run)

    def record_release(self, ref: PostRef, receipt: Receipt) -> None:
        with self._database.write() as tx:
            post = find_post(tx, ref)
            _wake_if_unexpected(tx, post)
            post.receipt = receipt
            _publish(tx, post)

    def record_processing(self, ref: PostRef, reason: str, wait: timedelta | None) -> PostStatus:
        """A wait that is given is shown as the post's `until`."""
        with self._database.write() as tx:
            if _processing(post := find_post(tx, ref)):
                move_post(tx, post, PostState.SENDING, reason, tx.now + wait if wait else None)
                post.run.updated_at = tx.now
            return status_of(post)

    def fail_processing(self, ref: PostRef, reason: str) -> None:
        with self._database.write() as tx:
            if _processing(post := find_post(tx, ref)):
                move_post(tx, post, PostState.FAILED, f"{reason} It took too long.")

    def record_outage(
        self, ref: PostRef, reason: str, wait: timedelta, *, alert: bool
    ) -> PostStatus:
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if not post.state.ended and post.state is not PostState.HELD:
                move_post(tx, post, PostState.DEFERRED, reason, tx.now + wait)
            if alert and not post.state.ended:
                text = f"{ref.run_id} keeps failing on {ref.destination}, and waits. {reason}"
                raise_alert(tx, "outage", text, "onetake doctor", **subject_of(post))
            return status_of(post)

    def claim_follow_up(self, ref: PostRef, name: str) -> bool:
        """Take the right to make a side step's request once."""
        with self._database.write() as tx:
            step = find_side_step(post := find_post(tx, ref), name)
            if won := step.state == "pending" and not step.claimed_at:
                _set_follow_up(post, name, FollowUp(claimed_at=tx.now))
            return won

    def give_back_follow_up(self, ref: PostRef, name: str) -> None:
        """The claimed request had no effect."""
        with self._database.write() as tx:
            step = find_side_step(post := find_post(tx, ref), name)
            _set_follow_up(post, name, step.model_copy(update={"claimed_at": None}))

    def record_follow_up(self, ref: PostRef, name: str, result: FollowUp) -> None:
        with self._database.write() as tx:
            step = find_side_step(post := find_post(tx, ref), name)
            if step.state == "done":
                return
            _set_follow_up(post, name, result.model_copy(update={"claimed_at": step.claimed_at}))
            text = f"{name}: {result.reason or result.state}"
            record(tx, "post.follow_up", text, run_id=ref.run_id, destination=ref.destination)
            if not any(each.unconfirmed for each in post.follow_ups.values()):
                resolve_alerts(tx, **subject_of(post), kinds=["side_step"])
            elif result.state == "failed":
                text = f"{ref.run_id} is on {ref.destination}, but may lack its {text}"
                remedy = f"onetake retry {ref.run_id}  # if it is not there"
                raise_alert(tx, "side_step", text, remedy, **subject_of(post))
            settle(tx, post.run)


def _record(tx: Transaction, post: PostRow, rules: Rules, outcome: Outcome) -> None:
    send = next((send for send in post.sends if send.id == outcome.send_id), None)
    if outcome.receipt:
        record_receipt(tx, post, rules, outcome.receipt, outcome.follow_ups)
        if send:
            send.outcome = "posted"
        return
    if send:
        if send.outcome:
            return
        if outcome.kind == "unknown":
            # The platform may still be working on a request that its client gave up on.
            send.quiet_at = tx.now + rules.request_timeout
            record(tx, "post.unknown", outcome.reason, **subject_of(post))
            return
        send.outcome = "no effect"
    if outcome.kind in ("deferred", "needs person"):
        until = outcome.until or tx.now + rules.probe_interval
        close(tx, post, outcome, max(until, tx.now + rules.first_look))
    if post.open_sends and not send:
        # Back to looking, which slows down and ends in a hold. Resuming would fail again at once.
        post.resumable = False
        return
    if post.state.ended:
        return
    if outcome.kind == "refused" and not post.open_sends:
        move_post(tx, post, PostState.FAILED, outcome.reason)
    elif send and not post.open_sends:
        reset_looking(post)
        if post.state is PostState.HELD:
            move_post(tx, post, PostState.QUEUED)
            wake(tx, post.run_id)


def record_receipt(
    tx: Transaction, post: PostRow, rules: Rules, receipt: Receipt, follow_ups: tuple[str, ...]
) -> None:
    if post.receipt:
        if post.receipt.remote_id != receipt.remote_id:
            text = f"{post.run_id} reached {post.destination} again, as {receipt.remote_id}."
            raise_alert(tx, "duplicate", text, f"onetake status {post.run_id}", **subject_of(post))
        return
    _wake_if_unexpected(tx, post)
    for send in post.open_sends:
        send.outcome = "posted"
    post.receipt, post.ticket = receipt, None
    post.follow_ups = {**dict.fromkeys(follow_ups, FollowUp()), **post.follow_ups}
    reset_looking(post)
    if receipt.earlier or not rules.stages_privately:
        _publish(tx, post)
    elif not post.state.abandoned:
        move_post(tx, post, PostState.SENDING, "Uploaded, and not yet visible.")
        post.admitted_at = tx.now


def _set_follow_up(post: PostRow, name: str, step: FollowUp) -> None:
    post.follow_ups = {**post.follow_ups, name: step}


def _publish(tx: Transaction, post: PostRow) -> None:
    move_post(tx, post, PostState.PUBLISHED)
    note_success(tx, post.destination)


def _wake_if_unexpected(tx: Transaction, post: PostRow) -> None:
    """An older attempt may report success while the post's workflow sleeps, or after its end."""
    if post.state is not PostState.SENDING:
        wake(tx, post.run_id)


def _still_missing(post: PostRow, miss: Outcome) -> bool:
    # A look that began before the newest claim says nothing about it.
    return bool(post.open_sends) and not post.state.ended and post.last_send == miss.send_id


def _processing(post: PostRow) -> bool:
    return post.state is PostState.SENDING and not post.open_sends


def reset_looking(post: PostRow) -> None:
    post.resumable = post.looked_enough = False


def subject_of(post: PostRow) -> dict[str, str]:
    return {"run_id": post.run_id, "destination": post.destination}
