"""Streak: the same thing, period after period, such as a sixth fall in a row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from onetake.model.charts import Chart
from onetake.model.measure import Cadence, Figure, Format
from onetake.stories.findings import drawing
from onetake.stories.findings.english import article, counted, number, only, ordinal
from onetake.stories.findings.series import Flags, Rows, Series, last_where, run_lengths
from onetake.stories.findings.view import Found, Moment, View

_LEAST = 3
_LEAST_ENDED = 4
_LEAST_CALM = 20
_CALM_PERCENTS = (1, 2, 3, 5, 10)


@dataclass(frozen=True)
class Run:
    sign: int
    length: int
    end: int
    once_in: float
    equalled: int | None
    """Where the last run of this length or more ended."""
    is_longest: bool
    """Of all the data, including what follows a moment in history."""

    @property
    def start(self) -> int:
        return self.end - self.length + 1

    @property
    def stage(self) -> int:
        """It is a new story each time that it doubles: at 8, 16, 32."""
        return (self.length // 8).bit_length()


def _counts_values(series: Series) -> bool:
    """Whether its runs are of values, such as dry days or warm ones, and not of changes."""
    return series.is_sparse or series.is_seasonal


def _flags(series: Series, sign: int) -> Flags:
    if series.is_sparse:
        return series.values > 0 if sign > 0 else series.values <= 0
    if not series.is_seasonal:
        return sign * series.signs > 0
    months = series.months % 12
    # An average needs more than one year of that month.
    has_average = np.bincount(months)[months] * series.row_days >= 45
    flags: Flags = has_average & (np.sign(series.departures) == sign)
    return flags


def _lengths(series: Series, flags: Flags) -> Rows:
    """The length of the run at each row. A gap in the dates ends a run."""
    return np.where(flags, run_lengths(flags & np.roll(flags, 1) & series.joined) + 1, 0)


def _run(lengths: Rows, sign: int, end: int) -> Run:
    length = int(lengths[end])
    earlier = lengths[: end - length + 1]
    as_long = int((lengths == length).sum())
    is_longest = as_long == 1 and length == lengths.max()
    return Run(sign, length, end, len(lengths) / as_long, last_where(earlier >= length), is_longest)


def find(view: View) -> Iterator[Found]:
    series, last = view.series, view.series.last
    if len(series) <= _LEAST or series.is_cumulative or series.has_weekly_cycle:
        return
    is_of_values = _counts_values(series)
    for sign in 1, -1:
        lengths = _lengths(view.whole.series, _flags(view.whole.series, sign))
        has_turned = not lengths[last] and series.joined[-1] and (series.signs[-1] or is_of_values)
        if lengths[last] >= _LEAST + is_of_values:
            run = _run(lengths, sign, last)
        elif has_turned and lengths[last - 1] >= _LEAST_ENDED + 3 * is_of_values:
            run = _run(lengths, sign, last - 1)
        else:
            continue
        # A run that reaches back to the first row or to a gap may be longer than it looks.
        if series.joined[run.start if is_of_values else run.start - 1]:
            tell = _of_values if is_of_values else _going if run.end == last else _ended
            yield tell(view, run)
            return
    if not view.is_past:
        yield from _calm(view)


def _weight(view: View, run: Run) -> float:
    series = view.series
    if _counts_values(series):
        return view.surprise(min(run.once_in, 10 * run.length)) * 0.9
    # A short history cannot make three in a row rare, nor is a rise rare in what mostly rises.
    chance = max(0.5, float((series.signs[1:] == run.sign).mean()))
    once_in = min(run.once_in, 2 * chance ** -min(run.length, 30))
    return view.surprise(once_in) * (1 if series.trends and series.row_days < 28 else 0.7)


def _longest(view: View, run: Run) -> str:
    if run.equalled is None:
        known = view.whole if run.is_longest else view
        is_telling = len(known.series) >= 5 * run.length
        return only(is_telling, f"the longest such run {known.periods.ever}")
    is_old = view.series.last - run.equalled >= max(90 / view.series.row_days, 5 * run.length)
    return only(is_old, f"the longest such run {view.periods.since(run.equalled)}")


def _charts(view: View, run: Run) -> list[Chart]:
    total = view.figures.change(float(view.series.values[run.start - 1]), view.series.value)
    label = only(run.end == view.series.last, f"{run.length} in a row · {view.write(total)}")
    line = drawing.line(view, run.start - 1, is_stretch=run.end == view.series.last)
    return [drawing.change_columns(view, run.start, label), line]


def _going(view: View, run: Run) -> Found:
    series, periods = view.series, view.periods
    move, moved, went = ("rise", "risen", "rose") if run.sign > 0 else ("fall", "fallen", "fell")
    count, moves = counted(run.length, periods.noun), counted(run.length, move)
    in_a_row = (
        f"for {count} in a row" if series.stride == 1 else f"{number(run.length)} times in a row"
    )
    verb = f"{view.has} {moved}{view.against} {in_a_row}"
    before, longest = float(series.values[run.start - 1]), _longest(view, run)
    total = f"in all, {view.it_is} {view.figures.way(before, series.value)}"
    hook = f"{count}, {moves}: {view.name} {went} again{view.against} {periods.when}"
    return Found(
        kind="streak",
        about=f"{series.date(run.start)}:{run.stage}",
        weight=_weight(view, run),
        since=series.date(run.start - 1),
        figure=view.figures.change(before, series.value),
        phrase=article(f"{ordinal(run.length)} {move} in a row{view.against}"),
        verb=verb,
        sentences={
            "lead": f"{view.as_of}{view.name} {verb}",
            "hook": only(series.stride == 1, hook),
            "follow": f"{view.it} {view.has} {view.now}{moved} {in_a_row}",
            "dated": view.dated(f"{view.it} {view.has} {moved} {in_a_row}"),
            "rest": f"that {'made' if view.is_dated else 'makes'} {moves} in a row",
            "detail": f"{view.that_is} {longest}" if longest else total,
            "payoff": only(longest, total),
        },
        headline=view.headline(f"{moves} in a row"),
        emphasis=moves,
        subtitle=view.caption,
        charts=lambda: _charts(view, run),
    )


def _ended(view: View, run: Run) -> Found:
    series, periods, longest = view.series, view.periods, _longest(view, run)
    streak = f"{counted(run.length, 'rise' if run.sign > 0 else 'fall')} in a row"
    before = float(series.values[-2])
    went = view.figures.went(before, series.value) + view.against
    return Found(
        kind="streak",
        weight=_weight(view, run) * 0.9,
        since=series.date(-2),
        figure=view.figures.change(before, series.value),
        phrase=f"ending {streak}",
        verb=f"{went} after {streak}",
        sentences={
            "lead": f"{view.name} {went} {periods.during}, after {streak}",
            "hook": f"after {streak}, {view.name} {went} {periods.during}",
            "rest": f"that ended {streak}",
            "detail": only(longest, f"it had been {longest}"),
        },
        headline=f"the end of {streak}",
        emphasis=streak,
        subtitle=view.caption,
        charts=lambda: _charts(view, run),
    )


def _of_values(view: View, run: Run) -> Found:
    series, periods, longest = view.series, view.periods, _longest(view, run)
    count, is_going = counted(run.length, periods.noun), run.end == series.last
    state = f"{'above' if run.sign > 0 else 'below'} average"
    where, total = f" for {view.name}", ""
    if series.is_sparse:
        state, where = "above zero" if run.sign > 0 else "at zero", f" for {view.name}"
        if view.bare[0].islower():
            state, where = f"{'with' if run.sign > 0 else 'without'} {view.short}", ""
        amount = view.figures.level(float(series.values[run.start : run.end + 1].sum()))
        total = only(run.sign > 0, f"together they brought {amount}")
    nth = f"{ordinal(run.length)} {periods.noun} in a row {state}"
    streak = f"{count} in a row {state}"
    sentences = {
        "lead": f"{periods.now} was the {nth}{where}",
        "hook": only(not view.is_dated, f"it's now {streak}{where}"),
        "follow": f"that {'made' if view.is_dated else 'makes'} {streak}",
        "dated": f"{periods.now} was the {nth}",
    }
    if not series.is_sparse:
        sentences["follow"] = f"{view.it} {view.has} {view.now}been {state} for {count} in a row"
    if not is_going:
        sentences = {
            "lead": f"{periods.now} ended {streak}{where}",
            "follow": f"that ended {streak}",
            "dated": f"{periods.now} ended {streak}",
        }
    detail = only(longest, f"{view.that_is if is_going else 'it had been'} {longest}")
    first = max(0, run.start - max(14, run.length // 2), len(series) - drawing.MOST_COLUMNS)
    rows = np.arange(first, len(series))
    return Found(
        kind="streak",
        about=f"{series.date(run.start)}:{is_going}:{run.stage}",
        weight=_weight(view, run),
        since=series.date(run.start),
        figure=Figure(value=run.length, format=Format()),
        phrase=article(nth) if is_going else f"ending {streak}",
        verb=f"{'made it' if is_going else 'ended'} {streak}",
        sentences=sentences | {"detail": detail, "payoff": total},
        headline=f"{only(not is_going, 'the end of ')}{count} {state}",
        emphasis=count,
        subtitle=view.caption,
        charts=lambda: [drawing.columns(view, rows, since=max(first, run.start))],
    )


def _calm(view: View) -> Iterator[Found]:
    """A long time without a fall of a size that usually comes every few weeks."""
    series, periods = view.series, view.periods
    if not view.is_investment or series.cadence is not Cadence.DAY or len(series) < 250:
        return
    size = next((s for s in _CALM_PERCENTS if (series.changes <= -s).mean() <= 0.15), None)
    if size is None or not (series.changes <= -size).any():
        return
    lengths = run_lengths(series.joined & (series.changes > -size))
    run = _run(lengths, 1, series.last)
    falls = float((series.changes <= -size).mean())
    if run.length < max(_LEAST_CALM, 2 / falls) or not series.joined[run.start - 1]:
        return
    count, without = periods.steps(run.length), f"without a fall of {size}% or more"
    verb = f"{view.has} gone {count} {without}"
    yield Found(
        kind="streak",
        name="calm",
        about=f"calm:{series.date(run.start)}",
        weight=view.surprise(run.once_in) * 0.6,
        role="context" if run.length % 10 else "any",
        since=series.date(run.start - 1),
        figure=Figure(value=run.length, format=Format()),
        phrase=f"{count} {without}",
        verb=verb,
        sentences={
            "lead": f"{view.name} {verb}",
            "hook": f"it's been {count} since {view.name} last fell {size}% or more in a day",
            "follow": f"{view.it} {view.has} now gone {count} {without}",
            "detail": f"on average, one comes every {periods.steps(round(1 / falls))}",
        },
        headline=view.headline(f"{count} of calm"),
        emphasis=count,
        subtitle="The change in each day",
        charts=lambda: [drawing.change_columns(view, run.start, count)],
    )


def moments(view: View) -> Iterator[Moment]:
    """The last rows of the longest runs."""
    series = view.series
    if series.is_cumulative or series.stride > 1 or not (series.trends or _counts_values(series)):
        return
    for sign in 1, -1:
        lengths = _lengths(series, _flags(series, sign))
        ends = np.flatnonzero((lengths >= 6) & (np.append(lengths[1:], 0) <= 1))
        for place, row in enumerate(ends[np.argsort(-lengths[ends], kind="stable")][:3], 1):
            yield int(row), view.surprise(len(series) / place) * 0.78
