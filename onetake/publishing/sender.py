"""The claim protocol, written once for every platform.

    ask ─▶ prepare ─▶ claim ─▶ commit ─▶ release ─▶ follow-ups
                                 │ unknown
                                 ▼
                              look up ─▶ found | resumable | absent | not seen

Only `commit` can make a post, and only the winner of a claim calls it. Every step is safe to
repeat, and to run beside an older attempt. The Publish workflow decides when each is taken.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from onetake.ledger import LedgerUnavailable
from onetake.ledger.evidence import Evidence
from onetake.ledger.posts import Claim, Posts
from onetake.media.process import Checkpoint, carry_on
from onetake.media.store import MediaLost, MediaStore
from onetake.model.errors import InputError, OnetakeError, PermanentError, TransientError
from onetake.model.gate import Rules
from onetake.model.names import PostRef, marker
from onetake.model.post import FollowUp, Outcome, Stage, Superseded, Turn
from onetake.model.publishing import (
    NeedsPerson,
    NotYet,
    OutcomeUnknown,
    Payload,
    Publisher,
    Receipt,
    Refused,
    Sighting,
    Ticket,
    TryLater,
    name_destination,
)
from onetake.model.run import Outline
from onetake.publishing.witnesses import Witnesses

_REFUSALS = (Refused, TryLater, NeedsPerson, PermanentError, InputError)
_FOLLOW_UP_PATIENCE = timedelta(days=3)
_SUPERSEDED = Outcome(kind="superseded", reason="The ledger no longer allows this step.")


@dataclass(frozen=True, kw_only=True)
class Sender:
    destination: str
    publisher: Publisher
    rules: Rules
    is_current: Callable[[], bool]
    """Whether the settings that this sender was built from still apply."""
    posts: Posts
    evidence: Evidence
    witnesses: Witnesses
    media: MediaStore
    now: Callable[[], datetime]
    redact: Callable[[str], str]

    def take_turn(self, run_id: str) -> Turn:
        return self.posts.take_turn(self.ref(run_id), self.rules)

    def send(self, run_id: str, checkpoint: Checkpoint = carry_on) -> Outcome:
        """Prepare, claim and commit."""
        identified = self.destination in self.witnesses.identified
        if not self.take_turn(run_id).allows(Stage.UNSENT):
            return _SUPERSEDED
        run = self.run_of(run_id)
        try:
            if not identified:
                self.witnesses.identify(self.destination, self.publisher)
                # The account may bring history, a pause or a full cap from another name.
                if not self.take_turn(run_id).allows(Stage.UNSENT):
                    return _SUPERSEDED
                run = self.run_of(run_id)
            outcome = self._send(run, checkpoint)
        except Superseded:
            return _SUPERSEDED
        except NotYet as busy:
            return self._processing(run, busy)
        except _REFUSALS as refusal:
            outcome = self._refusal(refusal)
        try:
            self.record(run_id, outcome)
        except LedgerUnavailable:
            return outcome.model_copy(update={"unrecorded": True})
        if outcome.kind == "not sent":
            raise TransientError(outcome.reason)
        return outcome

    def _send(self, run: Outline, checkpoint: Checkpoint) -> Outcome:
        ref, post = self.ref(run.id), run.posts[self.destination]
        if not post.announcement:
            assert run.video
            self.media.fetch(run.video.file)
            for extra in filter(None, (run.video.thumbnail, run.video.captions)):
                with suppress(MediaLost):
                    self.media.fetch(extra)
        ticket = post.ticket

        def keep(new: Ticket) -> None:
            nonlocal ticket
            self.posts.keep_ticket(ref, self.rules, ticket, new)
            ticket = dict(new)
            checkpoint()

        if post.in_doubt_since is None:
            payload = self._payload(run)
            self.publisher.check(payload)
            if ticket is None and (there := self._already_there(run, payload)):
                return there
            prepared = self.publisher.prepare(payload, ticket and dict(ticket), keep)
            if isinstance(prepared, Receipt):
                return self.posted(run, prepared)
            keep(prepared)
            # Again, since an upload can take long, and a copy of this channel may be running.
            if there := self._already_there(run, payload):
                return there
        assert ticket is not None

        self._require_current()
        claim = self.posts.claim(ref, self.rules, ticket)
        if reason := self._too_late(claim):
            outcome = Outcome(kind="not sent", reason=reason)
        else:
            outcome = self._commit(claim.run, ticket)
        return outcome.model_copy(update={"send_id": claim.send_id})

    def _too_late(self, claim: Claim) -> str | None:
        """A claim can wait seconds for the ledger's lock, and its worker can stall."""
        if not self.is_current():
            return "The settings changed just before it was to be sent."
        return "The worker stalled before it could send." if self.now() > claim.begin_by else None

    def _require_current(self) -> None:
        if not self.is_current():
            raise Superseded

    def _already_there(self, run: Outline, payload: Payload) -> Outcome | None:
        """Raises Superseded if the post is held instead."""
        self._require_current()
        self.witnesses.hear(self.destination, self.publisher, run.posts.keys())
        wording = self.publisher.wording(payload)
        receipt = self.evidence.compare(self.ref(run.id), payload.sha256, wording)
        return Outcome(kind="posted", receipt=receipt) if receipt else None

    def _commit(self, run: Outline, ticket: Ticket) -> Outcome:
        try:
            receipt = self.publisher.commit(self._payload(run), ticket)
        except (Refused, TryLater, NeedsPerson) as refusal:
            return self._refusal(refusal)
        except TransientError as error:
            return Outcome(kind="not sent", reason=self.explain(error))
        except Exception as error:
            return Outcome(kind="unknown", reason=self.explain(error))
        return self.posted(run, receipt)

    def record(self, run_id: str, outcome: Outcome) -> Outcome:
        self.posts.record(self.ref(run_id), self.rules, outcome)
        return outcome

    def look(self, run_id: str) -> Outcome:
        """Find out what became of a send of unknown outcome."""
        run = self.run_of(run_id)
        claim = run.posts[self.destination].last_send
        try:
            sighting = self.look_up(run)
        except Exception as error:
            # However a look fails, it has settled nothing.
            miss = Outcome(kind="no answer", reason=self.explain(error), send_id=claim)
        else:
            if isinstance(sighting, Receipt):
                return self.record(run_id, self.posted(run, sighting))
            if sighting is Sighting.ABSENT:
                if self.posts.record_absence(self.ref(run_id), last_send=claim):
                    return Outcome(kind="absent", send_id=claim)
                sighting = Sighting.NOT_SEEN
            miss = Outcome(kind=sighting.value, send_id=claim)
        return miss if self.posts.record_miss(self.ref(run_id), miss) else _SUPERSEDED

    def last_look(self, run_id: str) -> Outcome:
        """A request that had left before the post was cancelled may have taken effect."""
        if not self.take_turn(run_id).allows(Stage.CANCELLED_LATE):
            return _SUPERSEDED
        ref, run = self.ref(run_id), self.run_of(run_id)
        try:
            sighting = run.posts[self.destination].receipt or self.look_up(run)
            found = sighting if isinstance(sighting, Receipt) else None
            released = found and self.publisher.is_released(self._payload(run), found)
        except Exception as error:
            return Outcome(kind="no answer", reason=self.explain(error))
        outcome = Outcome(kind="not seen")
        if found:
            outcome = self.record(run_id, self.posted(run, found))
        if found and released:
            self.posts.record_release(ref, found)
        self.posts.record_last_look(ref, answered=True)
        return outcome

    def release(self, run_id: str) -> Outcome:
        if not self.take_turn(run_id).allows(Stage.UPLOADED):
            return _SUPERSEDED
        run = self.run_of(run_id)
        stored = run.posts[self.destination].receipt
        assert stored

        def keep(new: Receipt) -> None:
            nonlocal stored
            if stored and new != stored:
                self.posts.keep_receipt(self.ref(run_id), stored, new)
                stored = new

        try:
            if not self.evidence.standing(self.destination).vouched:
                # In a copy of the ledger, this may be an upload that its owner has since cancelled.
                self.witnesses.hear(self.destination, self.publisher, run.posts.keys())
                if not self.take_turn(run_id).allows(Stage.UPLOADED):
                    return _SUPERSEDED
            if not stored.needs_proof and self.evidence.fell_behind_since(run.created_at):
                # Another ledger may have released it.
                stored = stored.model_copy(update={"needs_proof": True})
            payload = self._payload(run)
            self._require_current()
            receipt = stored if stored.earlier else self.publisher.release(payload, stored, keep)
        except Superseded:
            return _SUPERSEDED
        except NotYet as busy:
            return self._processing(run, busy)
        except _REFUSALS as refusal:
            return self.record(run_id, self._refusal(refusal))
        self.posts.record_release(self.ref(run_id), receipt)
        return Outcome(kind="released", receipt=receipt)

    def follow_up(self, run_id: str, name: str) -> FollowUp | Outcome:
        turn = self.take_turn(run_id)
        if not turn.allows(Stage.SIDE_STEPS) or turn.side_step != name:
            return _SUPERSEDED
        run = self.run_of(run_id)
        post = run.posts[self.destination]
        assert run.video and post.receipt
        result = FollowUp(state="done")
        try:
            for extra in filter(None, (run.video.thumbnail, run.video.captions)):
                self.media.fetch(extra)
            self._follow_up_once(run, name, post.receipt)
        except (TryLater, NotYet) as delay:
            until = delay.until if isinstance(delay, TryLater) else self.now() + delay.wait
            until = max(until, self.now() + self.rules.first_look)
            result = FollowUp(reason=self.explain(delay), until=until)
            if until > post.updated_at + _FOLLOW_UP_PATIENCE:
                result = FollowUp(state="failed", reason=result.reason)
        except _REFUSALS as refusal:
            result = FollowUp(state="failed", reason=self.explain(refusal))
        self.posts.record_follow_up(self.ref(run_id), name, result)
        return result

    def _follow_up_once(self, run: Outline, name: str, receipt: Receipt) -> None:
        """The claim protocol in small, for a side step that must not repeat."""
        ref, payload = self.ref(run.id), self._payload(run)
        done = self.publisher.is_followed_up(name, payload, receipt)
        if done is None:
            self.publisher.follow_up(name, payload, receipt)
        elif not done and self.posts.claim_follow_up(ref, name):
            try:
                self.publisher.follow_up(name, payload, receipt)
            except (*_REFUSALS, NotYet, TransientError):
                self.posts.give_back_follow_up(ref, name)
                raise
            except OutcomeUnknown as error:
                raise NotYet(str(error), wait=self.rules.first_look) from None
        elif not done:
            now = self.now()
            looked = now - (run.posts[self.destination].follow_ups[name].claimed_at or now)
            if looked >= self.rules.hold_after:
                raise Refused("No reply came, and it is not listed. It is not sent again.")
            raise NotYet("No reply came.", wait=min(looked, self.rules.hold_after - looked))

    def look_up(self, run: Outline) -> Receipt | Sighting:
        post = run.posts[self.destination]
        if post.in_doubt_since is None or post.ticket is None:
            return Sighting.NOT_SEEN
        return self.publisher.look_up(self._payload(run), post.ticket, post.in_doubt_since)

    def _processing(self, run: Outline, busy: NotYet) -> Outcome:
        # A platform that cannot hold an embargo itself reports it as processing.
        embargoed = run.metadata and run.metadata.embargoed(self.now())
        reason = self.explain(busy)
        return Outcome(
            kind="embargoed" if embargoed else "processing", reason=reason, wait=busy.wait
        )

    def posted(self, run: Outline, receipt: Receipt) -> Outcome:
        follow_ups = tuple(self.publisher.follow_ups(self._payload(run)))
        return Outcome(kind="posted", receipt=receipt, follow_ups=follow_ups)

    def _refusal(self, error: Exception) -> Outcome:
        reason = self.explain(error)
        if isinstance(error, TryLater):
            return Outcome(kind="deferred", reason=reason, until=error.until)
        if isinstance(error, NeedsPerson):
            advice = self._shown(error.advice)
            return Outcome(kind="needs person", reason=reason, command=error.command, advice=advice)
        return Outcome(kind="refused", reason=reason)

    def explain(self, error: Exception) -> str:
        # An unforeseen error's text may hold a URL, so only its type is told.
        return self._shown(str(error) if isinstance(error, OnetakeError) else type(error).__name__)

    def _shown(self, text: str) -> str:
        return self.redact(name_destination(text, self.destination))

    def ref(self, run_id: str) -> PostRef:
        return PostRef(run_id=run_id, destination=self.destination)

    def run_of(self, run_id: str) -> Outline:
        return self.posts.run_of(self.ref(run_id))

    def _payload(self, run: Outline) -> Payload:
        assert run.video and run.metadata
        video, path = run.video, self.media.path
        return Payload(
            run_id=run.id,
            marker=marker(run.id),
            video=path(video.file),
            sha256=video.file.sha256,
            metadata=run.metadata,
            thumbnail=path(video.thumbnail) if video.thumbnail else None,
            captions=path(video.captions) if video.captions else None,
            captions_language=video.captions_language,
            links=run.links,
        )
