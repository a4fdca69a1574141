"""Which watched folders the ledger knows, and the videos that each held when it was first seen."""

from collections.abc import Collection

from sqlalchemy import delete, func, select, update

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import wake_posts
from onetake.ledger.journal import raise_alert, resolve_alerts
from onetake.ledger.tables import (
    AlertRow,
    ExistingRow,
    FolderRow,
    HandledRow,
    PartRow,
    WatchedFileRow,
)
from onetake.model.watching import Existing, Listed, WatchedFolder

_ANYWHERE = ""
"""The location that the migration from 0.1.0 gives each folder, until it is next seen."""


class KnownFolder:
    def __init__(self, database: Database, folder: WatchedFolder) -> None:
        self._database = database
        self._folder = folder

    def register(self, files: Collection[Listed], fate: Existing) -> int:
        """Call this with the folder's first listing, at every start.

        Gives `fate` to the videos that wait for one, and returns how many they were.
        """
        folder = self._folder
        with self._database.write() as tx:
            if not tx.scalar(select(FolderRow).filter_by(name=folder.name).limit(1)):
                # Posts may wait to see whether this is their folder's new name.
                wake_posts(tx, None)
            for old in self._former_names(tx, files):
                _rename(tx, old, folder.name)
            places = FolderRow.location.in_((*folder.locations, _ANYWHERE))
            if not tx.scalar(select(FolderRow).filter_by(name=folder.name).where(places).limit(1)):
                queued = _queued(tx, folder.name)
                for file in files:
                    if (file.name, file.size) not in queued:
                        found = file.model_dump(include={"name", "size", "modified"})
                        tx.merge(ExistingRow(**found, folder=folder.name, sha256=None, fate="ask"))
            tx.execute(delete(FolderRow).filter_by(name=folder.name, location=_ANYWHERE))
            for location in folder.locations:
                tx.merge(FolderRow(name=folder.name, location=location))
            count = self._undecided(tx)
            if count and fate != "ask":
                self._decide(tx, fate)
            elif count:
                videos = "1 video" if count == 1 else f"{count} videos"
                text = f"{folder.path} already held {videos} when first seen. None has been sent."
                remedy = f"onetake intake {folder.name} --publish  # or --skip"
                raise_alert(tx, _asking(folder.name), text, remedy)
            return count

    def undecided(self) -> int:
        with self._database.read() as tx:
            return self._undecided(tx)

    def _undecided(self, tx: Transaction) -> int:
        count = select(func.count()).select_from(ExistingRow)
        return tx.scalar(count.filter_by(folder=self._folder.name, fate="ask")) or 0

    def _decide(self, tx: Transaction, fate: Existing) -> None:
        name = self._folder.name
        tx.execute(update(ExistingRow).filter_by(folder=name, fate="ask").values(fate=fate))
        if fate == "publish":
            # So that the watcher looks at them again.
            passed_over = update(WatchedFileRow).filter_by(folder=name, passed_over=True)
            tx.execute(passed_over.values(signature=""))
        resolve_alerts(tx, kinds=[_asking(name)])

    def _former_names(self, tx: Transaction, files: Collection[Listed]) -> set[str]:
        """Sections that are gone, and that watched this place or queued one of these files."""
        gone = select(FolderRow).where(FolderRow.name.not_in(self._folder.configured))
        rows, listed = tx.scalars(gone).all(), {(file.name, file.size) for file in files}
        here = {row.name for row in rows if row.location in self._folder.locations}
        return here | {name for name in {row.name for row in rows} if listed & _queued(tx, name)}


def existing_fate(tx: Transaction, folder: str, file: Listed, first: str | None) -> Existing | None:
    """None for a video that came later. `first` is its `first_of`, if the file could be read."""
    rows = select(ExistingRow).filter_by(folder=folder).limit(1)
    if first and (row := tx.scalar(rows.filter_by(sha256=first))):
        return row.fate
    row = tx.get(ExistingRow, (folder, file.name))
    if row is None or (row.sha256 and row.fate != "ask"):
        # It may have been renamed before it was read.
        row = tx.scalar(rows.filter_by(sha256=None, size=file.size, modified=file.modified))
    if row is None:
        return None
    row.sha256 = first or row.sha256
    return row.fate


def set_aside_kind(folder: str, name: str) -> str:
    """Only one alert of a kind is open at a time, so the kind includes the file."""
    return f"set_aside:{folder}/{name}"


def _asking(folder: str) -> str:
    return f"existing_files:{folder}"


def _queued(tx: Transaction, folder: str) -> set[tuple[str, int | None]]:
    rows = select(WatchedFileRow.name, WatchedFileRow.size).filter_by(folder=folder)
    return {(name, size) for name, size in tx.execute(rows)}


def _rename(tx: Transaction, old: str, new: str) -> None:
    """Where both names have a row for the same thing, the new name's stays."""
    for owner, key in (
        (FolderRow.name, FolderRow.location),
        (HandledRow.folder, HandledRow.sha256),
        (WatchedFileRow.folder, WatchedFileRow.name),
        (ExistingRow.folder, ExistingRow.name),
    ):
        taken = select(key).where(owner == new).correlate(None)
        tx.execute(delete(owner.class_).where(owner == old, key.in_(taken)))
        tx.execute(update(owner.class_).where(owner == old).values({owner: new}))
    tx.execute(delete(FolderRow).filter_by(name=new, location=_ANYWHERE))
    tx.execute(update(PartRow).filter_by(folder=old).values(folder=new))
    resolve_alerts(tx, kinds=[_asking(old)])
    about_old = AlertRow.kind.startswith(prefix := set_aside_kind(old, ""), autoescape=True)
    for alert in tx.scalars(select(AlertRow).filter_by(resolved_at=None).where(about_old)):
        alert.kind = set_aside_kind(new, alert.kind.removeprefix(prefix))
