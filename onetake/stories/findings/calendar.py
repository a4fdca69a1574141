"""Weeks, months, quarters and years, as groups of a series' rows."""

import datetime as dt

import numpy as np

from onetake.model.measure import Cadence
from onetake.stories.findings.english import only, ordinal
from onetake.stories.findings.periods import month_name
from onetake.stories.findings.series import DAYS, MONTHS, Dates, Floats, Rows, Series
from onetake.stories.findings.view import View


def period_numbers(dates: Dates, period: Cadence) -> Rows:
    """The same number for every date in one period. Weeks start on Monday."""
    if period is Cadence.WEEK:
        return (dates.astype(np.intp) + 3) // 7
    return dates.astype("datetime64[M]").astype(np.intp) // MONTHS[period]


def first_day(date: dt.date, period: Cadence) -> dt.date:
    if period is Cadence.WEEK:
        return date - dt.timedelta(days=date.weekday())
    return date.replace(month=date.month - (date.month - 1) % MONTHS[period], day=1)


def last_day(date: dt.date, period: Cadence) -> dt.date:
    later = first_day(date, period) + dt.timedelta(days=DAYS[period] + 3)
    return first_day(later, period) - dt.timedelta(days=1)


def is_complete(series: Series, period: Cadence, today: dt.date) -> bool:
    """Whether the last row is the last that its period will have."""
    end = last_day(series.date(), period)
    following = series.dates[-1] + np.timedelta64(int(series.row_days + 0.9), "D")
    following = np.busday_offset(following, 0, "forward", series.open_days)
    # Rows may stop short of the end for a holiday, or because they come at uneven steps.
    is_holiday = not all(series.open_days) and series.row_near(end) is not None
    has_ended = today > end and (
        is_holiday or (end - series.date()).days < series.intervals[-12:].max()
    )
    return bool(following > np.datetime64(end) or has_ended)


def period_changes(series: Series, period: Cadence) -> tuple[Rows, Floats]:
    """Each period's last row and its change. NaN after a period with no rows."""
    numbers = period_numbers(series.dates, period)
    ends = np.flatnonzero(np.diff(numbers, append=numbers[-1] + 1))
    changes = series.change(series.values[ends[:-1]], series.values[ends[1:]])
    return ends[1:], np.where(np.diff(numbers[ends]) == 1, changes, np.nan)


def is_whole_period(view: View, period: Cadence) -> bool:
    later = view.whole.series.date(min(view.series.last + 1, view.whole.series.last))
    return is_complete(view.series, period, later if view.is_past else view.today)


def period_words(view: View, period: Cadence, is_whole: bool) -> str:
    """`on the week`, `so far in 2020`."""
    date = view.series.date()
    if period is Cadence.WEEK:
        if view.is_past or (view.today - date).days > 6:
            return f"in the week to {view.periods.now}"
        if first_day(view.today, period) > date:
            return "last week"
        return "on the week" if is_whole else "so far this week"
    name = {
        Cadence.MONTH: month_name(date) + only(view.is_past, f" {date.year}"),
        Cadence.QUARTER: f"the {ordinal((date.month + 2) // 3)} quarter",
    }.get(period, str(date.year))
    return f"in {name}" if is_whole else f"so far in {name}"
