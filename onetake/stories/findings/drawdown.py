"""Drawdown and recovery: the way down from a peak and back, such as 33.9% in 23 sessions."""

import datetime as dt
from bisect import bisect
from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Chart
from onetake.model.language import is_english
from onetake.model.measure import Cadence, Figure, Format
from onetake.stories.findings import drawing
from onetake.stories.findings.english import only
from onetake.stories.findings.figures import percent
from onetake.stories.findings.series import Series, last_highest
from onetake.stories.findings.view import Found, Moment, View

_LEAST_PERCENT = 3
_OLD_PEAK = dt.timedelta(days=3 * 365)
_FRACTIONS = {20: "a fifth", 25: "a quarter", 100 / 3: "a third", 50: "half", 75: "three quarters"}
_LANDMARKS = sorted([5, 10, 40, 60, 90, *_FRACTIONS])


def _applies(series: Series) -> bool:
    return series.trends and not series.is_cumulative and len(series) >= 8


def _least(series: Series) -> float:
    """The smallest fall that is more than noise."""
    usual_changes = 4 if series.row_days < 30 else 2
    return max(usual_changes * series.usual_change, _LEAST_PERCENT if series.in_percent else 1e-9)


def peak_of(series: Series) -> tuple[int, str] | None:
    """The row that a fall is measured from. It is a `peak`, or just the past year's `high`.

    A peak of years ago gives way to the past year's. The edge of the data is never a peak.
    """
    peak, first = last_highest(series.values), 0
    if series.cadence is not Cadence.YEAR and series.date() - series.date(peak) > _OLD_PEAK:
        first = series.row_at(series.date() - dt.timedelta(days=365))
        peak = first + last_highest(series.values[first:])
    return (peak, "high" if first else "peak") if peak - first >= 2 else None


def find(view: View) -> Iterator[Found]:
    series = view.series
    if not _applies(series):
        return
    yield from _recovered(view)
    if not (found := peak_of(series)) or found[0] == series.last:
        return
    (peak, word), least = found, _least(series)
    trough = peak + last_highest(-series.values[peak:])
    depth = -series.change_between(peak)
    if depth >= least or (depth > 0 and view.is_investment and len(series) >= 250):
        yield _below(view, peak, word, trough == series.last)
    if depth >= least and trough == series.last:
        yield from _regained(view, peak, word)
    is_deep = -series.change_between(peak, trough) >= 2 * least
    if is_deep and series.change_between(trough) >= 2 * least and series.last - trough > 1:
        yield _rebound(view, trough)


def _depth_weight(series: Series, depth: float) -> float:
    return min(0.78, 0.18 + 0.16 * float(np.log2(1 + depth / _least(series))))


def _stage(series: Series, depth: float) -> int:
    """How many round depths, such as 10% or a third, a fall or a rise has passed."""
    return bisect(_LANDMARKS, depth) if series.in_percent else int(depth / (3 * _least(series)))


def _which(view: View, row: int, word: str) -> str:
    """`its February peak`."""
    if view.series.cadence is Cadence.QUARTER:
        return f"{view.its} {word} {view.periods.at(row)}"
    return f"{view.its} {view.periods.name(row)} {word}"


def _below(view: View, peak: int, word: str, is_new_low: bool) -> Found:
    series, periods, figures = view.series, view.periods, view.figures
    top, depth = float(series.values[peak]), -series.change_between(peak)
    deepest = -series.change_between(peak, peak + int(series.values[peak:-1].argmin()))
    is_new_stage = _stage(series, depth) > _stage(series, deepest)
    weight = _depth_weight(series, depth) * (
        1.2 if is_new_stage else (0.85 if is_new_low else 0.6) * view.in_turn(2, 0.65)
    )
    is_slight = depth < _least(series)
    if is_slight or series.cadence is Cadence.YEAR:
        weight = 0.25 if is_slight else _depth_weight(series, depth) + 0.1

    size, which = figures.size(top, series.value), _which(view, peak, word)
    is_sudden = series.days_since(peak) < 45 and depth >= 3 * _least(series)
    elapsed = periods.elapsed(peak)
    took = only(is_sudden, "just ") + elapsed
    hook = f"{elapsed} after {view.its} {word}, {view.name} {view.is_} down {size}{view.against}"
    if is_new_low and view.is_investment:
        hook = f"in {took}, {view.name} {view.has} fallen {size} from {view.its} {word}"
    state = only(not is_slight, view.now if is_new_low else only(series.signs[-1] > 0, "still "))

    headline, emphasis = view.headline(f"{size} off the {word}"), size
    leaves = "left" if view.is_dated else "leaves"
    fraction = next((words for at, words in _FRACTIONS.items() if 0 <= depth - at < 2), "")
    if fraction and view.is_investment and is_new_low:
        headline, emphasis = f"{fraction} of {view.name}, gone in {elapsed}", elapsed
    climb = percent(figures.change(series.value, top).value, rough=True)
    # In another language no citation would explain its chart.
    has_climb = (
        view.is_investment and depth >= 15 and not view.is_past and is_english(view.language)
    )
    ending = f"to get back to {view.its} {word}, {view.name} would have to rise {climb}"
    return Found(
        kind="drawdown",
        about=f"{series.date(peak)}:{_stage(series, depth)}",
        weight=min(0.95, weight),
        role="context" if is_slight else "any",
        since=series.date(peak),
        figure=figures.change(top, series.value),
        phrase=f"{size} below {which}{view.against}",
        verb=f"{view.is_} {size} below {which}{view.against}",
        sentences={
            "lead": f"{view.as_of}{view.name} {view.is_} {state}{size} below {which}{view.against}",
            "hook": only(not view.is_dated and not is_slight, hook),
            "follow": f"{view.it_is} {state}{size} below {which}",
            "dated": view.dated(f"{view.it_is} {state}{size} below {which}"),
            "again": f"that {leaves} {view.them} {size} below {which}",
            "detail": only(is_new_low and (is_sudden or view.is_past), f"the fall took {took}"),
            "ending": only(has_climb, ending),
        },
        phrases={
            "ending_headline": only(has_climb, f"The way back: up {climb}"),
            "ending_emphasis": only(has_climb, f"up {climb}"),
        }
        | view.over_number(f"since the {word}"),
        headline=headline,
        emphasis=emphasis,
        subtitle=view.caption,
        charts=lambda: [
            *_charts(view, peak),
            *([_way_back(view, peak, word)] if has_climb else []),
        ],
    )


def _charts(view: View, start: int) -> list[Chart]:
    marks = [view.mark(start), view.mark(-1)]
    return [drawing.line(view, start, marks=marks, is_stretch=True), drawing.number(view, start)]


def _way_back(view: View, peak: int, word: str) -> Chart:
    figures, now, top = view.figures, view.series.value, float(view.series.values[peak])
    labels = "now", f"the {word}, {view.label(view.series.date(peak))}"
    climb = Figure(value=figures.change(now, top).value, format=Format(suffix="%", signed=True))
    bars = drawing.bars(figures.exact(now), figures.exact(top), labels)
    return bars.model_copy(update={"difference": climb, "subtitle": "The rise that would undo it"})


def _regained(view: View, peak: int, word: str) -> Iterator[Found]:
    """How long a fall in history took to reverse."""
    row, top = view.series.last, float(view.series.values[peak])
    back = row + np.flatnonzero(view.whole.series.values[row:] >= top)
    if not len(back):
        return
    later = view.whole.at(int(back[0]))
    took, marks = later.periods.elapsed(row), [view.mark(peak), view.mark(-1), later.mark(-1)]
    verb = f"took {took} to get back to {_which(view, peak, word)}{view.against}"
    yield Found(
        kind="recap",
        name="regained",
        about=f"regained:{view.series.date(peak)}",
        weight=0.45,
        role="sequel",
        figure=view.figures.change(view.series.value, later.series.value),
        phrase=f"back at {view.its} {word} {took} later",
        verb=verb,
        sentences={
            "lead": f"from there, {view.name} {verb}",
            "follow": f"from there, {view.it} {verb}",
        },
        headline=f"the way back: {took}",
        emphasis=took,
        subtitle=view.caption,
        charts=lambda: [drawing.line(later, peak, marks=marks, threshold=top, opens_wide=False)],
    )


def _rebound(view: View, trough: int) -> Found:
    series, figures = view.series, view.figures
    low = float(series.values[trough])
    size = figures.size(low, series.value)
    rise = f"{figures.way(low, series.value)} from {_which(view, trough, 'low')}"
    pace = min(1.0, 30 / (series.last - trough)) ** 0.3
    is_new_high = series.value >= series.values[trough:].max()
    weight = _depth_weight(series, series.change_between(trough)) * pace
    hook = f"{view.periods.elapsed(trough)} after {view.its} low, {view.name} {view.has} climbed"
    return Found(
        kind="drawdown",
        name="rebound",
        about=f"rebound:{series.date(trough)}:{_stage(series, series.change_between(trough))}",
        weight=weight * (0.9 if is_new_high else 0.6) * view.in_turn(2, 0.65),
        since=series.date(trough),
        figure=figures.change(low, series.value),
        phrase=rise + view.against,
        verb=f"{view.is_} {rise}{view.against}",
        sentences={
            "lead": f"{view.as_of}{view.name} {view.is_} {rise}{view.against}",
            "hook": only(not view.is_dated, f"{hook} {size}{view.against}"),
            "follow": f"{view.it_is} {only(series.signs[-1] < 0, 'still ')}{rise}",
            "dated": view.dated(f"{view.it_is} {rise}"),
            "again": f"from {_which(view, trough, 'low')}, {view.it_is} up {size}",
        },
        phrases=view.over_number("since the low"),
        headline=view.headline(f"up {size} from the low", " "),
        emphasis=size,
        subtitle=view.caption,
        charts=lambda: _charts(view, trough),
    )


def _recovered(view: View) -> Iterator[Found]:
    series, figures = view.series, view.figures
    peak = last_highest(series.values[:-1])
    top = float(series.values[peak])
    trough = peak + int(series.values[peak:].argmin())
    depth = -series.change_between(peak, trough)
    if series.value < top or peak < 2 or not depth >= 1.5 * _least(series):
        return
    size, elapsed = figures.size(top, float(series.values[trough])), view.periods.elapsed(peak)
    recovered = f"{view.has} won back all {view.it} lost in a fall of {size}"
    back = f"back {'at' if series.value == top else 'above'} {_which(view, peak, 'peak')}"
    if not view.is_investment:
        # Unemployment does not win anything back.
        recovered = f"{view.has} reversed a fall of {size}"
    marks = [view.mark(peak), view.mark(trough), view.mark(-1)]
    yield Found(
        kind="drawdown",
        name="recovery",
        weight=min(0.97, _depth_weight(series, depth) + 0.35),
        since=series.date(peak),
        figure=figures.change(float(series.values[trough]), series.value),
        phrase=back + view.against,
        verb=recovered + view.against,
        sentences={
            "lead": f"{view.as_of}{view.name} {recovered}{view.against}",
            "hook": only(
                not view.is_dated, f"it took {elapsed}, but {view.name} {recovered}{view.against}"
            ),
            "follow": f"{view.it} {recovered}",
            "dated": view.dated(f"{view.it} {recovered}"),
            "detail": f"the round trip took {elapsed}",
            "payoff": f"{view.it_is} {back}",
        },
        headline=view.headline("all the way back"),
        emphasis="all the way back",
        subtitle=view.caption,
        charts=lambda: [drawing.line(view, peak, marks=marks, threshold=top)],
    )


def moments(view: View) -> Iterator[Moment]:
    """The bottom of each deep fall."""
    series = view.series
    if not _applies(series):
        return
    depths = np.nan_to_num(-series.change(np.maximum.accumulate(series.values), series.values))
    peaks = np.union1d([0], np.flatnonzero(series.values == np.maximum.accumulate(series.values)))
    deepest = np.maximum.reduceat(depths, peaks)
    ends = np.append(peaks[1:], len(series))
    for fall in np.flatnonzero((deepest >= 1.5 * _least(series)) & (peaks >= 2)):
        trough = peaks[fall] + last_highest(depths[peaks[fall] : ends[fall]])
        yield int(trough), _depth_weight(series, float(deepest[fall])) + 0.12
