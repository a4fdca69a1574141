"""Chooses a grid's rows of data, and dates them."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from onetake.model.errors import InputError, NothingToSay
from onetake.model.measure import Cadence
from onetake.sources.document import quote
from onetake.sources.options import Occasion, Shape
from onetake.sources.reader import dates
from onetake.sources.reader.cadence import Days, end_of
from onetake.sources.reader.grid import Grid, distinct, fold, grouped, listed
from onetake.sources.reader.numbers import is_gap, read_figure

MAX_DATES = 100_000
_NUMBERED_PERIOD = re.compile(r"quart|qtr|^q$|week(?!.?day)|^wk?$|woche", re.I)
_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|average|mean)\b|# ", re.I)


@dataclass(frozen=True)
class DatedRows:
    grid: Grid
    """Only rows whose period has ended by the slot's date."""
    days: Days
    """The first day of each row's period."""
    spelled: Cadence
    """The period that the dates' spelling gives: a month for `2024-03`."""
    date_columns: list[int]
    unfinished: date | None
    """The first day of a period that has begun and not ended, if it has rows."""


def dated_rows(grid: Grid, shape: Shape, occasion: Occasion, *, market: bool) -> DatedRows:
    if not len(grid.cells):
        raise NothingToSay(f"{grid.name} has no row on or before {occasion.day}.")
    if shape.date:
        columns = [grid.column(name, setting="date") for name in shape.date]
    else:
        columns = [_date_column(grid, market=market)]
    for heading, wanted in shape.where.items():
        grid = _matching(grid, heading, wanted)
    days, spelled = _read_dates(grid, columns, shape, occasion)
    if (wide := np.flatnonzero((grid.widths > len(grid.headings)) & ~np.isnat(days))).size:
        raise InputError(
            f"{grid.place(wide[0])}: {grid.widths[wide[0]]} cells under {len(grid.headings)} "
            "headings. Name every column, and put quotes round numbers that hold a comma."
        )
    keep = end_of(days, spelled) <= np.datetime64(occasion.day)
    if not keep.any():
        raise NothingToSay(f"{grid.name} has no row on or before {occasion.day}.")
    begun = days[~keep & (days <= np.datetime64(occasion.day))]
    unfinished = begun[0].item() if len(begun) else None
    return DatedRows(grid.only(keep), days[keep], spelled, columns, unfinished)


def _date_column(grid: Grid, *, market: bool) -> int:
    """The column of the shortest periods. Market data gives the trade's date before any other."""
    found: dict[int, list[dates.Period]] = {}
    for column, heading in enumerate(grid.headings):
        cells = [cell for cell in grid.cells[:50, column].tolist() if not is_gap(cell)]
        is_named = dates.DATE_HEADING.search(heading)
        dated = list(filter(dates.is_date if is_named else dates.is_written_date, cells))
        if len(dated) > (0 if is_named else len(cells) / 2):
            found[column] = [each for cell in dated if (each := dates.any_reading(cell))]

    def rank(column: int) -> tuple[bool, int, bool]:
        heading, length = grid.headings[column], found[column][0].length
        is_named = not market or dates.DATE_HEADING.search(heading)
        return fold(heading) != "date", list(Cadence).index(length), not is_named

    best = min(map(rank, found), default=None)
    columns = [each for each in found if rank(each) == best]
    # An opening and a closing time are the same date.
    if columns and (market or all(found[each] == found[columns[0]] for each in columns)):
        return columns[0]
    cause = "several columns hold dates" if columns else "no column is known to hold the dates"
    choices = [grid.headings[each] for each in columns] or grid.headings
    raise InputError(f"{grid.name}: {cause}. Set `date` to one of: {listed(choices)}.")


def _matching(grid: Grid, heading: str, wanted: tuple[str, ...]) -> Grid:
    texts, places = distinct(grid.cells[:, grid.column(heading, setting="where")])
    known = [fold(text).removesuffix(".0") for text in texts]
    folded = {fold(value).removesuffix(".0"): value for value in wanted}
    for key, value in folded.items():
        if key not in known:
            raise InputError(
                f"{grid.name}: no row has {heading} = {value!r}. "
                f"In `where`, choose from: {listed(texts)}."
            )
    return grid.only(np.array([key in folded for key in known])[places])


def _read_dates(
    grid: Grid, columns: list[int], shape: Shape, occasion: Occasion
) -> tuple[Days, Cadence]:
    """NaT is for units, notes, totals and repeated headers, but never for a row of figures."""
    cells = grid.cells[:, columns[0]]
    for column in columns[1:]:
        part = grid.cells[:, column]
        # 2026-4 would be April.
        if named := _NUMBERED_PERIOD.search(grid.headings[column]):
            part = np.where(np.strings.isdigit(part), named[0][0].upper() + part, part)
        cells = cells + "-" + part
    texts, places = distinct(cells)
    if len(texts) > MAX_DATES:
        raise InputError(f"{grid.name}: over the limit of {MAX_DATES:,} dates. Remove the oldest.")
    rows = dict(zip(texts, grouped(places), strict=True))
    order = shape.date_order or dates.only_order(texts, lambda text: grid.place(rows[text][0]))
    starts, lengths = [], dict[Cadence, str]()
    for text in texts:
        period = dates.parse(text, order, occasion.timezone)
        starts.append(period and period.start)
        if period and period.start <= occasion.day:
            lengths.setdefault(period.length, text)
        for row in () if period else rows[text]:
            if not _is_aside(grid, row, columns):
                raise InputError(
                    f"{grid.place(row)}: {quote(text)} is not a date, or not in the order of the "
                    "others. Write it like 2026-11-23, 2026-11, 2026 Q4 or 2026."
                )
    if dates.are_seasons(texts):
        raise InputError(
            f"{grid.place(rows[texts[0]][0])}: {quote(texts[0])} could be a month or a season. "
            "Date a season by the year in which it ends, and a month like 2026-11-01."
        )
    if len(lengths) > 1:
        (one, first), (other, text), *_ = lengths.items()
        raise InputError(
            f"{grid.place(rows[text][0])}: {quote(text)} is a {other}, but {quote(first)} is a "
            f"{one}. Keep rows of one kind."
        )
    return np.array(starts, dtype="datetime64[D]")[places], next(iter(lengths), Cadence.DAY)


def _is_aside(grid: Grid, row: int, date_columns: list[int]) -> bool:
    cells = grid.cells[row].tolist()
    others = (cell for column, cell in enumerate(cells) if column not in date_columns)
    return (
        cells == grid.headings
        or any(map(_SUMMARY.match, cells))
        or not any(map(read_figure, others))
        or (row == len(grid.cells) - 1 and not cells[date_columns[0]])
    )
