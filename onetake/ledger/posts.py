"""The ledger's half of the claim protocol."""

from datetime import datetime, timedelta

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import close, note_success
from onetake.ledger.journal import raise_alert, record, wake
from onetake.ledger.steps import TIMEOUTS_IN_A_SEND, next_step
from onetake.ledger.tables import PostRow, SendRow
from onetake.ledger.transitions import find_post, move_post, settle, snapshot
from onetake.model.errors import InputError
from onetake.model.gate import Rules
from onetake.model.names import PostRef
from onetake.model.post import Action, FollowUp, Outcome, PostState, Step, Superseded
from onetake.model.publishing import Receipt, Ticket
from onetake.model.run import Run
from onetake.model.value import Value

_LONGEST_LOOK_INTERVAL = timedelta(hours=6)
_SETBACKS_BEFORE_ALERT = 3
_SLOW_PROCESSING = timedelta(minutes=10)


class Claim(Value):
    send_id: int
    begin_by: datetime
    """A sender that stalls past this gives the claim back, since a person may have overruled it."""
    run: Run


class Posts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next_step(self, ref: PostRef, rules: Rules) -> Step:
        with self._database.write() as tx:
            return next_step(tx, find_post(tx, ref), rules)

    def keep_ticket(self, ref: PostRef, rules: Rules, old: Ticket | None, new: Ticket) -> None:
        """Compare-and-set. Raises Superseded if it lost, or if the upload should not go on."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            kept = post.ticket == old and not post.open_sends and not post.receipt
            if kept:
                post.ticket = new
            if kept and next_step(tx, post, rules).action is Action.SEND:
                return
        raise Superseded

    def claim(self, ref: PostRef, rules: Rules, ticket: Ticket) -> Claim:
        """Take the right to send once. The pause, the caps and the claim are one transaction."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.ticket == ticket and next_step(tx, post, rules).action is Action.SEND:
                quiet_at = tx.now + TIMEOUTS_IN_A_SEND * rules.request_timeout
                post.sends.append(send := SendRow(claimed_at=tx.now, quiet_at=quiet_at))
                post.resumable = False
                record(tx, "post.claimed", run_id=ref.run_id, destination=ref.destination)
                tx.flush()
                begin_by = tx.now + rules.request_timeout
                return Claim(send_id=send.id, begin_by=begin_by, run=snapshot(post.run))
        raise Superseded

    def record(self, ref: PostRef, rules: Rules, outcome: Outcome) -> None:
        """Safe to repeat, and to call from an attempt that was long since replaced."""
        with self._database.write() as tx:
            _record(tx, find_post(tx, ref), rules, outcome)

    def record_miss(
        self,
        ref: PostRef,
        rules: Rules,
        *,
        resumable: bool,
        last_send: int | None,
        trouble: str | None = None,
    ) -> None:
        """A look found no post. Look again later, and hold the post once that is overdue."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            # A look that began before the newest claim says nothing about it.
            if not post.open_sends or post.state.ended or post.last_send != last_send:
                return
            post.looking_since = post.looking_since or tx.now
            looked = tx.now - post.looking_since
            post.resumable = resumable
            pause = looked if resumable else max(looked, rules.first_look)
            post.not_before = tx.now + min(pause, _LONGEST_LOOK_INTERVAL)
            if looked < rules.hold_after and rules.can_look_up:
                post.not_before = min(post.not_before, post.looking_since + rules.hold_after)
                return
            post.looked_enough = looked >= rules.look_for or not rules.can_look_up
            reason = (
                "It may or may not have been posted, so it will not be sent again. Check there."
            )
            reason += f" The last look failed: {trouble}" if trouble else ""
            move_post(tx, post, PostState.HELD, reason)
            settle(tx, post.run)

    def record_last_look(self, ref: PostRef, rules: Rules, *, answered: bool) -> None:
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.state is not PostState.CANCELLED:
                return
            waited = tx.now - post.updated_at
            post.not_before = tx.now + min(waited, _LONGEST_LOOK_INTERVAL)
            post.looked_enough = answered or waited >= rules.look_for
            if post.looked_enough and not answered:
                text = f"{ref.run_id} was cancelled, but may be on {ref.destination}. Check there."
                remedy = f"onetake status {ref.run_id}"
                raise_alert(tx, "unconfirmed", text, remedy, **_subject(post))
            settle(tx, post.run)

    def record_release(self, ref: PostRef, receipt: Receipt) -> None:
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.state.abandoned:
                # Its workflow may have ended, or sleep, and there are side steps to come.
                wake(tx, ref.run_id)
            post.receipt = receipt
            _publish(tx, post)

    def record_processing(self, ref: PostRef, rules: Rules, reason: str, wait: timedelta) -> None:
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.state is not PostState.SENDING or not post.admitted_at or post.open_sends:
                return
            # Only the waits asked for count, so that our own downtime cannot fail a post.
            asked_until = max(post.admitted_at, post.not_before or post.admitted_at)
            post.admitted_at += max(tx.now - asked_until, timedelta(0))
            # A platform that cannot hold an embargo itself reports it as processing.
            embargo = post.run.details.publish_at if post.run.details else None
            waited = tx.now - max(post.admitted_at, embargo or post.admitted_at)
            if waited > rules.processing_limit:
                move_post(tx, post, PostState.FAILED, f"{reason} It took too long.")
                return
            post.not_before = tx.now + max(wait, waited / 10)
            until = post.not_before if max(waited, wait) > _SLOW_PROCESSING else None
            move_post(tx, post, PostState.SENDING, reason, until)

    def record_setback(self, ref: PostRef, rules: Rules, reason: str) -> None:
        """A step used up its retries. The post waits, longer each time, and is never dropped."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.state.ended:
                return
            pause = min(rules.outage_wait * 2 ** min(post.setbacks, 16), rules.recheck)
            post.setbacks += 1
            post.not_before = tx.now + pause
            if post.state is not PostState.HELD:
                move_post(tx, post, PostState.DEFERRED, reason, post.not_before)
            if post.setbacks >= _SETBACKS_BEFORE_ALERT:
                text = f"{ref.run_id} keeps failing on {ref.destination}, and waits. {reason}"
                raise_alert(tx, "outage", text, "onetake doctor", **ref.model_dump())

    def record_follow_up(self, ref: PostRef, name: str, result: FollowUp) -> None:
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if post.follow_ups[name].state == "done":
                return
            post.follow_ups = {**post.follow_ups, name: result}
            text = f"{name}: {result.reason or result.state}"
            record(tx, "post.follow_up", text, run_id=ref.run_id, destination=ref.destination)
            settle(tx, post.run)

    def adopt(self, ref: PostRef, rules: Rules, posted: Outcome) -> None:
        """A person, or their last look, found the post."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            if not post.open_sends:
                raise InputError(f"{ref.id} is {post.state}, so there is nothing to resolve.")
            _record(tx, post, rules, posted)
            wake(tx, ref.run_id)

    def dismiss(self, ref: PostRef, *, last_send: int | None) -> None:
        """A person vouches that nothing is on the platform, which allows a new send."""
        with self._database.write() as tx:
            post = find_post(tx, ref)
            rejected_upload = post.receipt and post.state is PostState.FAILED
            if not post.open_sends and not rejected_upload:
                raise InputError(f"{ref.id} is {post.state}, so there is nothing to resolve.")
            quiet_at = max((send.quiet_at for send in post.open_sends), default=tx.now)
            if quiet_at > tx.now or post.last_send != last_send:
                seconds = max((quiet_at - tx.now).total_seconds(), 0) + 1
                raise InputError(f"A send may still be under way. Try again in {seconds:.0f} s.")
            for send in post.open_sends:
                send.outcome = "dismissed"
            post.receipt = post.expires_at = None
            _stop_looking(post)
            record(tx, "post.dismissed", run_id=ref.run_id, destination=ref.destination)
            move_post(tx, post, PostState.QUEUED)
            wake(tx, ref.run_id)


def _record(tx: Transaction, post: PostRow, rules: Rules, outcome: Outcome) -> None:
    send = next((send for send in post.sends if send.id == outcome.send_id), None)
    if outcome.receipt:
        _record_receipt(tx, post, rules, outcome.receipt, outcome.follow_ups)
        if send:
            send.outcome = "posted"
        return
    if send:
        if send.outcome:
            return
        if outcome.kind == "unknown":
            # The platform may still be working on a request that its client gave up on.
            send.quiet_at = tx.now + rules.request_timeout
            record(tx, "post.unknown", outcome.reason, **_subject(post))
            return
        send.outcome = "no effect"
    if outcome.kind in ("try later", "needs person"):
        until = outcome.until or tx.now + rules.probe_interval
        until = max(until, tx.now + rules.first_look)
        close(tx, post, outcome.reason, until, person=outcome.kind == "needs person")
    if post.open_sends and not send:
        # Back to looking, which slows down and ends in a hold. Resuming would fail again at once.
        post.resumable = False
        return
    if post.state.ended:
        return
    if outcome.kind == "refused" and not post.open_sends:
        move_post(tx, post, PostState.FAILED, outcome.reason)
    elif send and not post.open_sends:
        _stop_looking(post)
        if post.state is PostState.HELD:
            move_post(tx, post, PostState.QUEUED)
            wake(tx, post.run_id)


def _record_receipt(
    tx: Transaction, post: PostRow, rules: Rules, receipt: Receipt, follow_ups: tuple[str, ...]
) -> None:
    if post.receipt:
        if post.receipt.remote_id != receipt.remote_id:
            text = f"{post.run_id} reached {post.destination} again, as {receipt.remote_id}."
            raise_alert(tx, "duplicate", text, f"onetake status {post.run_id}", **_subject(post))
        return
    if not post.due or post.not_before:
        # Its workflow has ended or sleeps, so this comes from an older attempt.
        wake(tx, post.run_id)
    for send in post.open_sends:
        send.outcome = "posted"
    post.receipt, post.ticket, post.setbacks = receipt, None, 0
    post.follow_ups = {**dict.fromkeys(follow_ups, FollowUp()), **post.follow_ups}
    _stop_looking(post)
    if not rules.stages_privately:
        _publish(tx, post)
    elif not post.state.abandoned:
        move_post(tx, post, PostState.SENDING, "Uploaded, and not yet visible.")
        post.admitted_at = tx.now


def _publish(tx: Transaction, post: PostRow) -> None:
    move_post(tx, post, PostState.PUBLISHED)
    note_success(tx, post.destination)


def _stop_looking(post: PostRow) -> None:
    post.not_before = post.looking_since = None
    post.resumable = post.looked_enough = False


def _subject(post: PostRow) -> dict[str, str]:
    return {"run_id": post.run_id, "destination": post.destination}
