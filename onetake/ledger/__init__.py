"""The record of what was made and sent. Nothing outside this package touches the database."""

from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

from sqlalchemy import URL

from onetake.ledger.accounts import Accounts
from onetake.ledger.database import Clock, Database, LedgerMoved, LedgerUnavailable, utc_now
from onetake.ledger.destinations import Destinations
from onetake.ledger.edits import Edits
from onetake.ledger.evidence import Evidence
from onetake.ledger.fingerprints import Fingerprints
from onetake.ledger.folders import KnownFolder
from onetake.ledger.grants import LedgerTokenStore
from onetake.ledger.journal import Journal
from onetake.ledger.outbox import Outbox
from onetake.ledger.overdue import Overdue
from onetake.ledger.overview import Overview
from onetake.ledger.posts import Posts
from onetake.ledger.presence import Presence
from onetake.ledger.recovery import pause_after_takeover, pause_if_runs_missing
from onetake.ledger.resolutions import Resolutions
from onetake.ledger.restarts import Restarts
from onetake.ledger.results import PostResults
from onetake.ledger.retention import Retention
from onetake.ledger.runs import Runs
from onetake.ledger.schedules import ScheduleHistory
from onetake.ledger.schema import upgrade
from onetake.ledger.service_alert import ServiceAlert
from onetake.ledger.slots import Slots
from onetake.ledger.spending import Spending
from onetake.ledger.transfer import Transfer
from onetake.ledger.watching import WatchedFiles
from onetake.model.watching import WatchedFolder

__all__ = ["Ledger", "LedgerMoved", "LedgerUnavailable"]


class Ledger:
    def __init__(self, location: str | URL | Path, *, clock: Clock = utc_now) -> None:
        """`location` is a database URL, or a SQLite file."""
        self._database = database = Database(location, clock=clock)
        upgrade(database)
        self.runs = Runs(database)
        self.slots = Slots(database)
        self.edits = Edits(database)
        self.posts = Posts(database)
        self.resolutions = Resolutions(database)
        self.destinations = Destinations(database)
        self.fingerprints = Fingerprints(database)
        self.accounts = Accounts(database)
        self.evidence = Evidence(database)
        self.journal = Journal(database)
        self.outbox = Outbox(database)
        self.spending = Spending(database)
        self.presence = Presence(database)
        self.results = PostResults(database)
        self.schedules = ScheduleHistory(database)
        self.overdue = Overdue(database)
        self.overview = Overview(database)
        self.restarts = Restarts(database)
        self.transfer = Transfer(database)

    def now(self) -> datetime:
        return self._database.clock()

    def service_alert(self, kind: str) -> ServiceAlert:
        return ServiceAlert(self._database, kind)

    def token_store(self, destination: str, app: str, peers: Collection[str]) -> LedgerTokenStore:
        return LedgerTokenStore(self._database, destination, app, peers)

    def retention(self, cutoff: datetime) -> Retention:
        return Retention(self._database, cutoff)

    def known_folder(self, folder: WatchedFolder) -> KnownFolder:
        return KnownFolder(self._database, folder)

    def watched_files(self, folder: WatchedFolder) -> WatchedFiles:
        return WatchedFiles(self._database, folder)

    def pause_if_runs_missing(self, finished: Mapping[str, datetime]) -> None:
        pause_if_runs_missing(self._database, finished)

    def pause_after_takeover(self) -> None:
        pause_after_takeover(self._database)

    def check_writable(self) -> str:
        """Take the write lock, or raise LedgerUnavailable. Returns the kind of database."""
        with self._database.write():
            return self._database.engine.dialect.name

    def close(self) -> None:
        self._database.engine.dispose()
