"""Recap of what came after a moment in history: a year on, or by the end of the data."""

from collections.abc import Iterator
from dataclasses import replace

from dateutil.relativedelta import relativedelta

from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing, rank
from onetake.stories.findings.english import only, ordinal
from onetake.stories.findings.figures import place_figure
from onetake.stories.findings.view import Found, View

_WEIGHT = 0.4


def find(view: View) -> Iterator[Found]:
    whole = view.whole.series
    if whole.last - view.series.last < 2:
        return
    if view.is_contest:
        yield from _last_place(view)
    elif whole.trends:
        yield from _later_value(view)


def _later_value(view: View) -> Iterator[Found]:
    whole, row, figures = view.whole.series, view.series.last, view.figures
    end = whole.row_near(view.series.date() + relativedelta(years=1))
    end = whole.last if end is None or whole.cadence is Cadence.YEAR else end
    before, after = view.series.value, float(whole.values[end])
    if before == after:
        return
    # Both name a date, since the sentence before may have been about another.
    size = figures.level(after, before)
    words = when = f"by {view.periods.exact(whole.date(end), year=True)}"
    verb = f"had {'risen' if after > before else 'fallen'} to {size}"
    if view.subject.measure is Measure.PRICE:
        size, elapsed = figures.way(before, after, rough=True), view.whole.periods.elapsed(row, end)
        start = view.periods.exact(view.series.date(), year=False)
        words, when = f"in the {elapsed.removeprefix('a ')} after {start}", f"{elapsed} later"
        verb = figures.went(before, after, rough=True)
    yield Found(
        kind="recap",
        name="after",
        about=f"after:{view.series.date()}",
        weight=_WEIGHT,
        role="sequel",
        figure=figures.change(before, after),
        phrase=f"{size}{view.against} {words}",
        verb=f"{verb}{view.against} {words}",
        sentences={
            "lead": f"{words}, {view.name} {verb}{view.against}",
            "follow": f"{words}, {view.it} {verb}",
        },
        headline=f"{when}: {size}",
        emphasis=size,
        subtitle=view.caption,
        charts=lambda: drawing.stretch(view.whole.at(end), row),
    )


def _last_place(view: View) -> Iterator[Found]:
    whole = view.whole
    if not (place := rank.place_of(whole)) or not place.rank:
        return
    nth = only(place.tied, "joint ") + ("top" if place.rank == 1 else ordinal(place.rank))
    when = f"by {view.periods.exact(whole.series.date(), year=True)}"
    start, peers = len(view.peers.dates) - 1, whole.peers
    since = replace(peers, dates=peers.dates[start:], values=peers.values[start:])
    verb = f"stood {nth}, on {view.figures.level(whole.series.value)}"
    yield Found(
        kind="recap",
        name="after",
        about=f"after:{view.series.date()}",
        weight=_WEIGHT,
        role="sequel",
        figure=place_figure(place.rank),
        phrase=f"{nth} {when}",
        verb=f"stood {nth} {when}",
        sentences=dict.fromkeys(("lead", "follow"), f"{when}, {view.bare} {verb}"),
        headline=f"{when}: {nth}",
        emphasis=nth,
        subtitle=view.caption,
        charts=lambda: [rank.standings(whole, place), *drawing.race(whole, since, place.column)],
    )
