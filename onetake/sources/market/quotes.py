"""The recent values of some instruments, whatever they were read from."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Self

from onetake.sources.prose import tidy

_HISTORY_POINTS = 60
SPAN = timedelta(weeks=12)
"""How far back to ask a service for that many trading days."""


@dataclass
class Column:
    key: str
    values: dict[date, Decimal] = field(default_factory=dict)
    """A gap has no entry."""
    unit: str = ""
    heading: str = ""
    """For a file of one instrument, the column that holds its price."""
    problem: str = ""
    """Why it cannot be read. That matters only if it is shown."""


@dataclass(frozen=True)
class Quotes:
    origin: str
    dates: list[date]
    """The latest rows on or before the run's date, oldest first."""
    columns: list[Column]

    @classmethod
    def of(cls, origin: str, rows: Mapping[date, Mapping[str, Decimal | None]], day: date) -> Self:
        dates = recent(rows, day)
        columns: dict[str, Column] = {}
        for when in dates:
            for key, value in rows[when].items():
                column = columns.setdefault(key, Column(key))
                if value is not None:
                    column.values[when] = value
        return cls(origin, dates, list(columns.values()))


def recent(dates: Iterable[date], day: date) -> list[date]:
    return sorted({when for when in dates if when <= day})[-_HISTORY_POINTS:]


def fold(key: str) -> str:
    """Names match whatever their letter case and spacing."""
    plain = unicodedata.normalize("NFKC", tidy(key)).casefold()
    return plain.replace("_", "").replace(" ", "").rstrip(".")
