"""Making a slot's video. The first result of each step is the one that stays."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import selectinload, undefer

from onetake.ledger.database import Database, Transaction
from onetake.ledger.journal import record, wake
from onetake.ledger.retelling import in_history_of
from onetake.ledger.tables import AttemptRow, EventRow, PostRow, RunRow, SendRow
from onetake.ledger.transitions import add_run, find_run, move_run, queue_posts, snapshot
from onetake.model.errors import TransientError
from onetake.model.facts import Facts, SourceHistory
from onetake.model.metadata import Metadata
from onetake.model.names import AttemptRef, Slot, digest_of
from onetake.model.post import Route, Superseded
from onetake.model.run import Run, RunState
from onetake.model.script import Script
from onetake.model.verdict import Remark, Review, Verdict
from onetake.model.video import Video

_RECENT_SLOTS = 14
_REQUESTED = "run.requested"


def holds_its_facts() -> ColumnElement[bool]:
    """Runs that published their material, or still may."""
    gave_up = (RunState.REJECTED, RunState.SKIPPED, RunState.FAILED, RunState.CANCELLED)
    reached_a_platform = RunRow.posts.any(
        PostRow.sends.any(SendRow.outcome.is_distinct_from("no effect"))
    )
    return RunRow.state.not_in(gave_up) | reached_a_platform


def rival_for_facts(tx: Transaction, run: RunRow, key: str | None) -> str | None:
    """The pipeline's other run that has taken this material."""
    if key is None:
        return None
    rivals = select(RunRow.id).filter_by(pipeline=run.pipeline, facts_key=key)
    return tx.scalar(rivals.where(RunRow.id != run.id, holds_its_facts()).limit(1))


class Slots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self, slot: Slot, started_at: datetime | None = None) -> None:
        """A start from Temporal: a schedule, its UI or its command line."""
        with self._database.write() as tx:
            # The workflow may have waited for a worker, and that time counts towards expiry.
            tx.now = min(tx.now, started_at or tx.now)
            _open(tx, slot)

    def request(self, slot: Slot) -> Run:
        """A person's start, which also gives a skipped slot another look."""
        with self._database.write() as tx:
            if known := tx.get(RunRow, slot.id):
                renew_request(tx, known)
            run = _open(tx, slot)
            if run.state is RunState.SKIPPED and not run.posts:
                resume_making(tx, run)
            if (requested := snapshot(run)).has_work:
                wake(tx, run.id)
            return requested

    def history(self, pipeline: str, *, before: str | None = None) -> SourceHistory:
        """`before` is a run's ID. It gives the history that the run first saw."""
        with self._database.read() as tx:
            own = in_history_of(tx, pipeline)
        runs = select(RunRow.facts_key).where(own).order_by(RunRow.created_at)
        if before:
            began = select(RunRow.created_at).filter_by(id=before).correlate(None)
            runs = runs.where(RunRow.id != before, RunRow.created_at <= began.scalar_subquery())
        passed = RunRow.attempts.and_(AttemptRow.outcome == "passed")
        scripts = runs.with_only_columns(AttemptRow.script).join_from(RunRow, passed)
        with self._database.read() as tx:
            used = tx.scalars(runs.where(holds_its_facts()))
            rejected = tx.scalars(runs.filter_by(state=RunState.REJECTED))
            return SourceHistory(
                used=(*filter(None, used),),
                rejected=(*filter(None, rejected),),
                told=tuple(each.covered for each in tx.scalars(scripts.where(holds_its_facts()))),
            )

    def facts(self, run_id: str) -> Facts | None:
        with self._database.read() as tx:
            return tx.scalar(select(RunRow.facts).filter_by(id=run_id))

    def recent(self, pipeline: str) -> list[Run]:
        """The pipeline's latest slots that have a video on its way out, newest first."""
        query = (
            select(RunRow)
            .where(RunRow.pipeline == pipeline, RunRow.video.is_not(None), holds_its_facts())
            .options(undefer(RunRow.facts), selectinload(RunRow.attempts))
            .order_by(RunRow.date.desc())
            .limit(_RECENT_SLOTS)
        )
        with self._database.read() as tx:
            return [snapshot(run) for run in tx.scalars(query)]

    def keep_facts(self, run_id: str, facts: Facts) -> None:
        with self._database.write() as tx:
            run = _making(tx, run_id)
            if run.facts:
                return
            if rival := rival_for_facts(tx, run, facts.key):
                raise TransientError(f"{rival} has taken the same material.")
            run.facts, run.facts_key = facts, facts.key
            _note(tx, run, "facts.gathered", facts.headline or str(facts.date))

    def is_in_hand(self, ref: AttemptRef) -> bool:
        """Whether the attempt is still being made."""
        own = RunRow.attempts.any((AttemptRow.number == ref.number) & AttemptRow.outcome.is_(None))
        query = select(RunRow.id).filter_by(id=ref.run_id, state=RunState.MAKING).where(own)
        with self._database.read() as tx:
            return tx.scalar(query) is not None

    def renew_facts(self, run_id: str, facts: Facts, *, attempts: int) -> None:
        """The material as it was read again when the run had this many attempts.

        A writer's unfinished attempt gives way if the material has changed, at no cost in retries.
        """
        with self._database.write() as tx:
            run = _making(tx, run_id)
            if len(run.attempts) != attempts:
                return
            run.resumed = False
            if facts == run.facts or rival_for_facts(tx, run, facts.key):
                return
            if attempts and not (last := run.attempts[-1]).outcome and not last.edited:
                last.outcome = "replaced"
                add_free_attempt(run)
            run.facts, run.facts_key = facts, facts.key
            # A script that was rejected with the old facts may be right with these.
            run.granted_after = len(run.attempts)
            _note(tx, run, "facts.gathered", "The material has changed, and was read again.")

    def keep_script(self, ref: AttemptRef, script: Script) -> None:
        """This is what uses an attempt up."""
        with self._database.write() as tx:
            run = _making(tx, ref.run_id)
            if len(run.attempts) == ref.number - 1:
                run.attempts.append(AttemptRow(number=ref.number, script=script, verdict=Verdict()))
                _note(tx, run, "attempt.written", f"Attempt {ref.number}: {script.title}")

    def keep_video(self, ref: AttemptRef, video: Video) -> None:
        with self._database.write() as tx:
            run, attempt = _undecided(tx, ref)
            if not attempt.video:
                attempt.video = video
                _note(tx, run, "attempt.rendered", " ".join(video.warnings))

    def keep_review(self, ref: AttemptRef, review: Review) -> None:
        with self._database.write() as tx:
            _, attempt = _undecided(tx, ref)
            reviews = attempt.verdict.reviews
            if all(each.reviewer != review.reviewer for each in reviews):
                attempt.verdict = Verdict(reviews=(*reviews, review))

    def reject_attempt(self, ref: AttemptRef, vetoes: tuple[Remark, ...] = ()) -> None:
        with self._database.write() as tx:
            run, attempt = _undecided(tx, ref)
            reject_attempt(tx, run, attempt, vetoes)
            if attempt.edited:
                # No writer may replace a person's script unasked.
                reason = " ".join(("The edit could not be made into a video.", *map(str, vetoes)))
                move_run(tx, run, RunState.REJECTED, reason, remedy=f"onetake edit {run.id}")

    def pass_attempt(
        self,
        ref: AttemptRef,
        metadata: Metadata,
        route: Route,
        approve_within: timedelta | None,
        material: str | None = None,
    ) -> None:
        """`material` is what `material_of` gives for the run."""
        with self._database.write() as tx:
            run, attempt = _undecided(tx, ref)
            attempt.outcome = "passed"
            run.video, run.details, run.route = attempt.video, metadata, route
            run.narration, run.material = digest_of(attempt.script.narration), material
            score = attempt.verdict.score
            result = "is ready, as edited" if attempt.edited else f"passed review with {score}"
            _note(tx, run, "attempt.passed", f"Attempt {ref.number} {result}.")
            if approve_within is None:
                run.approve_by = None
                queue_posts(tx, run, route)
                return
            run.approve_by = tx.now + approve_within
            reason = f"It {result}."
            if run.facts and run.facts.doubts:
                reason = f"Check the data: {' '.join(run.facts.doubts)} {reason}"
            remedy = f"onetake approve {run.id} --attempt {ref.number}"
            move_run(tx, run, RunState.AWAITING_APPROVAL, reason, remedy=remedy)

    def expire(self, run_id: str, after: timedelta) -> bool:
        """Skip a slot that has been in the making for this long. True if it was that old."""
        opened = select(func.max(EventRow.at)).filter_by(run_id=run_id)
        with self._database.read() as tx:
            at = tx.scalar(opened.where(EventRow.kind.in_(("run.making", _REQUESTED))))
            if at is None or tx.now < at + after:
                return False
        self.skip(run_id, f"It expired: it was opened at {at:%Y-%m-%d %H:%M %Z}, and left unmade.")
        return True

    def skip(self, run_id: str, reason: str) -> None:
        self._end(run_id, RunState.SKIPPED, reason, "onetake retry {id}")

    def reject(self, run_id: str, reason: str) -> None:
        self._end(run_id, RunState.REJECTED, reason, "onetake retry {id} --attempts 2")

    def fail(self, run_id: str, reason: str, *, bad_input: bool) -> None:
        self._end(run_id, RunState.FAILED, reason, "onetake retry {id}", bad_input=bad_input)

    def _end(
        self, run_id: str, state: RunState, reason: str, remedy: str, *, bad_input: bool = False
    ) -> None:
        with self._database.write() as tx:
            run = find_run(tx, run_id)
            # An edit may have come since the maker found nothing more to write.
            overtaken = state is RunState.REJECTED and not all(a.outcome for a in run.attempts)
            if run.state is RunState.MAKING and not overtaken:
                move_run(tx, run, state, reason, remedy=remedy.format(id=run_id))
                run.bad_input = bad_input


def renew_request(tx: Transaction, run: RunRow) -> None:
    """A person asks again for a slot that is half made, so its expiry counts from now."""
    if run.state is RunState.MAKING:
        record(tx, _REQUESTED, run_id=run.id)


def resume_making(tx: Transaction, run: RunRow) -> None:
    """Reopen a slot that ended before it had posts."""
    if run.bad_input and not run.attempts:
        # No script rests on these facts, and whoever mended the input may have changed them.
        run.facts = run.facts_key = None
    if rival := rival_for_facts(tx, run, run.facts_key):
        reason = f"{rival} has since taken the same material."
        move_run(tx, run, RunState.SKIPPED, reason)
        return
    if run.video:
        # It ended while it awaited approval. The same video goes back there.
        run.attempts[-1].outcome = None
    run.resumed = run.facts is not None and run.video is None
    move_run(tx, run, RunState.MAKING)


def add_free_attempt(run: RunRow) -> None:
    run.free_attempts += 1
    if run.allowed_attempts:
        run.allowed_attempts += 1


def reject_attempt(
    tx: Transaction, run: RunRow, attempt: AttemptRow, vetoes: tuple[Remark, ...]
) -> None:
    attempt.outcome = "rejected"
    attempt.verdict = Verdict(vetoes=vetoes, reviews=attempt.verdict.reviews)
    remarks = " ".join(attempt.verdict.messages)
    _note(tx, run, "attempt.rejected", f"Attempt {attempt.number}: {remarks}")


def _open(tx: Transaction, slot: Slot) -> RunRow:
    run = tx.get(RunRow, slot.id)
    if run is None:
        fresh = RunRow(id=slot.id, pipeline=slot.pipeline, date=slot.date, state=RunState.MAKING)
        return add_run(tx, fresh)
    if run.bad_input:
        resume_making(tx, run)
    return run


def _making(tx: Transaction, run_id: str) -> RunRow:
    if (run := find_run(tx, run_id)).state is not RunState.MAKING:
        raise Superseded
    return run


def _undecided(tx: Transaction, ref: AttemptRef) -> tuple[RunRow, AttemptRow]:
    run = _making(tx, ref.run_id)
    if len(run.attempts) != ref.number or run.attempts[-1].outcome:
        raise Superseded
    return run, run.attempts[-1]


def _note(tx: Transaction, run: RunRow, kind: str, text: str) -> None:
    run.updated_at = tx.now
    record(tx, kind, text, run_id=run.id)
