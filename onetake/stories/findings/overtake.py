"""Overtake: one subject passes another and stays ahead, as renewables passed nuclear in 2009."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

from onetake.model.charts import Chart, Mark
from onetake.model.locale import is_english
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import (
    capital,
    is_plural,
    only,
    possessive,
    without_article,
)
from onetake.stories.findings.figures import times
from onetake.stories.findings.peers import Peers
from onetake.stories.findings.series import Floats, last_where
from onetake.stories.findings.view import Found, Moment, View

_RIVALS = 12
_RECENT_DAYS = 4


@dataclass(frozen=True)
class _Pass:
    column: int
    rival: int
    row: int
    """In the table, as `Peers` counts them."""
    weight: float


def crossing(own: Floats, other: Floats) -> tuple[int, int] | None:
    """The row since which `own` has not been behind, and for how many rows it was before that."""
    if not own[-1] > other[-1] or (behind := last_where(own < other)) is None:
        return None
    row = behind + int((own[behind:] > other[behind:]).argmax())
    ahead = last_where(own[:behind] > other[:behind])
    return row, int((own < other)[0 if ahead is None else ahead :].sum())


def _passes(view: View) -> Iterator[_Pass]:
    """Of the subjects just below it, those that it passed after some time behind."""
    peers, column = view.peers, view.peers.column(view.subject)
    order = peers.order()
    if column is None or column not in order or not view.series.trends:
        return
    place = order.index(column)
    for rival in order[place + 1 : place + 1 + _RIVALS]:
        found = crossing(peers.values[:, column], peers.values[:, rival])
        if found and found[1] >= (3 if view.series.row_days > 1 else 10):
            row, waited = found
            rank = int(peers.ranks_in(row)[column])
            prominence = 1 - 0.5 * min(1.0, (rank - 1) / max(10, len(order) / 2))
            # Levels lie close together, so they change places often.
            worth = 0.6 if view.subject.measure is Measure.LEVEL and len(order) > 4 else 1
            weight = min(0.9, view.surprise(waited * 4) + 0.1) * prominence * worth
            yield _Pass(column, rival, row, weight)


def find(view: View) -> Iterator[Found]:
    peers, last = view.peers, len(view.peers.dates) - 1
    recent = peers.date() - dt.timedelta(days=_RECENT_DAYS)
    is_yearly = view.series.cadence is Cadence.YEAR

    def weight(each: _Pass) -> float:
        # A long view keeps its turning points. In a daily one they are soon old news.
        age = last - each.row
        return each.weight * (0.85 if is_yearly and age else 0.5**age)

    passes = [each for each in _passes(view) if is_yearly or peers.date(each.row) >= recent]
    if passes:
        best = max(passes, key=lambda each: (view.is_past and each.row == last, weight(each)))
        yield _found(view, best, weight(best))


def _found(view: View, at: _Pass, weight: float) -> Found:
    series, peers, periods = view.series, view.peers, view.periods
    other, date = peers.subjects[at.rival], peers.date(at.row)
    name, crossed = other.name, series.row_at(date)
    is_size = view.more_is_ahead
    verb = f"{'passed' if is_size else 'moved above'} {name}"
    topic = only(view.topic, f" in {view.topic}")
    # Between two rows far apart, the data cannot say when it happened.
    is_exact = series.stride == 1 and (series.joined[crossed] or series.row_days < 28)
    when = periods.when if crossed == series.last else periods.at(crossed)
    if not is_exact:
        when = f"by {periods.now if crossed == series.last else periods.name(crossed)}"
    fronted = f"{when}, {view.bare} {only(not is_exact, 'had ')}{verb}"
    # A long view shows how it turned out.
    shown = view.whole.peers if series.cadence is Cadence.YEAR else peers
    payoff, payoff_headline = _lead_now(view, shown, at)
    return Found(
        kind="overtake",
        about=f"{other.key}:{date}",
        rivals=(other.key,),
        weight=weight,
        figure=view.figures.difference(
            float(peers.values[-1, at.column] - peers.values[-1, at.rival])
        ),
        phrase=f"{'past' if is_size else 'above'} {name} {when}",
        verb=f"{verb} {when}",
        sentences={
            "lead": f"{view.bare} {verb}{topic} {when}" if is_exact else fronted + topic,
            "hook": _turnaround(view, at, when) or only(is_exact, fronted + topic),
            "follow": fronted,
            "again": only(crossed == series.last, f"on the way, {view.bare} {verb}"),
            "detail": _lead_then(view, at),
            "ending" if payoff_headline else "payoff": payoff,
        },
        phrases={
            "ending_headline": payoff_headline,
            "ending_emphasis": only(payoff_headline, view.short),
        },
        headline=f"{view.short} {'passed' if is_size else 'rose above'} {without_article(name)}",
        emphasis=view.short,
        subtitle=view.caption,
        charts=lambda: _charts(view, shown, at, bool(payoff_headline)),
    )


def _lead(view: View, name: str, ahead: float, behind: float, other: str = "") -> str:
    """`Japan was twice as big`, `Norway was 2.9 years ahead of Australia`."""
    was = "were" if is_plural(name) else "was"
    if view.subject.measure is Measure.AMOUNT and ahead >= 2 * behind > 0:
        return f"{name} {was} {times(ahead / behind)} as big{only(other, f' as {other}')}"
    side = f"ahead of {other}" if other else "ahead"
    if not view.more_is_ahead:
        side = f"above {other}" if other else "higher"
    return f"{name} {was} {view.figures.gap(ahead - behind)} {side}"


def _turnaround(view: View, at: _Pass, when: str) -> str:
    """An opening from the rival's large lead to the pass, so that time moves one way."""
    peers = view.peers
    own, theirs = (float(peers.values[0, each]) for each in (at.column, at.rival))
    is_amount = view.subject.measure is Measure.AMOUNT
    if not (is_amount and view.is_owner and view.is_dated and theirs >= 2 * own > 0):
        return ""
    rival = possessive(peers.subjects[at.rival].name)
    then = f"{view.periods.at(0)}, {rival} {view.topic} {view.was} {times(theirs / own)}"
    was = "were" if is_plural(view.bare) else "was"
    return f"{then} {possessive(view.bare)}. {capital(when)}, {view.bare} {was} ahead"


def _lead_then(view: View, at: _Pass) -> str:
    """The rival's lead: in the first year of a long view, and otherwise at its largest."""
    peers = view.peers
    own, theirs = peers.values[: at.row, at.column], peers.values[: at.row, at.rival]
    ahead = last_where(own > theirs)
    first = 0 if ahead is None else ahead + 1
    leads = (theirs - own)[first:]
    leads[~(leads > 0)] = 0
    is_yearly = view.series.cadence is Cadence.YEAR
    row = first + int((leads > 0).argmax() if is_yearly and ahead is None else leads.argmax())
    name = peers.subjects[at.rival].name
    when = view.periods.at(view.series.row_at(peers.date(row)))
    return f"{when}, {_lead(view, name, float(theirs[row]), float(own[row]))}"


def _lead_now(view: View, peers: Peers, at: _Pass) -> tuple[str, str]:
    """A sentence on how the two stand at the end, and a headline if bars can show it."""
    own, theirs = (float(peers.values[-1, each]) for each in (at.column, at.rival))
    if not own > theirs or view.is_league:
        return "", ""
    figures, name = view.figures, peers.subjects[at.rival].name
    payoff = f"by {view.periods.exact(peers.date(), year=view.is_dated)}, "
    payoff += _lead(view, view.bare, own, theirs, name)
    if at.row == len(peers.dates) - 1:
        levels = f"{figures.level(own, theirs)}, to {possessive(name)} {figures.level(theirs, own)}"
        payoff = f"{view.bare} stood at {levels}"
    has_bars = view.subject.measure is Measure.AMOUNT and theirs > 0
    return payoff, only(has_bars, capital(f"{view.short}: {figures.gap(own - theirs)} ahead"))


def _charts(view: View, peers: Peers, at: _Pass, has_bars: bool) -> list[Chart]:
    date, other = peers.date(at.row), peers.subjects[at.rival]
    text = view.label(date)
    if is_english(view.language):
        text = f"Past {without_article(other.name)} · {text}"
    mark = Mark(date=date, value=float(peers.values[at.row, at.column]), text=text)
    start = max(0, at.row - 250)
    lines = drawing.lines(view, peers, at.column, at.rival, start=start, crossing=mark)
    race = drawing.race(view, peers, at.column, at.rival)
    if view.subject.measure is not Measure.AMOUNT:
        return [lines, *race]
    if not has_bars:
        return [*race, lines]
    own, theirs = (view.figures.exact(float(peers.values[-1, c])) for c in (at.column, at.rival))
    bars = drawing.bars(theirs, own, (other.label, view.subject.label))
    return [*race, lines, bars.model_copy(update={"rival": True})]


def moments(view: View) -> Iterator[Moment]:
    """Each pass that lasted to the end of the data."""
    for each in _passes(view):
        yield view.series.row_at(view.peers.date(each.row)), each.weight
