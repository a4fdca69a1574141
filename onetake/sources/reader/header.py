"""Finds the header among the titles and notes at the top of a table."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from onetake.sources.document import Row
from onetake.sources.options import Shape
from onetake.sources.reader.dates import DATE_HEADING, is_date, is_written_date
from onetake.sources.reader.grid import fold
from onetake.sources.reader.numbers import is_gap, read_figure

_YEAR = re.compile(r"(18|19|20)\d\d")


class Header(NamedTuple):
    line: int = 0
    """Its last line."""
    headings: Sequence[str] = ()
    levels: Sequence[tuple[str, str]] = ()
    dated: Sequence[int] = ()
    """Where dates run across the top, their columns."""
    over_data: bool = False
    """A row with a date and a figure follows. Otherwise it is a guess, good for a message."""


def find_header(top: list[Row], shape: Shape) -> Header:
    dates = {fold(name) for name in shape.date or ()}
    named = dates | {fold(name) for name in (shape.by, *(shape.value or ()), *shape.where) if name}

    def likeness(row: Row) -> tuple[int, int, bool]:
        return (
            len(named.intersection(map(fold, row.cells))) if dates else 0,
            sum(any(map(str.isalnum, cell)) for cell in row.cells),
            any(map(DATE_HEADING.search, row.cells)),
        )

    above: list[Row] = []
    best: Row | None = None
    for row in top:
        if best and _is_data(row, best, dates):
            return _two_rows(above, best) or Header(best.line, best.cells, over_data=True)
        if len(row.cells) > len(best.cells if best else ()) and (dated := _dates_across(row)):
            return Header(row.line, row.cells, dated=dated, over_data=True)
        if len(row.cells) > 1 and not any(map(is_written_date, row.cells)):
            above.append(row)
            best = max(best or row, row, key=likeness)
    if best and any(map(str.isalpha, "".join(best.cells))):
        return Header(best.line, best.cells)
    return Header()


def _is_data(row: Row, header: Row, date_headings: set[str]) -> bool:
    def is_its_date(column: int) -> bool:
        heading, cell = header.cell(column), row.cells[column]
        is_named = fold(heading) in date_headings or DATE_HEADING.search(heading)
        return is_date(cell) if is_named else is_written_date(cell)

    column = next(filter(is_its_date, range(len(row.cells))), None)
    others = (cell for i, cell in enumerate(row.cells) if cell and i != column)
    return column is not None and any(read_figure(cell) or is_gap(cell) for cell in others)


def _dates_across(row: Row) -> list[int]:
    """The columns of a header such as `Country, 2023, 2024, 2025`."""
    dated = [
        i for i, cell in enumerate(row.cells) if is_written_date(cell) or _YEAR.fullmatch(cell)
    ]
    others = row.cells[: min(dated, default=0)]
    is_run = len(dated) > 2 and dated == list(range(dated[0], len(row.cells)))
    return dated if is_run and dated[0] > 0 and not any(map(read_figure, others)) else []


def _two_rows(above: list[Row], best: Row) -> Header | None:
    """A header such as `Close, Close` over `AAPL, MSFT`, as pandas and merged cells give."""
    repeats = len(set(filter(None, best.cells))) < len(list(filter(None, best.cells)))
    for upper, lower in pairwise(above):
        if best not in (upper, lower) or lower.line != upper.line + 1:
            continue
        filled: list[str] = []
        for cell in upper.cells:
            filled.append(cell or "".join(filled[-1:]))
        last = upper.cells[-1]
        levels = list(zip_longest(filled, lower.cells, fillvalue=last))[: len(lower.cells)]
        has_tickers = "ticker" in (fold(upper.cells[0]), fold(lower.cells[0]))
        if (repeats or has_tickers) and len(set(levels)) == len(levels) >= len(best.cells):
            headings = [" ".join(filter(None, level)) for level in levels]
            if has_tickers:
                headings[0], levels[0] = "Date", ("Date", "")
            return Header(above[-1].line, headings, levels, over_data=True)
    return None
