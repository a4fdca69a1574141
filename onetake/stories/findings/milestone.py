"""Milestone: a round number is passed. "Above 100,000 for the first time.\""""

import math
from collections.abc import Iterator

import numpy as np

from onetake.model.measure import Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.record import least_rows
from onetake.stories.findings.series import Series, last_where
from onetake.stories.findings.view import Found, Moment, View

# Fractions of a value's power of ten, and how round their multiples feel.
_STEPS = ((10, 1.15), (1, 1.0), (0.5, 0.9), (0.1, 0.75))


def crossed(before: float, after: float) -> Iterator[tuple[float, float]]:
    """Round numbers that `after` is past and `before` was not, with their roundness."""
    if before == after:
        return
    if before * after < 0:
        yield 0.0, 1.15
        return
    power = 10.0 ** math.floor(math.log10(max(abs(before), abs(after))))
    for fraction, roundness in _STEPS:
        step = power * min(fraction, 1)
        multiples = round(after / step, 9)
        nearest = math.ceil(multiples) - 1 if after > before else math.floor(multiples) + 1
        level = float(f"{nearest * step:.9g}")
        is_passed = before <= level < after or after < level <= before
        if level and is_passed and (fraction <= 1 or abs(nearest) == 1):
            yield level, roundness


def _applies(series: Series) -> bool:
    return series.trends and len(series) >= 4


def find(view: View) -> Iterator[Found]:
    series = view.series
    if not _applies(series) or not (series.counted[-1] or series.is_cumulative):
        return
    before = float(series.values[-2])
    sign = 1 if series.value > before else -1
    for level, roundness in crossed(before, series.value):
        last = last_where(sign * series.values[:-1] > sign * level)
        wait = series.last - (last or 0)
        # What passes a finer mark with most steps has not reached a milestone.
        is_coarse = roundness >= 1 or abs(series.value - before) < abs(level) / 25
        if series.is_cumulative:
            wait, is_coarse = min(wait, 60), roundness >= 1
        if is_coarse and wait >= min(least_rows(series), 15):
            weight = view.surprise(min(wait, 1500)) * roundness
            yield _found(view, level, sign, last, weight * (0.6 if view.is_league else 1))
            return


def _found(view: View, level: float, sign: int, last: int | None, weight: float) -> Found:
    series, periods, figures = view.series, view.periods, view.figures
    mark = figures.level(level) if level else "zero"
    side = f"{'above' if sign > 0 else 'below'} {mark}{view.against}"
    first = f"for the first time {periods.ever if last is None else periods.since(last)}"
    verb = f"{'rose' if sign > 0 else 'fell'} {side}"
    lead, hook = (
        f"{view.name} {verb} {periods.by}, {first}",
        f"{first}, {view.name} {view.is_} {side}",
    )
    follow = f"{view.it_is} {side.removesuffix(view.against)} {first}"
    if series.is_cumulative:
        verb, first = f"passed {mark}", ""
        lead, hook = f"{view.name} {verb} {periods.by}", f"{periods.by}, {view.name} {verb}"
        follow = f"that took {'them' if view.is_plural else view.bare} past {mark}"
    half = last_where(series.values <= level / 2) if sign > 0 and level > 0 else None
    detail = ""
    if half is not None and view.subject.measure in (Measure.PRICE, Measure.AMOUNT):
        then = figures.level(float(series.values[half]))
        detail = f"{periods.elapsed(half)} earlier, {view.it} {view.was} at {then}"
    start = last if last is not None else half if detail and half is not None else 0
    marks = [view.mark(start, "detail")] * (last is not None or bool(detail))
    return Found(
        kind="milestone",
        about=f"{level}:{series.date()}",
        weight=min(0.95, weight),
        since=None if last is None else series.date(last),
        figure=figures.exact(level),
        phrase=f"{side} {first}".strip(),
        verb=f"{verb} {first}".strip(),
        sentences={
            "lead": lead,
            "hook": hook * (not view.is_past or series.is_cumulative),
            "follow": follow,
            "detail": detail * (last is None),
        },
        headline=f"{view.short} {view.does('pass') if sign > 0 else view.does('drop') + ' below'} {mark}",  # noqa: E501
        emphasis=mark,
        subtitle=view.caption,
        charts=lambda: [
            drawing.line(view, start, marks=[*marks, view.mark(-1)], threshold=level),
            drawing.reading(view, float(series.values[-2])),
        ],
    )


def moments(view: View) -> Iterator[Moment]:
    """The first time past each of the roundest numbers."""
    series = view.series
    if not _applies(series) or view.is_league:
        return
    for sign in 1, -1:
        values = sign * series.values
        best = np.maximum.accumulate(values)
        rows = np.flatnonzero(values[1:] > best[:-1]) + 1
        sizes = np.maximum(np.abs(series.values[rows]), 1e-300)
        steps = 10.0 ** np.floor(np.log10(sizes))
        rows = rows[np.ceil(values[rows] / steps) > np.ceil(best[rows - 1] / steps)]
        for row in rows[rows >= min(least_rows(series), 15)].tolist():
            passed = crossed(float(sign * best[row - 1]), float(series.values[row]))
            roundness = next((roundness for _, roundness in passed), 0)
            if roundness >= 1:
                yield row, view.surprise(min(row, 1500)) * (roundness - 0.25)
