"""Finds the header and the dated rows among whatever else a prices file holds."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import islice

from onetake.model.errors import InputError
from onetake.sources.document import SEPARATORS, Document, Row, split_rows
from onetake.sources.market.dates import is_date, is_written_date, read_dates
from onetake.sources.market.numbers import is_gap, read_figure
from onetake.sources.prose import tidy
from onetake.sources.settings import DateOrder

_HEADER_WITHIN = 50
_MAX_COLUMNS = 1000
_MAX_DATES = 30_000
_DATE_HEADING = re.compile(r"(\b|_)(date|datetime|day|time|timestamp|datum|fecha|data)(\b|_)", re.I)
_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|average|mean)\b|# ", re.I)


@dataclass(frozen=True)
class Table:
    name: str
    separator: str
    headings: dict[int, str]
    """Every named column but the date's."""
    rows: list[tuple[date, Row]]


def read_table(document: Document, date_order: DateOrder | None) -> Table:
    name, text = document.name, document.text()
    for separator in SEPARATORS:
        top = list(islice(split_rows(text, separator, name=name), _HEADER_WITHIN))
        if found := _find_header(top):
            break
    else:
        raise InputError(
            f"{name}: no prices found. It needs a header such as Date,Close and, under it, "
            "a row for each day such as 2026-11-23,101.5."
        )
    header, column = found
    if len(header.cells) > _MAX_COLUMNS:
        raise InputError(f"{name}: over the limit of {_MAX_COLUMNS} columns. Remove some.")
    below = [row for row in split_rows(text, separator, name=name) if row.line > header.line]
    rows = _data_rows(below, header, column, name=name)
    dates = read_dates({row.cell(column): row.line for row in rows}, date_order, name=name)
    headings = {i: tidy(cell) for i, cell in enumerate(header.cells) if cell}
    headings.pop(column, None)
    return Table(name, separator, headings, [(dates[row.cell(column)], row) for row in rows])


def _find_header(top: list[Row]) -> tuple[Row, int] | None:
    """The header, and the index of the date column."""
    candidates: list[Row] = []
    for row in top:
        if candidates and any(map(is_date, row.cells)):
            header = max(candidates, key=_likeness_to_a_header)
            column = _date_column(header, row)
            if column is not None and _has_figures(row, column, or_gaps=True):
                return header, column
        if len(row.cells) > 1 and not any(map(is_written_date, row.cells)):
            candidates.append(row)
    return None


def _likeness_to_a_header(row: Row) -> tuple[int, bool]:
    words = sum(any(map(str.isalnum, cell)) for cell in row.cells)
    return words, any(map(_DATE_HEADING.search, row.cells))


def _date_column(header: Row, row: Row) -> int | None:
    named = [i for i, cell in enumerate(header.cells) if _DATE_HEADING.search(cell)]
    named.sort(key=lambda i: header.cells[i].casefold() != "date")
    columns = [i for i in named if is_date(row.cell(i))]
    columns += [i for i, cell in enumerate(row.cells) if is_written_date(cell)]
    return columns[0] if columns else None


def _has_figures(row: Row, date_column: int, *, or_gaps: bool = False) -> bool:
    others = (cell for i, cell in enumerate(row.cells) if cell and i != date_column)
    return any(read_figure(cell) or (or_gaps and is_gap(cell)) for cell in others)


def _data_rows(below: list[Row], header: Row, column: int, *, name: str) -> list[Row]:
    """Leaves out units, notes, totals and repeated headers, but never a row of prices."""
    spellings = {row.cell(column) for row in below}
    if len(spellings) > _MAX_DATES:
        raise InputError(f"{name}: over the limit of {_MAX_DATES:,} dates. Remove the oldest.")
    dated = set(filter(is_date, spellings))
    rows = []
    for row in below:
        is_aside = row.cell(column) not in dated and (
            row.cells == header.cells
            or any(map(_SUMMARY.match, row.cells))
            or not _has_figures(row, column)
            or (row is below[-1] and not row.cell(column))
        )
        if is_aside:
            continue
        if len(row.cells) > max(len(header.cells), column + 1):
            raise InputError(
                f"{name}, line {row.line}: {len(row.cells)} cells under {len(header.cells)} "
                "headings. Name every column, and put quotes round numbers that hold a comma."
            )
        rows.append(row)
    return rows
