"""Move: the latest change. "The euro fell 0.46% on Monday.\""""

from collections.abc import Iterator, Sequence

import numpy as np

from onetake.model.charts import Board, BoardRow
from onetake.model.measure import Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import capital, number
from onetake.stories.findings.periods import weekday_name
from onetake.stories.findings.view import Found, View

_RECENT = 250
BOARD_ROWS = 6


def find(view: View) -> Iterator[Found]:
    series = view.series
    if len(series) < 2 or series.is_sparse:
        yield _reading(view)
    else:
        yield _change(view)


def standing(view: View) -> float:
    """The share of its recent changes that were smaller than the last."""
    sizes = np.abs(view.series.changes[-_RECENT:])
    earlier = sizes[:-1][~np.isnan(sizes[:-1])]
    if len(earlier) >= 10 and not np.isnan(sizes[-1]):
        return float((earlier < sizes[-1]).mean())
    # With no past to judge by, one percent or ten basis points is middling.
    size = abs(view.series.change_between(-2)) * (1 if view.series.in_percent else 10)
    return 0.5 if np.isnan(size) else size / (size + 1)


def _change(view: View) -> Found:
    series, figures = view.series, view.figures
    start, during = series.last - 1, view.periods.during
    week_ago = series.last - 7
    if series.has_weekly_cycle and series.days_since(week_ago) == 7:
        start, during = (
            week_ago,
            f"{view.periods.when} from the {weekday_name(series.date())} before",
        )
    before, after = float(series.values[start]), series.value
    level, went, way = (
        figures.level(after, before),
        figures.went(before, after),
        figures.way(before, after),
    )
    if view.is_league:
        went = f"took {figures.gap(after - before)}" if after > before else "drew a blank"
    moved = f"{went}{view.against}"
    to = f", {'at' if after == before else 'to'} {level}"
    if (view.subject.measure is Measure.RATE and after != before) or view.is_league:
        to = ""
    follow = f"{during}, {view.bare if view.is_league else view.it} {went}{to}"
    size = "" if after == before else figures.size(before, after)
    return Found(
        kind="move",
        weight=0.1 + standing(view) * (0.08 if series.is_cumulative else 0.3) + 0.08 * bool(size),
        since=series.date(start),
        figure=figures.change(before, after),
        phrase=f"{way}{view.against} {during}",
        verb=f"{moved} {during}",
        phrases={"brief": moved, "value": level},
        sentences={
            "lead": f"{view.name} {moved} {during}{to}",
            "hook": f"{during}, {view.name} {moved}{to}",
            "follow": follow,
            "aside": f"{view.name} {moved}",
            "lead_aside": f"elsewhere, {view.name} {moved} {during}",
            "level": f"that {'left' if view.is_past else 'leaves'} "
            f"{'them' if view.is_plural else 'it'} at {level}",
        },
        headline=f"{view.short} {way}",
        emphasis=size,
        subtitle=view.caption,
        charts=lambda: [
            drawing.number(view, start),
            *[drawing.line(view, start, marks=[view.mark(-1)])] * (len(series) >= 5),
        ],
    )


def _reading(view: View) -> Found:
    """A first row has no change, and a change in the day's rain is no news."""
    series, when = view.series, view.periods.when
    level = view.figures.level(series.value, 0)
    verb = f"{'came to' if series.is_sparse else 'stood at'} {level}{view.against}"
    lead, hook = f"{view.name} {verb} {when}", f"{when}, {view.name} {verb}"
    if series.is_sparse and not series.value:
        none = f"there {view.was} no {view.short}"
        lead, hook = f"{none} {when}", f"{when}, {none}"
    rows = np.arange(max(0, len(series) - 30), len(series))
    return Found(
        kind="move",
        weight=0.15 + 0.25 * float((series.values[-_RECENT:] < series.value).mean()),
        figure=view.figures.exact(series.value),
        phrase=f"at {level}{view.against} {when}",
        verb=f"{verb} {when}",
        phrases={"brief": verb, "value": level},
        sentences={"lead": lead, "hook": hook, "follow": f"{when}, {view.it} {verb}"},
        headline=f"{capital(view.short)}: {level}",
        emphasis=level,
        subtitle=view.caption,
        charts=lambda: [
            drawing.reading(view),
            *[drawing.columns(view, rows, since=series.last)] * series.is_sparse,
        ],
    )


def board(views: Sequence[View]) -> Board:
    """The latest change of each of these subjects, which have two rows or more."""
    return Board(
        rows=tuple(
            BoardRow(
                subject=view.subject.key,
                label=view.subject.label,
                value=view.figures.exact(view.series.value),
                change=view.figures.change(float(view.series.values[-2]), view.series.value),
                trail=drawing.stored(view.series.values[-12:]),
            )
            for view in views
        )
    )


def tally(views: Sequence[View]) -> str:
    """A headline for their board."""
    signs = [np.sign(view.series.value - view.series.values[-2]) for view in views]
    counts = [(signs.count(1), "up"), (signs.count(-1), "down"), (signs.count(0), "unchanged")]
    if word := next((word for count, word in counts if count == len(views)), ""):
        return f"All {number(len(views))} {word}"
    return capital(", ".join(f"{number(count)} {word}" for count, word in counts if count))
