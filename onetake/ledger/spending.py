"""Claude's tokens and cost."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from onetake.ledger.database import Database
from onetake.ledger.tables import UsageRow
from onetake.model.errors import PermanentError
from onetake.model.usage import Usage


class Spending:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, run_id: str | None, usage: Usage) -> None:
        with self._database.write() as tx:
            tx.add(UsageRow(at=tx.now, run_id=run_id, **usage.model_dump()))

    def of_run(self, run_id: str) -> list[Usage]:
        with self._database.read() as tx:
            rows = tx.scalars(select(UsageRow).filter_by(run_id=run_id).order_by(UsageRow.id))
            return [Usage.model_validate(row, from_attributes=True) for row in rows]

    def today(self, zone: ZoneInfo) -> float:
        with self._database.read() as tx:
            midnight = datetime.combine(tx.now.astimezone(zone).date(), time(), zone)
            return tx.scalar(select(func.sum(UsageRow.dollars)).where(UsageRow.at >= midnight)) or 0


class DailyMeter:
    """Charges one run, or a preview, against the limit that all of them share."""

    def __init__(
        self, spending: Spending, run_id: str | None, limit: float, zone: ZoneInfo
    ) -> None:
        self._spending = spending
        self._run_id = run_id
        self._limit = limit
        self._zone = zone

    def check(self) -> None:
        if (spent := self._spending.today(self._zone)) >= self._limit:
            raise PermanentError(
                f"Claude has cost ${spent:.2f} today, which reaches the limit of "
                f"${self._limit:.2f}. Raise claude.daily_limit, or retry tomorrow."
            )

    def record(self, usage: Usage) -> None:
        self._spending.record(self._run_id, usage)
