"""Reading runs, and what a person can decide about one."""

from datetime import datetime

from sqlalchemy import JSON, select, type_coerce
from sqlalchemy.orm import selectinload
from sqlalchemy.orm.attributes import set_committed_value

from onetake.ledger.approval import is_overdue, lapse, release_posts, require_only_video, withdraw
from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import reopen
from onetake.ledger.files import ask_approval, queue_file, queue_file_posts, release_late
from onetake.ledger.journal import record, wake
from onetake.ledger.series import add_part, skip_wait
from onetake.ledger.slots import reject_attempt, renew_request, resume_making, rival_for_facts
from onetake.ledger.tables import AttemptRow, PostRow, RunRow
from onetake.ledger.transitions import (
    cancel_posts,
    find_run,
    move_post,
    move_run,
    outline,
    queue_posts,
    settle,
    snapshot,
)
from onetake.model.errors import InputError
from onetake.model.facts import Facts
from onetake.model.metadata import Metadata
from onetake.model.post import FollowUp, PostState, Route
from onetake.model.run import Outline, Run, RunState
from onetake.model.series import Part
from onetake.model.verdict import Fault, Remark, Verdict
from onetake.model.video import MediaRef
from onetake.model.watching import Extras

_PARTS = (selectinload(RunRow.attempts), selectinload(RunRow.posts).selectinload(PostRow.sends))
_FACTS = type_coerce(RunRow.facts, JSON)
_LISTED_FACTS = [_FACTS[name].label(name) for name in ("kind", "key", "date", "doubts", "notes")]


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, run_id: str) -> Run:
        with self._database.read() as tx:
            return snapshot(find_run(tx, run_id))

    def outline(self, run_id: str) -> Outline:
        with self._database.read() as tx:
            return outline(find_run(tx, run_id))

    def verdicts(self, run_id: str) -> list[Verdict]:
        """One for each attempt, oldest first."""
        query = select(AttemptRow.verdict).filter_by(run_id=run_id).order_by(AttemptRow.number)
        with self._database.read() as tx:
            return list(tx.scalars(query))

    def updated_at(self, run_id: str) -> datetime | None:
        with self._database.read() as tx:
            return tx.scalar(select(RunRow.updated_at).filter_by(id=run_id))

    def state(self, run_id: str) -> RunState | None:
        with self._database.read() as tx:
            return tx.scalar(select(RunRow.state).filter_by(id=run_id))

    def latest(self, limit: int) -> list[Run]:
        """Their facts hold only what `warnings` needs, since the findings are large."""
        query = select(RunRow, *_LISTED_FACTS).options(*_PARTS).order_by(RunRow.updated_at.desc())
        runs = []
        with self._database.read() as tx:
            for row in tx.execute(query.limit(limit)).mappings():
                run, known = row[RunRow], {key: row[key] for key in row if row[key] is not None}
                facts = Facts.model_validate(known) if "kind" in known else None
                set_committed_value(run, "facts", facts)
                runs.append(snapshot(run))
        return runs

    def add_file(
        self,
        file: MediaRef,
        metadata: Metadata,
        route: Route,
        *,
        stated: bool,
        part: Part | None = None,
        extras: Extras | None = None,
    ) -> Run:
        """Queue a finished video. A second request for the same video adds its destinations.

        `stated` is whether a person wrote the metadata, rather than it coming from a file name.
        A part given here waits for no other, though later parts in a watched folder wait for it.
        """
        with self._database.write() as tx:
            run, added = queue_file(tx, file, metadata, route, stated=stated, extras=extras)
            skip_wait(tx, run, [target.name for target in route.targets])
            if part and added:
                add_part(tx, run, part)
            return _woken(tx, run)

    def retry(self, run_id: str, *, attempts: int = 0) -> Run:
        with self._database.write() as tx:
            run = find_run(tx, run_id)
            renew_request(tx, run)
            if run.posts:
                _reopen_posts(tx, run)
            elif run.pipeline is None:
                if run.state.ended:
                    ask_approval(tx, run, "It may be a new export of a video that has gone out.")
            elif run.state is RunState.REJECTED and attempts:
                run.granted_after = len(run.attempts)
                run.allowed_attempts = run.granted_after + attempts
                resume_making(tx, run)
            elif run.state.ended and run.state is not RunState.REJECTED:
                resume_making(tx, run)
            return _woken(tx, run)

    def release(self, run_id: str) -> Run:
        with self._database.write() as tx:
            release_late(tx, run := find_run(tx, run_id))
            return _woken(tx, run)

    def cancel(self, run_id: str, reason: str, *, only: str | None = None) -> Run:
        with self._database.write() as tx:
            run = find_run(tx, run_id)
            if not run.posts and not run.state.ended:
                move_run(tx, run, RunState.CANCELLED, reason)
            cancel_posts(tx, run, reason, only)
            return _woken(tx, run)

    def approve(
        self,
        run_id: str,
        *,
        attempt: int | None,
        title: str | None = None,
        description: str | None = None,
    ) -> Run:
        with self._database.write() as tx:
            run = _awaiting(tx, run_id, attempt)
            if attempt is None:
                require_only_video(tx, run)
            assert run.details and run.route
            edits = {"title": title, "description": description}
            edited = run.details.model_copy(
                update={field: text for field, text in edits.items() if text is not None}
            )
            if faults := run.route.limits.violations(edited.title, edited.description, edited.tags):
                raise InputError(f"Not approved: the {'; the '.join(faults)}.")
            release_posts(tx, run, edited)
            run.details = edited
            if run.pipeline:
                record(tx, "attempt.approved", f"Attempt {len(run.attempts)}", run_id=run_id)
                queue_posts(tx, run, run.route)
            else:
                record(tx, "file.approved", run_id=run_id)
                queue_file_posts(tx, run, run.route)
            return _woken(tx, run)

    def reject(self, run_id: str, *, attempt: int | None, note: str) -> Run:
        with self._database.write() as tx:
            run = _awaiting(tx, run_id, attempt)
            text = f"The channel's owner rejected it. {note}".strip()
            if run.pipeline is None:
                move_run(tx, run, RunState.REJECTED, text)
                return _woken(tx, run)
            if run.posts:
                withdraw(tx, run, text)
                return _woken(tx, run)
            veto = Remark(text=text, fault=Fault.OWNER_REJECTED)
            reject_attempt(tx, run, run.attempts[-1], (veto,))
            run.video = run.details = None
            move_run(tx, run, RunState.MAKING)
            return _woken(tx, run)

    def lapse(self, run_id: str) -> None:
        """End a run whose deadline for approval has passed."""
        with self._database.write() as tx:
            lapse(tx, find_run(tx, run_id))


def _woken(tx: Transaction, run: RunRow) -> Run:
    wake(tx, run.id)
    return snapshot(run)


def _reopen_side_steps(tx: Transaction, run: RunRow) -> None:
    """A person vouches that those whose reply was lost did not take effect."""
    for post in run.posts.values():
        if again := {
            name: FollowUp() for name, each in post.follow_ups.items() if each.unconfirmed
        }:
            post.follow_ups = {**post.follow_ups, **again}
            settle(tx, run)


def _reopen_posts(tx: Transaction, run: RunRow) -> None:
    _reopen_side_steps(tx, run)
    if run.state is RunState.PUBLISHED and not any(
        post.announcement and post.state is PostState.FAILED for post in run.posts.values()
    ):
        return
    if rival := rival_for_facts(tx, run, run.facts_key):
        raise InputError(f"{run.id} stays as it is: {rival} has since taken the same material.")
    for post in sorted(run.posts.values(), key=lambda post: post.announcement):
        post.cancel_requested = False
        reopen(tx, post.destination, quota_too=False)
        if post.state.abandoned and not post.withheld:
            post.resumable = post.looked_enough = False
            if post.expires_at and run.route and run.route.expire_after:
                post.expires_at = tx.now + run.route.expire_after
            move_post(tx, post, PostState.QUEUED)
    settle(tx, run)


def _awaiting(tx: Transaction, run_id: str, attempt: int | None) -> RunRow:
    run = find_run(tx, run_id)
    if run.state is not RunState.AWAITING_APPROVAL:
        raise InputError(f"{run_id} is {run.state}, so there is nothing to decide.")
    if attempt not in (None, len(run.attempts)):
        raise InputError(
            f"Attempt {attempt} is not the one that waits. Watch attempt {len(run.attempts)} first."
        )
    if is_overdue(tx, run):
        raise InputError(f"The deadline for {run_id} has passed. `onetake retry` asks again.")
    return run
