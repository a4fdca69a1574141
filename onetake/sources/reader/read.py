"""From a grid to the Table of one day."""

import logging
import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from onetake.model.errors import InputError, Stale
from onetake.model.measure import Cadence, Measure
from onetake.model.table import Table
from onetake.sources.options import Naming, Occasion, Shape, Telling
from onetake.sources.reader.cadence import Days, cadence_of, days_fresh, end_of, start_of
from onetake.sources.reader.choice import choose, namings_of
from onetake.sources.reader.grid import MAX_CELLS, Grid, listed
from onetake.sources.reader.layout import Columns, Layout, Track, stated_layout
from onetake.sources.reader.market import market_layout
from onetake.sources.reader.naming import Namer
from onetake.sources.reader.observations import Observer
from onetake.sources.reader.rows import DatedRows, dated_rows
from onetake.sources.reader.values import ValueReader

_log = logging.getLogger(__name__)
_PLACE = re.compile(r"\b(rank|ranking|position|pos|place|placing)\W*$", re.I)


def read_table(
    grid: Grid, shape: Shape, telling: Telling, occasion: Occasion, *, market: bool = False
) -> Table:
    """`market` finds the price among the usual columns, and keeps six series if none is named."""
    rows = dated_rows(grid, shape, occasion, market=market)
    grid, reader = rows.grid, ValueReader(rows.grid, shape.decimal)
    columns, observer = Columns(rows, shape, reader), Observer(rows, reader)
    if market:
        layout = market_layout(columns, shape, telling.series, reader)
    else:
        layout = stated_layout(columns)
    observer.flaw(layout.unnamed, "the row names no subject. Fill it in.")

    notes: list[str] = []
    tracks = choose(grid, layout, shape, telling, observer, notes, market=market)
    namings = namings_of(grid, layout, telling, tracks)
    if len(tracks) * len(observer.days) > MAX_CELLS:
        raise InputError(
            f"{grid.name}: dates times subjects are over the limit of {MAX_CELLS:,}. "
            "Choose some with `series` or `where`."
        )

    namer = Namer(shape, grid, layout, is_single=len(tracks) == 1)
    observed = [
        (track, namings.get(track.key, Naming()), observer.observe(track)) for track in tracks
    ]
    for track, naming, seen in observed:
        if namer.measure(track, naming, seen.unit) is Measure.PRICE:
            # Exports write 0 where they have no price.
            seen.numbers[seen.numbers == 0] = np.nan
    values = np.array([seen.numbers for *_, seen in observed]).reshape(-1, len(observer.days)).T
    kept = np.flatnonzero(~np.isnan(values).all(axis=1))
    if not kept.size:
        keys = listed(track.key for track in tracks or layout.tracks) or "any series"
        raise InputError(f"{grid.name}: no value for {keys}. Fill it in, or choose another.")

    cadence, whole = _periods(
        observer.days[kept], rows.spelled, occasion.day, is_reading=shape.is_market
    )
    if unfinished := rows.unfinished if whole[-1] else observer.days[kept[-1]]:
        notes.append(f"Left out: the row for {unfinished}, whose {cadence} had not ended.")
    kept = kept[whole]
    filled = ~np.isnan(values[kept]).all(axis=0)
    if empty := [track.key for track, has in zip(tracks, filled, strict=True) if not has]:
        notes.append(f"Left out, for want of any value: {listed(empty)}.")
    subjects = tuple(
        namer.subject(track, naming, seen.unit, seen.numbers[kept], seen.places[kept])
        for (track, naming, seen), has in zip(observed, filled, strict=True)
        if has
    )
    if grid.guessed_encoding and (names := [s.name for s in subjects if not s.name.isascii()]):
        notes.append(
            f"The file is not UTF-8, and was read as {grid.guessed_encoding}: {listed(names)}. "
            "If that is misspelt, save the file as UTF-8 or set `encoding`."
        )
    table = Table(
        dates=start_of(observer.days[kept], cadence),
        as_of=observer.days[kept[-1]].item(),
        subjects=namer.in_common(subjects),
        values=np.ascontiguousarray(values[kept][:, filled]),
        cadence=cadence,
        name=namer.what_is_measured(subjects),
        by="" if layout.by is None else grid.headings[layout.by],
        is_ranking=telling.better != "higher"
        and _is_ranking(values[kept], [grid.headings[t.column] for t in tracks], shape),
        better=telling.better,
        period=Cadence(telling.period) if telling.period else None,
        tell=telling.tell,
        high=telling.high or "",
        low=telling.low or "",
        credit=shape.credit or "",
        origin=grid.name,
        notes=(*observer.notes, *notes),
    )
    table = replace(table, reading=_reading(table, rows, layout, tracks, shape))
    _check_settings(table, shape)
    has_unit = shape.unit is not None or any(naming.unit for _, naming, _ in observed)
    if not any(seen.unit for *_, seen in observed) and (grid.hides_percentages or not has_unit):
        _check_scale(table, grid, shape)
    if telling.tell == "latest":
        _check_fresh(table, rows.spelled, telling.max_age, occasion.day)
    for note in table.notes:
        _log.warning("%s: %s", grid.name, note)
    return table


def _periods(
    days: Days, spelled: Cadence, today: date, *, is_reading: bool
) -> tuple[Cadence, NDArray[np.bool_]]:
    """The cadence, and which of the days stand for a period.

    A price is a reading, true as of its date. Any other figure that is dated by the first day of a
    month, quarter or year is for all of it, and waits until that has ended. So is one dated by the
    last day, and among either kind a last row from the middle of its period is only a part of it.
    """
    cadence = cadence_of(days) if spelled is Cadence.DAY else spelled
    starts = start_of(days, cadence)
    keep = np.append(starts[1:] != starts[:-1], True)
    if is_reading or cadence in (Cadence.DAY, Cadence.WEEK):
        return cadence, keep
    if not keep.all():
        return Cadence.DAY, np.ones_like(keep)
    ends = end_of(starts, cadence)
    whole = (days != starts) | (ends <= np.datetime64(today))
    # The last working day may be three days before the end.
    is_at_edge = (days == starts) | (ends - days <= np.timedelta64(3, "D"))
    whole[-1] &= is_at_edge[-1] or len(days) < 3 or not is_at_edge[-4:-1].all()
    return cadence, whole


def _is_ranking(values: NDArray[np.float64], headings: list[str], shape: Shape) -> bool:
    """Whether the values are places: by their name, or as each row counts 1, 2, 3."""
    known = values[~np.isnan(values)]
    if shape.measure not in (Measure.LEVEL, Measure.AMOUNT) or (known % 1).any() or known.min() < 1:
        return False
    count = values.shape[1]
    is_counted = (
        count > 2 and len(values) > 1 and (np.sort(values, axis=1) == np.arange(1, count + 1)).all()
    )
    names = [name.replace("_", " ") for name in headings]
    return bool(is_counted or _PLACE.search(shape.name or "") or all(map(_PLACE.search, names)))


def _check_scale(table: Table, grid: Grid, shape: Shape) -> None:
    """Percentages that are all this small may be fractions of one."""
    for measure, limit in ((Measure.RATE, 1), (Measure.YIELD, 0.2)):
        columns = [each.measure is measure for each in table.subjects]
        largest = np.nanmax(np.abs(table.values[:, columns]), initial=0)
        if shape.unit not in (None, "%") or not 0 < largest <= limit:
            continue
        remedy = "Save the table as .xlsx or CSV, which keep a cell's percent sign."
        if not grid.hides_percentages:
            remedy = 'For the first, set unit = "%". For the second, multiply the column by 100.'
        raise InputError(
            f"{table.origin}: the largest value, {largest:g}, could mean {largest:g}% or "
            f"{largest * 100:g}%. {remedy}"
        )


def _check_settings(table: Table, shape: Shape) -> None:
    order = list(Cadence)
    if table.period and order.index(table.period) < order.index(table.cadence):
        raise InputError(
            f"{table.origin} has a row for each {table.cadence}, too few for "
            f'period = "{table.period}". Give a longer period, or none.'
        )
    if table.better and all(s.measure in (Measure.PRICE, Measure.YIELD) for s in table.subjects):
        raise InputError(
            f"{table.origin}: prices and yields are not ranked, so `better` has no use. Remove it."
        )
    if table.better and len(table.subjects) < 2:
        raise InputError(
            f"{table.origin}: `better` says which subject leads, and there is only one. "
            "Remove it, and give words for the extremes with `high` and `low`."
        )
    if shape.base and not any(f"{shape.base}/" in "".join(s.aliases) for s in table.subjects):
        raise InputError(
            f"{table.origin}: `base` is for series that are named by a currency's code, and these "
            f"are {listed(subject.key for subject in table.subjects)}. Remove it."
        )


def _check_fresh(table: Table, spelled: Cadence, max_age: timedelta | None, day: date) -> None:
    # A week that is dated by one day is as of that day.
    length = spelled if table.cadence is Cadence.WEEK else table.cadence
    ended = end_of(table.dates[-1:], length)[0].item()
    if day - ended > (max_age or timedelta(days_fresh(table.dates, table.cadence))):
        raise Stale(
            f"{table.origin} is stale: its last row is for {table.as_of}, {(day - ended).days:,} "
            f"days before {day}. Update the data, run an earlier date, or set `max_age` or "
            'tell = "history".',
            reading=table.reading,
        )


def _reading(
    table: Table, rows: DatedRows, layout: Layout, tracks: list[Track], shape: Shape
) -> tuple[str, ...]:
    headings = rows.grid.headings
    dates = listed(headings[each] or f"column {each + 1}" for each in rows.date_columns)
    values = listed(dict.fromkeys(headings[track.column] for track in tracks))
    measures = " and ".join(dict.fromkeys(subject.measure for subject in table.subjects))
    by = "" if layout.by is None else f" from {headings[layout.by]}"
    return (
        f"Read {table.origin}: {len(rows.days):,} rows up to the date.",
        *(f"Only rows where {key} is {' or '.join(each)}." for key, each in shape.where.items()),
        f"Dates from {dates}: {len(table.dates):,}, by {table.cadence}, "
        f"from {table.dates[0]} to {table.as_of}.",
        f"Values from {values}, as {'places, with 1 the best' if table.is_ranking else measures}.",
        f"Subjects{by} ({len(table.subjects):,}): {listed(each.name for each in table.subjects)}.",
    )
