"""Record: a value that has not been matched for a long time. "Its lowest since March 2007.\""""

from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Chart
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import counted, number, ranked
from onetake.stories.findings.periods import duration, month_name
from onetake.stories.findings.series import Series, last_highest, last_where
from onetake.stories.findings.view import Found, Moment, View

_PLACES = 3


def least_rows(series: Series) -> int:
    return {Cadence.DAY: 20, Cadence.WEEK: 10}.get(series.cadence, 6)


def last_matched(series: Series, sign: int) -> int | None:
    """The last earlier row that was at least as high, or for -1 as low."""
    return last_where(sign * series.values[:-1] >= sign * series.value)


def find(view: View) -> Iterator[Found]:
    series = view.series
    if series.is_cumulative or len(series) <= least_rows(series):
        return
    for sign in (1,) if series.is_sparse else (1, -1):
        matched = last_matched(series, sign)
        options = [_of_all(view, sign), _of_season(view, sign)]
        if matched is not None and series.last - matched > least_rows(series):
            options.append(_since(view, sign, matched))
        if found := [each for each in options if each]:
            yield max(found, key=lambda each: each.weight)
            return


def _freshness(view: View, runner_up: int) -> float:
    """A record that only extends yesterday's is less of a surprise."""
    series = view.series
    wait = (series.last - runner_up) * series.row_days**0.5
    return 0.55 + 0.45 * min(1.0, wait / 20) if series.trends else 1.0


def _described(view: View, sign: int) -> str:
    """`its highest`, `the warmest`."""
    word = view.extreme(sign)
    return f"{view.its if word in ('highest', 'lowest') else 'the'} {word}"


def _reached(view: View, sign: int, level: str) -> str:
    return f"{'reached' if sign > 0 else 'fell to'} {level}{view.against}"


def _since(view: View, sign: int, matched: int) -> Found:
    series, periods = view.series, view.periods
    values = sign * series.values
    runner_up = matched + 1 + last_highest(values[matched + 1 : -1])
    weight = view.surprise(min(series.last - matched, 2000)) * _freshness(view, runner_up)
    if series.is_seasonal and series.days_since(matched) < 400:
        weight *= 0.75  # Every summer brings the warmest day since the last one.
    level, since = view.figures.level(series.value), periods.since(matched)
    best, span = _described(view, sign), periods.elapsed(matched)
    this = f"this {'high' if sign > 0 else 'low'}"
    has_holes = series.has_holes(matched)
    is_investment = view.subject.measure is Measure.PRICE and not view.subject.against
    wiped = f"every gain since {periods.name(matched)} {'was' if view.is_past else 'is'} gone"
    return Found(
        kind="record",
        about=f"{sign}:{series.date(matched)}",
        weight=weight,
        since=series.date(matched),
        figure=view.figures.exact(series.value),
        phrase=f"{best}{view.against} {since}",
        verb=f"{_reached(view, sign, level)}, {best} {since}",
        sentences={
            "lead": f"{view.name} {_reached(view, sign, level)} {periods.when}, {best} {since}",
            "hook": f"{view.as_of or ''}{view.name} {view.has}n't been {this}{view.against} {since}"
            if view.is_past or has_holes
            else f"not {since} {view.has} {view.name} been {this}{view.against}",
            "follow": f"{view.it} {view.has}n't been {this} {since}",
            "payoff": wiped
            if is_investment and sign < 0 and series.days_since(matched) > 180
            else "",
        },
        headline=f"{view.short}: {view.extreme(sign)} in {span}",
        emphasis=span,
        subtitle=view.caption,
        charts=lambda: _charts(view, matched, matched),
    )


def _of_all(view: View, sign: int) -> Found | None:
    """The highest of all, alone or tied. For yearly rows, the next places too."""
    series, periods, figures = view.series, view.periods, view.figures
    values = sign * series.values
    place = int((values > values[-1]).sum()) + 1
    ties = int((values[:-1] == values[-1]).sum())
    is_yearly = series.cadence is Cadence.YEAR and series.stride == 1
    if place > (_PLACES if is_yearly and len(series) >= 30 else 1) or ties > 2:
        return None
    holder = last_highest(values[:-1])
    old = float(series.values[holder])
    level, old_level = figures.level(series.value, old), figures.level(old, series.value)
    word = "joint " * bool(ties) + ranked(place, view.extreme(sign))
    best = f"{_described(view, sign).split()[0]} {word}"
    weight = view.surprise(min(len(series), 2000) / (place + ties)) * _freshness(view, holder)
    scope = f"of {counted(len(series), 'year')}" if is_yearly else periods.ever
    hook = f"{level}: {view.that_is} the {word} {view.name} {view.has} been{view.against} {periods.ever}"  # noqa: E501
    if best.startswith("the") and series.stride == 1:
        hook = f"{periods.now} was the {word} {periods.noun} {periods.ever}"
    if place > 1 or ties:
        detail = f"the {view.extreme(sign)} was {old_level}, {periods.at(holder)}" * (place > 1)
    else:
        detail = f"the old mark was {old_level}, set {periods.at(holder)}"
    is_routine = holder == series.last - 1 and series.cadence is Cadence.DAY
    return Found(
        kind="record",
        weight=min(0.97, weight + 0.08),
        figure=figures.exact(series.value),
        phrase=f"{best}{view.against} {scope}",
        verb=f"{_reached(view, sign, level)}, {best} {scope}",
        sentences={
            "lead": f"{view.name} {_reached(view, sign, level)} {periods.when}, {best} {scope}",
            "hook": hook,
            "follow": f"at {level}, {view.it_is} at {best} {periods.ever}",
            "rest": f"{view.it_is} at {best} {periods.ever}",
            "level": f"{view.name} {_reached(view, sign, level)}",
            "detail": "" if is_routine else detail,
            "payoff": _since_then(view, sign) or _cluster(view, sign),
        },
        headline=f"{periods.now if is_yearly else view.short}: {word} "
        f"{scope.removesuffix(' of data')}",
        emphasis=periods.extent,
        subtitle=view.caption,
        charts=lambda: _charts(view, 0, None if is_routine else holder),
    )


def _of_season(view: View, sign: int) -> Found | None:
    """The highest for its month of the year."""
    series, periods = view.series, view.periods
    if not series.is_seasonal or series.days_since(0) < 1000:
        return None
    rows = np.flatnonzero(series.months % 12 == series.months[-1] % 12)
    values = sign * series.values[rows]
    if len(rows) < 4 or values[-1] <= values[:-1].max():
        return None
    holder = int(rows[last_highest(values[:-1])])
    old = float(series.values[holder])
    level = view.figures.level(series.value, old)
    what = month_name(series.date())
    if series.cadence is Cadence.QUARTER:
        what = periods.exact(series.date(), year=False).removeprefix("the ")
    best = f"the {view.extreme(sign)} for any {what}"
    if series.cadence in (Cadence.DAY, Cadence.WEEK):
        best += f" {series.cadence}"
    old_mark = f"{view.figures.level(old, series.value)}, set {periods.at(holder)}"
    shown = rows[-drawing.MOST_COLUMNS :]
    marks = [view.mark(row, "detail" * (row == holder)) for row in (holder, series.last)]
    return Found(
        kind="record",
        weight=view.surprise(len(rows)),
        figure=view.figures.exact(series.value),
        phrase=f"{best} {periods.ever}",
        verb=f"{_reached(view, sign, level)}, {best} {periods.ever}",
        sentences={
            "lead": f"{view.name} {_reached(view, sign, level)} {periods.when}, "
            f"{best} {periods.ever}",
            "follow": f"{view.that_is} {best} {periods.ever}",
            "detail": f"the old mark was {old_mark}",
        },
        headline=f"{view.short}: {view.extreme(sign)} for {what}",
        emphasis=view.extreme(sign),
        subtitle=f"{view.caption}, each {what}",
        charts=lambda: [
            drawing.line(view, 0, marks=marks, threshold=series.value)
            if series.cadence is Cadence.DAY or holder not in shown
            else drawing.columns(view, shown, marks=marks),
            drawing.reading(view),
        ],
    )


def _cluster(view: View, sign: int) -> str:
    """`The ten warmest years are the last ten.`"""
    series = view.series
    if series.cadence is not Cadence.YEAR or series.stride > 1 or len(series) < 30:
        return ""
    values, word = sign * series.values, view.extreme(sign)
    for count in 10, 9, 8, 7, 6, 5:
        if values[-count:].min() > values[:-count].max():
            return f"and the {number(count)} {word} years are the last {number(count)}"
    return ""


def _since_then(view: View, sign: int) -> str:
    """What became of a record in history."""
    if not view.later or len(view.later.series) == len(view.series):
        return ""
    whole, row = view.later.series, view.series.last
    beaten = np.flatnonzero(sign * whole.values[row:] > sign * view.series.value)
    if not len(beaten):
        days = whole.days_since(row)
        return f"{duration(days)} of data later, that still stands" if days > 300 else ""
    later = view.later.at(row + int(beaten[0])).periods
    if whole.cadence is Cadence.YEAR and whole.stride == 1 and len(beaten) > 2:
        return f"since then, {counted(len(beaten), 'year')} have beaten it"
    return f"that mark stood for {later.elapsed(row)}"


def _charts(view: View, start: int, earlier: int | None) -> list[Chart]:
    series = view.series
    marks = [] if earlier is None else [view.mark(earlier, "detail")]
    marks.append(view.mark(-1))
    line = drawing.line(view, start, marks=marks, threshold=series.value)
    rows = np.arange(max(0, start - 5), len(series))
    from_zero = series.values.min() <= 0 or view.subject.measure is Measure.AMOUNT
    if from_zero and len(rows) <= drawing.MOST_COLUMNS and series.cadence is not Cadence.DAY:
        return [drawing.columns(view, rows, marks=marks), line, drawing.reading(view)]
    return [line, drawing.reading(view)]


def moments(view: View) -> Iterator[Moment]:
    """The highest and the lowest of all, and records that stood for a long time."""
    series = view.series
    if series.is_cumulative:
        return
    for sign in (1,) if series.is_sparse else (1, -1):
        values = sign * series.values
        rows = np.flatnonzero(values[1:] > np.maximum.accumulate(values)[:-1]) + 1
        stood = np.diff(rows, append=len(series))
        for row, lasted in zip(rows.tolist(), stood.tolist(), strict=True):
            is_best = row == rows[-1]
            if row > least_rows(series) and (is_best or lasted >= max(5, len(series) / 25)):
                yield row, view.surprise(len(series) if is_best else min(row, lasted)) * 0.95
