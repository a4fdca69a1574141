"""Charts that several kinds of finding use."""

import datetime as dt
from collections.abc import Sequence

import numpy as np

from onetake.model.charts import Bars, Chart, Columns, Line, Lines, Mark, Number, Race, Trace
from onetake.model.measure import Figure, Measure, Subject
from onetake.stories.findings.english import capital
from onetake.stories.findings.peers import Peers
from onetake.stories.findings.series import Floats, Rows
from onetake.stories.findings.view import View

MOST_COLUMNS = 160
_POINTS = 160
_TRAIL = 24
_LEAST_CONTEXT = 20
_RACE_BARS = 9
_RACE_DATES = 30
_RACE_TRACES = 20
_LINES = 4


def stored(values: Floats) -> tuple[float, ...]:
    """With no more digits than a screen can show."""
    return tuple(float(f"{value:.7g}") for value in values)


def trace(subject: Subject, values: Floats) -> Trace:
    points = tuple(None if np.isnan(value) else value for value in stored(values))
    return Trace(subject=subject.key, label=capital(subject.label), values=points)


def _visible(values: Floats, start: int, points: int) -> Rows:
    """The rows from `start`, thinned to the highest and the lowest of each stretch."""
    rows = np.arange(start, len(values))
    if len(rows) <= points:
        return rows
    kept = [start, len(values) - 1]
    for part in np.array_split(rows, points // 2):
        kept += [part[values[part].argmin()], part[values[part].argmax()]]
    return np.unique(kept)


def number(view: View, start: int) -> Number:
    """The change since a row."""
    values, figures = view.series.values, view.figures
    before, after = float(values[start]), float(values[-1])
    trail = _visible(values, max(0, min(start, len(values) - _TRAIL)), 2 * _TRAIL)
    return Number(
        figure=figures.shown_change(before, after),
        direction=int(np.sign(after - before)),
        before=figures.exact(before),
        after=figures.exact(after),
        trail=stored(values[trail]),
    )


def reading(view: View, start: float = 0) -> Number:
    """The last value itself."""
    series = view.series
    trail = stored(series.values[-_TRAIL:])
    return Number(figure=view.figures.exact(series.value), start=start, trail=trail)


def line(
    view: View,
    start: int,
    *,
    marks: Sequence[Mark] = (),
    is_stretch: bool = False,
    threshold: float | None = None,
    opens_wide: bool = True,
) -> Line:
    """From a little before `start`. With `is_stretch`, the change since then is the story."""
    series = view.series
    near = max(0, start - max(_LEAST_CONTEXT, (series.last - start) // 2))
    marked = [start, *(series.row_at(mark.date) for mark in marks)]
    rows = np.union1d(_visible(series.values, near, _POINTS), marked)
    # A short story opens on the past year, to show where it stands.
    wide = max(0, series.row_at(series.date() - dt.timedelta(days=365)))
    zooms = opens_wide and series.last - wide > 3 * (series.last - near)
    if zooms:
        rows = np.union1d(rows, _visible(series.values[: near + 1], wide, _POINTS // 2))
    change = view.figures.shown_change(float(series.values[start]), series.value)
    return Line(
        dates=tuple(series.dates[rows].tolist()),
        cadence=series.cadence,
        format=view.subject.format,
        trace=trace(view.subject, series.values[rows]),
        subtitle=view.subtitle(view.caption),
        marks=tuple(marks),
        since=series.date(start) if is_stretch else None,
        change=change if is_stretch else None,
        threshold=None if threshold is None else view.figures.exact(threshold),
        zoom_from=series.date(near) if zooms else None,
    )


def columns(
    view: View, rows: Rows, *, marks: Sequence[Mark] = (), since: int | None = None
) -> Columns:
    series = view.series
    values = series.values[rows]
    return Columns(
        dates=tuple(series.dates[rows].tolist()),
        cadence=series.cadence,
        format=view.subject.format,
        trace=trace(view.subject, values),
        diverging="level" if values.min() < 0 else "",
        since=None if since is None else series.date(since),
        marks=tuple(marks),
    )


def change_columns(view: View, since: int, label: str = "") -> Columns:
    """Each period's change, with those from `since` picked out."""
    series, figures = view.series, view.figures
    count = min(MOST_COLUMNS, max(16, 2 * (len(series) - since)))
    rows = np.arange(max(1, len(series) - count), len(series))
    last = float(np.nan_to_num(series.changes[-1])) * figures.scaled(1)
    return Columns(
        dates=tuple(series.dates[rows].tolist()),
        cadence=series.cadence,
        format=figures.change_format,
        trace=trace(view.subject, np.round(series.changes[rows] * figures.scaled(1), 4)),
        subtitle=view.subtitle(f"The change in each {view.periods.noun}"),
        marks=(Mark(date=series.date(), value=last, text=label),) if view.subtitle(label) else (),
        diverging="change",
        since=series.date(max(since, int(rows[0]))),
    )


def bars(before: Figure, after: Figure, labels: tuple[str, str]) -> Bars:
    signed = after.format.model_copy(update={"signed": True})
    return Bars(
        before=before,
        after=after,
        before_label=capital(labels[0]),
        after_label=capital(labels[1]),
        difference=Figure(value=round(after.value - before.value, 10), format=signed),
    )


def then_and_now(view: View, start: int) -> tuple[str, str]:
    return view.label(view.series.date(start)), view.label(view.series.date())


def _spread(peers: Peers, start: int, count: int, *kept: int) -> Rows:
    rows = np.linspace(start, len(peers.dates) - 1, count).round().astype(np.intp)
    return np.unique([*rows, *kept])


def lines(
    view: View,
    peers: Peers,
    focus: int,
    rival: int | None = None,
    *,
    start: int = 0,
    crossing: Mark | None = None,
) -> Lines:
    """Two subjects, or all of them if they are few."""
    shown = [focus] if rival is None else [focus, rival]
    crossed = int(np.searchsorted(peers.dates, np.datetime64(crossing.date))) if crossing else start
    if len(peers.subjects) <= _LINES:
        shown = list(range(len(peers.subjects)))
    elif rival is None:
        passed = peers.order(crossed)[:1] if crossing else []
        shown = list(dict.fromkeys([focus, *passed, *peers.order()]))[:_LINES]
    rows = _spread(peers, start, _POINTS // 2, crossed, max(start, crossed - 1))
    return Lines(
        dates=tuple(peers.dates[rows].tolist()),
        cadence=view.series.cadence,
        format=view.subject.format,
        traces=tuple(trace(peers.subjects[each], peers.values[rows, each]) for each in shown),
        focus=peers.subjects[focus].key,
        rival="" if rival is None else peers.subjects[rival].key,
        crossing=crossing,
    )


def race(
    view: View, peers: Peers, focus: int, rival: int | None = None, spoken: Sequence[int] = ()
) -> list[Race]:
    """None for a few subjects or dates, which lines show better, or if the shortest bar leads."""
    named = [focus] if rival is None else [focus, rival]
    if len(peers.order()) < 5 or len(peers.dates) < 4 or peers.better < 0:
        return []
    rows = _spread(peers, 0, _RACE_DATES, *spoken)
    ever = (each for row in rows[::-1] for each in peers.order(int(row))[:_RACE_BARS])
    shown = list(dict.fromkeys([*named, *ever]))[:_RACE_TRACES]
    return [
        Race(
            dates=tuple(peers.dates[rows].tolist()),
            cadence=view.series.cadence,
            format=view.subject.format,
            traces=tuple(trace(peers.subjects[each], peers.values[rows, each]) for each in shown),
            focus=peers.subjects[focus].key,
            rival="" if rival is None else peers.subjects[rival].key,
        )
    ]


def stretch(view: View, start: int, *, is_long: bool = False) -> list[Chart]:
    """The change since a row."""
    series, column = view.series, view.peers.column(view.subject)
    marks = [view.mark(start), view.mark(-1)]
    charts: list[Chart] = [
        line(view, start, marks=marks, is_stretch=True, opens_wide=False),
        number(view, start),
    ]
    if is_long and view.subject.measure is Measure.AMOUNT and series.values.min() >= 0:
        before, after = (view.figures.exact(float(series.values[row])) for row in (start, -1))
        charts.insert(1, bars(before, after, then_and_now(view, start)))
    if is_long and column is not None and start == 0:
        charts += race(view, view.peers, column)
    return charts
