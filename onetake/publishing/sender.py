"""The claim protocol, written once for every platform.

    prepare ─▶ claim ─▶ commit ─▶ release ─▶ follow-ups
                          │ unknown
                          ▼
                       look up ─▶ found | resumable | not seen, and in time held

Only `commit` can make a post, and only the winner of a claim calls it.
"""

from datetime import timedelta

from onetake.config.channel import Channel
from onetake.ledger import LedgerUnavailable
from onetake.media.process import Checkpoint, carry_on
from onetake.model.errors import InputError, OnetakeError, PermanentError, TransientError
from onetake.model.names import PostRef, marker
from onetake.model.post import Action, FollowUp, Outcome, PostState, Step, Superseded
from onetake.model.publishing import (
    NeedsPerson,
    NotYet,
    Payload,
    Publisher,
    Receipt,
    Refused,
    Sighting,
    Ticket,
    TryLater,
    name_destination,
)
from onetake.model.run import Run

_REFUSALS = (Refused, TryLater, NeedsPerson, PermanentError, InputError)
_FOLLOW_UP_PATIENCE = timedelta(days=3)


class Sender:
    def __init__(self, channel: Channel, destination: str, publisher: Publisher) -> None:
        self._channel = channel
        self._runs = channel.ledger.runs
        self._posts = channel.ledger.posts
        self._destination = destination
        self._rules = channel.config.rules(destination)
        self._publisher = publisher

    def next_step(self, run_id: str) -> Step:
        return self._posts.next_step(self._ref(run_id), self._rules)

    def send(self, run_id: str, checkpoint: Checkpoint = carry_on) -> Outcome | None:
        """Prepare, claim and commit. Returns the outcome only if the ledger could not take it."""
        try:
            if self.next_step(run_id).action is not Action.SEND:
                return None
            outcome = self._send(run_id, checkpoint)
        except Superseded:
            return None
        except NotYet as busy:
            self._processing(run_id, busy)
            return None
        except _REFUSALS as refusal:
            outcome = self._refusal(refusal)
        try:
            self.record(run_id, outcome)
        except LedgerUnavailable:
            return outcome
        if outcome.kind == "not sent":
            raise TransientError(outcome.reason)
        return None

    def _send(self, run_id: str, checkpoint: Checkpoint) -> Outcome:
        ref, run = self._ref(run_id), self._runs.get(run_id)
        post = run.posts[self._destination]
        if not post.announcement:
            assert run.video
            self._channel.media.fetch(run.video.file)
        ticket = post.ticket

        def keep(new: Ticket) -> None:
            nonlocal ticket
            self._posts.keep_ticket(ref, self._rules, ticket, new)
            ticket = dict(new)
            checkpoint()

        if post.in_doubt_since is None:
            payload = self._payload(run)
            self._publisher.check(payload)
            prepared = self._publisher.prepare(payload, ticket and dict(ticket), keep)
            if isinstance(prepared, Receipt):
                return self._posted(run, prepared)
            keep(prepared)
        assert ticket is not None

        claim = self._posts.claim(ref, self._rules, ticket)
        if self._channel.ledger.now() > claim.begin_by:
            outcome = Outcome(kind="not sent", reason="The worker stalled before it could send.")
        else:
            outcome = self._commit(claim.run, ticket)
        return outcome.model_copy(update={"send_id": claim.send_id})

    def _commit(self, run: Run, ticket: Ticket) -> Outcome:
        try:
            receipt = self._publisher.commit(self._payload(run), ticket)
        except (Refused, TryLater, NeedsPerson) as refusal:
            return self._refusal(refusal)
        except TransientError as error:
            return Outcome(kind="not sent", reason=self._explain(error))
        except Exception as error:
            return Outcome(kind="unknown", reason=self._explain(error))
        return self._posted(run, receipt)

    def record(self, run_id: str, outcome: Outcome) -> None:
        self._posts.record(self._ref(run_id), self._rules, outcome)

    def look(self, run_id: str) -> None:
        run = self._runs.get(run_id)
        if run.posts[self._destination].state is PostState.CANCELLED:
            self._last_look(run)
            return
        try:
            sighting, trouble = self._look_up(run), None
        except Exception as error:
            # However a look fails, it has settled nothing, and the next is already planned.
            sighting, trouble = Sighting.NOT_SEEN, self._explain(error)
        if isinstance(sighting, Receipt):
            self.record(run_id, self._posted(run, sighting))
            return
        self._posts.record_miss(
            self._ref(run_id),
            self._rules,
            resumable=sighting is Sighting.RESUMABLE,
            last_send=run.posts[self._destination].last_send,
            trouble=trouble,
        )

    def _last_look(self, run: Run) -> None:
        """A request that had left before the post was cancelled may have taken effect."""
        if self.next_step(run.id).action is not Action.LOOK:
            return
        ref, receipt = self._ref(run.id), run.posts[self._destination].receipt
        try:
            sighting = receipt or self._look_up(run)
            found = sighting if isinstance(sighting, Receipt) else None
            released = found and self._publisher.is_released(self._payload(run), found)
        except Exception:
            self._posts.record_last_look(ref, self._rules, answered=False)
            return
        if found:
            self.record(run.id, self._posted(run, found))
        if found and released:
            self._posts.record_release(ref, found)
        self._posts.record_last_look(ref, self._rules, answered=True)

    def release(self, run_id: str) -> None:
        if self.next_step(run_id).action is not Action.RELEASE:
            return
        run = self._runs.get(run_id)
        stored = run.posts[self._destination].receipt
        assert stored
        try:
            receipt = self._publisher.release(self._payload(run), stored)
        except NotYet as busy:
            self._processing(run_id, busy)
        except _REFUSALS as refusal:
            self.record(run_id, self._refusal(refusal))
        else:
            self._posts.record_release(self._ref(run_id), receipt)

    def follow_up(self, run_id: str, name: str) -> None:
        if self.next_step(run_id).follow_up != name:
            return
        run = self._runs.get(run_id)
        post = run.posts[self._destination]
        assert run.video and post.receipt
        now = self._channel.ledger.now()
        result = FollowUp(state="done")
        try:
            for extra in filter(None, (run.video.thumbnail, run.video.captions)):
                self._channel.media.fetch(extra)
            self._publisher.follow_up(name, self._payload(run), post.receipt)
        except (TryLater, NotYet) as delay:
            until = delay.until if isinstance(delay, TryLater) else now + delay.wait
            until = max(until, now + self._rules.first_look)
            result = FollowUp(reason=self._explain(delay), until=until)
            if until > post.updated_at + _FOLLOW_UP_PATIENCE:
                result = FollowUp(state="failed", reason=result.reason)
        except _REFUSALS as refusal:
            result = FollowUp(state="failed", reason=self._explain(refusal))
        self._posts.record_follow_up(self._ref(run_id), name, result)

    def give_up_for_now(self, run_id: str, step: Step, reason: str) -> None:
        """Temporal has used up a step's retries."""
        ref = self._ref(run_id)
        if step.action is Action.FOLLOW_UP:
            self._posts.record_follow_up(
                ref, step.follow_up, FollowUp(state="failed", reason=reason)
            )
        else:
            self._posts.record_setback(ref, self._rules, reason)

    def resolve_posted(self, run_id: str, remote_id: str) -> None:
        posted = self._posted(self._runs.get(run_id), self._publisher.identify(remote_id))
        self._posts.adopt(self._ref(run_id), self._rules, posted)

    def resolve_not_posted(self, run_id: str) -> Receipt | None:
        """Look once more. Returns the post, now adopted, if it turns out to exist."""
        run = self._runs.get(run_id)
        post = run.posts.get(self._destination)
        try:
            sighting = self._look_up(run) if post else Sighting.NOT_SEEN
        except OnetakeError as error:
            reason = self._explain(error)
            raise TransientError(
                f"Nothing was changed, as the last look failed: {reason}"
            ) from None
        if isinstance(sighting, Receipt):
            self._posts.adopt(self._ref(run_id), self._rules, self._posted(run, sighting))
            return sighting
        self._posts.dismiss(self._ref(run_id), last_send=post.last_send if post else None)
        return None

    def _look_up(self, run: Run) -> Receipt | Sighting:
        post = run.posts[self._destination]
        if post.in_doubt_since is None or post.ticket is None:
            return Sighting.NOT_SEEN
        return self._publisher.look_up(self._payload(run), post.ticket, post.in_doubt_since)

    def _processing(self, run_id: str, busy: NotYet) -> None:
        self._posts.record_processing(
            self._ref(run_id), self._rules, self._explain(busy), busy.wait
        )

    def _posted(self, run: Run, receipt: Receipt) -> Outcome:
        follow_ups = tuple(self._publisher.follow_ups(self._payload(run)))
        return Outcome(kind="posted", receipt=receipt, follow_ups=follow_ups)

    def _refusal(self, error: Exception) -> Outcome:
        reason = self._explain(error)
        if isinstance(error, TryLater):
            return Outcome(kind="try later", reason=reason, until=error.until)
        if isinstance(error, NeedsPerson):
            return Outcome(kind="needs person", reason=reason)
        return Outcome(kind="refused", reason=reason)

    def _explain(self, error: Exception) -> str:
        # An unforeseen error's text may hold a URL, so only its type is told.
        text = str(error) if isinstance(error, OnetakeError) else type(error).__name__
        return self._channel.redact(name_destination(text, self._destination))

    def _ref(self, run_id: str) -> PostRef:
        return PostRef(run_id=run_id, destination=self._destination)

    def _payload(self, run: Run) -> Payload:
        assert run.video and run.metadata
        video, path = run.video, self._channel.media.path
        return Payload(
            run_id=run.id,
            marker=marker(run.id),
            video=path(video.file),
            sha256=video.file.sha256,
            metadata=run.metadata,
            thumbnail=path(video.thumbnail) if video.thumbnail else None,
            captions=path(video.captions) if video.captions else None,
            links=run.links,
        )
