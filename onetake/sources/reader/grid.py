"""Cells of text under headings: what every format is read into."""

import unicodedata
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import chain, islice, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from onetake.model.errors import InputError
from onetake.sources.document import trimmed
from onetake.sources.prose import shorten, tidy

MAX_ROWS = 2_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 20_000_000
_CHUNK_ROWS = 200
_NUMBERS = (float, Decimal)
_NAMES_LISTED = 50
_TEXT = np.dtypes.StringDType()

Cells = NDArray[Any]
"""Of StringDType, which keeps a short text in 16 bytes."""
Indexes = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class Grid:
    name: str
    """Safe to show."""
    headings: list[str]
    cells: Cells
    lines: NDArray[np.int64]
    """Each row's number in the source."""
    widths: NDArray[np.int64]
    """How many cells each row had. Those past the last heading are not kept."""
    typed: NDArray[np.bool_]
    """Cells that the source stored as numbers, whose decimal mark is therefore a point."""
    separator: str = ""
    """For delimited text."""
    title: str = ""
    """A file's name, without its extension."""
    levels: Sequence[tuple[str, str]] = ()
    """For a header of two rows, each column's two headings."""
    hides_percentages: bool = False
    """In this format, a cell that its owner sees as 4.5% cannot be told from 0.045."""
    guessed_encoding: str | None = None

    @classmethod
    def of_rows(
        cls,
        name: str,
        headings: Sequence[str],
        rows: Iterable[tuple[int, Sequence[Any]]],
        *,
        separator: str = "",
    ) -> Self:
        """Each row comes with its number. Cells are text if there is a separator, else any type."""
        width = len(headings)
        if width > MAX_COLUMNS:
            raise InputError(f"{name}: over the limit of {MAX_COLUMNS:,} columns. Remove some.")
        lines, widths, typed = array("q"), array("q"), bytearray()
        chunks, remaining = [np.array([], dtype=_TEXT)], iter(rows)
        while chunk := list(islice(remaining, _CHUNK_ROWS)):
            numbers, cells = zip(*chunk, strict=True)
            lines.extend(numbers)
            if len(lines) > MAX_ROWS or len(lines) * width > MAX_CELLS:
                raise too_large(name)
            if set(map(len, cells)) == {width}:
                widths.extend(repeat(width, len(cells)))
            else:
                widths.extend(len(trimmed(map(text_of, row))) for row in cells)
                cells = tuple([*row[:width], *[""] * (width - len(row))] for row in cells)
            texts = list(chain.from_iterable(cells))
            if separator:
                typed.extend(bytes(len(texts)))
            else:
                typed.extend([isinstance(cell, _NUMBERS) for cell in texts])
                texts = [cell if type(cell) is str else text_of(cell) for cell in texts]
            try:
                chunks.append(np.array(list(map(str.strip, texts)), dtype=_TEXT))
            except UnicodeError:
                raise InputError(f"{name}: holds text that is not Unicode. Correct it.") from None
        grid = cls(
            name=name,
            headings=[tidy(heading) for heading in headings],
            cells=np.concatenate(chunks).reshape(len(lines), width),
            lines=np.array(lines, dtype=np.int64),
            widths=np.array(widths, dtype=np.int64),
            typed=np.frombuffer(typed, dtype=np.bool_).reshape(len(lines), width),
            separator=separator,
        )
        return grid.only(np.asarray((grid.cells != "").any(axis=1)))

    @classmethod
    def of_records(cls, name: str, records: Sequence[Mapping[Any, Any]]) -> Self:
        keys = list(dict.fromkeys(key for record in records for key in record))
        rows = (list(map(record.get, keys)) for record in records)
        return cls.of_rows(name, [text_of(key) for key in keys], enumerate(rows, 1))

    @classmethod
    def of_prices(cls, name: str, rows: Iterable[tuple[date, str, Any]]) -> Self:
        return cls.of_rows(name, ["date", "symbol", "price"], enumerate(rows, 1))

    def only(self, keep: NDArray[np.bool_]) -> Self:
        if keep.all():
            return self
        return replace(
            self,
            cells=self.cells[keep],
            lines=self.lines[keep],
            widths=self.widths[keep],
            typed=self.typed[keep],
        )

    def column(self, heading: str, *, setting: str) -> int:
        """The column that a setting names."""
        found = [i for i, each in enumerate(self.headings) if each == heading]
        found = found or [i for i, each in enumerate(self.headings) if fold(each) == fold(heading)]
        if len(found) > 1:
            raise InputError(f"{self.name}: two columns are named {heading!r}. Rename one.")
        if not found:
            raise InputError(
                f"{self.name}: no column named {heading!r}. "
                f"Set `{setting}` to one of: {listed(self.headings)}."
            )
        return found[0]

    def place(self, row: int) -> str:
        return f"{self.name}, {'line' if self.separator else 'row'} {self.lines[row]}"


def distinct(cells: Cells) -> tuple[list[str], Indexes]:
    """The different texts in order of appearance, and each cell's place among them."""
    texts = cells.tolist()
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return list(places), np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))


def sample(cells: Cells, size: int) -> list[str]:
    """Cells from all over a column, the last among them."""
    texts: list[str] = cells[:: -(len(cells) // size + 1)].tolist()
    return texts


def grouped(places: Indexes) -> list[Indexes]:
    """For each place that `distinct` gave, its rows."""
    return np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])


def too_large(name: str) -> InputError:
    return InputError(
        f"{name}: over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
        "Remove the oldest rows, or some columns."
    )


def text_of(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    return "" if cell is None else str(cell).removesuffix(".0")


def fold(name: str) -> str:
    """Names match whatever their letter case and spacing."""
    plain = unicodedata.normalize("NFKC", tidy(name)).casefold()
    return plain.replace("_", "").replace(" ", "").rstrip(".")


def listed(names: Iterable[str]) -> str:
    known = [name for name in names if name]
    shown = [shorten(tidy(name), 60) for name in known[:_NAMES_LISTED]]
    return ", ".join(shown + ["…"] * (len(known) > _NAMES_LISTED))
