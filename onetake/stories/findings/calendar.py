"""Weeks, months, quarters and years, as groups of a series' rows."""

import datetime as dt

import numpy as np

from onetake.model.measure import Cadence
from onetake.stories.findings.series import DAYS, Dates, Floats, Rows, Series

_MONTHS = {Cadence.MONTH: 1, Cadence.QUARTER: 3, Cadence.YEAR: 12}


def period_numbers(dates: Dates, period: Cadence) -> Rows:
    """The same number for every date in one period. Weeks start on Monday."""
    if period is Cadence.WEEK:
        return (dates.astype(np.intp) + 3) // 7
    return dates.astype("datetime64[M]").astype(np.intp) // _MONTHS[period]


def first_day(date: dt.date, period: Cadence) -> dt.date:
    if period is Cadence.WEEK:
        return date - dt.timedelta(days=date.weekday())
    return date.replace(month=date.month - (date.month - 1) % _MONTHS[period], day=1)


def last_day(date: dt.date, period: Cadence) -> dt.date:
    later = first_day(date, period) + dt.timedelta(days=DAYS[period] + 3)
    return first_day(later, period) - dt.timedelta(days=1)


def is_complete(series: Series, period: Cadence, today: dt.date) -> bool:
    """Whether the last row is the last that its period will have."""
    end = last_day(series.date(), period)
    following = series.dates[-1] + np.timedelta64(int(series.row_days + 0.9), "D")
    if series.rests_at_weekends:
        following = np.busday_offset(following, 0, roll="forward")
    has_ended = today > end and series.rests_at_weekends and series.row_near(end) is not None
    return bool(following > np.datetime64(end)) or has_ended


def period_changes(series: Series, period: Cadence) -> tuple[Rows, Floats]:
    """Each period's last row and its change. NaN after a period with no rows."""
    numbers = period_numbers(series.dates, period)
    ends = np.flatnonzero(np.diff(numbers, append=numbers[-1] + 1))
    changes = series.change(series.values[ends[:-1]], series.values[ends[1:]])
    return ends[1:], np.where(np.diff(numbers[ends]) == 1, changes, np.nan)
