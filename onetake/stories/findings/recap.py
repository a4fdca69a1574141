"""Recap and long run: the change over a stretch with a name, such as down 8.79% on the week."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from dateutil.relativedelta import relativedelta

from onetake.model.finding import Role
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.calendar import (
    first_day,
    is_whole_period,
    period_changes,
    period_words,
)
from onetake.stories.findings.english import counted, only, ordinal
from onetake.stories.findings.series import DAYS, Series, last_where, run_lengths
from onetake.stories.findings.view import Found, Moment, View

_FORM_ROWS = 5
_DAY = dt.timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class _Stretch:
    name: str
    start: int
    words: str
    """`on the week`, `so far in 2020`."""
    is_over: bool
    """It is told in the past tense."""
    is_long: bool = False
    weight: float
    role: Role = "any"
    detail: str = ""


def find(view: View) -> Iterator[Found]:
    series = view.series
    if len(series) < 3:
        return
    for stretch in (*_periods(view), *_form(view), *_year_ago(view), *_long_run(view)):
        if series.values[stretch.start] != series.value or stretch.name == view.table.period:
            yield _found(view, stretch)


def _unusual(series: Series, start: int) -> float:
    """The share of the stretches of this length that changed less."""
    rows = series.last - start
    sizes = np.abs(series.change(series.values[:-rows], series.values[rows:]))
    return float((sizes < sizes[-1]).mean()) if len(sizes) > 2 * rows else 0.5


def _may_be_flow(series: Series) -> bool:
    """Sales "in 2025" would be the year's sum, so a change between two rows must name them."""
    is_running_total = series.is_cumulative and series.row_days < 28
    return series.subject.measure is Measure.AMOUNT and not is_running_total


def _periods(view: View) -> Iterator[_Stretch]:
    """The week, the month and the year, so far or whole."""
    series, asked = view.series, view.table.period
    if not series.trends or (series.is_cumulative and not asked):
        return
    for period in dict.fromkeys([Cadence.WEEK, Cadence.MONTH, Cadence.YEAR, asked]):
        if period is None or DAYS[period] <= series.row_days:
            continue
        start = series.row_near(first_day(series.date(), period) - _DAY)
        is_whole = is_whole_period(view, period)
        if start is None:
            continue
        is_slight = series.last - start < 3 or (period is Cadence.WEEK and not is_whole)
        is_slight |= _may_be_flow(series)
        is_slight |= not is_whole and abs(series.change_between(start)) < series.usual_change
        if period is not asked and (is_slight or (view.is_past and not is_whole)):
            continue
        weight, detail = 0.15 + 0.25 * _unusual(series, start), ""
        if is_whole:
            wait, detail = _against_earlier(view, period)
            rare = view.surprise(wait * DAYS[period] / series.row_days) * 0.9
            weight = max(weight + 0.1, rare if detail else 0)
        else:
            weight *= view.in_turn(1)
        words = period_words(view, period, is_whole)
        if _may_be_flow(series):
            words, detail = view.periods.between(start), ""
        yield _Stretch(
            name=period.value,
            start=start,
            words=words,
            is_over=is_whole or _may_be_flow(series),
            weight=weight,
            detail=detail,
        )


def _against_earlier(view: View, period: Cadence) -> tuple[int, str]:
    """How many periods since one changed as much, and a sentence if that or its run is notable."""
    ends, changes = period_changes(view.series, period)
    if not len(changes) or not changes[-1] or np.isnan(changes[-1]) or view.series.is_cumulative:
        return 1, ""
    sign = 1 if changes[-1] > 0 else -1
    sizes, move = changes * sign, "rise" if sign > 0 else "fall"
    matched = last_where(sizes[:-1] >= sizes[-1])
    wait = len(sizes) - 1 - (matched or 0)
    if wait < (12 if period is Cadence.WEEK else 5):
        run = int(run_lengths(sizes > 0)[-1])
        is_notable = 3 <= run < len(sizes) and not np.isnan(sizes[-run - 1])
        nth = f"{ordinal(run)} {period}ly {move} in a row"
        return wait, only(is_notable, f"{view.that_is} {view.its} {nth}")
    what = f"biggest {period}ly {move}"
    if view.is_investment:
        what = f"{'best' if sign > 0 else 'worst'} {period}"
    if matched is None:
        # The first period of the data is not whole, and the last of all may not be.
        later = period_changes(view.whole.series, period)[1][len(changes) :] * sign
        scope = (view if (later >= sizes[-1]).any() else view.whole).periods.ever
    elif period is Cadence.YEAR:
        scope = f"since {view.series.date(int(ends[matched])).year}"
    else:
        scope = view.periods.since(int(ends[matched]))
    return wait, f"{view.that_is} {view.its} {what} {scope}"


def _form(view: View) -> Iterator[_Stretch]:
    """What a league's team has collected lately."""
    series, peers = view.series, view.peers
    start = series.last - _FORM_ROWS
    if not view.is_league or start < 1 or series.value < series.values[start]:
        return
    gains = peers.values[-1] - peers.values[np.searchsorted(peers.dates, series.dates[start])]
    own = series.value - series.values[start]
    more, same = int((gains > own).sum()), int((gains == own).sum()) - 1
    yield _Stretch(
        name="form",
        start=start,
        words=f"in {only(not view.is_past, 'the last ')}{view.periods.elapsed(start)}",
        is_over=True,
        weight=0.2 if more else 0.38,
        role="context" if more or view.is_past else "any",
        detail=only(not more, "nobody took more" if same else "nobody else took as many"),
    )


def _year_ago(view: View) -> Iterator[_Stretch]:
    series = view.series
    is_noise = not series.trends and series.row_days < 28
    if series.cadence is Cadence.YEAR or is_noise or view.is_contest or view.is_past:
        return
    start = series.row_near(series.date() - relativedelta(years=1))
    if start is not None:
        yield _Stretch(
            name="year_ago",
            start=start,
            words="from a year ago"
            if _may_be_flow(series) or not series.trends
            else "in the past year",
            is_over=False,
            is_long=True,
            weight=(0.27 if series.row_days >= 28 else 0.12) + 0.2 * _unusual(series, start),
        )


def _long_run(view: View) -> Iterator[_Stretch]:
    """Yearly rows are a long view, so their first year is worth naming."""
    series, start, weight = view.series, 0, 0.2
    if series.cadence is Cadence.YEAR:
        words = f"between {series.date(0).year} and {series.date().year}"
        weight = min(0.85, 0.25 + _long_change(view))
    else:
        rows = ((n, series.row_near(series.date() - relativedelta(years=n))) for n in (10, 5))
        known = [(years, row) for years, row in rows if row is not None]
        if not known or not series.trends or view.is_past:
            return
        words, start = f"in {counted(known[0][0], 'year')}", known[0][1]
    yield _Stretch(
        name="run",
        start=start,
        words=words,
        is_over=view.is_dated,
        is_long=True,
        weight=weight,
        role="any" if view.is_dated else "context",
    )


def _long_change(view: View) -> float:
    """From 0 up: in doublings, or against its peers, or against how far it wandered."""
    series = view.series
    first, last = float(series.values[0]), series.value
    if view.figures.is_relative(first, last):
        return 0.15 * abs(float(np.log2(last / first)))
    change = abs(last - first)
    if view.peers.column(view.subject) is not None:
        changes = np.abs(view.peers.values[-1] - view.peers.values[0])
        return 0.45 * change / max(change, float(np.nanmax(changes, initial=1e-9)))
    return 0.3 * change / (float(np.abs(np.diff(series.values)).sum()) or 1)


def _found(view: View, stretch: _Stretch) -> Found:
    series, figures, words = view.series, view.figures, stretch.words
    before, after = float(series.values[stretch.start]), series.value
    way = figures.way(before, after, rough=stretch.is_long)
    name, it, headline = view.name, view.it, view.headline(f"{way} {words}", " ")
    if view.is_league and after >= before:
        name = it = view.bare
        way = figures.gap(after - before)
        verb, headline = f"took {way}", f"{view.short}: {way} {words.replace('the last ', '')}"
    elif stretch.is_over:
        verb = figures.went(before, after, rough=stretch.is_long)
    else:
        verb = f"{view.is_} {way}"
    follow = f"{it} {verb}"
    if not stretch.is_over:
        follow = f"{view.it_is} {only(series.signs[-1] * (after - before) < 0, 'still ')}{way}"
    can_open = not words.startswith("from ")
    detail, again, named_again = stretch.detail, f"{follow} {words}", ""
    emphasis = way.removeprefix("up ").removeprefix("down ")
    if stretch.name == "run" and view.is_dated:
        change = verb if view.subject.measure is Measure.AMOUNT else way
        headline = view.headline(change, " ")
        # "Tripled" has no figure to pick out.
        emphasis = emphasis if emphasis in change else change
        again = f"in {view.periods.elapsed(0)}, {follow}"
        named_again = f"in {view.periods.elapsed(0)}, {name} {verb}{view.against}"
        if view.subject.measure is not Measure.RATE:
            detail = f"{it} went {figures.journey(before, after)}"
    # A team's form is much the same story from one week to the next.
    is_new = stretch.is_over and not stretch.is_long and (view.is_past or stretch.name != "form")
    return Found(
        kind="recap",
        name=stretch.name,
        about=stretch.name + only(is_new, f":{series.date()}"),
        weight=stretch.weight,
        role=stretch.role,
        since=series.date(stretch.start),
        figure=figures.change(before, after),
        phrase=f"{way}{view.against} {words}",
        verb=f"{verb}{view.against} {words}",
        sentences={
            "lead": f"{name} {verb}{view.against} {words}",
            "hook": only(can_open, f"{words}, {name} {verb}{view.against}"),
            "follow": f"{words}, {follow}" if can_open else f"{follow} {words}",
            "again": again,
            "named_again": named_again,
            "detail": detail,
        },
        phrases=view.over_number(words),
        headline=headline,
        emphasis=emphasis,
        subtitle=view.caption,
        charts=lambda: drawing.stretch(view, stretch.start, is_long=stretch.name == "run"),
    )


def moments(view: View) -> Iterator[Moment]:
    """The long run, and the years and months with the largest changes."""
    series = view.series
    if len(series) < 3:
        return
    if series.cadence is Cadence.YEAR:
        yield from ((series.last, stretch.weight) for stretch in _long_run(view))
    elif series.trends and not series.is_cumulative:
        for period in Cadence.YEAR, Cadence.MONTH:
            ends, changes = period_changes(series, period)
            if DAYS[period] > series.row_days and len(ends) >= 10:
                changes = np.nan_to_num(changes[:-1])
                weight = view.surprise(len(series)) * 0.8
                yield from ((int(ends[pick(changes)]), weight) for pick in (np.argmin, np.argmax))
