"""The subjects of a table that can be set side by side."""

import datetime as dt
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from onetake.model.measure import Measure, Subject
from onetake.model.table import Table
from onetake.stories.findings.series import Dates, Floats, Rows

_POINTS = re.compile(r"\b(points|pts|wins|goals|medals)\b", re.I)
_PENALTIES = re.compile(r"\b(penalty|demerit|conceded|against|lost|dropped|own)\b", re.I)
_GOLF = re.compile(r"\b(strokes|to par)\b", re.I)


@dataclass(frozen=True)
class Peers:
    """Subjects with one measure and one unit. Prices have no peers, and a total is not a peer."""

    subjects: tuple[Subject, ...]
    dates: Dates
    values: Floats
    better: int = 0
    """1 if the highest is the best, -1 if the lowest is, and 0 if the table does not show which."""
    collect_points: bool = False
    """The values are a league's points."""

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
        values, measured = table.values[:, columns], f"{table.name} {unit[2]}"
        is_level = unit[0] is Measure.LEVEL and not table.is_ranking
        adds_up = is_level and _adds_up(values)
        better = 0
        if table.better:
            better = 1 if table.better == "higher" else -1
        elif adds_up and _POINTS.search(measured) and not _PENALTIES.search(measured):
            better = 1
        elif _GOLF.search(measured):
            better = -1
        return cls(subjects, table.dates, values, better, adds_up and better > 0)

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

    @cached_property
    def scores(self) -> Floats:
        """The values, negated if the lowest is the best. The highest score ranks first."""
        return -self.values if self.better < 0 else self.values

    def ranks_in(self, row: int) -> Rows:
        """Subjects that tie share a rank, and one without a value has 0."""
        values = self.scores[row]
        above = np.searchsorted(np.sort(-values), -values, "left")
        return np.where(np.isnan(values), 0, above + 1)

    def ranks_of(self, column: int) -> Rows:
        own = self.scores[:, [column]]
        return np.where(np.isnan(own[:, 0]), 0, (self.scores > own).sum(axis=1) + 1)

    def order(self, row: int = -1) -> list[int]:
        """The columns with a value in that row, by rank."""
        values = self.scores[row]
        order = np.argsort(-values, kind="stable")[: int((~np.isnan(values)).sum())]
        return [int(column) for column in order]

    @cached_property
    def leaders(self) -> Rows:
        """The column that ranks first in each row, or -1 for a tie."""
        values = np.nan_to_num(self.scores, nan=-np.inf)
        is_highest = values == values.max(axis=1, keepdims=True)
        return np.where(is_highest.sum(axis=1) == 1, is_highest.argmax(axis=1), -1)


def _adds_up(values: Floats) -> bool:
    """Whole or half points that only grow. A few may be docked."""
    known, steps = values[~np.isnan(values)], np.diff(values, axis=0)
    if not len(known) or known.min() < 0 or (known * 2 % 1).any():
        return False
    return bool((steps < 0).sum() <= 0.02 * (steps > 0).sum())
