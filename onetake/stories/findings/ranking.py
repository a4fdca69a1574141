"""Rank, in a table whose values are already places: up from third to first.

A smaller place is a better one, so no other kind of finding applies.
"""

from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Chart, Number, Standing, Standings
from onetake.stories.findings.english import capital, counted, listed, only, ordinal
from onetake.stories.findings.figures import place_figure
from onetake.stories.findings.series import last_where, run_lengths
from onetake.stories.findings.view import Found, Moment, View

_ROWS = 7
_LEAST_WAIT = 5


def find(view: View) -> Iterator[Found]:
    series, periods, name = view.series, view.periods, view.bare
    place, before = int(series.value), int(series.values[-2:][0])
    climb, others = before - place, _others(view, place)
    nth = only(others, "joint ") + ordinal(place)
    verb = f"{'stayed' if len(series) > 1 else 'ranked'} {nth}"
    when, headline = periods.when, f"{only(len(series) > 1, 'still ')}{nth}"
    if climb:
        verb = f"{'climbed' if climb > 0 else 'dropped'} from {ordinal(before)} to {nth}"
        when, headline = periods.during, f"{'up' if climb > 0 else 'down'} to {nth}"
    weight = 0.2 + 0.3 / place + min(0.3, abs(climb) / max(place, before)) * (1 + (climb > 0)) / 2
    leaders = _others(view, 1) if place > 1 else []
    yield Found(
        kind="rank",
        weight=weight,
        since=series.date(-2) if climb else None,
        figure=place_figure(place),
        phrase=f"{headline} {when}",
        verb=f"{verb} {when}",
        sentences={
            "lead": f"{name} {verb} {when}",
            "hook": f"{when}, {name} {verb}",
            "detail": _against_its_past(view, climb),
            "payoff": f"first place went to {listed(leaders)}" if 0 < len(leaders) < 3 else "",
        },
        headline=f"{view.short}: {headline}",
        emphasis=nth,
        charts=lambda: [_chart(view)],
    )


def _others(view: View, place: int) -> list[str]:
    """The names of the other subjects in that place."""
    subjects = (
        view.peers.subjects[each] for each in np.flatnonzero(view.peers.values[-1] == place)
    )
    return [each.name for each in subjects if each.key != view.subject.key]


def _against_its_past(view: View, climb: int) -> str:
    series, periods = view.series, view.periods
    if not climb:
        held = int(run_lengths(series.joined & (series.signs == 0))[-1]) + 1
        is_known = 3 <= held < len(series) and series.joined[-held]
        return only(is_known, f"that makes {periods.steps(held)} in a row")
    sign, word = (1, "best") if climb > 0 else (-1, "worst")
    matched = last_where(sign * series.values[:-1] <= sign * series.value)
    if series.last - (matched or 0) < _LEAST_WAIT:
        way = "climb" if climb > 0 else "drop"
        return only(abs(climb) > 2, f"{view.that_is} a {way} of {counted(abs(climb), 'place')}")
    scope = periods.ever if matched is None else periods.since(matched)
    return f"{view.that_is} the {word} place for {view.bare} {scope}"


def _chart(view: View) -> Chart:
    peers, column = view.peers, view.peers.column(view.subject)
    if column is None:
        before, now = (
            place_figure(float(view.series.values[-2:][0])),
            place_figure(view.series.value),
        )
        if before == now:
            return Number(figure=now, start=now.value)
        return Number(figure=now, start=before.value, before=before, after=now)
    order = sorted(peers.order(), key=lambda each: peers.values[-1, each])
    shown = order[: max(_ROWS, order.index(column) + 3)][-_ROWS:]
    has_earlier = len(peers.dates) > 1 and not np.isnan(peers.values[-2, shown]).any()
    rows = (
        Standing(
            subject=peers.subjects[each].key,
            label=capital(peers.subjects[each].label),
            rank=int(peers.values[-1, each]),
            previous_rank=int(peers.values[-2, each]) if has_earlier else None,
        )
        for each in shown
    )
    return Standings(
        rows=tuple(rows),
        focus=view.subject.key,
        label=view.label(peers.date()),
        earlier_label=view.label(peers.date(-2)) if has_earlier else "",
    )


def moments(view: View) -> Iterator[Moment]:
    """Each return to first place after some time away, and the first time at its best place."""
    places = view.series.values
    away = run_lengths(places != 1)
    for row in (np.flatnonzero((places[1:] == 1) & (away[:-1] >= 3)) + 1).tolist():
        yield row, 0.3 + 0.6 * view.surprise(4 * away[row - 1])
    if (best := int(places.argmin())) >= _LEAST_WAIT:
        yield best, 0.4 + 0.3 / float(places[best])
