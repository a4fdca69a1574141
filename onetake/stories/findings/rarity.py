"""Rarity: where the latest change falls among all the others. "The worst of 5,081 days.\""""

from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Swarm
from onetake.model.measure import Cadence, Figure, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import article, counted, number, ranked
from onetake.stories.findings.periods import month_name
from onetake.stories.findings.series import Floats, last_highest, last_where
from onetake.stories.findings.view import Found, Moment, View

_ENOUGH = 20
_PLACES = 10
_DOTS = 5500
_QUIET = 0.3


def find(view: View) -> Iterator[Found]:
    series = view.series
    if series.is_cumulative or series.is_sparse or series.has_weekly_cycle:
        return
    if series.is_seasonal:
        yield from _for_the_season(view)
        return
    changes = series.changes[~np.isnan(series.changes)]
    if len(changes) < _ENOUGH or not series.joined[-1] or np.isnan(series.changes[-1]):
        return
    recent = np.abs(changes[-250:])
    smaller = float((recent[:-1] < recent[-1]).mean())
    bigger = int((np.abs(changes) > abs(changes[-1])).sum())
    if smaller < _QUIET and bigger > 0.6 * len(changes):
        yield _quiet(view, changes, bigger)
    elif changes[-1]:
        yield from _large(view, changes)


def _swarm(values: Floats, figure: Figure) -> Swarm:
    """Past the limit, evenly chosen values keep the shape and both ends."""
    values = np.sort(values)
    if len(values) > _DOTS:
        values = values[np.linspace(0, len(values) - 1, _DOTS).round().astype(int)]
    return Swarm(values=drawing.stored(np.round(values, figure.format.decimals)), figure=figure)


def _change_swarm(view: View, changes: Floats) -> Swarm:
    scaled = changes * view.figures.scaled(1)
    return _swarm(scaled, Figure(value=float(scaled[-1]), format=view.figures.change_format))


def _dots(view: View, count: int) -> str:
    noun = "trading " * view.series.rests_at_weekends + view.periods.noun
    start = view.periods.name(0)
    if count > _DOTS:
        return f"The changes of {count:,} {noun}s since {start}"
    return f"Each dot is {article(noun)} since {start}"


def _large(view: View, changes: Floats) -> Iterator[Found]:
    series, periods, figures = view.series, view.periods, view.figures
    sign = 1 if changes[-1] > 0 else -1
    sizes = sign * series.changes
    place = int((sizes > sizes[-1]).sum()) + 1
    ties = int((sizes[:-1] == sizes[-1]).sum())
    matched = last_where(sizes[:-1] >= sizes[-1])
    wait = len(changes) if matched is None else series.last - matched
    once_in = len(changes) / (place + ties)
    if max(once_in, wait) < _ENOUGH:
        return
    before, after = float(series.values[-2]), series.value
    is_investment = view.subject.measure is Measure.PRICE and not view.subject.against
    move = "rise" if sign > 0 else "fall"
    word, what = "biggest", move
    if is_investment:
        word, what = "best" if sign > 0 else "worst", periods.noun
    detail, earlier = "", matched
    if matched is None or (place + ties <= _PLACES and once_in >= 100 and wait < once_in):
        word = "joint " * bool(ties) + ranked(place, word)
        scope, span = periods.ever, f"{len(changes):,} {periods.noun}s"
        headline = f"the {word}{f' {move}' * (not is_investment)} of {span}"
        earlier = last_highest(sizes[:-1])
    elif wait >= _ENOUGH:
        scope, span = periods.since(matched), periods.elapsed(matched)
        headline = f"{view.short}: {word} {what} in {span}"
    else:
        yield _one_in(view, changes, int(once_in))
        return
    if earlier is not None and sizes[earlier] > 0 and sizes[earlier] != sizes[-1]:
        size = figures.size(float(series.values[earlier - 1]), float(series.values[earlier]))
        if scope != periods.ever:
            detail = f"only {number(place - 1)} of {len(changes):,} {periods.noun}s "
            detail += f"{'was' if place == 2 else 'were'} "
            detail += ("better" if sign > 0 else "worse") if is_investment else f"bigger {move}s"
            detail *= is_investment and once_in >= 50 and place > 1
        elif size != figures.size(before, after):
            which = f"the {'next ' * (place == 1)}{word.rpartition('-')[2].split()[-1]}"
            detail = f"{which} was {size}, {periods.at(earlier)}"
    claim, way = f"{view.its} {word} {what}{view.against} {scope}", figures.way(before, after)
    went, during = figures.went(before, after), periods.during
    had = (
        f"{view.name} just had {claim}"
        if periods.is_fresh
        else f"{during}, {view.name} had {claim}"
    )
    yield Found(
        kind="rarity",
        weight=min(0.99, view.surprise(max(once_in, wait / 2)) + 0.08),
        since=series.date(-2),
        figure=figures.change(before, after),
        phrase=claim,
        verb=f"had {claim}",
        sentences={
            "lead": f"{had}, {way}",
            "hook": f"{way} in one {periods.noun}: {periods.now} was "
            f"the {word} {what} for {view.name}{view.against} {scope}"
            if is_investment
            else f"{way} {during}: {view.that_is} the {word} {what} "
            f"for {view.name}{view.against} {scope}",
            "follow": f"{during}, {view.it} {went}, {view.its} {word} {what} {scope}",
            "rest": f"that was {view.its} {word} {what} {scope}",
            "detail": detail,
        },
        headline=headline,
        emphasis=span,
        subtitle=_dots(view, len(changes)),
        charts=lambda: [_change_swarm(view, changes), drawing.change_columns(view, series.last)],
    )


def _one_in(view: View, changes: Floats, once_in: int) -> Found:
    """A large change that had its like lately."""
    series, periods, figures = view.series, view.periods, view.figures
    before, after = float(series.values[-2]), series.value
    odds = round(once_in, 1 - len(str(once_in)) + (once_in < 200 and once_in >= 100))
    often = f"about one {periods.noun} in {odds:,}"
    move, went = "rise" if after > before else "fall", figures.went(before, after)
    rare = f"a {move} that big comes {often}"
    return Found(
        kind="rarity",
        weight=view.surprise(once_in) * 0.9,
        since=series.date(-2),
        figure=figures.change(before, after),
        phrase=f"a {move} that comes {often}",
        verb=f"{went}{view.against}, a {move} that comes {often}",
        sentences={
            "lead": f"{view.name} {went}{view.against} {periods.during}, and {rare}",
            "hook": f"only {often} does {view.name} {move} as far as {periods.during}: "
            f"{figures.size(before, after)}{view.against}" * (not view.is_plural),
            "follow": f"{periods.during}, {view.it} {went}, and {rare}",
            "rest": rare,
        },
        headline=f"{view.short}: a 1-in-{odds:,} {move}",
        emphasis=f"1-in-{odds:,}",
        subtitle=_dots(view, len(changes)),
        charts=lambda: [_change_swarm(view, changes)],
    )


def _quiet(view: View, changes: Floats, bigger: int) -> Found:
    series, periods, figures = view.series, view.periods, view.figures
    before, after = float(series.values[-2]), series.value
    tenths = min(9, 10 * bigger // len(changes))
    most = f"{counted(tenths, periods.noun)} in ten"
    way, level = figures.way(before, after), figures.level(after, before)
    quiet = f"a quiet {periods.noun if series.stride > 1 or not periods.is_fresh else periods.now}"
    if series.cadence is not Cadence.DAY or not periods.is_fresh:
        quiet = f"a quiet {periods.noun}"
    return Found(
        kind="rarity",
        name="quiet",
        weight=0.3,
        since=series.date(-2),
        figure=figures.change(before, after),
        phrase=f"{quiet}, {way}{view.against}",
        verb=f"had {quiet}, {way}{view.against}",
        sentences={
            "lead": f"{view.name} hardly moved{view.against} {periods.during}: {way}, at {level}",
            "hook": f"{quiet} for {view.name}: {way}{view.against}, at {level}",
            "follow": f"{periods.during}, {view.it} hardly moved: {way}",
            "detail": f"{most} bring a bigger move",
        },
        headline=f"{view.short}: a quiet {periods.noun}",
        emphasis="quiet",
        subtitle=_dots(view, len(changes)),
        charts=lambda: [_change_swarm(view, changes)],
    )


def _for_the_season(view: View) -> Iterator[Found]:
    """The value against the other days of its month, in every year."""
    series, periods, figures = view.series, view.periods, view.figures
    values = series.values[series.months % 12 == series.months[-1] % 12]
    if series.cadence is not Cadence.DAY or len(values) < 60:
        return
    mean, month = float(values.mean()), month_name(series.date())
    sign = 1 if series.value > mean else -1
    beyond = int((sign * values > sign * series.value).sum())
    ties = int((values == series.value).sum())
    once_in = len(values) / (beyond + ties)
    level, days = figures.level(series.value), f"{len(values):,} {month} days"
    side = f"{figures.gap(round(series.value - mean, view.subject.format.decimals))} "
    side += f"{'above' if sign > 0 else 'below'} the {month} average"
    more = view.extreme(sign).removesuffix("est") + "er"
    detail = (
        f"only {number(beyond)} of the {days} in the data {'was' if beyond == 1 else 'were'} {more}"
    )
    if once_in < 3:
        side = f"about usual for {month}"
    format = view.subject.format.model_copy(update={"signed": True})
    figure = Figure(value=series.value - mean, format=format)
    yield Found(
        kind="rarity",
        name="quiet" if once_in < 3 else "",
        weight=0.3 if once_in < 3 else 0.22 + 0.6 * view.surprise(once_in),
        since=series.date(-2),
        figure=figure,
        phrase=side,
        verb=f"{view.was} {side}",
        sentences={
            "lead": f"{view.name} {view.was} {level} {periods.when}, {side}",
            "hook": f"at {level}, {view.name} {periods.when} {view.was} {side}",
            "follow": f"{periods.when}, {view.it} {view.was} {level}, {side}",
            "rest": f"{view.that_is} {side}",
            "detail": detail * (beyond > 0 and once_in >= 6 and more[:-2].isalpha()),
        },
        headline=f"{view.short}: {side}",
        emphasis=side.partition(" above")[0].partition(" below")[0],
        subtitle=f"Each dot is {article(month.lower())[: -len(month)]}{month} day, against the average",  # noqa: E501
        charts=lambda: [_swarm(values - mean, figure)],
    )


def moments(view: View) -> Iterator[Moment]:
    """The largest rises and falls of all."""
    series = view.series
    if not series.trends or series.is_cumulative:
        return
    changes = np.where(series.joined, np.nan_to_num(series.changes), 0)
    places = min(_PLACES, len(series) // 50)
    for sign in 1, -1:
        for place, row in enumerate(np.argsort(-sign * changes, kind="stable")[:places], 1):
            yield int(row), view.surprise(len(series) / place) * 0.95
