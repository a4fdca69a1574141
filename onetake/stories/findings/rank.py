"""Rank and gap: a subject's place among the table's. "Top, up two places, one point clear.\""""

from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Standing, Standings
from onetake.model.measure import Cadence, Figure, Format, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import counted, listed, number, ordinal, ranked, with_article
from onetake.stories.findings.peers import Peers
from onetake.stories.findings.series import last_where, run_lengths
from onetake.stories.findings.view import Found, Moment, View

_ROWS = 7
_LEAST_SUBJECTS = 3


def _column(view: View) -> int | None:
    is_ranked = view.subject.measure is not Measure.YIELD and view.series.trends
    enough = len(view.peers.order()) >= _LEAST_SUBJECTS
    return view.peers.column(view.subject) if is_ranked and enough else None


def _comparable(peers: Peers, row: int) -> bool:
    """A place is gained or lost only among the same subjects."""
    return bool((np.isnan(peers.values[row]) == np.isnan(peers.values[-1])).all())


def find(view: View) -> Iterator[Found]:
    peers, column = view.peers, _column(view)
    if column is None:
        return
    series, periods, figures = view.series, view.periods, view.figures
    ranks, order = peers.ranks_in(-1), peers.order()
    rank, count = int(ranks[column]), len(order)
    # Yearly ranks move slowly, so they are set against the start.
    start = 0 if series.cadence is Cadence.YEAR else len(peers.dates) - 2
    has_start = 0 <= start < len(peers.dates) - 1 and _comparable(peers, start)
    before = int(peers.ranks_in(start)[column]) if has_start else rank
    climb = before - rank
    tied = [each for each in order if ranks[each] == rank and each != column]
    level = figures.level(series.value)

    def names(columns: list[int]) -> str:
        if len(columns) > 2:
            return counted(len(columns), "other")
        return listed([with_article(peers.subjects[each].name) for each in columns])

    near = order[1] if rank == 1 else order[0]
    near_all = [each for each in order if ranks[each] == ranks[near]]
    distance = figures.gap(series.value - float(peers.values[-1, near]))
    gap = f"{distance} {'behind' if rank > 1 else 'clear of' if view.is_league else 'ahead of'} {names(near_all)}"  # noqa: E501
    if tied and rank == 1:
        gap = f"level with {names(tied)}"
    joint = "joint " * bool(tied)
    if view.is_league:
        place = joint + ("top" if rank == 1 else ordinal(rank))
        verb = (
            f"{'went' if rank == 1 else 'climbed to'} {place}"
            if climb > 0
            else f"dropped to {place}"
            if climb
            else f"{'stayed' if has_start else 'stood'} {place}"
        )
        lead = f"{view.bare} {verb} {periods.when}, on {level}"
        hook = (
            f"{level} {'put' if climb > 0 else 'left' if climb else 'kept' if has_start else 'put'} {view.bare} {place} of the table {periods.when}"  # noqa: E501
            * (rank == 1)
        )
        follow = f"that {'left' if view.is_past else 'leaves'} {view.bare} {place}, on {level}"
    else:
        word = "largest" if view.subject.measure is Measure.AMOUNT else "highest"
        place = f"{joint}{ranked(rank, word)} of the {number(count)}"
        verb = f"ranked {place}"
        lead = (
            f"{view.bare} {verb}{f' by {view.topic}' * bool(view.topic)} {periods.when}, at {level}"
        )
        hook = f"{periods.when}, {lead.replace(f' {periods.when},', ',')}"
        follow = f"that {'made' if view.is_past else 'makes'} {view.bare} the {place} in the table"
    places = f"{'up' if climb > 0 else 'down'} {counted(abs(climb), 'place')}"
    detail = f"{view.that_is} {f'{places}, and ' * bool(climb)}{gap}"
    payoff = _story_so_far(view, column)
    if series.cadence is Cadence.YEAR:
        detail = f"in {peers.date(start).year}, {view.bare} ranked {ordinal(before)}" * bool(climb)
        payoff = f"{view.that_is} {gap}" * (rank == 1)
    yield Found(
        kind="rank",
        about=f"{rank}:{before}:{series.date()}",
        rivals=tuple(
            peers.subjects[each].key for each in (tied if rank == 1 and tied else near_all)[:2]
        ),
        weight=_weight(view, rank, before, count, bool(tied)),
        figure=Figure(value=rank, format=Format(prefix="#")),
        phrase=place,
        verb=verb,
        phrases={"gap": gap, "value": level} | ({"places": places} if climb else {}),
        sentences={
            "lead": lead,
            "hook": hook,
            "follow": follow,
            "detail": detail,
            "payoff": payoff,
        },
        headline=f"{view.short}: {place}",
        emphasis=view.short,
        subtitle=view.caption,
        charts=lambda: [
            _standings(view, column, start if has_start else None),
            *drawing.race(view, peers, column),
        ],
    )


def _weight(view: View, rank: int, before: int, count: int, is_tied: bool) -> float:
    if rank == 1 and before > 1:
        return 0.6 if is_tied else 0.78
    if rank == 1:
        return 0.5 if view.is_league else 0.25
    climb = (before - rank) / max(count, 10)
    prominence = 1 - 0.5 * rank / count
    return (
        min(0.6, 0.2 + (1.2 * climb if climb > 0 else -0.8 * climb) + 0.25 * (before == 1))
        * prominence
    )


def _story_so_far(view: View, column: int) -> str:
    """How long it has led, or how far it has come."""
    peers, series = view.peers, view.series
    ranks = np.where(peers.present == peers.present[-1], peers.ranks_of(column), 0)
    if len(ranks) < 5:
        return ""
    if ranks[-1] == 1 and ranks[-2] == 1:
        since = len(ranks) - int(run_lengths(ranks == 1)[-1])
        if since == 0 or not ranks[since - 1] or len(ranks) - since < 3:
            return ""
        return f"nobody has been ahead of {view.bare} since {view.periods.name(series.row_at(peers.date(since - 1)))}".replace(  # noqa: E501
            " has ", " had " if view.is_past else " has ", 1
        )
    recent = ranks[max(3, len(ranks) - 12) :]
    if recent.max() < ranks[-1] + 3 or (low := last_where(ranks == recent.max())) is None:
        return ""
    elapsed = view.periods.elapsed(series.row_at(peers.date(low)))
    return f"{elapsed} {'earlier' if view.is_past else 'ago'}, {view.bare} stood {ordinal(int(ranks[low]))}"  # noqa: E501


def _standings(view: View, column: int, start: int | None) -> Standings:
    peers = view.peers
    order, ranks = peers.order(), peers.ranks_in(-1)
    earlier = None if start is None else peers.ranks_in(start)
    place = order.index(column)
    shown = order[:_ROWS]
    if column not in shown:
        shown = [order[0], *order[: place + 3][1 - _ROWS :]]
    gains = np.diff(peers.values[-6:], axis=0)
    return Standings(
        rows=tuple(
            Standing(
                subject=peers.subjects[each].key,
                label=peers.subjects[each].label,
                rank=int(ranks[each]),
                value=view.figures.exact(float(peers.values[-1, each])),
                previous_rank=None if earlier is None else int(earlier[each]),
                previous=None if start is None else float(peers.values[start, each]),
                gains=drawing.stored(np.nan_to_num(gains[:, each])) if view.is_league else (),
            )
            for each in shown
        ),
        focus=view.subject.key,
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
        weight = 0.25 + 0.7 * view.surprise(4 * away[row - 1]) + 0.1 * (away[row - 1] == row)
        yield view.series.row_at(peers.date(row)), min(0.9, weight)
