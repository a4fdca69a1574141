"""Milestone: a round number is passed, such as 100,000 for the first time."""

import math
from collections.abc import Iterator

import numpy as np

from onetake.model.measure import Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import only
from onetake.stories.findings.record import least_rows
from onetake.stories.findings.series import Series, last_where
from onetake.stories.findings.view import Found, Moment, View

# Fractions of a value's power of ten, and the weight that their multiples get.
_STEPS = ((1, 1.0), (0.5, 0.9), (0.1, 0.75))
_POWER_OF_TEN = 1.15


def crossed(before: float, after: float, least_step: float) -> tuple[float, float] | None:
    """The roundest number that `after` is past and `before` was not, and its roundness."""
    if before * after < 0:
        return 0.0, _POWER_OF_TEN
    if before == after:
        return None
    power = 10.0 ** math.floor(math.log10(max(abs(before), abs(after))))
    for fraction, roundness in _STEPS:
        step = power * fraction
        multiples = round(after / step, 9)
        nearest = math.ceil(multiples) - 1 if after > before else math.floor(multiples) + 1
        level = float(f"{nearest * step:.9g}")
        is_passed = before <= level < after or after < level <= before
        if level and is_passed and step >= least_step and abs(nearest) < 40:
            return level, _POWER_OF_TEN if abs(nearest) == fraction == 1 else roundness
    return None


def _applies(series: Series) -> bool:
    return series.trends and len(series) >= 4


def _least_step(series: Series) -> float:
    """Marks closer than this are passed all the time."""
    return 2 * float(np.abs(np.diff(series.values[-250:])).mean())


def _least_wait(series: Series) -> int:
    return min(least_rows(series), 15)


def find(view: View) -> Iterator[Found]:
    series = view.series
    if not _applies(series) or not (series.counted[-1] or series.is_cumulative):
        return
    before = float(series.values[-2])
    if not (passed := crossed(before, series.value, _least_step(series))):
        return
    (level, roundness), sign = passed, 1 if series.value > before else -1
    last = last_where(sign * series.values[:-1] > sign * level)
    wait = series.last - (last or 0)
    if sign < 0 and (view.is_league or series.is_cumulative):
        return  # A total that was corrected has not passed anything.
    if view.is_league:
        # In a league, only the first to get there is news.
        if roundness >= 1 and (view.peers.values[-1] >= level).sum() == 1:
            yield _found(view, level, sign, last, 0.4)
    elif view.is_contest and series.is_cumulative:
        return  # Every golfer passes 200 strokes.
    elif wait >= _least_wait(series) and (roundness >= 0.9 or not series.is_cumulative):
        weight = view.surprise(min(wait, 60 if series.is_cumulative else 1500)) * (roundness + 0.1)
        yield _found(view, level, sign, last, min(0.65 if series.is_cumulative else 0.95, weight))


def _found(view: View, level: float, sign: int, last: int | None, weight: float) -> Found:
    series, periods, figures = view.series, view.periods, view.figures
    mark = figures.level(level).removesuffix(".00") if level else "zero"
    side = f"{'above' if sign > 0 else 'below'} {mark}"
    first = f"for the first time {view.whole.periods.ever if last is None else periods.since(last)}"
    verb = f"{'rose' if sign > 0 else 'fell'} {side}{view.against}"
    hook = f"{first}, {view.name} {view.is_} {side}{view.against}"
    sentences = {
        "lead": f"{view.name} {verb} {periods.by}, {first}",
        "hook": only(not view.is_dated, hook),
        "follow": f"{view.it_is} {side} {first}",
        "dated": view.dated(f"{view.it_is} {side} {first}"),
        "again": f"that took {view.them} {side} {first}",
    }
    phrase, verb = f"{side}{view.against} {first}", f"{verb} {first}"
    if series.is_cumulative:
        phrase, verb = f"past {mark}", f"passed {mark}"
        if view.is_league:
            verb = f"became the first past {mark}"
        name = view.bare if view.is_league else view.name
        sentences = {
            "lead": f"{name} {verb} {periods.by}",
            "hook": f"{periods.by}, {name} {verb}",
            "follow": f"{name if view.is_league else view.it} {verb}",
        }
    start = last
    if last is None and sign > 0 and view.subject.measure in (Measure.PRICE, Measure.AMOUNT):
        start = last_where((series.values <= level / 2) & (series.values > 0))
        if start is not None:
            then = figures.level(float(series.values[start]))
            sentences["detail"] = (
                f"{periods.elapsed(start)} earlier, {view.it} {view.was} at {then}"
            )
    marks = [view.mark(-1)] if start is None else [view.mark(start, "detail"), view.mark(-1)]
    return Found(
        kind="milestone",
        about=f"{level}:{series.date()}",
        weight=weight,
        since=None if last is None else series.date(last),
        figure=figures.exact(level),
        phrase=phrase,
        verb=verb,
        sentences=sentences,
        headline=view.headline(f"{'past' if sign > 0 else 'below'} {mark}", " "),
        emphasis=mark,
        subtitle=view.caption,
        charts=lambda: [
            drawing.line(view, start or 0, marks=marks, threshold=level),
            drawing.reading(view, float(series.values[-2])),
        ],
    )


def moments(view: View) -> Iterator[Moment]:
    """The first time past each of the roundest numbers."""
    series = view.series
    if not _applies(series) or view.is_contest:
        return
    for sign in 1, -1:
        values = sign * series.values
        best = np.maximum.accumulate(values)
        rows = np.flatnonzero(values[1:] > best[:-1]) + 1
        steps = 10.0 ** np.floor(np.log10(np.maximum(np.abs(values[rows]), 1e-300)))
        rows = rows[np.ceil(values[rows] / steps) > np.ceil(best[rows - 1] / steps)]
        for row in rows[rows >= _least_wait(series)].tolist():
            least = _least_step(series[: row + 1])
            passed = crossed(float(sign * best[row - 1]), float(series.values[row]), least)
            if passed and passed[1] >= 1:
                yield (
                    row,
                    view.surprise(min(row, 1500)) * (passed[1] - 0.28) * (1 if sign > 0 else 0.6),
                )
