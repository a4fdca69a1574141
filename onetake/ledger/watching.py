"""The ledger's record of one watched folder. Several hosts may update it at once."""

from collections.abc import Collection

from sqlalchemy import select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.files import amend, more_restricted, note_conversion, queue_file
from onetake.ledger.journal import raise_alert, record, resolve_alerts, wake
from onetake.ledger.series import add_part
from onetake.ledger.tables import HandledRow, PartRow, RunRow, WatchedFileRow
from onetake.model.video import MediaRef
from onetake.model.watching import Content, Listed, Problem, Sidecar, WatchedFolder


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

    def queue(self, file: Listed, content: Content, stored: MediaRef, sidecar: Sidecar) -> None:
        """`stored` is the file itself or its conversion."""
        with self._database.write() as tx:
            if handled := self._handled(tx, content.sha256):
                self._apply_sidecar(tx, file, content, handled, sidecar)
                return
            if stored.sha256 != content.sha256:
                note_conversion(tx, stored.sha256, content.sha256)
            stated = sidecar.sha256 is not None
            run, added = queue_file(tx, stored, sidecar.metadata, self._folder.route, stated=stated)
            self._add_part(tx, run, sidecar, added)
            # The conversion too, which a folder destination may bring back here.
            for sha256 in {content.sha256, stored.sha256}:
                self._mark_handled(tx, sha256, run.id, None)
            record(tx, "file.queued", f"{self._folder.name}/{file.name}", run_id=run.id)
            wake(tx, run.id)
            handled = tx.get_one(HandledRow, (content.sha256, self._folder.name))
            self._apply_sidecar(tx, file, content, handled, sidecar)

    def revisit(self, file: Listed, content: Content, sidecar: Sidecar | Problem | None) -> None:
        """Bytes that were handled before: renamed, copied, or with a new sidecar."""
        with self._database.write() as tx:
            handled = self._handled(tx, content.sha256)
            assert handled
            handled = self._mark_handled(tx, content.sha256, handled.run_id, handled.sidecar)
            self._apply_sidecar(tx, file, content, handled, sidecar)

    def set_aside(self, file: Listed, problem: Problem) -> None:
        with self._database.write() as tx:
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
        """Also finds rows from before this folder's section was renamed."""
        return tx.get(HandledRow, (sha256, self._folder.name)) or tx.scalar(
            select(HandledRow)
            .filter_by(sha256=sha256, path=str(self._folder.path))
            .where(HandledRow.folder.not_in(self._folder.configured))
        )

    def _mark_handled(
        self, tx: Transaction, sha256: str, run_id: str, sidecar: str | None
    ) -> HandledRow:
        place = {"folder": self._folder.name, "path": str(self._folder.path)}
        return tx.merge(HandledRow(**place, sha256=sha256, run_id=run_id, sidecar=sidecar))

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
        row.signature = file.signature
        return row

    def _set_problem(self, tx: Transaction, row: WatchedFileRow, problem: Problem | None) -> None:
        text, holds = (problem.text, problem.holds) if problem else (None, False)
        # Only one alert of a kind is open at a time, so the kind includes the file.
        kind = f"set_aside:{self._folder.name}/{row.name}"
        if text != row.problem:
            resolve_alerts(tx, kinds=[kind])
            if problem:
                record(tx, "file.set_aside", problem.text)
                raise_alert(tx, kind, problem.text, problem.remedy)
        if holds != row.holds and row.run_id:
            wake(tx, row.run_id)
        row.problem, row.holds = text, holds
