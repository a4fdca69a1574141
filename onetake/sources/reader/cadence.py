"""How often a table has a row, and when its last row is stale."""

from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from onetake.model.measure import Cadence

Days = NDArray[np.datetime64]

RECENT_DATES = 60
_MONTH_DAYS = 365.25 / 12
_MONTHS = {Cadence.MONTH: 1, Cadence.QUARTER: 3, Cadence.YEAR: 12}
_DAYS_TO_PUBLISH = {
    Cadence.DAY: 4,
    Cadence.WEEK: 7,
    Cadence.MONTH: 62,
    Cadence.QUARTER: 100,
    Cadence.YEAR: 365,
}


def _usual_step(days: Days) -> int:
    """In days, among the recent rows."""
    return int(median_low(np.diff(days[-RECENT_DATES:]).astype(int).tolist() or [1]))


def cadence_of(days: Days) -> Cadence:
    """For rows that are dated by a day. Those at no regular step are days, or years, with gaps."""
    step = _usual_step(days)
    if step > 365:
        return Cadence.YEAR
    months = round(step / _MONTH_DAYS)
    is_four_weekly = step == 28 and len(days) > 3
    if months and abs(step - months * _MONTH_DAYS) < 4 and not is_four_weekly:
        return (
            Cadence.YEAR if months % 12 == 0 else Cadence.QUARTER if months == 3 else Cadence.MONTH
        )
    return Cadence.WEEK if step in (6, 7, 8, 14, 21, 28) else Cadence.DAY


def start_of(days: Days, cadence: Cadence) -> Days:
    """A week keeps its date, since weeks start on different days."""
    if cadence not in _MONTHS:
        return days
    months = days.astype("datetime64[M]")
    return np.asarray(months - months.astype(int) % _MONTHS[cadence], "datetime64[D]")


def end_of(starts: Days, cadence: Cadence) -> Days:
    if cadence not in _MONTHS:
        return starts + np.timedelta64(6 if cadence is Cadence.WEEK else 0, "D")
    following = starts.astype("datetime64[M]") + np.timedelta64(_MONTHS[cadence], "M")
    return np.asarray(following - np.timedelta64(1, "D"), "datetime64[D]")


def days_fresh(days: Days, cadence: Cadence) -> int:
    """How long the last row stays fresh: until the next one is overdue."""
    step = _usual_step(days)
    if cadence is Cadence.DAY and step < 6:
        step = 1
    shortest = round(_MONTHS[cadence] * _MONTH_DAYS) if cadence in _MONTHS else 1
    return max(step, shortest) + _DAYS_TO_PUBLISH[cadence]
