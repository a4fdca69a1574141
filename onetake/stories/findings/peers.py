"""The subjects of a table that can be set side by side."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from onetake.model.measure import Measure, Subject
from onetake.model.table import Table
from onetake.stories.findings.series import Dates, Floats, Rows


@dataclass(frozen=True)
class Peers:
    """Subjects with one measure and one unit. Prices have no peers, and a total is not a peer."""

    subjects: tuple[Subject, ...]
    dates: Dates
    values: Floats

    @classmethod
    def of(cls, table: Table) -> "Peers":
        units = [(s.measure, s.format.prefix, s.format.suffix) for s in table.subjects]
        unit = Counter(units).most_common(1)[0][0]
        columns = [
            column
            for column, subject in enumerate(table.subjects)
            if units[column] == unit and subject.measure is not Measure.PRICE
        ]
        if len(columns) > 2 and unit[0] is Measure.AMOUNT:
            recent = np.nan_to_num(table.values[-10:, columns])
            rest = recent.sum(axis=1, keepdims=True) - recent
            is_total = np.isclose(recent, rest, rtol=0.001).all(axis=0) & recent.any(axis=0)
            if is_total.sum() == 1:
                del columns[int(is_total.argmax())]
        subjects = tuple(table.subjects[column] for column in columns)
        return cls(subjects, table.dates, table.values[:, columns])

    def until(self, date: dt.date) -> "Peers":
        end = int(np.searchsorted(self.dates, np.datetime64(date), "right"))
        return replace(self, dates=self.dates[:end], values=self.values[:end])

    def date(self, row: int = -1) -> dt.date:
        date: dt.date = self.dates[row].item()
        return date

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {subject.key: column for column, subject in enumerate(self.subjects)}

    def column(self, subject: Subject) -> int | None:
        """None for a subject that has no peer."""
        return self._columns.get(subject.key) if len(self.subjects) > 1 else None

    @cached_property
    def present(self) -> Rows:
        """How many subjects have a value in each row."""
        counts: Rows = (~np.isnan(self.values)).sum(axis=1)
        return counts

    def ranks_in(self, row: int) -> Rows:
        """1 for the highest. Subjects that tie share a rank, and one without a value has 0."""
        values = self.values[row]
        above = np.searchsorted(np.sort(-values), -values, "left")
        return np.where(np.isnan(values), 0, above + 1)

    def ranks_of(self, column: int) -> Rows:
        own = self.values[:, [column]]
        return np.where(np.isnan(own[:, 0]), 0, (self.values > own).sum(axis=1) + 1)

    def order(self, row: int = -1) -> list[int]:
        """The columns with a value in that row, highest first."""
        values = self.values[row]
        order = np.argsort(-values, kind="stable")[: int((~np.isnan(values)).sum())]
        return [int(column) for column in order]

    @cached_property
    def collect_points(self) -> bool:
        """Whole or half points that only add up. A few may be docked."""
        if not self.subjects or self.subjects[0].measure is not Measure.LEVEL:
            return False
        known = self.values[~np.isnan(self.values)]
        if not len(known) or known.min() < 0 or (known * 2 % 1).any():
            return False
        if len(self.dates) == 1:
            return bool(self.subjects[0].format.suffix.strip() in ("points", "pts"))
        steps = np.diff(self.values, axis=0)
        return bool((steps < 0).sum() <= 0.02 * (steps > 0).sum())

    @cached_property
    def leaders(self) -> Rows:
        """The column that is highest in each row, or -1 for a tie."""
        values = np.nan_to_num(self.values, nan=-np.inf)
        is_highest = values == values.max(axis=1, keepdims=True)
        return np.where(is_highest.sum(axis=1) == 1, is_highest.argmax(axis=1), -1)
