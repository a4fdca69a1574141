"""Overtake: one subject passes another and stays ahead, as renewables passed nuclear in 2009."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from onetake.model.charts import Chart, Mark
from onetake.model.language import is_english
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import (
    capital,
    only,
    possessive,
    was,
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
    if column is None or column not in order or not (view.series.trends or view.is_contest):
        return
    place = order.index(column)
    for rival in order[place + 1 : place + 1 + _RIVALS]:
        found = crossing(peers.scores[:, column], peers.scores[:, rival])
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
    # A higher rate or level, such as unemployment or a lap time, may well be the worse one.
    passes = bool(peers.better) or view.subject.measure is Measure.AMOUNT
    verb = f"{'passed' if passes else 'moved above'} {name}"
    topic = only(view.topic, f" in {view.topic}")
    # Between two rows far apart, the data cannot say when it happened.
    is_exact = series.stride == 1 and (series.joined[crossed] or series.row_days < 28)
    is_exact = is_exact and not np.isnan(peers.values[at.row - 1, [at.column, at.rival]]).any()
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
        phrase=f"{'past' if passes else 'above'} {name} {when}",
        verb=f"{verb} {when}",
        sentences={
            "lead": f"{view.bare} {verb}{topic} {when}" if is_exact else fronted + topic,
            "hook": only(is_exact, fronted + topic),
            **_turnarounds(view, at, when),
            "follow": fronted,
            "again": only(crossed == series.last, f"on the way, {view.bare} {verb}"),
            "detail": _lead_then(view, at),
            "ending" if payoff_headline else "payoff": payoff,
        },
        phrases={
            "ending_headline": payoff_headline,
            "ending_emphasis": only(payoff_headline, view.short),
        },
        headline=f"{view.short} {'passed' if passes else 'rose above'} {without_article(name)}",
        emphasis=view.short,
        subtitle=view.caption,
        charts=lambda: _charts(view, shown, at, bool(payoff_headline)),
    )


def _side(view: View) -> str:
    """Where a subject is once it has passed another."""
    is_amount = view.subject.measure is Measure.AMOUNT
    return "ahead" if view.peers.better else "bigger" if is_amount else "higher"


def _margin(view: View, ahead: float, behind: float, other: str = "") -> str:
    """`twice as big`, `2.9 years higher than Australia`."""
    side = _side(view)
    if side == "bigger" and ahead >= 2 * behind > 0:
        return f"{times(ahead / behind)} as big{only(other, f' as {other}')}"
    joint = "of" if side == "ahead" else "than"
    return f"{view.figures.gap(ahead - behind)} {side}{only(other, f' {joint} {other}')}"


def _turnarounds(view: View, at: _Pass, when: str) -> dict[str, str]:
    """Two openings that go from the rival's lead to the pass, so that time moves one way."""
    peers, periods, side = view.peers, view.periods, _side(view)
    own, theirs = (float(peers.values[0, each]) for each in (at.column, at.rival))
    if peers.better or not (view.is_owner and view.is_dated and theirs > own):
        return {}
    rival, name = possessive(peers.subjects[at.rival].name), possessive(view.bare)
    lead = f"{rival} {view.topic} {view.was} {_margin(view, theirs, own, name)}"
    span = periods.elapsed(0, view.series.row_at(peers.date(at.row)))
    end = f"{capital(when)}, {name} {view.was} {side}"
    return {
        "hook": f"{periods.at(0)}, {lead}. Over the next {span}, that gap closed. {end}",
        "other_hook": f"{lead} {periods.at(0)}. Within {span}, they had changed places. {end}",
    }


def _widest(view: View, at: _Pass) -> int:
    """The row of the rival's lead: the first of a long view, and otherwise its largest."""
    own, theirs = (view.peers.scores[: at.row, each] for each in (at.column, at.rival))
    ahead = last_where(own > theirs)
    first = 0 if ahead is None else ahead + 1
    leads = np.nan_to_num(theirs - own)[first:]
    is_long_view = view.series.cadence is Cadence.YEAR and ahead is None
    return first + int((leads > 0).argmax() if is_long_view else leads.argmax())


def _lead_then(view: View, at: _Pass) -> str:
    peers, row = view.peers, _widest(view, at)
    own, theirs = (float(peers.values[row, each]) for each in (at.column, at.rival))
    name, when = peers.subjects[at.rival].name, view.periods.at(view.series.row_at(peers.date(row)))
    return f"{when}, {name} {was(name)} {_margin(view, theirs, own)}"


def _lead_now(view: View, peers: Peers, at: _Pass) -> tuple[str, str]:
    """A sentence on how the two stand at the end, and a headline if bars can show it."""
    if not peers.scores[-1, at.column] > peers.scores[-1, at.rival] or view.is_contest:
        return "", ""
    own, theirs = (float(peers.values[-1, each]) for each in (at.column, at.rival))
    opening = f"by {view.periods.exact(peers.date(), year=view.is_dated)}"
    if at.row == len(peers.dates) - 1:
        opening = f"at {view.figures.level(own, theirs)}"
    margin = _margin(view, own, theirs, peers.subjects[at.rival].name)
    has_bars = view.subject.measure is Measure.AMOUNT and min(own, theirs) > 0
    headline = capital(f"{view.short}: {view.figures.gap(own - theirs)} {_side(view)}")
    return f"{opening}, {view.bare} {was(view.bare)} {margin}", only(has_bars, headline)


def _charts(view: View, peers: Peers, at: _Pass, has_bars: bool) -> list[Chart]:
    date, other = peers.date(at.row), peers.subjects[at.rival]
    text = view.label(date)
    if is_english(view.language):
        text = f"Past {without_article(other.name)} · {text}"
    mark = Mark(date=date, value=float(peers.values[at.row, at.column]), text=text)
    start = max(0, at.row - 250)
    lines = drawing.lines(view, peers, at.column, at.rival, start=start, crossing=mark)
    race = drawing.race(view, peers, at.column, at.rival, [_widest(view, at), at.row])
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
