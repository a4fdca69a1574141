"""Tables that sort by a column. The order is in the address, so it outlasts a live update."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

Row = TypeVar("Row")


@dataclass(frozen=True)
class Sorting:
    query: dict[str, str]
    """`videos=views` puts the most viewed first in that table, and `videos=-views` the least."""

    def rows(self, table: str, rows: Iterable[Row], columns: Iterable[str]) -> list[Row]:
        """Rows that lack the figure come last. With no order chosen, all stay as they came."""
        chosen, rows = self.query.get(table, ""), list(rows)
        if (column := chosen.removeprefix("-")) not in columns:
            return rows
        known = [row for row in rows if getattr(row, column) is not None]
        known.sort(key=lambda row: getattr(row, column), reverse=chosen == column)
        return known + [row for row in rows if getattr(row, column) is None]

    def direction(self, table: str, column: str) -> str | None:
        """As `aria-sort` names it."""
        return {column: "descending", f"-{column}": "ascending"}.get(self.query.get(table, ""))

    def toggled(self, table: str, column: str) -> str:
        return self.link(**{table: f"-{column}" if self.query.get(table) == column else column})

    def link(self, **changes: str) -> str:
        return "?" + urlencode({key: text for key, text in (self.query | changes).items() if text})
