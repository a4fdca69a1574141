"""Rank and gap: a subject's place in the table, such as top, up two places and one point clear."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from onetake.model.charts import Chart, Mark, Standing, Standings
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import (
    capital,
    counted,
    group,
    is_plural,
    listed,
    only,
    ordinal,
    ranked,
    was,
)
from onetake.stories.findings.figures import place_figure
from onetake.stories.findings.peers import Peers
from onetake.stories.findings.series import Rows, last_where, run_lengths
from onetake.stories.findings.view import Found, Moment, View

_ROWS = 7
_LEAST_SUBJECTS = 3


@dataclass(frozen=True)
class Place:
    column: int
    rank: int
    count: int
    tied: tuple[int, ...]
    """The columns with the same value."""
    start: int | None
    """The row that it is compared with, which has the same subjects."""
    before: int
    was_tied: bool

    @property
    def climb(self) -> int:
        return self.before - self.rank

    @property
    def is_new_leader(self) -> bool:
        return self.rank == 1 and (self.climb > 0 or (self.was_tied and not self.tied))


def _column(view: View) -> int | None:
    is_steady = view.series.trends or view.is_contest
    is_ranked = is_steady and view.subject.measure is not Measure.YIELD
    has_rivals = view.peers.present[-1] >= _LEAST_SUBJECTS
    return view.peers.column(view.subject) if is_ranked and has_rivals else None


def place_of(view: View) -> Place | None:
    peers, column = view.peers, _column(view)
    if column is None:
        return None
    ranks = peers.ranks_in(-1)
    # Yearly ranks move slowly, so they are set against the start.
    start = 0 if view.series.cadence is Cadence.YEAR else max(0, len(peers.dates) - 2)
    is_same = (np.isnan(peers.values[start]) == np.isnan(peers.values[-1])).all()
    has_start = bool(is_same) and len(peers.dates) > 1
    earlier = peers.ranks_in(start) if has_start else ranks
    return Place(
        column=column,
        rank=int(ranks[column]),
        count=int(peers.present[-1]),
        tied=tuple(int(c) for c in np.flatnonzero(ranks == ranks[column]) if c != column),
        start=start if has_start else None,
        before=int(earlier[column]),
        was_tied=bool((earlier == earlier[column]).sum() > 1),
    )


def find(view: View) -> Iterator[Found]:
    if not (place := place_of(view)):
        return
    peers = view.peers
    gap, rivals = _gap(view, place)
    words, verb, sentences, headline = (_in_contest if view.is_contest else _by_size)(
        view, place, gap
    )
    phrases = {"gap": gap}
    if (behind := _last_behind(view, place)) is not None:
        since = view.periods.name(view.series.row_at(peers.date(behind)))
        phrases["payoff_headline"] = f"Nobody above {view.short} since {since}"
        phrases["payoff_emphasis"] = view.short

    # Outside a contest, keeping a place is the same story from one row to the next.
    is_event = view.is_contest or view.is_past or place.climb or place.is_new_leader

    def charts() -> Iterator[Chart]:
        yield standings(view, place)
        yield from drawing.race(view, peers, place.column)
        if behind is not None:
            value = float(peers.values[behind, place.column])
            mark = _mark(view, place, behind).model_copy(update={"value": value})
            yield drawing.lines(view, peers, place.column, start=behind, crossing=mark)

    yield Found(
        kind="rank",
        about=f"{place.rank}"
        + only(is_event and view.series.cadence is not Cadence.YEAR, f":{view.series.date()}"),
        rivals=tuple(peers.subjects[each].key for each in rivals[:2]),
        weight=_weight(view, place),
        role="news" if view.is_contest else "any",
        figure=place_figure(place.rank),
        phrase=words,
        verb=verb,
        sentences=sentences,
        phrases=phrases,
        headline=headline,
        emphasis=view.short,
        subtitle=view.caption,
        charts=lambda: list(charts()),
    )


def _names(peers: Peers, columns: Sequence[int]) -> str:
    if len(columns) > 2:
        return counted(len(columns), "other")
    return listed([peers.subjects[each].name for each in columns])


def _gap(view: View, place: Place) -> tuple[str, Sequence[int]]:
    """To the next below for a leader, and otherwise to the leader."""
    peers = view.peers
    if place.rank == 1 and place.tied:
        return f"level with {_names(peers, place.tied)}", place.tied
    value = peers.values[-1, peers.order()[1 if place.rank == 1 else 0]]
    rivals = np.flatnonzero(peers.values[-1] == value).tolist()
    side = "behind" if place.rank > 1 else "clear of" if view.is_contest else "ahead of"
    if not peers.better:
        side = "below" if place.rank > 1 else "above"
    return f"{view.figures.gap(view.series.value - value)} {side} {_names(peers, rivals)}", rivals


def _in_contest(view: View, place: Place, gap: str) -> tuple[str, str, dict[str, str], str]:
    name, when = view.bare, view.periods.when
    level = view.figures.level(view.series.value)
    words = only(place.tied, "joint ") + ("top" if place.rank == 1 else ordinal(place.rank))
    places = only(place.climb, f"{'up' if place.climb > 0 else 'down'} ")
    places += only(place.climb, counted(abs(place.climb), "place"))
    if place.is_new_leader:
        verb = f"went {words}" if place.climb else "took the outright lead"
        headline = f"{view.short} {verb}{only(place.climb, ' of the table')}"
        hook = f"there's a new leader: {name}, on {level}"
        hook = only(not place.tied and place.climb and not view.is_dated, hook)
    elif place.climb:
        verb = f"{'climbed' if place.climb > 0 else 'dropped'} to {words}"
        headline = f"{view.short}: {'up' if place.climb > 0 else 'down'} to {words}"
        hook = f"{places} {when}: {name}, {view.now}{words} on {level}"
    else:
        verb = f"{'stood' if place.start is None else 'stayed'} {words}"
        headline = f"{only(place.start is not None, 'still ')}{words}: {view.short}"
        hook = only(
            place.start is not None and not view.is_dated, f"still {words}: {name}, on {level}"
        )
    is_leap = abs(place.climb) > 1 or (place.climb and place.rank > 1)
    comma = only("," in when, ",")
    sentences = {
        "lead": f"{name} {verb} {when}{comma} on {level}{only(is_leap, f', {places}')}",
        "hook": hook,
        "follow": f"that {'left' if view.is_dated else 'leaves'} {name} {words}, on {level}",
        "aside": only(place.climb, f"elsewhere, {name} {verb}{only(is_leap, f', {places}')}"),
        "detail": f"{view.that_is} {gap}",
        "payoff": _story_so_far(view, place),
    }
    return words, verb, sentences, headline


def _by_size(view: View, place: Place, gap: str) -> tuple[str, str, dict[str, str], str]:
    name, when, among = view.bare, view.periods.when, f"of {view.among}"
    level = view.figures.level(view.series.value)
    verb, nth = _ranked_as(view, place.rank, bool(place.tied), place.count)
    earlier = ""
    if place.start is not None and place.climb:
        then = view.periods.at(view.series.row_at(view.peers.date(place.start)))
        earlier = " ".join((f"{then}, {name}", *_ranked_as(view, place.before, place.was_tied)))
    verbs = {"ranked": ("puts", "put"), "had": ("gives", "gave")}.get(verb, ("makes", "made"))
    sentences = {
        "lead": f"{when}, {name} {verb} {nth} {among}, at {level}",
        "follow": f"{when}, {name} {verb} {nth} {among}",
        "again": f"{name} {verb} {nth} {among}",
        "rest": f"that {verbs[view.is_dated]} {name} {nth} {among}",
        "detail": only(place.rank == 1, f"{view.that_is} {gap}") or earlier,
        "payoff": only(place.rank == 1, earlier),
    }
    short = nth.removeprefix("the ").removesuffix(f" {view.topic}")
    headline = f"{view.short}: {short} of {place.count} {group(view.table.by)}".strip()
    return f"{nth} {among}", f"{verb} {nth} {among}", sentences, headline


def _ranked_as(view: View, rank: int, is_tied: bool, count: int = 0) -> tuple[str, str]:
    """A verb and a place: `ranked`, `third`; or `had`, `the third-largest population`.

    "First" and "last" say which end is the better one, so they need a table that shows it.
    """
    joint = only(is_tied, "joint ")
    if view.peers.better:
        return "ranked", joint + ("last" if rank == count else ordinal(rank))
    most, least = "highest", "lowest"
    if view.subject.measure is Measure.AMOUNT:
        is_count = view.is_owner and is_plural(view.topic)
        most, least = ("most", "fewest") if is_count else ("largest", "smallest")
    size = f"the {joint}{least if rank == count else ranked(rank, most)}"
    if view.is_owner:
        return "had", f"{size} {view.topic}"
    return was(view.bare), size


def _weight(view: View, place: Place) -> float:
    if place.is_new_leader:
        weight = 0.86 if view.is_contest else 0.75
        if not view.is_contest and view.series.cadence is not Cadence.YEAR:
            away = run_lengths(view.peers.ranks_of(place.column)[:-1] != 1)[-1]
            weight = 0.3 + 0.7 * view.surprise(away)
        return weight * (0.75 if place.tied else 1)
    if place.rank == 1:
        return 0.5 if view.is_contest else 0.22
    climb = place.climb / max(place.count, 10)
    change = 1.2 * climb if climb > 0 else -0.8 * climb + (0.25 if place.before == 1 else 0)
    return min(0.6, 0.26 + change) * (1 - 0.5 * place.rank / place.count)


def _ranks_so_far(view: View, place: Place) -> Rows:
    """Its rank in each row, or 0 where the subjects were not as many as now."""
    peers = view.peers
    return np.where(peers.present == peers.present[-1], peers.ranks_of(place.column), 0)


def _story_so_far(view: View, place: Place) -> str:
    """How long it has led, or how far it has come."""
    peers, series, periods = view.peers, view.series, view.periods
    ranks = _ranks_so_far(view, place)
    if (behind := _last_behind(view, place)) is not None:
        since = periods.name(series.row_at(peers.date(behind)))
        return f"nobody {'had' if view.is_dated else 'has'} been above {view.bare} since {since}"
    if (low := _recent_low(view, place)) is None:
        return ""
    nth = only((peers.ranks_in(low) == ranks[low]).sum() > 1, "joint ") + ordinal(int(ranks[low]))
    return f"{periods.at(series.row_at(peers.date(low)))}, {view.bare} stood {nth}"


def _last_behind(view: View, place: Place) -> int | None:
    """In a contest that it has led for a while, the last row in which another was above it."""
    if not view.is_contest:
        return None
    ranks = _ranks_so_far(view, place)
    led = int(run_lengths(ranks == 1)[-1])
    return len(ranks) - led - 1 if 3 <= led < len(ranks) and ranks[-led - 1] else None


def _mark(view: View, place: Place, row: int) -> Mark:
    """Its place in an earlier row."""
    date, rank = view.peers.date(row), int(view.peers.ranks_in(row)[place.column])
    return Mark(date=date, value=rank, text=f"#{rank} · {view.label(date)}", cue="payoff")


def _recent_low(view: View, place: Place) -> int | None:
    """The row of its lowest place lately, if it has since climbed far and has not led."""
    ranks = _ranks_so_far(view, place)
    # The first few rounds of a table are mostly ties.
    lowest = int(ranks[max(3, len(ranks) - 8) :].max(initial=0))
    if lowest < max(place.rank + 3, place.before + 1):
        return None
    low = last_where(ranks == lowest)
    return None if (ranks[low:-1] == 1).any() else low


def standings(view: View, place: Place) -> Standings:
    peers = view.peers
    order, ranks = peers.order(), peers.ranks_in(-1)
    earlier = None if place.start is None else peers.ranks_in(place.start)
    shown = order[:_ROWS]
    if place.column not in shown:
        shown = [order[0], *order[: order.index(place.column) + 3][1 - _ROWS :]]
    gains = np.nan_to_num(np.diff(peers.values[-6:], axis=0))
    rows = (
        Standing(
            subject=peers.subjects[each].key,
            label=capital(peers.subjects[each].label),
            rank=int(ranks[each]),
            value=view.figures.exact(float(peers.values[-1, each])),
            previous_rank=None if earlier is None else int(earlier[each]),
            previous=None if place.start is None else float(peers.values[place.start, each]),
            gains=drawing.stored(gains[:, each]) if view.is_league else (),
        )
        for each in shown
    )
    marks = []
    if view.is_contest and (low := _recent_low(view, place)) is not None:
        marks.append(_mark(view, place, low))
    return Standings(
        marks=tuple(marks),
        rows=tuple(rows),
        focus=view.subject.key,
        label=view.label(peers.date()),
        earlier_label="" if place.start is None else view.label(peers.date(place.start)),
    )


def moments(view: View) -> Iterator[Moment]:
    """Each time that it took first place alone, after some time away."""
    peers, column = view.peers, _column(view)
    if column is None:
        return
    leads = peers.leaders == column
    away = run_lengths(~leads)
    rows = np.flatnonzero(leads[1:] & (away[:-1] >= 3) & (np.diff(peers.present) == 0)) + 1
    for row in rows.tolist():
        is_first = away[row - 1] == row
        weight = 0.25 + 0.7 * view.surprise(4 * away[row - 1]) + (0.1 if is_first else 0)
        yield view.series.row_at(peers.date(row)), min(0.9, weight)
