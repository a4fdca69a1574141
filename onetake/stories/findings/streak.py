"""Streak: the same thing, period after period. "A sixth fall in a row.\""""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from onetake.model.charts import Chart
from onetake.model.measure import Figure, Format
from onetake.stories.findings import drawing
from onetake.stories.findings.english import article, counted, ordinal
from onetake.stories.findings.series import Rows, Series, last_where, run_lengths
from onetake.stories.findings.view import Found, Moment, View

_LEAST = 3
_LEAST_ENDED = 4


def runs(series: Series, sign: int) -> Rows:
    """Rises or falls in a row. For a series that is often zero, periods with some or with none."""
    if not series.is_sparse:
        return run_lengths(series.signs == sign)
    flags = (series.values > 0) == (sign > 0)
    continued = flags & np.roll(flags, 1) & series.joined
    return np.where(flags, run_lengths(continued) + 1, 0)


@dataclass(frozen=True)
class _Run:
    sign: int
    length: int
    end: int
    once_in: float
    equalled: int | None
    """Where the last run of this length or more ended."""

    @property
    def start(self) -> int:
        return self.end - self.length + 1


def find(view: View) -> Iterator[Found]:
    series = view.series
    if len(series) <= _LEAST or series.is_cumulative or series.has_weekly_cycle:
        return
    for sign in 1, -1:
        lengths = runs(series, sign)
        if lengths[-1] >= _LEAST:
            run = _run(lengths, sign, series.last)
            # A run that reaches back to the first row or to a gap may be longer than it looks.
            if series.joined[run.start - (not series.is_sparse)]:
                yield _going(view, run)
        elif lengths[-2] >= _LEAST_ENDED and not lengths[-1] and series.joined[-1]:
            run = _run(lengths, sign, series.last - 1)
            is_known = series.joined[run.start - (not series.is_sparse)]
            if is_known and (series.is_sparse or series.signs[-1]):
                yield _ended(view, run)


def _run(lengths: Rows, sign: int, end: int) -> _Run:
    length = int(lengths[end])
    earlier = lengths[: end - length + 1]
    once_in = len(lengths) / (1 + int((earlier == length).sum()))
    return _Run(sign, length, end, once_in, last_where(earlier >= length))


def _weight(view: View, run: _Run) -> float:
    series = view.series
    # A short history cannot make three in a row rare.
    once_in = run.once_in if series.is_sparse else min(run.once_in, 2.0 ** (run.length + 1))
    return view.surprise(once_in) * (1 if series.trends or series.is_sparse else 0.7)


def _longest(view: View, run: _Run) -> str:
    periods = view.periods
    if run.equalled is None:
        return f"the longest such run {periods.ever}" * (len(view.series) >= 5 * run.length)
    is_old = view.series.last - run.equalled >= max(40, 5 * run.length)
    return f"the longest such run {periods.since(run.equalled)}" * is_old


def _charts(view: View, run: _Run) -> list[Chart]:
    series = view.series
    if not series.is_sparse:
        line = drawing.line(view, run.start - 1, is_stretch=True)
        return [drawing.change_columns(view, run.start), line]
    first = max(0, run.start - max(14, run.length // 2), len(series) - drawing.MOST_COLUMNS)
    return [drawing.columns(view, np.arange(first, len(series)), since=max(first, run.start))]


def _figure(view: View, run: _Run) -> Figure:
    values = view.series.values
    if view.series.is_sparse:
        return Figure(value=run.length, format=Format())
    return view.figures.change(float(values[run.start - 1]), float(values[run.end]))


def _going(view: View, run: _Run) -> Found:
    series, periods = view.series, view.periods
    count, longest = counted(run.length, periods.noun), _longest(view, run)
    if series.stride > 1:
        count = periods.steps(run.length)
    nth = ordinal(run.length)
    if series.is_sparse:
        state = f"{'with' if run.sign > 0 else 'without'} {view.short}"
        phrase = article(f"{nth} {periods.noun} in a row {state}")
        verb = f"{'came' if run.sign > 0 else 'stayed at zero'} for {count} in a row"
        lead = f"{periods.now} was the {nth} {periods.noun} in a row {state}"
        hook = f"{view.as_of}{'it had been' if view.is_past else 'that makes'} {count} in a row {state}"  # noqa: E501
        hook *= view.is_past
        follow, headline = (
            f"that {'made' if view.is_past else 'makes'} {count} in a row {state}",
            f"{count} {state}",
        )
        total = (
            f"together they brought {view.figures.level(float(series.values[run.start :].sum()))}"
        )
        total *= run.sign > 0
    else:
        move, moved = ("rise", "risen") if run.sign > 0 else ("fall", "fallen")
        phrase = article(f"{nth} {move} in a row{view.against}")
        verb = f"{view.has} {moved}{view.against} for {count} in a row"
        lead = f"{view.as_of}{view.name} {verb}"
        hook = f"{count}, {counted(run.length, move)}: {view.name} "
        hook += f"{'rose' if run.sign > 0 else 'fell'} again{view.against} {periods.when}"
        hook *= series.stride == 1
        follow = f"{view.it} {view.has} {'now ' * (not view.is_past)}{moved} for {count} in a row"
        headline = f"{view.short}: {counted(run.length, move)} in a row"
        before = float(series.values[run.start - 1])
        total = f"over that run, {view.it_is} {view.figures.way(before, series.value)}"
    return Found(
        kind="streak",
        about=f"{series.date(run.start)}",
        weight=_weight(view, run),
        since=series.date(run.start - 1),
        figure=_figure(view, run),
        phrase=phrase,
        verb=verb,
        sentences={
            "lead": lead,
            "hook": hook,
            "follow": follow,
            "detail": f"{view.that_is} {longest}" if longest else total,
            "payoff": total * bool(longest),
        },
        headline=headline,
        emphasis=count if series.is_sparse else counted(run.length, move),
        subtitle=view.caption if series.is_sparse else f"Each {periods.noun}'s change",
        charts=lambda: _charts(view, run),
    )


def _ended(view: View, run: _Run) -> Found:
    series, periods, longest = view.series, view.periods, _longest(view, run)
    if series.is_sparse:
        spell = f"{counted(run.length, periods.noun)} {'with' if run.sign > 0 else 'without'}"
        after = f"after {spell} {'it' if run.sign > 0 else 'any'}"
        verb = "stopped" if run.sign > 0 else "returned"
        streak = f"{spell} {view.short}"
    else:
        streak = f"{counted(run.length, 'rise' if run.sign > 0 else 'fall')} in a row"
        after = f"after {streak}"
        verb = view.figures.went(float(series.values[-2]), series.value) + view.against
    return Found(
        kind="streak",
        weight=_weight(view, run) * 0.9,
        since=series.date(run.start - 1),
        figure=_figure(view, run),
        phrase=f"ending {streak}",
        verb=f"{verb} {after}",
        sentences={
            "lead": f"{view.name} {verb} {periods.during}, {after}",
            "hook": f"{after}, {view.name} finally {verb} {periods.during}",
            "follow": f"{periods.now} ended {streak}",
            "detail": f"that was {longest}" * bool(longest),
        },
        headline=f"the end of {streak}",
        emphasis=streak,
        subtitle=view.caption if series.is_sparse else f"Each {periods.noun}'s change",
        charts=lambda: _charts(view, run),
    )


def moments(view: View) -> Iterator[Moment]:
    """The last rows of the longest runs."""
    series = view.series
    if series.is_cumulative or not (series.trends or series.is_sparse):
        return
    for sign in 1, -1:
        lengths = runs(series, sign)
        ends = np.flatnonzero((lengths >= 6) & (np.append(lengths[1:], 0) <= 1))
        for place, row in enumerate(ends[np.argsort(-lengths[ends], kind="stable")][:3], 1):
            yield int(row), view.surprise(len(series) / place) * 0.75
