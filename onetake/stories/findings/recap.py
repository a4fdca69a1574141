"""Recap and long run: the change over a stretch with a name. "Down 8.79% on the week.\""""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from dateutil.relativedelta import relativedelta

from onetake.model.charts import Chart
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import counted, ordinal
from onetake.stories.findings.periods import month_name
from onetake.stories.findings.series import DAYS, Rows, Series, last_where
from onetake.stories.findings.view import Found, Moment, View

_FORM_ROWS = 5


def period_numbers(dates: np.ndarray, period: Cadence) -> Rows:
    """The same number for every date in one week, month, quarter or year."""
    if period is Cadence.WEEK:
        return (dates.astype(np.intp) + 3) // 7  # Weeks start on Monday.
    months = dates.astype("datetime64[M]").astype(np.intp)
    return months // {Cadence.MONTH: 1, Cadence.QUARTER: 3, Cadence.YEAR: 12}[period]


def is_complete(series: Series, period: Cadence, today: dt.date) -> bool:
    """Whether the last row is the last that its period will have."""
    following = series.dates[-1] + np.timedelta64(int(series.row_days + 0.9), "D")
    if series.rests_at_weekends:
        following = np.busday_offset(following, 0, roll="forward")
    numbers = period_numbers(np.array([series.dates[-1], following, np.datetime64(today)]), period)
    is_over = numbers[2] > numbers[0] and series.row_near(_end(series.date(), period)) is not None
    return bool(numbers[1] > numbers[0] or is_over)


def first_day(date: dt.date, period: Cadence) -> dt.date:
    if period is Cadence.WEEK:
        return date - dt.timedelta(days=date.weekday())
    months = {Cadence.MONTH: 1, Cadence.QUARTER: 3, Cadence.YEAR: 12}[period]
    return date.replace(month=date.month - (date.month - 1) % months, day=1)


def _end(date: dt.date, period: Cadence) -> dt.date:
    later = first_day(date, period) + dt.timedelta(days=DAYS[period] + 3)
    return first_day(later, period) - dt.timedelta(days=1)


@dataclass(frozen=True)
class _Stretch:
    name: str
    start: int
    words: str
    """`on the week`, `since 2001`."""
    weight: float
    detail: str = ""


def find(view: View) -> Iterator[Found]:
    series = view.series
    if len(series) < 3:
        return
    if view.table.period and not series.trends:
        yield from _averaged(view, view.table.period)
        return
    stretches = [*_periods(view), *_form(view), *_year_ago(view), *_long_run(view)]
    for stretch in stretches:
        if series.values[stretch.start] != series.value or stretch.name == view.table.period:
            yield _found(view, stretch)
    yield from _afterwards(view)


def _unusual(series: Series, start: int) -> float:
    """The share of the stretches of this length that changed less."""
    rows = series.last - start
    sizes = np.abs(series.change(series.values[:-rows], series.values[rows:]))
    return float((sizes < sizes[-1]).mean()) if len(sizes) > 2 * rows else 0.5


def _periods(view: View) -> Iterator[_Stretch]:
    """The week, the month and the year, so far or whole."""
    series, asked = view.series, view.table.period
    if not series.trends or (series.is_cumulative and not asked):
        return
    for period in dict.fromkeys([Cadence.WEEK, Cadence.MONTH, Cadence.YEAR, asked]):
        if period is None or DAYS[period] <= series.row_days:
            continue
        start = series.row_near(first_day(series.date(), period) - dt.timedelta(days=1))
        if start is None or (series.last - start < 2 and period is not asked):
            continue
        is_whole = is_complete(series, period, series.date() if view.is_past else view.today)
        if period is Cadence.WEEK and not is_whole and period is not asked:
            continue
        weight, detail = 0.12 + 0.2 * _unusual(series, start), ""
        if is_whole:
            wait, detail = _against_earlier(view, period)
            weight = max(
                weight + 0.14,
                view.surprise(wait * DAYS[period] / series.row_days) * 0.9 * bool(detail),
            )
        yield _Stretch(period.value, start, _period_words(view, period, is_whole), weight, detail)


def _period_words(view: View, period: Cadence, is_whole: bool) -> str:
    date = view.series.date()
    if period is Cadence.WEEK:
        if view.is_past or (view.today - date).days > 6:
            return f"in the week to {view.periods.now}"
        return "on the week" if is_whole else "so far this week"
    name = {
        Cadence.MONTH: month_name(date) + f" {date.year}" * view.is_past,
        Cadence.QUARTER: f"the {ordinal((date.month + 2) // 3)} quarter",
    }.get(period, str(date.year))
    if is_whole:
        return f"in {name}"
    return (
        f"since the start of {name}"
        if view.is_past or period is Cadence.MONTH
        else f"so far in {name}"
    )


def _period_changes(series: Series, period: Cadence) -> tuple[Rows, np.ndarray]:
    """Each period's last row and its change. NaN after a period with no rows."""
    numbers = period_numbers(series.dates, period)
    ends = np.flatnonzero(np.diff(numbers, append=numbers[-1] + 1))
    changes = series.change(series.values[ends[:-1]], series.values[ends[1:]])
    return ends[1:], np.where(np.diff(numbers[ends]) == 1, changes, np.nan)


def _against_earlier(view: View, period: Cadence) -> tuple[int, str]:
    """How many periods had no change like this one, and a sentence that says so."""
    ends, changes = _period_changes(view.series, period)
    if not len(changes) or not changes[-1] or np.isnan(changes[-1]):
        return 1, ""
    sizes = changes * np.sign(changes[-1])
    matched = last_where(sizes[:-1] >= sizes[-1])
    wait = len(sizes) - 1 - (matched or 0)
    if wait < (8 if period is Cadence.WEEK else 5):
        return wait, ""
    is_rise = bool(changes[-1] > 0)
    what = f"biggest {period}ly {'rise' if is_rise else 'fall'}"
    if view.subject.measure is Measure.PRICE and not view.subject.against:
        what = f"{'best' if is_rise else 'worst'} {period}"
    scope = view.periods.ever
    if matched is not None:
        row = int(ends[matched])
        scope = (
            f"since {view.series.date(row).year}"
            if period is Cadence.YEAR
            else view.periods.since(row)
        )
    return wait, f"{view.that_is} {view.its} {what} {scope}"


def _form(view: View) -> Iterator[_Stretch]:
    """What a league's team has collected lately."""
    series, peers = view.series, view.peers
    if not view.is_league or len(series) <= _FORM_ROWS + 1:
        return
    start = series.last - _FORM_ROWS
    gains = peers.values[-1] - peers.values[np.searchsorted(peers.dates, series.dates[start])]
    own = series.value - series.values[start]
    more, same = int((gains > own).sum()), int((gains == own).sum()) - 1
    detail = "" if more else "nobody took more" if same else "nobody else took as many"
    words = f"in {'the last ' * (not view.is_past)}{view.periods.elapsed(start)}"
    yield _Stretch("form", start, words, 0.2 if more else 0.42, detail)


def _year_ago(view: View) -> Iterator[_Stretch]:
    series = view.series
    is_daily_noise = not series.trends and series.row_days < 28
    if series.cadence is Cadence.YEAR or is_daily_noise or view.is_league:
        return
    start = series.row_near(series.date() - relativedelta(years=1))
    if start is not None:
        weight = 0.12 + 0.2 * _unusual(series, start) + 0.15 * (series.row_days >= 28)
        yield _Stretch(
            "year_ago", start, f"from a year {'earlier' if view.is_past else 'ago'}", weight
        )


def _long_run(view: View) -> Iterator[_Stretch]:
    """Yearly rows are a long view, so their first year is worth naming."""
    series = view.series
    if series.cadence is not Cadence.YEAR:
        for years in (10, 5) if series.trends else ():
            if (start := series.row_near(series.date() - relativedelta(years=years))) is not None:
                yield _Stretch("run", start, f"in {counted(years, 'year')}", 0.2)
                return
        return
    first, last = float(series.values[0]), series.value
    travelled = float(np.abs(np.diff(series.values)).sum())
    size = abs(last - first) / (travelled or 1) * 0.3
    if view.figures.is_relative(first, last):
        size = 0.14 * abs(float(np.log2(last / first)))
    elif view.peers.column(view.subject) is not None:
        changes = np.abs(view.peers.values[-1] - view.peers.values[0])
        size = 0.45 * abs(last - first) / max(abs(last - first), np.nanmax(changes, initial=1e-9))
    words = (
        f"between {series.date(0).year} and {series.date().year}"
        if view.is_past
        else f"since {series.date(0).year}"
    )
    yield _Stretch("run", 0, words, min(0.85, 0.28 + size))


def _found(view: View, stretch: _Stretch) -> Found:
    series, figures = view.series, view.figures
    start, words = stretch.start, stretch.words
    before, after = float(series.values[start]), series.value
    is_long = stretch.name in ("run", "year_ago")
    way, went = (
        figures.way(before, after, rough=is_long),
        figures.went(before, after, rough=is_long),
    )
    is_closed = (
        words.startswith(("in ", "between", "on ")) and stretch.name != "run"
    ) or words.startswith("between")
    verb = (
        f"{went}{view.against} {words}" if is_closed else f"{view.is_} {way}{view.against} {words}"
    )
    still = "still " * bool(series.signs[-1] * (after - before) < 0 and not is_closed)
    follow = f"{words}, {view.it} {went}" if is_closed else f"{words}, {view.it_is} {still}{way}"
    if stretch.name == "year_ago":
        follow = f"{view.it_is} {still}{way} {words}"
    hook = f"{words}, {view.name} {verb.removesuffix(' ' + words)}" * (stretch.name != "year_ago")
    if view.is_league:
        way = figures.gap(after - before)
        verb = f"took {way} {words}"
        follow = hook = f"{words}, {view.bare} took {way}"
    detail = stretch.detail
    if stretch.name == "run" and view.subject.measure is not Measure.RATE:
        detail = f"{view.it} went {figures.journey(before, after)}"
    return Found(
        kind="recap",
        name=stretch.name,
        about=f"{stretch.name}:{series.date(start) if stretch.name in set(Cadence) else series.date().year}:{is_closed and series.date()}",  # noqa: E501
        weight=stretch.weight,
        since=series.date(start),
        figure=figures.change(before, after),
        phrase=f"{way}{view.against} {words}",
        verb=verb,
        sentences={"lead": f"{view.name} {verb}", "hook": hook, "follow": follow, "detail": detail},
        headline=f"{view.short}{':' * view.is_league} {way} {words}",
        emphasis=way.removeprefix("up ").removeprefix("down "),
        subtitle=view.caption,
        charts=lambda: _charts(view, start, stretch.name == "run"),
    )


def _charts(view: View, start: int, is_long: bool) -> list[Chart]:
    series, column = view.series, view.peers.column(view.subject)
    marks = [view.mark(start), view.mark(-1)]
    charts: list[Chart] = [
        drawing.line(view, start, marks=marks, is_stretch=True),
        drawing.number(view, start),
    ]
    if is_long and view.subject.measure is Measure.AMOUNT and series.values.min() >= 0:
        before, after = (view.figures.exact(float(series.values[row])) for row in (start, -1))
        charts.insert(1, drawing.bars(view, start, before, after))
    if is_long and column is not None and start == 0:
        charts += drawing.race(view, view.peers, column)
    return charts


def _averaged(view: View, period: Cadence) -> Iterator[Found]:
    """A period of what does not trend is told by its average, or for rain by its sum."""
    series, figures = view.series, view.figures
    numbers = period_numbers(series.dates, period)
    rows = np.flatnonzero(numbers == numbers[-1])
    is_whole = is_complete(series, period, view.today)
    start = int(rows[0])
    if not series.joined[max(start, 1) :].all() or len(rows) < 2 or start == 0:
        return
    total = np.sum if series.is_sparse else np.mean
    value, words = float(total(series.values[rows])), _period_words(view, period, is_whole)
    words = "over the week" if words == "on the week" else words
    level = figures.level(value)
    verb = f"{'came to' if series.is_sparse else 'averaged'} {level} {words}"
    is_yearly = series.is_seasonal and period is not Cadence.WEEK
    back = round(DAYS[Cadence.YEAR] / DAYS[period]) if is_yearly else 1
    earlier = np.flatnonzero(numbers == numbers[-1] - back)
    detail = ""
    if (
        is_whole
        and len(earlier)
        and earlier[0]
        and series.joined[earlier[0] : earlier[-1] + 2].all()
    ):
        then = figures.level(float(total(series.values[earlier])), value)
        detail = f"{'a year earlier' if is_yearly else f'the {period} before'}, it was {then}"
    shown = np.arange(max(0, start - len(rows), len(series) - drawing.MOST_COLUMNS), len(series))
    yield Found(
        kind="recap",
        name=period.value,
        weight=0.4,
        since=series.date(start),
        figure=figures.exact(value),
        phrase=f"{'a total' if series.is_sparse else 'an average'} of {level} {words}",
        verb=verb,
        sentences={
            "lead": f"{view.name} {verb}",
            "hook": f"{words}, {view.name} {verb.removesuffix(' ' + words)}",
            "follow": f"{view.it} {verb}",
            "detail": detail,
        },
        headline=f"{view.short}: {level} {words}",
        emphasis=level,
        subtitle=view.caption,
        charts=lambda: [drawing.columns(view, shown, since=max(start, int(shown[0])))],
    )


def _afterwards(view: View) -> Iterator[Found]:
    """What came after a moment in history: a year on, or by the end of the data."""
    if not view.later or not view.series.trends or view.is_league:
        return
    whole, row = view.later.series, view.series.last
    end = whole.row_near(view.series.date() + relativedelta(years=1))
    words = "a year later"
    if end is None or end == row or whole.cadence is Cadence.YEAR:
        end = whole.last
        words = f"{view.later.at(end).periods.elapsed(row)} later" if end > row else ""
        if whole.cadence is Cadence.YEAR:
            words = f"by {whole.date().year}"
    if end - row < 2 or whole.values[end] == view.series.value:
        return
    then, before, after = view.later.at(end), view.series.value, float(whole.values[end])
    way = view.figures.way(before, after, rough=True)
    state = (
        f"{way} from there"
        if view.subject.measure is Measure.PRICE
        else f"at {view.figures.level(after, before)}"
    )
    yield Found(
        kind="recap",
        name="after",
        about=f"after:{view.series.date()}",
        weight=0.4,
        figure=view.figures.change(before, after),
        phrase=f"{state} {words}",
        verb=f"{view.was} {state} {words}",
        sentences={
            "lead": f"{words}, {view.name} {view.was} {state}",
            "follow": f"{words}, {view.it} {view.was} {state}",
        },
        headline=f"{words}: {state.removesuffix(' from there').removeprefix('at ')}",
        emphasis=state.removesuffix(" from there").removeprefix("at "),
        subtitle=view.caption,
        charts=lambda: _charts(then, row, False),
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
            ends, changes = _period_changes(series, period)
            if DAYS[period] > series.row_days and len(ends) >= 10:
                changes = np.nan_to_num(changes[:-1])
                weight = view.surprise(len(series)) * 0.8
                yield from ((int(ends[pick(changes)]), weight) for pick in (np.argmin, np.argmax))
