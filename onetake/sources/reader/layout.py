"""Decides which columns hold the values, and what the subjects are."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from onetake.model.errors import InputError
from onetake.sources.document import quote
from onetake.sources.options import Shape
from onetake.sources.prose import tidy
from onetake.sources.reader.grid import Indexes, distinct, fold, grouped, listed
from onetake.sources.reader.rows import DatedRows
from onetake.sources.reader.values import ValueReader

MAX_SUBJECTS = 10_000


@dataclass(frozen=True)
class Track:
    """Where one subject's values are."""

    key: str
    column: int
    rows: Indexes
    is_whole: bool = False
    """The table is about this subject alone, and does not name it."""
    close: int | None = None
    adjusted: int | None = None
    """The columns of the close, as traded and as adjusted. They part at a split."""
    splits: int | None = None
    """The column of split ratios."""


@dataclass(frozen=True)
class Layout:
    tracks: list[Track]
    by: int | None = None
    unnamed: Indexes = field(default_factory=lambda: np.array([], np.intp))
    """Rows with nothing in the `by` column."""


class Columns:
    """The columns that no setting has claimed, by what they hold."""

    def __init__(self, rows: DatedRows, shape: Shape, reader: ValueReader) -> None:
        self.grid = grid = rows.grid
        self._days = rows.days
        self._distinct = cache(lambda column: distinct(grid.cells[:, column]))
        self.every_row = np.arange(len(grid.cells))
        self.by = grid.column(shape.by, setting="by") if shape.by else None
        self.value = [grid.column(name, setting="value") for name in shape.value or ()]
        claimed = {*rows.date_columns, self.by}
        claimed |= {grid.column(name, setting="where") for name in shape.where}
        free = [i for i, heading in enumerate(grid.headings) if heading and i not in claimed]
        self.numeric = [i for i in free if reader.holds_figures(i)]
        self.empty = [i for i in free if i not in self.numeric and reader.is_empty(i)]
        self.text = [i for i in free if i not in self.numeric + self.empty + self.value]

    def tells_rows_apart(self, column: int) -> bool:
        """Whether some date has rows that differ in this column."""
        _, places = self._distinct(column)
        order = np.argsort(self._days, kind="stable")
        return bool(((np.diff(self._days[order]) == 0) & (np.diff(places[order]) != 0)).any())

    def refuse(self, cause: str, setting: str, choices: list[int]) -> InputError:
        names = [self.grid.headings[each] for each in choices] or self.grid.headings
        return InputError(f"{self.grid.name}: {cause}. Set `{setting}` to one of: {listed(names)}.")

    def wide(self, columns: list[int]) -> Layout:
        """A subject in each column."""
        tracks: dict[str, Track] = {}
        for column in dict.fromkeys(columns):
            heading = self.grid.headings[column]
            if fold(heading) in tracks:
                raise InputError(
                    f"{self.grid.name}: two columns are named {quote(heading)}. Rename one."
                )
            tracks[fold(heading)] = Track(heading, column, self.every_row)
        return Layout(list(tracks.values()))

    def long(self, by: int, value: int) -> Layout:
        """A subject for each name in a column, under its latest spelling."""
        texts, places = self._distinct(by)
        if len(texts) > MAX_SUBJECTS:
            raise InputError(
                f"{self.grid.name}: over the limit of {MAX_SUBJECTS:,} subjects in "
                f"{self.grid.headings[by]}. Choose some with `where`."
            )
        groups = defaultdict(list)
        for text, rows in zip(texts, grouped(places), strict=True):
            groups[fold(text)].append(rows)
        subjects = {key: np.sort(np.concatenate(parts)) for key, parts in groups.items()}
        unnamed = subjects.pop("", self.every_row[:0])
        tracks = [
            Track(tidy(texts[places[rows[self._days[rows].argmax()]]]), value, rows)
            for rows in subjects.values()
        ]
        return Layout(tracks, by, unnamed)


def stated_layout(columns: Columns) -> Layout:
    """What the settings say. A missing one is filled in only where one column alone could be it."""
    values = columns.value or columns.numeric
    if not columns.value and len(values) != 1:
        if not values:
            raise columns.refuse("no column holds numbers", "value", values)
        refusal = columns.refuse("several columns hold numbers", "value", values)
        raise InputError(f"{refusal} To compare them, give a list.")
    by = columns.by
    if by is None and len(values) == 1:
        candidates = list(filter(columns.tells_rows_apart, columns.text))
        if len(candidates) > 1:
            raise columns.refuse("a date has several rows", "by", candidates)
        by = next(iter(candidates), None)
    if by is not None:
        return columns.long(by, values[0])
    if len(values) > 1:
        return columns.wide(values)
    heading = columns.grid.headings[values[0]]
    return Layout([Track(heading, values[0], columns.every_row, is_whole=True)])
