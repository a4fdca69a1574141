"""Rarity: where a change falls among all the others, such as the worst of 5,081 days."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from onetake.model.charts import Chart, Mark, Swarm
from onetake.model.language import is_english
from onetake.model.measure import Cadence, Figure, Format
from onetake.stories.findings import drawing
from onetake.stories.findings.english import (
    article,
    comparative,
    counted,
    number,
    only,
    possessive,
    ranked,
)
from onetake.stories.findings.periods import month_name
from onetake.stories.findings.series import Floats, last_highest, last_where
from onetake.stories.findings.view import Found, Moment, View

_ENOUGH = 20
_PLACES = 10
_DOTS = 5500
_QUIET = 0.3
# Enough days of one month that some are from another year.
_DAYS_OF_A_MONTH = 33


@dataclass(frozen=True)
class Standing:
    """The last change among those in its direction. A moment in history counts later ones too."""

    sign: int
    count: int
    place: int
    ties: int
    matched: int | None
    """The last earlier row with a change at least as large."""

    @property
    def once_in(self) -> float:
        return self.count / (self.place + self.ties)


def standing(view: View) -> Standing:
    row, changes = view.series.last, view.whole.series.changes
    sign = 1 if changes[row] > 0 else -1
    sizes = sign * changes
    return Standing(
        sign=sign,
        count=int((~np.isnan(sizes)).sum()),
        place=int((sizes > sizes[row]).sum()) + 1,
        ties=int((sizes == sizes[row]).sum()) - 1,
        matched=last_where(sizes[:row] >= sizes[row]),
    )


def find(view: View) -> Iterator[Found]:
    series = view.series
    if series.is_cumulative or series.has_weekly_cycle:
        return
    if series.is_sparse:
        yield from _among_amounts(view)
        return
    if series.is_seasonal:
        yield from _for_the_season(view)
        return
    changes = view.whole.series.changes
    known, change = np.abs(changes[~np.isnan(changes)]), abs(changes[series.last])
    if len(known) < _ENOUGH or not series.joined[-1] or np.isnan(change):
        return
    bigger, quieter = (
        int((known > change).sum()) / len(known),
        float((known[-250:] < change).mean()),
    )
    if quieter < _QUIET and bigger >= 0.7:
        yield _quiet(view, bigger, 0.42 if quieter < _QUIET / 2 else 0.28)
    elif change:
        at = standing(view)
        wait = series.last - (at.matched or 0)
        is_ranked = at.place + at.ties <= _PLACES and at.once_in >= 50
        if (at.matched is None and at.place == 1) or (
            is_ranked and (view.is_past or (wait < at.once_in and not at.ties))
        ):
            yield _largest(view, at, None)
        elif at.matched is not None and wait >= max(_ENOUGH, at.once_in / 3):
            yield _largest(view, at, at.matched)
        elif at.once_in >= _ENOUGH:
            yield _one_in(view, at)


def _swarm(values: Floats, figure: Figure, marks: tuple[Mark, ...] = ()) -> Swarm:
    """Past the limit, evenly chosen values keep the shape and both ends."""
    values = np.sort(values[~np.isnan(values)])
    if len(values) > _DOTS:
        values = values[np.linspace(0, len(values) - 1, _DOTS).round().astype(int)]
    shown = drawing.stored(np.round(values, figure.format.decimals))
    return Swarm(values=shown, figure=figure, marks=marks)


def _charts(view: View, other: int | None = None) -> list[Chart]:
    """`other` is the row of a change that the words compare it with."""
    figures = view.whole.figures
    changes = view.whole.series.changes * figures.scaled(1)
    figure = Figure(value=float(changes[view.series.last]), format=figures.change_format)
    marks: tuple[Mark, ...] = ()
    if other is not None:
        date, value = view.whole.series.date(other), float(changes[other])
        text = f"{view.write(Figure(value=value, format=figure.format))} · {view.label(date)}"
        marks = (Mark(date=date, value=value, text=text),)
    swarm = _swarm(changes, figure, marks)
    if not is_english(view.language):
        first, last = (view.whole.series.date(row).year for row in (0, -1))
        count = view.write(Figure(value=int((~np.isnan(changes)).sum()), format=Format()))
        years = f"{first}{only(last > first, f'–{last}')}"
        swarm = swarm.model_copy(update={"subtitle": f"{years} · n = {count}"})
    return [swarm, drawing.change_columns(view, view.series.last)]


def _dots(view: View) -> str:
    noun = only(view.series.has_sessions, "trading ") + view.periods.noun
    start = view.whole.periods.name(0)
    if len(view.whole.series) > _DOTS:
        return f"The changes of {noun}s since {start}"
    return f"Each dot is {article(noun)} since {start}"


def _weight(view: View, once_in: float) -> float:
    """A large step in a slow series is more often noise than news."""
    return min(0.99, view.surprise(once_in) + 0.08) * (1 if view.series.row_days < 28 else 0.75)


def _largest(view: View, at: Standing, matched: int | None) -> Found:
    """The largest since the row `matched`, or its place among all."""
    series, periods, figures = view.series, view.periods, view.figures
    before, after = float(series.values[-2]), series.value
    word, what = "biggest", "rise" if at.sign > 0 else "fall"
    if view.is_investment:
        word, what = "best" if at.sign > 0 else "worst", periods.noun
    if matched is None:
        other, detail = _runner_up(view, at, word)
        word = only(at.ties, "joint ") + ranked(at.place, word)
        scope, span = view.whole.periods.ever, f"{at.count:,} {periods.noun}s"
        headline = f"the {word} of {span}"
        if not view.is_investment:
            span = view.whole.periods.extent
            headline = f"the {word} {what} in {span}"
        headline = view.headline(headline)
        is_echo = at.place > 3 and at.matched is not None and series.last - at.matched < _ENOUGH
        weight = _weight(view, at.once_in) * (0.8 if is_echo else 1)
    else:
        other, scope, span = matched, periods.since(matched), periods.elapsed(matched)
        headline = view.headline(f"{word} {what} in {span}")
        others = f"only {number(at.place - 1)} of {at.count:,} {periods.noun}s"
        detail = f"{others} brought a bigger {'rise' if at.sign > 0 else 'fall'}"
        detail = only(at.once_in >= 50 and at.place > 1, detail)
        weight = _weight(view, max(at.once_in, (series.last - matched) / 2))
    claim, during = f"{word} {what}{view.against} {scope}", periods.during
    short_claim = f"{view.its} {word} {what} {scope}"
    way, went = figures.way(before, after), figures.went(before, after)
    had = f"{view.name} just had" if periods.is_fresh else f"{during}, {view.name} had"
    hook = f"{way} {during}: {view.that_is} the {word} {what} for {view.name}{view.against} {scope}"
    if view.is_investment and series.cadence is not Cadence.WEEK and series.stride == 1:
        hook = f"{way}: {periods.now} was {possessive(view.name)} {claim}"
    return Found(
        kind="rarity",
        weight=weight,
        role=view.change_role,
        since=series.date(-2),
        figure=figures.change(before, after),
        phrase=f"{view.its} {claim}",
        verb=f"had {view.its} {claim}",
        sentences={
            "lead": f"{had} {view.its} {claim}, {way}",
            "hook": hook,
            "follow": f"{during}, {view.it} {went}, {short_claim}",
            "again": f"{periods.meanwhile}, {view.it} {went}, {short_claim}",
            "rest": f"that was {short_claim}",
            "detail": detail,
        },
        headline=headline,
        emphasis=span,
        subtitle=_dots(view),
        charts=lambda: _charts(view, other),
    )


def _runner_up(view: View, at: Standing, word: str) -> tuple[int | None, str]:
    """The row of the largest of all the other changes, and a sentence about it."""
    whole, row = view.whole.series, view.series.last
    sizes = at.sign * whole.changes
    sizes[row] = np.nan
    other = last_highest(sizes)
    own, its = (
        view.figures.size(float(whole.values[each - 1]), float(whole.values[each]))
        for each in (row, other)
    )
    if sizes[other] <= 0 or own == its:
        return None, ""
    when = view.periods.dated(whole.date(other)) if view.is_past else view.periods.at(other)
    return other, f"the {only(at.place == 1, 'next ')}{word} was {its}, {when}"


def _one_in(view: View, at: Standing) -> Found:
    """A large change that had its like lately."""
    series, periods, figures = view.series, view.periods, view.figures
    before, after = float(series.values[-2]), series.value
    odds = int(float(f"{at.once_in:.1g}")) if at.once_in >= 50 else 5 * round(at.once_in / 5)
    often = f"about one {periods.noun} in {odds:,}"
    move, went = "rise" if at.sign > 0 else "fall", figures.went(before, after)
    rare = f"a {move} that big comes {often}"
    return Found(
        kind="rarity",
        weight=(_weight(view, at.once_in) - 0.08) * 0.85,
        role=view.change_role,
        since=series.date(-2),
        figure=figures.change(before, after),
        phrase=f"a {move} that comes {often}",
        verb=f"{went}{view.against}, a {move} that comes {often}",
        sentences={
            "lead": f"{view.name} {went}{view.against} {periods.during}, and {rare}",
            "hook": f"it happens {often}: {view.name} {went}{view.against} {periods.during}",
            "follow": f"{periods.during}, {view.it} {went}, and {rare}",
            "again": f"{periods.meanwhile}, {view.it} {went}, and {rare}",
            "rest": rare,
        },
        headline=view.headline(f"a {move} seen one {periods.noun} in {odds:,}"),
        emphasis=f"one {periods.noun} in {odds:,}",
        subtitle=_dots(view),
        charts=lambda: _charts(view),
    )


def _quiet(view: View, bigger: float, weight: float) -> Found:
    series, periods, figures = view.series, view.periods, view.figures
    before, after = float(series.values[-2]), series.value
    way, level = figures.way(before, after), figures.level(after, before)
    is_named = series.cadence is Cadence.DAY and periods.is_fresh
    quiet = f"a quiet {periods.now if is_named else periods.noun}"
    still = "didn't move" if before == after else "hardly moved"
    how = f"{only(before != after, f'{way}, ')}at {level}"
    most = f"{counted(min(9, int(10 * bigger)), periods.noun)} in ten"
    return Found(
        kind="rarity",
        weight=weight,
        role="quiet",
        since=series.date(-2),
        figure=figures.change(before, after),
        phrase=f"{way}{view.against} on {quiet}" if is_named else f"{way}{view.against}",
        verb=f"{still}{view.against} {periods.during}",
        sentences={
            "lead": f"{view.name} {still}{view.against} {periods.during}: {how}",
            "hook": only(is_named, f"{quiet} for {view.name}: {way}{view.against}, at {level}"),
            "detail": f"{most} bring a bigger move",
        },
        headline=view.headline(f"a quiet {periods.noun}"),
        emphasis="quiet",
        subtitle=_dots(view),
        charts=lambda: _charts(view),
    )


def _for_the_season(view: View) -> Iterator[Found]:
    """The value against the other days of its month, in every year."""
    series, periods, figures = view.series, view.periods, view.figures
    whole = view.whole.series
    values = whole.values[whole.months % 12 == series.months[-1] % 12]
    if series.cadence is not Cadence.DAY or len(values) < _DAYS_OF_A_MONTH:
        return
    mean, month = float(values.mean()), month_name(series.date())
    sign = 1 if series.value > mean else -1
    beyond = int((sign * values > sign * series.value).sum())
    once_in = len(values) / int((sign * values >= sign * series.value).sum())
    level, is_usual = figures.level(series.value), once_in < 3
    gap = figures.gap(round(series.value - mean, view.subject.format.decimals))
    side = f"{gap} {'above' if sign > 0 else 'below'} the {month} average"
    if is_usual:
        side = f"close to the {month} average"
    days, more = f"of the {len(values):,} {month} days in the data", comparative(view.extreme(sign))
    few = f"only {number(beyond)}" if beyond else "none"
    detail = only(more and once_in >= 6, f"{few} {days} {'were' if beyond > 1 else 'was'} {more}")
    signed = view.subject.format.model_copy(update={"signed": True})
    figure = Figure(value=series.value - mean, format=signed)
    yield Found(
        kind="rarity",
        weight=0.3 if is_usual else 0.22 + 0.6 * view.surprise(once_in),
        role="quiet" if is_usual else view.change_role,
        figure=figure,
        phrase=side,
        verb=f"{view.was} {side}",
        sentences={
            "lead": f"{view.name} {view.was} {level} {periods.when}, {side}",
            "hook": f"at {level}, {view.name} {periods.when} {view.was} {side}",
            "follow": f"{periods.when}, {view.it} {view.was} {level}, {side}",
            "dated": f"{periods.when}, {view.it} {view.was} {side}",
            "again": f"{view.it} {view.was} {side}",
            "rest": f"that left {view.them} {side}",
            "detail": detail,
        },
        headline=view.headline(side.replace(f"the {month} average", "average")),
        emphasis=only(not is_usual, gap),
        subtitle=f"Each dot is {article(month)} day, against the average",
        charts=lambda: [_swarm(values - mean, figure)],
    )


def _among_amounts(view: View) -> Iterator[Found]:
    """For what is often zero, such as rain: how often a period brings more."""
    series, noun, values = view.series, view.periods.noun, view.whole.series.values
    more = int((values > series.value).sum())
    if len(values) < 3 * _ENOUGH or more < 2:
        return
    once_in, level = len(values) / more, view.figures.level(series.value, 0)
    tenths = min(9, max(1, round(10 / once_in)))
    often, brings = f"about {counted(tenths, noun)} in ten", "brings" if tenths == 1 else "bring"
    if once_in >= _ENOUGH:
        often, brings = f"only {number(more)} of {len(values):,} {noun}s in the data", "brought"
    elif once_in >= 2.5:
        often, brings = f"about one {noun} in {number(round(once_in))}", "brings"
    claim = f"{often} {brings} more" if series.value else f"usually, {often} {brings} some"
    figure = view.figures.exact(series.value)
    yield Found(
        kind="rarity",
        weight=0.2 + 0.5 * view.surprise(once_in),
        role="context",
        figure=figure,
        phrase=f"at {level} {view.periods.when}",
        verb=f"came to {level} {view.periods.when}",
        sentences={
            "lead": f"{view.name} came to {level} {view.periods.when}, and {claim}",
            "follow": claim + only(series.value, f" than {view.periods.now}"),
            "rest": claim,
        },
        headline=f"{more:,} of {len(values):,} {noun}s had {'more' if series.value else 'some'}",
        emphasis=f"{more:,}",
        subtitle=f"Each dot is {article(noun)} above zero",
        charts=lambda: [_swarm(values[values > 0], figure)],
    )


def moments(view: View) -> Iterator[Moment]:
    """The largest rises and falls of all, or the days furthest from their season."""
    series = view.series
    if series.is_seasonal and not series.is_sparse:
        sizes, worth = series.departures, 0.8
    elif series.trends and not series.is_cumulative:
        sizes, worth = np.where(series.joined, np.nan_to_num(series.changes), 0), 1.0
    else:
        return
    for sign in 1, -1:
        rows = np.argsort(-sign * sizes, kind="stable")[: min(_PLACES // 2, len(series) // 50)]
        for place, row in enumerate(rows.tolist(), 1):
            size = abs(sizes[row]) / (np.abs(sizes).max() or 1)
            yield row, _weight(view, len(series) / place) * worth * (0.7 + 0.3 * float(size))
