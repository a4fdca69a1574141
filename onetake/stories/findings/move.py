"""Move: the latest change, such as the euro's fall of 0.46% on Monday."""

import datetime as dt
from collections.abc import Iterator, Sequence

import numpy as np

from onetake.model.charts import Board, BoardRow, Chart
from onetake.model.measure import Figure, Format, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import capital, comparative, number, only
from onetake.stories.findings.figures import times
from onetake.stories.findings.periods import weekday_name
from onetake.stories.findings.view import Found, View

BOARD_ROWS = 6
_RECENT = 250
_ENOUGH = 20


def find(view: View) -> Iterator[Found]:
    series = view.series
    yield _reading(view) if len(series) < 2 or series.is_sparse else _change(view)


def _against_usual(view: View, rows: int = _RECENT) -> float | None:
    """The last change as a multiple of the recent average."""
    sizes = np.abs(view.series.changes[-rows:])
    earlier = sizes[:-1][~np.isnan(sizes[:-1])]
    if len(earlier) < _ENOUGH or not earlier.any() or not view.series.joined[-1]:
        return None
    return None if np.isnan(sizes[-1]) else float(sizes[-1] / earlier.mean())


def _weight(view: View, usual: float | None) -> float:
    series = view.series
    if usual is None:
        # With no past to judge by, one percent or ten basis points is a usual change.
        usual = abs(np.nan_to_num(series.change_between(-2))) * (1 if series.in_percent else 10)
    # In a wild month, one more large move is less of a story.
    usual = min(usual, _against_usual(view, _ENOUGH + 5) or usual)
    return 0.12 + (0.1 if series.is_cumulative else 0.36) * usual / (usual + 1)


def _change(view: View) -> Found:
    series, figures, periods = view.series, view.figures, view.periods
    start, during, usual = series.last - 1, periods.during, _against_usual(view)
    week_ago = series.row_on(series.date() - dt.timedelta(days=7))
    if series.has_weekly_cycle and week_ago is not None:
        start, usual, during = week_ago, None, f"{periods.when} from a week earlier"
    before, after = float(series.values[start]), series.value
    level, way = figures.level(after, before), figures.way(before, after)
    went = figures.went(before, after, verb=_verb(view, usual))
    to = f", {'at' if after == before else 'to'} {level}"
    if view.subject.measure is Measure.RATE and after != before:
        to = ""
    name, it = view.name, view.it
    if view.is_league and after >= before:
        name = it = view.bare
        went, to = f"took {figures.gap(after - before)}", f", to reach {level}"
        if after == before:
            went, to = f"stayed on {level}", ""
    moved, direction = went + view.against, way.partition(" ")[0]
    is_one_step = start == series.last - 1 and series.joined[-1] and series.stride == 1
    # An opening date leaves what it is compared with beside the verb.
    opening, versus = during, ""
    if start < series.last - 1:
        opening, versus = periods.when, " from a week earlier"
    again = f"{periods.meanwhile}, {it} {went}{to}"
    more = comparative(view.extreme(1 if after > before else -1))
    if series.is_seasonal and view.subject.measure is Measure.LEVEL and more and after != before:
        again = f"that was {figures.gap(after - before)} {more} than the {periods.noun} before"
    change_again = f"{periods.meanwhile}, {it} {went}"
    if versus:
        again, change_again = f"{it} {went}{versus}{to}", f"{it} {went}{versus}"
    return Found(
        kind="move",
        weight=_weight(view, usual),
        role=view.change_role,
        since=series.date(start),
        figure=figures.change(before, after),
        phrase=f"{way}{view.against} {during}",
        verb=f"{moved} {during}",
        sentences={
            "lead": f"{name} {moved} {during}{to}",
            "hook": f"{opening}, {name} {moved}{versus}{to}",
            "follow": f"{opening}, {it} {went}{versus}{only(not view.is_league, to)}",
            "again": only(is_one_step or versus, again),
            "change": f"{opening}, {it} {went}{versus}",
            "change_again": only(is_one_step or versus, change_again),
            "detail": _size_in_context(view, usual, start),
            "named_again": only(view.is_league, f"{name} {moved} {during}"),
            "lead_aside": f"elsewhere {during}, {name} {moved}",
            "aside": f"{name} {moved}",
            "same_aside": only(view.against, f"{view.against.strip()}, {it} {went}"),
        },
        headline=view.headline(f"{direction} {versus.strip() or periods.when}", " "),
        emphasis=direction,
        title=view.headline(way + versus, " "),
        subtitle=view.caption,
        charts=lambda: _charts(view, start),
    )


def _verb(view: View, usual: float | None) -> str:
    """A stronger or a weaker verb, where its own past bears that out."""
    series = view.series
    if usual is None or not series.trends or series.is_cumulative or 0.5 < usual < 3.5:
        return ""
    is_rise = series.value > series.values[-2]
    return (("slipped", "edged up"), ("tumbled", "jumped"))[usual > 1][bool(is_rise)]


def _size_in_context(view: View, usual: float | None, start: int) -> str:
    series = view.series
    if usual is not None:
        is_large = usual >= 1.85 and not series.is_cumulative
        return f"{view.that_is} {times(usual)} {view.its} usual move" if is_large else ""
    before = float(series.values[start])
    is_new = before != series.value and view.subject.measure is not Measure.RATE
    level = view.figures.level(before, series.value)
    then = (
        "before that" if start == series.last - 1 else f"the {weekday_name(series.date())} before"
    )
    return only(is_new and not view.is_league, f"{then}, {view.it} stood at {level}")


def _charts(view: View, start: int) -> list[Chart]:
    value = view.series.value
    is_same = view.series.values[start] == value
    charts: list[Chart] = [drawing.reading(view, value) if is_same else drawing.number(view, start)]
    if len(view.series) >= 5:
        charts.append(drawing.line(view, start, marks=[view.mark(-1)], is_stretch=True))
    return charts


def _reading(view: View) -> Found:
    """A first row has no change, and a change in the day's rain is no news."""
    series, when = view.series, view.periods.when
    level = view.figures.level(series.value, 0)
    verb = f"{'came to' if series.is_sparse else 'stood at'} {level}{view.against}"
    sentences = {
        "lead": f"{view.name} {verb} {when}",
        "hook": f"{when}, {view.name} {verb}",
        "follow": f"{when}, {view.it} {verb}",
        "again": only(series.is_sparse, f"{view.periods.meanwhile} alone, ") + f"{view.it} {verb}",
    }
    if len(series) == 1:
        sentences["detail"] = "there is no earlier figure to compare it with"
    if series.is_sparse and not series.value:
        none = f"there {view.was} no {view.short}" if view.bare[0].islower() else ""
        none = none or f"{view.name} {view.was} at zero"
        sentences = {"lead": f"{none} {when}", "hook": f"{when}, {none}"}
    rows = np.arange(max(0, len(series) - 30), len(series))
    return Found(
        kind="move",
        weight=0.18 + 0.25 * float((series.values[-_RECENT:] < series.value).mean()),
        role=view.change_role,
        since=series.date(-2) if series.is_sparse else None,
        figure=view.figures.exact(series.value),
        phrase=f"at {level}{view.against} {when}",
        verb=f"{verb} {when}",
        sentences=sentences,
        headline=view.headline(level),
        emphasis=level,
        subtitle=view.caption,
        charts=lambda: (
            [drawing.columns(view, rows, since=series.last), drawing.reading(view)]
            if series.is_sparse
            else [drawing.reading(view)]
        ),
    )


def fits_board(view: View) -> bool:
    """Whether its move is the change from the row before."""
    series = view.series
    return len(series) > 1 and not series.is_sparse and not series.has_weekly_cycle


def _board_change(view: View) -> Figure:
    """Percentages in one column have the same decimals."""
    before, after = float(view.series.values[-2]), view.series.value
    change = view.figures.change(before, after)
    if not view.figures.is_relative(before, after):
        return change
    return Figure(value=change.value, format=Format(suffix="%", decimals=2, signed=True))


def board(views: Sequence[View]) -> Board:
    return Board(
        subtitle=views[0].subtitle(f"Change {views[0].periods.during}"),
        rows=tuple(
            BoardRow(
                subject=view.subject.key,
                label=capital(view.subject.label),
                value=view.figures.exact(view.series.value),
                change=_board_change(view),
                trail=drawing.stored(view.series.values[-12:]),
            )
            for view in views
        ),
    )


def tally(views: Sequence[View]) -> str:
    """A headline for their board."""
    signs = [np.sign(view.series.value - view.series.values[-2]) for view in views]
    counts = [(signs.count(1), "up"), (signs.count(-1), "down"), (signs.count(0), "unchanged")]
    if word := next((word for count, word in counts if count == len(views)), ""):
        return f"Both {word}" if len(views) == 2 else f"All {number(len(views))} {word}"
    return capital(", ".join(f"{number(count)} {word}" for count, word in counts if count))
