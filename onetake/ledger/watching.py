"""The ledger's record of one watched folder. Several hosts may update it at once."""

from collections.abc import Collection

from sqlalchemy import func, select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.files import amend, as_first_read, attach, more_restricted, queue_file
from onetake.ledger.fingerprints import first_of, note_conversion
from onetake.ledger.folders import existing_fate, set_aside_kind
from onetake.ledger.journal import raise_alert, record, resolve_alerts, wake
from onetake.ledger.series import add_part, wake_next_parts
from onetake.ledger.tables import HandledRow, PartRow, RunRow, WatchedFileRow
from onetake.model.gate import DAY, FRESH_FILES
from onetake.model.run import RunState
from onetake.model.video import MediaRef
from onetake.model.watching import Content, Extras, Listed, Problem, Sidecar, WatchedFolder


class WatchedFiles:
    def __init__(self, database: Database, folder: WatchedFolder) -> None:
        self._database = database
        self._folder = folder

    def signatures(self) -> dict[str, str | None]:
        """By name. None for a file that was set aside, so that it is checked again."""
        with self._database.read() as tx:
            rows = tx.scalars(select(WatchedFileRow).filter_by(folder=self._folder.name))
            return {row.name: None if row.problem else row.signature for row in rows}

    def last_queued(self, name: str) -> tuple[str, Content] | None:
        """The run that a file of this name became, and the bytes that it had then."""
        with self._database.read() as tx:
            row = tx.get(WatchedFileRow, (self._folder.name, name))
            if row and row.run_id and row.sha256 and row.size:
                return row.run_id, Content(sha256=row.sha256, size=row.size)
            return None

    def handled(self, content: Content) -> bool:
        with self._database.read() as tx:
            return self._handled(tx, content.sha256) is not None

    def unsent(self, content: Content) -> bool:
        """Whether a video that was handled may still go somewhere."""
        with self._database.read() as tx:
            handled = self._handled(tx, content.sha256)
            assert handled
            return tx.get_one(RunRow, handled.run_id).state is not RunState.PUBLISHED

    def has_had_sidecars(self) -> bool:
        own = select(HandledRow).filter_by(folder=self._folder.name).limit(1)
        with self._database.read() as tx:
            return tx.scalar(own.where(HandledRow.sidecar.is_not(None))) is not None

    def was_there(self, file: Listed, content: Content) -> bool:
        """Whether the folder held this video when it was first seen."""
        with self._database.write() as tx:
            first = first_of(tx, content.sha256)
            return existing_fate(tx, self._folder.name, file, first) is not None

    def pass_over(self, file: Listed, content: Content) -> bool:
        """True for a video that was there when the folder was first seen, and is not to go."""
        with self._database.write() as tx:
            return self._pass_over(tx, file, first_of(tx, content.sha256))

    def queue(
        self,
        file: Listed,
        content: Content,
        stored: MediaRef,
        sidecar: Sidecar,
        extras: Extras,
        *,
        in_bulk: bool,
    ) -> None:
        """`stored` is the file itself or its conversion."""
        with self._database.write() as tx:
            if handled := self._handled(tx, content.sha256):
                self._apply_sidecar(tx, file, content, handled, sidecar)
                return
            if stored.sha256 != content.sha256:
                note_conversion(tx, stored.sha256, content.sha256)
            stated = sidecar.sha256 is not None
            first = first_of(tx, content.sha256)
            was_there = existing_fate(tx, self._folder.name, file, first) is not None
            spaced = in_bulk or was_there or _files_in_a_day(tx) >= FRESH_FILES
            run, added = queue_file(
                tx, stored, sidecar.metadata, self._folder.route, stated=stated, extras=extras
            )
            for name in added:
                run.posts[name].spaced = spaced
            self._add_part(tx, run, sidecar, added)
            # The conversion too, which a folder destination may bring back here.
            for sha256 in {first, first_of(tx, stored.sha256)}:
                tx.merge(HandledRow(sha256=sha256, folder=self._folder.name, run_id=run.id))
            record(tx, "file.queued", f"{self._folder.name}/{file.name}", run_id=run.id)
            wake(tx, run.id)
            handled = tx.get_one(HandledRow, (first, self._folder.name))
            self._apply_sidecar(tx, file, content, handled, sidecar)

    def revisit(
        self, file: Listed, content: Content, sidecar: Sidecar | Problem | None, extras: Extras
    ) -> None:
        """A video that was handled before: renamed, copied, remuxed, or with a new sidecar."""
        with self._database.write() as tx:
            handled = self._handled(tx, content.sha256)
            assert handled
            attach(tx, tx.get_one(RunRow, handled.run_id), extras)
            self._apply_sidecar(tx, file, content, handled, sidecar)

    def set_aside(self, file: Listed, problem: Problem) -> None:
        with self._database.write() as tx:
            if self._pass_over(tx, file, None):
                return
            row = self._row(tx, file)
            # A new problem does not end a hold. Only a valid file does.
            self._set_problem(
                tx, row, problem.model_copy(update={"holds": problem.holds or row.holds})
            )

    def forget(self, names: Collection[str]) -> set[str]:
        """Drop files that have left, with their alerts. Returns the names that must stay."""
        staying = set()
        with self._database.write() as tx:
            for name in names:
                if (row := tx.get(WatchedFileRow, (self._folder.name, name))) is None:
                    continue
                if row.holds and self._still_holds(tx, row):
                    staying.add(name)
                else:
                    self._set_problem(tx, row, None)
                    tx.delete(row)
        return staying

    def _handled(self, tx: Transaction, sha256: str) -> HandledRow | None:
        name = self._folder.name
        own = tx.get(HandledRow, (sha256, name))
        return own or tx.get(HandledRow, (first_of(tx, sha256), name))

    def _pass_over(self, tx: Transaction, file: Listed, first: str | None) -> bool:
        if existing_fate(tx, self._folder.name, file, first) in (None, "publish"):
            return False
        self._row(tx, file).passed_over = True
        return True

    def _apply_sidecar(
        self,
        tx: Transaction,
        file: Listed,
        content: Content,
        handled: HandledRow,
        sidecar: Sidecar | Problem | None,
    ) -> None:
        """Update the run's metadata from the sidecar, or record why that is not possible."""
        run, row = tx.get_one(RunRow, handled.run_id), self._row(tx, file)
        problem = None
        if sidecar is None or file.name.rpartition(".")[0] == run.id:
            pass  # A folder destination wrote this sidecar from the run itself.
        elif isinstance(sidecar, Problem):
            problem = sidecar
        elif sidecar.sha256 not in (None, handled.sidecar):
            sidecar = sidecar.model_copy(update={"metadata": as_first_read(run, sidecar.metadata)})
            if sidecar.metadata == run.details or self._amend(tx, run, sidecar):
                handled.sidecar = sidecar.sha256
            else:
                problem = self._too_late(file, run, sidecar)
        if row.run_id != run.id and row.holds:
            self._set_problem(tx, row, None)
        row.run_id, row.sha256, row.size = run.id, content.sha256, content.size
        self._set_problem(tx, row, problem)

    def _amend(self, tx: Transaction, run: RunRow, sidecar: Sidecar) -> bool:
        if not amend(tx, run, sidecar.metadata):
            return False
        if not tx.scalar(select(PartRow.id).filter_by(run_id=run.id, folder=self._folder.name)):
            self._add_part(tx, run, sidecar, [each.name for each in self._folder.route.targets])
        wake(tx, run.id)
        return True

    def _add_part(
        self, tx: Transaction, run: RunRow, sidecar: Sidecar, on: Collection[str]
    ) -> None:
        if sidecar.part:
            patience = self._folder.part_wait
            add_part(
                tx, run, sidecar.part, folder=self._folder.name, waits_on=on, patience=patience
            )

    def _too_late(self, file: Listed, run: RunRow, sidecar: Sidecar) -> Problem:
        assert run.details
        holds = more_restricted(sidecar.metadata, run.details)
        text = (
            f"The sidecar of {self._folder.path / file.name} came too late, and was not used: "
            f'{run.id} was already queued as "{run.details.title}".'
        )
        if holds:
            text += " It asks for privacy or an embargo, so nothing more goes out."
        remedy = "Edit what went out on the platform, then remove the sidecar."
        if not run.state.ended:
            remedy += f" `onetake cancel {run.id}` stops the rest."
        return Problem(text=text, remedy=remedy, holds=holds)

    def _still_holds(self, tx: Transaction, row: WatchedFileRow) -> bool:
        """Removing a file keeps its run held. After a rename, the new name's row decides."""
        same_run = select(WatchedFileRow.name).filter_by(
            folder=self._folder.name, run_id=row.run_id
        )
        renamed = tx.scalar(same_run.where(WatchedFileRow.name != row.name))
        return not renamed and not tx.get_one(RunRow, row.run_id).state.ended

    def _row(self, tx: Transaction, file: Listed) -> WatchedFileRow:
        if (row := tx.get(WatchedFileRow, (self._folder.name, file.name))) is None:
            tx.add(row := WatchedFileRow(folder=self._folder.name, name=file.name, holds=False))
        row.signature, row.passed_over = file.signature, False
        return row

    def _set_problem(self, tx: Transaction, row: WatchedFileRow, problem: Problem | None) -> None:
        text, holds = (problem.text, problem.holds) if problem else (None, False)
        kind = set_aside_kind(self._folder.name, row.name)
        if text != row.problem:
            resolve_alerts(tx, kinds=[kind])
            if problem:
                record(tx, "file.set_aside", problem.text)
                raise_alert(tx, kind, problem.text, problem.remedy)
        if holds != row.holds and row.run_id:
            wake(tx, row.run_id)
            for post in tx.get_one(RunRow, row.run_id).posts.values():
                wake_next_parts(tx, post)
        row.problem, row.holds = text, holds


def _files_in_a_day(tx: Transaction) -> int:
    lately = select(func.count()).select_from(RunRow).filter_by(pipeline=None)
    return tx.scalar(lately.where(RunRow.created_at > tx.now - DAY)) or 0
