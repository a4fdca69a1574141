"""Drawdown and recovery: the way down from a peak, and back. "33.9% below its peak.\""""

import datetime as dt
from collections.abc import Iterator

import numpy as np

from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.figures import percent
from onetake.stories.findings.series import Series, last_highest
from onetake.stories.findings.view import Found, Moment, View

_LEAST_PERCENT = 3
_USUAL_CHANGES = 4
_OLD_PEAK = dt.timedelta(days=3 * 365)
_FRACTIONS = (
    (75, "three quarters"),
    (200 / 3, "two thirds"),
    (50, "half"),
    (100 / 3, "a third"),
    (25, "a quarter"),
    (20, "a fifth"),
)


def _applies(series: Series) -> bool:
    return series.trends and not series.is_cumulative and len(series) >= 8


def _least(series: Series) -> float:
    """The smallest fall that is more than noise."""
    times = _USUAL_CHANGES if series.row_days < 30 else 2
    return max(times * series.usual_change, _LEAST_PERCENT * series.in_percent, 1e-9)


def peak_of(series: Series) -> tuple[int, bool] | None:
    """The row that a fall is measured from, and whether it is the highest of all.

    A peak of years ago gives way to the past year's. The edge of the data is never a peak.
    """
    peak, first = last_highest(series.values), 0
    if series.row_days < 30 and series.date() - series.date(peak) > _OLD_PEAK:
        first = series.row_at(series.date() - dt.timedelta(days=365))
        peak = first + last_highest(series.values[first:])
    return (peak, first == 0) if peak - first >= 2 else None


def find(view: View) -> Iterator[Found]:
    series = view.series
    if not _applies(series):
        return
    yield from _recovered(view)
    if not (found := peak_of(series)):
        return
    peak, is_highest = found
    if peak == series.last:
        return
    trough = peak + last_highest(-series.values[peak:])
    least = _least(series)
    if -series.change_between(peak) >= least:
        yield _below(view, peak, trough, is_highest)
    if (
        series.change_between(trough) >= 2 * least
        and -series.change_between(peak, trough) >= 2 * least
    ):
        yield _rebound(view, peak, trough)


def _depth_weight(view: View, depth: float) -> float:
    return min(0.8, 0.2 + 0.16 * float(np.log2(1 + depth / _least(view.series))))


def _below(view: View, peak: int, trough: int, is_highest: bool) -> Found:
    series, periods, figures = view.series, view.periods, view.figures
    top, depth = float(series.values[peak]), -series.change_between(peak)
    step = 10 if series.in_percent else 3 * _least(series)
    deepest_before = -series.change_between(peak, peak + int(series.values[peak:-1].argmin()))
    is_new_low, is_new_step = trough == series.last, depth // step > deepest_before // step
    weight = _depth_weight(view, depth) * (1.2 if is_new_step else 0.9 if is_new_low else 0.6)
    if series.cadence is Cadence.YEAR:
        weight = _depth_weight(view, depth) + 0.1
    size, elapsed = figures.size(top, series.value), periods.elapsed(peak)
    which = f"{view.its} {periods.name(peak)} {'peak' if is_highest else 'high'}"
    if series.cadence is Cadence.QUARTER:
        which = f"{view.its} peak {periods.at(peak)}"
    below = f"{size} below {which}"
    is_investment = view.subject.measure is Measure.PRICE
    just = "just " * (series.days_since(peak) < 45 and depth >= 3 * _least(series))
    hook = f"in {just}{elapsed}, {view.name} {view.has} lost {size}{view.against}"
    if not (is_new_low and is_investment) or view.is_past:
        hook = f"{elapsed} after {view.its} {'peak' if is_highest else 'high'}, {view.name} {view.is_} down {size}{view.against}"  # noqa: E501
    fraction = next((word for at, word in _FRACTIONS if 0 <= depth - at < 2), "")
    headline = f"{view.short}: {size} off {view.its} {'peak' if is_highest else 'high'}"
    emphasis = size
    if fraction and is_investment and is_new_low and not view.subject.against:
        headline, emphasis = f"{fraction} of {view.name}, gone in {elapsed}", elapsed
    payoff = ""
    if is_investment and depth >= 15:
        climb = percent(figures.change(series.value, top).value, rough=True)
        payoff = f"to get back there, {view.it} would have to rise {climb}"
    return Found(
        kind="drawdown",
        about=f"{series.date(peak)}:{depth // step:.0f}",
        weight=min(0.95, weight),
        since=series.date(peak),
        figure=figures.change(top, series.value),
        phrase=f"{below}{view.against}",
        verb=f"{view.is_} {below}{view.against}",
        sentences={
            "lead": f"{view.as_of}{view.name} {view.is_} {'now ' * (is_new_low and not view.as_of)}{below}{view.against}",  # noqa: E501
            "hook": hook * (not view.is_past),
            "follow": f"{view.it_is} {'now ' if is_new_low and not view.is_past else 'still ' * bool(series.signs[-1] > 0)}{below}",  # noqa: E501
            "detail": f"that took {just}{elapsed}" * is_new_low,
            "payoff": _regained(view, peak) or payoff,
        },
        headline=headline,
        emphasis=emphasis,
        subtitle=view.caption,
        charts=lambda: [
            drawing.line(view, peak, marks=[view.mark(peak), view.mark(-1)], is_stretch=True),
            drawing.number(view, peak),
        ],
    )


def _regained(view: View, peak: int) -> str:
    """How long a fall in history took to mend."""
    if not view.later:
        return ""
    row = view.series.last
    back = np.flatnonzero(view.later.series.values[row:] >= view.series.values[peak])
    if not len(back):
        return ""
    return f"getting back to that peak took another {view.later.at(row + int(back[0])).periods.elapsed(row).removeprefix('a ')}"  # noqa: E501


def _rebound(view: View, peak: int, trough: int) -> Found:
    series, periods, figures = view.series, view.periods, view.figures
    low = float(series.values[trough])
    size, way = figures.size(low, series.value), figures.way(low, series.value)
    is_new_high = series.value >= series.values[trough:].max()
    rise = f"{way} from {view.its} {periods.name(trough)} low"
    if series.cadence is Cadence.QUARTER:
        rise = f"{way} from {view.its} low {periods.at(trough)}"
    pace = min(1.0, 30 / (series.last - trough)) ** 0.3
    return Found(
        kind="drawdown",
        name="rebound",
        about=f"{series.date(trough)}",
        weight=_depth_weight(view, series.change_between(trough))
        * pace
        * (0.9 if is_new_high else 0.6),
        since=series.date(trough),
        figure=figures.change(low, series.value),
        phrase=f"{rise}{view.against}",
        verb=f"{view.is_} {rise}{view.against}",
        sentences={
            "lead": f"{view.as_of}{view.name} {view.is_} {rise}{view.against}",
            "hook": f"{periods.elapsed(trough)} after {view.its} low, {view.name} {view.has} "
            f"climbed {size}{view.against}" * (not view.is_past),
            "follow": f"{view.it_is} {'still ' * bool(series.signs[-1] < 0)}{rise}",
        },
        headline=f"{view.short}: {size} off the bottom",
        emphasis=size,
        subtitle=view.caption,
        charts=lambda: [
            drawing.line(view, trough, marks=[view.mark(trough), view.mark(-1)], is_stretch=True),
            drawing.number(view, trough),
        ],
    )


def _recovered(view: View) -> Iterator[Found]:
    series, periods, figures = view.series, view.periods, view.figures
    peak = last_highest(series.values[:-1])
    top = float(series.values[peak])
    if series.value < top or peak < 2:
        return
    trough = peak + int(series.values[peak:].argmin())
    depth = -series.change_between(peak, trough)
    if not depth >= 1.5 * _least(series):
        return
    size, elapsed = figures.size(top, float(series.values[trough])), periods.elapsed(peak)
    back = f"back at {view.its} {periods.name(peak)} peak"
    verb = f"{view.has} made up all of a fall of {size}{view.against}"
    marks = [view.mark(peak), view.mark(trough, "detail"), view.mark(-1)]
    yield Found(
        kind="drawdown",
        name="recovery",
        weight=min(0.97, _depth_weight(view, depth) + 0.3),
        since=series.date(peak),
        figure=figures.change(float(series.values[trough]), series.value),
        phrase=back.replace("back at", "back above") if series.value > top else back,
        verb=verb,
        sentences={
            "lead": f"{view.as_of}{view.name} {verb}",
            "hook": f"it took {elapsed}, but {view.name} {verb}" * (not view.is_past),
            "follow": f"{view.it} {verb.removesuffix(view.against)}",
            "detail": f"the round trip took {elapsed}",
        },
        headline=f"{view.short}: all the way back",
        emphasis="all the way back",
        subtitle=view.caption,
        charts=lambda: [drawing.line(view, peak, marks=marks, threshold=top)],
    )


def moments(view: View) -> Iterator[Moment]:
    """The bottom of each deep fall."""
    series = view.series
    if not _applies(series):
        return
    best = np.maximum.accumulate(series.values)
    depths = np.nan_to_num(-series.change(best, series.values))
    peaks = np.flatnonzero(depths == 0)
    deepest = np.maximum.reduceat(depths, peaks)
    ends = np.append(peaks[1:], len(series))
    for fall in np.flatnonzero((deepest >= 1.5 * _least(series)) & (peaks >= 2)):
        trough = peaks[fall] + last_highest(depths[peaks[fall] : ends[fall]])
        yield int(trough), _depth_weight(view, float(deepest[fall])) + 0.12
