"""Recap of what does not trend: a period's average, or for rain its sum."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta

from onetake.model.charts import Average, Chart, Mark
from onetake.model.locale import rounded, write_date, write_dates
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.calendar import (
    first_day,
    is_whole_period,
    last_day,
    period_words,
)
from onetake.stories.findings.english import article, comparative, only
from onetake.stories.findings.figures import times
from onetake.stories.findings.series import Series
from onetake.stories.findings.view import Found, View

_DAY = dt.timedelta(days=1)


class _Total(NamedTuple):
    start: int
    end: int
    value: float


def _total(series: Series, first: dt.date, last: dt.date) -> _Total | None:
    """The average between two dates, or for rain the sum. None if the data has a gap there."""
    start, end = series.row_at(first - _DAY) + 1, series.row_near(last)
    is_covered = start > 0 or series.date(0) == first
    if end is None or end <= start or not is_covered:
        return None
    # If the rows stop short of the last date, the step over it must be a usual one too.
    if not series.joined[max(start, 1) : end + 1 + (series.date(end) < last)].all():
        return None
    values = series.values[start : end + 1]
    return _Total(start, end, float(values.sum() if series.is_sparse else values.mean()))


def _earlier_total(view: View, period: Cadence, is_whole: bool) -> tuple[_Total, str] | None:
    """The same dates a year earlier, or else the period before, and what that is called."""
    series, date, year = view.series, view.series.date(), relativedelta(years=1)
    first = first_day(date, period)
    last = last_day(first - year, period) if is_whole else date - year
    if period is not Cadence.WEEK and (then := _total(series, first - year, last)):
        return then, "a year earlier" if is_whole else "the same stretch last year"
    if is_whole and (then := _total(series, first_day(first - _DAY, period), first - _DAY)):
        return then, f"the {period} before"
    return None


def _shown(view: View, value: float) -> float:
    """Rounded as it is spoken, so that two of them and their difference add up."""
    return float(rounded(value, view.subject.format.decimals))


def _compared(view: View, now: float, then: _Total, name: str) -> str:
    """`That's 3.8 °C warmer than a year earlier.`"""
    difference = _shown(view, _shown(view, now) - _shown(view, then.value))
    if not difference:
        return f"{view.that_is} about the same as {name}"
    if view.subject.measure is Measure.AMOUNT and now >= 2 * then.value > 0:
        return f"{view.that_is} {times(now / then.value)} as much as {name}"
    more = "more" if difference > 0 else "less"
    if view.subject.measure is not Measure.AMOUNT:
        more = comparative(view.extreme(1 if difference > 0 else -1)) or more
    gap = view.figures.gap(difference)
    if view.subject.measure is Measure.AMOUNT and not view.series.is_sparse:
        gap += f" {article(view.periods.noun)}"
    return f"{view.that_is} {gap} {more} than {name}"


def _average(view: View, now: _Total, earlier: _Total | None) -> Average:
    series, figures = view.series, view.figures

    def mark(total: _Total) -> Mark:
        first, value = series.date(total.start), _shown(view, total.value)
        dates = write_dates(first, series.date(total.end), series.cadence, view.language)
        return Mark(date=first, value=value, text=f"{view.write(figures.exact(value))} · {dates}")

    after = mark(now)
    if not earlier or (before := mark(earlier)).value == after.value:
        return Average(now=after)
    return Average(now=after, earlier=before, gap=figures.difference(after.value - before.value))


def find(view: View) -> Iterator[Found]:
    series, whole = view.series, view.whole.series
    if len(series) < 3 or series.trends or view.is_contest:
        return
    for period in [view.table.period] if view.table.period else [Cadence.MONTH, Cadence.YEAR]:
        yield from _so_far(view, period)
    # A moment in history goes on to how its month turned out.
    end = whole.row_near(last_day(series.date(), Cadence.MONTH))
    if end is not None and end > series.last:
        for found in _so_far(view.whole.at(end), Cadence.MONTH):
            yield replace(found, name="after", role="sequel", weight=0.4)


def _so_far(view: View, period: Cadence) -> Iterator[Found]:
    series, figures, date = view.series, view.figures, view.series.date()
    first, is_whole = first_day(date, period), is_whole_period(view, period)
    if not (now := _total(series, first, date)):
        return
    earlier, is_year = _earlier_total(view, period, is_whole), period is Cadence.YEAR
    is_early = (date - first).days < (45 if is_year else 6)
    # A streak tells a dry start to the month better.
    is_slight = view.is_past or is_early or (series.is_sparse and not now.value)
    if not view.table.period and ((is_slight and not is_whole) or (is_year and not earlier)):
        return
    words = period_words(view, period, is_whole).replace("on the week", "over the week")
    words += only(view.is_past, " as a whole")
    level = figures.level(now.value)
    shown = level if series.is_sparse else f"averaging {level}"
    if view.subject.measure is Measure.AMOUNT and not series.is_sparse:
        shown = level = f"{level} {article(view.periods.noun)}"
    verb = f"{'came to' if series.is_sparse else 'averaged'} {level}"
    if not is_whole:
        verb = f"{view.has} {'come to' if series.is_sparse else 'averaged'} {level}"

    def charts() -> Iterator[Chart]:
        # Bars start at zero, which means nothing for a temperature.
        if earlier and min(now.value, earlier[0].value) >= 0 and not series.is_temperature:
            labels = view.label(series.date(earlier[0].start)), view.label(first)
            if period is not Cadence.WEEK:
                labels = (
                    write_date(series.date(earlier[0].start), period, view.language),
                    write_date(first, period, view.language),
                )
            before, after = (figures.exact(_shown(view, e.value)) for e in (earlier[0], now))
            yield drawing.bars(before, after, labels)
        if not series.is_sparse or len(series) - now.start > drawing.MOST_COLUMNS:
            average = (
                None if series.is_sparse else _average(view, now, earlier[0] if earlier else None)
            )
            line = drawing.line(view, now.start, opens_wide=False)
            yield line.model_copy(update={"since": series.date(now.start), "average": average})
            return
        start = max(0, 2 * now.start - len(series), len(series) - drawing.MOST_COLUMNS)
        yield drawing.columns(view, np.arange(start, len(series)), since=max(start, now.start))

    yield Found(
        kind="recap",
        name=period.value,
        about=f"{period}:{first}:{is_whole}",
        weight=0.45 if is_whole else 0.26,
        role="context" if is_year and not is_whole and not view.table.period else "any",
        since=series.date(now.start),
        figure=figures.exact(now.value),
        phrase=f"{'a total' if series.is_sparse else 'an average'} of {level} {words}",
        verb=f"{verb} {words}",
        sentences={
            "lead": f"{view.name} {verb} {words}",
            "hook": f"{words}, {view.name} {verb}",
            "follow": f"{words}, {view.it} {verb}",
            "detail": _compared(view, now.value, *earlier) if earlier else "",
        },
        headline=view.headline(f"{shown} {words}"),
        emphasis=level,
        subtitle=view.caption,
        charts=lambda: list(charts()),
    )
