"""A league's points start again each season, and nothing compares across that."""

from dataclasses import replace

import numpy as np

from onetake.model.measure import Measure
from onetake.model.table import Table

_LEAST_ROUNDS = 3


def latest_season(table: Table) -> Table:
    """The table from the last row at which every total started again, if they otherwise add up."""
    values = table.values
    is_level = all(subject.measure is Measure.LEVEL for subject in table.subjects)
    if not is_level or values.shape[1] < 2 or table.is_ranking or np.nanmin(values) < 0:
        return table
    highest = np.nanmax(values, axis=1)
    restarts = highest[1:] <= highest[:-1] / 2
    steps = np.diff(values, axis=0)[~restarts]
    # A few points may be docked.
    adds_up = (steps < 0).sum() <= 0.02 * (steps > 0).sum()
    if not restarts.any() or not adds_up or len(steps) < _LEAST_ROUNDS * restarts.sum():
        return table
    start = int(np.flatnonzero(restarts)[-1]) + 1
    playing = np.flatnonzero(~np.isnan(values[start:]).all(axis=0))
    note = f"Left out the rows before {table.dates[start]}, when the totals started again."
    return replace(
        table,
        dates=table.dates[start:],
        values=values[start:, playing],
        subjects=tuple(table.subjects[column] for column in playing),
        notes=(*table.notes, note),
    )
