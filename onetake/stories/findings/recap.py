"""Recap and long run: the change over a stretch with a name, such as down 8.79% on the week."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta

from onetake.model.charts import Chart
from onetake.model.finding import Role
from onetake.model.locale import write_date
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.calendar import first_day, is_complete, period_changes
from onetake.stories.findings.english import comparative, counted, only, ordinal
from onetake.stories.findings.figures import times
from onetake.stories.findings.periods import month_name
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
    if not series.trends:
        yield from _totalled(view, view.table.period or Cadence.MONTH)
    for stretch in (*_periods(view), *_form(view), *_year_ago(view), *_long_run(view)):
        if series.values[stretch.start] != series.value or stretch.name == view.table.period:
            yield _found(view, stretch)
    yield from _afterwards(view)


def _unusual(series: Series, start: int) -> float:
    """The share of the stretches of this length that changed less."""
    rows = series.last - start
    sizes = np.abs(series.change(series.values[:-rows], series.values[rows:]))
    return float((sizes < sizes[-1]).mean()) if len(sizes) > 2 * rows else 0.5


def _is_whole(view: View, period: Cadence) -> bool:
    later = view.whole.series.date(min(view.series.last + 1, view.whole.series.last))
    return is_complete(view.series, period, later if view.is_past else view.today)


def _periods(view: View) -> Iterator[_Stretch]:
    """The week, the month and the year, so far or whole."""
    series, asked = view.series, view.table.period
    if not series.trends or (series.is_cumulative and not asked):
        return
    for period in dict.fromkeys([Cadence.WEEK, Cadence.MONTH, Cadence.YEAR, asked]):
        if period is None or DAYS[period] <= series.row_days:
            continue
        start = series.row_near(first_day(series.date(), period) - _DAY)
        is_whole = _is_whole(view, period)
        if start is None:
            continue
        is_slight = series.last - start < 3 or (period is Cadence.WEEK and not is_whole)
        if period is not asked and (is_slight or (view.is_past and not is_whole)):
            continue
        weight, detail = 0.15 + 0.25 * _unusual(series, start), ""
        if is_whole:
            wait, detail = _against_earlier(view, period)
            rare = view.surprise(wait * DAYS[period] / series.row_days) * 0.9
            weight = max(weight + 0.1, rare if detail else 0)
        else:
            weight *= view.in_turn(1)
        yield _Stretch(
            name=period.value,
            start=start,
            words=_period_words(view, period, is_whole),
            is_over=is_whole,
            weight=weight,
            detail=detail,
        )


def _period_words(view: View, period: Cadence, is_whole: bool) -> str:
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
    if series.cadence is Cadence.YEAR or is_noise or view.is_league or view.is_past:
        return
    start = series.row_near(series.date() - relativedelta(years=1))
    if start is not None:
        yield _Stretch(
            name="year_ago",
            start=start,
            words="in the past year" if series.trends else "from a year ago",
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
    detail, again, named_again = stretch.detail, f"{follow} {words}", ""
    if stretch.name == "run" and view.is_dated:
        headline = view.headline(verb if view.subject.measure is Measure.AMOUNT else way, " ")
        again = f"in {view.periods.elapsed(0)}, {follow}"
        named_again = f"in {view.periods.elapsed(0)}, {name} {verb}{view.against}"
        if view.subject.measure is not Measure.RATE:
            detail = f"{it} went {figures.journey(before, after)}"
    return Found(
        kind="recap",
        name=stretch.name,
        about=stretch.name + only(stretch.is_over and not stretch.is_long, f":{series.date()}"),
        weight=stretch.weight,
        role=stretch.role,
        since=series.date(stretch.start),
        figure=figures.change(before, after),
        phrase=f"{way}{view.against} {words}",
        verb=f"{verb}{view.against} {words}",
        sentences={
            "lead": f"{name} {verb}{view.against} {words}",
            "hook": f"{words}, {name} {verb}{view.against}",
            "follow": f"{words}, {follow}",
            "again": again,
            "named_again": named_again,
            "detail": detail,
        },
        phrases=view.over_number(words),
        headline=headline,
        emphasis=way.removeprefix("up ").removeprefix("down "),
        subtitle=view.caption,
        charts=lambda: _charts(view, stretch.start, stretch.name == "run"),
    )


def _charts(view: View, start: int, is_long: bool) -> list[Chart]:
    series, column = view.series, view.peers.column(view.subject)
    marks = [view.mark(start), view.mark(-1)]
    charts: list[Chart] = [
        drawing.line(view, start, marks=marks, is_stretch=True, opens_wide=False),
        drawing.number(view, start),
    ]
    if is_long and view.subject.measure is Measure.AMOUNT and series.values.min() >= 0:
        before, after = (view.figures.exact(float(series.values[row])) for row in (start, -1))
        charts.insert(1, drawing.bars(before, after, drawing.then_and_now(view, start)))
    if is_long and column is not None and start == 0:
        charts += drawing.race(view, view.peers, column)
    return charts


class _Total(NamedTuple):
    start: int
    value: float


def _total(series: Series, first: dt.date, last: dt.date) -> _Total | None:
    """The average between two dates, or for rain the sum. None if the data has a gap there."""
    start, end = series.row_at(first - _DAY) + 1, series.row_near(last)
    is_covered = start > 0 or series.date(0) == first
    if end is None or end <= start or not is_covered:
        return None
    if not series.joined[max(start, 1) : end + 1].all():
        return None
    values = series.values[start : end + 1]
    return _Total(start, float(values.sum() if series.is_sparse else values.mean()))


def _earlier_total(view: View, period: Cadence, is_whole: bool) -> tuple[_Total, str] | None:
    """The same dates a year earlier, or else the period before, and what that is called."""
    series, date, year = view.series, view.series.date(), relativedelta(years=1)
    first = first_day(date, period)
    if period is not Cadence.WEEK and (then := _total(series, first - year, date - year)):
        return then, "a year earlier" if is_whole else "the same stretch last year"
    if is_whole and (then := _total(series, first_day(first - _DAY, period), first - _DAY)):
        return then, f"the {period} before"
    return None


def _compared(view: View, now: float, then: _Total, name: str) -> str:
    """`That's 3.8 °C warmer than a year earlier.`"""
    difference = round(now - then.value, view.subject.format.decimals)
    if not difference:
        return f"{view.that_is} about the same as {name}"
    if view.subject.measure is Measure.AMOUNT and now >= 2 * then.value > 0:
        return f"{view.that_is} {times(now / then.value)} as much as {name}"
    more = "more" if difference > 0 else "less"
    if view.subject.measure is not Measure.AMOUNT:
        more = comparative(view.extreme(1 if difference > 0 else -1)) or more
    return f"{view.that_is} {view.figures.gap(difference)} {more} than {name}"


def _totalled(view: View, period: Cadence) -> Iterator[Found]:
    """A period of what does not trend is told by its average, or for rain by its sum."""
    series, figures, date = view.series, view.figures, view.series.date()
    first, is_whole = first_day(date, period), _is_whole(view, period)
    if not (now := _total(series, first, date)):
        return
    # A streak tells a dry start to the month better.
    is_slight = view.is_past or (date - first).days < 6 or (series.is_sparse and not now.value)
    if is_slight and not is_whole and not view.table.period:
        return
    words = _period_words(view, period, is_whole).replace("on the week", "over the week")
    level, earlier = figures.level(now.value), _earlier_total(view, period, is_whole)
    verb = f"{'came to' if series.is_sparse else 'averaged'} {level}"
    if not is_whole:
        verb = f"{view.has} {'come to' if series.is_sparse else 'averaged'} {level}"

    def charts() -> Iterator[Chart]:
        if earlier and min(now.value, earlier[0].value) >= 0:
            labels = view.label(series.date(earlier[0].start)), view.label(first)
            if period is not Cadence.WEEK:
                labels = (
                    write_date(series.date(earlier[0].start), period, view.language),
                    write_date(first, period, view.language),
                )
            yield drawing.bars(figures.exact(earlier[0].value), figures.exact(now.value), labels)
        start = max(0, 2 * now.start - len(series), len(series) - drawing.MOST_COLUMNS)
        yield drawing.columns(view, np.arange(start, len(series)), since=max(start, now.start))

    yield Found(
        kind="recap",
        name=period.value,
        about=f"{period}:{first}:{is_whole}",
        weight=0.45 if is_whole else 0.26,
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
        headline=view.headline(f"{level} {words}"),
        emphasis=level,
        subtitle=view.caption,
        charts=lambda: list(charts()),
    )


def _afterwards(view: View) -> Iterator[Found]:
    """What came after a moment in history: a year on, or by the end of the data."""
    whole, row = view.whole.series, view.series.last
    if not whole.trends or view.is_league or whole.last - row < 2:
        return
    end = whole.row_near(view.series.date() + relativedelta(years=1))
    if whole.cadence is Cadence.YEAR:
        end, words = whole.last, f"by {whole.date().year}"
    else:
        end = whole.last if end is None else end
        words = f"{view.whole.periods.elapsed(row, end)} later"
    before, after = view.series.value, float(whole.values[end])
    if before == after:
        return
    level = view.figures.level(after, before)
    short, state = level, f"at {level}"
    if view.subject.measure is Measure.PRICE:
        short = view.figures.way(before, after, rough=True)
        state = f"{short} from there"
    yield Found(
        kind="recap",
        name="after",
        about=f"after:{view.series.date()}",
        weight=0.4,
        role="sequel",
        figure=view.figures.change(before, after),
        phrase=f"{state} {words}",
        verb=f"{view.was} {state} {words}",
        sentences={
            "lead": f"{words}, {view.name} {view.was} {state}",
            "follow": f"{words}, {view.it} {view.was} {state}",
        },
        headline=f"{words}: {short}",
        emphasis=short,
        subtitle=view.caption,
        charts=lambda: _charts(view.whole.at(end), row, False),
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
