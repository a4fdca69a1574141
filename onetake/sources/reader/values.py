"""Reads a grid's columns as numbers."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from onetake.sources.document import quote
from onetake.sources.options import DecimalMark
from onetake.sources.reader.grid import Grid, distinct, grouped, sample
from onetake.sources.reader.numbers import Figure, is_gap, marks_shown_by, read_figure

_SMALLEST, _LARGEST = 1e-10, 1e15
_MANY = 20
"""More decimal places than are ever shown."""
_PLAIN = {
    ".": re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,25})?"),
    ",": re.compile(r"-?[0-9]{1,20}(?:,[0-9]{1,25})?"),
    None: re.compile(r"-?[0-9]{1,20}"),
}


@dataclass(frozen=True)
class Values:
    """A column, row by row."""

    numbers: NDArray[np.float64]
    """NaN for a gap or a flaw."""
    places: NDArray[np.int8]
    """Decimal places, as written."""
    units: NDArray[np.object_]
    flaws: NDArray[np.object_]
    """What is wrong with a cell, or None."""
    ambiguous: NDArray[np.bool_]
    """The flaws that are good numbers, once `decimal` is set."""


class ValueReader:
    def __init__(self, grid: Grid, decimal: DecimalMark | None) -> None:
        self._grid = grid
        self._decimal = decimal
        self._read: dict[int, Values] = {}
        self._shown: dict[int, set[DecimalMark]] = {}

    def holds_figures(self, column: int) -> bool:
        cells = self._filled(column)
        return bool(cells) and 2 * sum(bool(read_figure(cell)) for cell in cells) >= len(cells)

    def is_empty(self, column: int) -> bool:
        return not self._filled(column)

    def _filled(self, column: int) -> list[str]:
        """Some cells that are not gaps, however few the column has."""
        cells = [cell for cell in sample(self._grid.cells[:, column], 100) if not is_gap(cell)]
        every = [] if cells else dict.fromkeys(self._grid.cells[:, column].tolist())
        return cells or [cell for cell in every if not is_gap(cell)][:100]

    def read(self, column: int) -> Values:
        if column not in self._read:
            self._read[column] = self._values(column)
        return self._read[column]

    def _values(self, column: int) -> Values:
        cells, typed = self._grid.cells[:, column], self._grid.typed[:, column]
        size, mark = len(cells), self._decimal or _only(self._marks(column))
        values = Values(
            np.full(size, np.nan),
            np.zeros(size, np.int8),
            np.full(size, None, object),
            np.full(size, None, object),
            np.zeros(size, np.bool_),
        )
        # Most cells are plain, and are converted together.
        texts = cells.tolist()
        plain = typed | np.fromiter(map(bool, map(_PLAIN[mark].fullmatch, texts)), bool)
        texts = list(compress(texts, plain.tolist()))
        if mark == ",":
            texts = [text.replace(",", ".") for text in texts]
        values.numbers[plain] = np.fromiter(map(float, texts), np.float64)
        values.places[plain] = np.minimum([len(text.partition(".")[2]) for text in texts], _MANY)
        # Python writes so small a number with an exponent.
        values.places[typed & (np.abs(values.numbers) < 1e-4) & (values.numbers != 0)] = _MANY

        others = np.flatnonzero(~plain)
        spellings, places = distinct(cells[others])
        for text, group in zip(spellings, grouped(places), strict=False):
            if is_gap(text):
                continue
            rows, figure = others[group], read_figure(text)
            if figure and (value := self._value(figure, column)) is not None:
                values.numbers[rows], values.units[rows] = float(value), figure.unit or None
                values.places[rows] = min(max(-int(value.as_tuple().exponent), 0), _MANY)
            else:
                values.flaws[rows] = f"{quote(text)} {self._flaw(figure)}"
                values.ambiguous[rows] = bool(figure) and not self._decimal

        sizes = np.abs(values.numbers)
        outside = (sizes >= _LARGEST) | ((sizes > 0) & (sizes < _SMALLEST))
        values.numbers[outside] = np.nan
        values.flaws[outside] = (
            f"a value is outside the limits of {_SMALLEST:g} and {_LARGEST:g}. "
            "Correct it, or use another unit."
        )
        return values

    def _flaw(self, figure: Figure | None) -> str:
        if not figure:
            return "is not a number. Correct it, or leave the cell empty."
        if self._decimal:
            return f'does not fit decimal = "{self._decimal}". Correct one of them.'
        choices = " or ".join(f"{each:f}" for each in figure.readings.values())
        return f'could be {choices}. Set decimal = "." or "," in the source.'

    def _value(self, figure: Figure, column: int) -> Decimal | None:
        if self._decimal:
            return figure.readings.get(self._decimal)
        if len(readings := set(figure.readings.values())) == 1:
            return readings.pop()
        every = range(len(self._grid.headings))
        marks = self._marks(column) or set().union(*map(self._marks, every))
        # Unless semicolons or tabs suggest another locale, 1.234 is a fraction. "1,234" is unclear.
        if not marks and self._grid.separator in (",", "") and abs(figure.readings["."]) < 1000:
            return figure.readings["."]
        return figure.readings[mark] if (mark := _only(marks)) else None

    def _marks(self, column: int) -> set[DecimalMark]:
        """The decimal marks that a column's text proves."""
        if column not in self._shown:
            texts = sample(self._grid.cells[:, column][~self._grid.typed[:, column]], 500)
            self._shown[column] = set().union(*map(marks_shown_by, texts))
        return self._shown[column]


def _only(marks: set[DecimalMark]) -> DecimalMark | None:
    return next(iter(marks)) if len(marks) == 1 else None
