"""Share: a subject's part of the table's total, such as 39%, from 4%."""

import datetime as dt
from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Grid
from onetake.model.locale import rounded
from onetake.model.measure import Cadence, Figure, Format, Measure
from onetake.stories.findings.english import is_plural, only
from onetake.stories.findings.view import Found, Moment, View

_LEAST = 2
_FEW = 5
_PARTS = {25: "a quarter", 100 / 3: "a third", 50: "half", 200 / 3: "two thirds"}
_PARTS |= {10: "a tenth", 20: "a fifth", 40: "two fifths", 60: "three fifths", 75: "three quarters"}


def share_in(view: View, row: int) -> float | None:
    """None unless the row has every subject that is still reported, and none below zero."""
    column, values = view.peers.column(view.subject), view.peers.values
    if column is None or view.subject.measure is not Measure.AMOUNT:
        return None
    expected, parts = (~np.isnan(values[-3:])).sum(axis=0) > 0, values[row]
    if (np.isnan(parts) == expected).any() or expected.sum() < 2 or not expected[column]:
        return None
    if np.nanmin(parts) < 0 or not np.nansum(parts):
        return None
    return float(100 * parts[column] / np.nansum(parts))


def _earlier(view: View) -> tuple[int, float] | None:
    """The share in the first year of yearly rows, and otherwise a year ago."""
    series = view.series
    start = series.row_near(series.date() - dt.timedelta(days=364))
    if series.cadence is Cadence.YEAR:
        start = 0
    if start is None:
        return None
    share = share_in(view, int(np.searchsorted(view.peers.dates, series.dates[start])))
    return None if share is None else (start, share)


def _said(share: float) -> str:
    """In whole percent, with a word where rounding would hide which side of a mark it is on."""
    whole = int(rounded(share, 0))
    if 0 < share < 1:
        return "under 1%"
    if whole % 25 == 0 and abs(share - whole) > 1e-9:
        return f"{'just under' if share < whole else 'just over'} {whole}%"
    return f"{whole}%"


def _in_parts(share: float) -> str:
    """`almost two fifths`, if it is near such a part."""
    for mark, words in _PARTS.items():
        miss = round(share - mark, 9)
        if abs(miss) < 1.5:
            return only(miss, "almost " if miss < 0 else "just over ") + words
    return ""


def find(view: View) -> Iterator[Found]:
    series, periods = view.series, view.periods
    share = share_in(view, -1)
    if share is None or not _LEAST <= share <= 99 or series.is_sparse or view.peers.better < 0:
        return
    count, now = int(view.peers.present[-1]), _said(share)
    # The table may hold only some of what its name measures.
    total = f"the total for {view.among}"
    if count <= _FEW and view.topic and not view.topic.islower():
        total = f"{view.topic} among {view.among}"
    earlier = _earlier(view)
    if earlier and _said(earlier[1]) == now:
        earlier = None
    was = f"{periods.at(earlier[0])}, it was {_said(earlier[1])}" if earlier else ""
    shift = share - earlier[1] if earlier else 0
    verb = f"made up {now} of {total}"
    current, parts = f"now {'make' if is_plural(view.bare) else 'makes'} up", _in_parts(share)
    journey = undated = ""
    if earlier:
        shares = f"from {_said(earlier[1])} to {now}"
        journey = f"{view.bare} went from {_said(earlier[1])} of {total} {periods.at(earlier[0])}"
        journey += f" to {now} {periods.when}"
        undated = f"{shares}: {view.bare} {current} {parts} of {total}"
        if view.is_past or not parts:
            undated = f"{view.bare} went {shares} of {total}"
    format = Format(suffix="%")
    figure = Figure(value=share, format=format)
    yield Found(
        kind="share",
        about=only(not view.is_dated, f"{share // 10:.0f}"),
        weight=min(0.8, 0.2 + share / 500 + (shift / 70 if shift > 0 else -shift / 90)),
        figure=figure,
        phrase=f"{now} of {total}",
        verb=f"{verb} {periods.when}",
        sentences={
            "lead": f"{view.bare} {verb} {periods.when}",
            "hook": f"{periods.when}, {view.bare} {verb}",
            "follow": journey or f"{view.bare} {verb} {periods.when}",
            "again": undated
            or f"{view.bare} {verb if view.is_past else f'{current} {now} of {total}'}",
            "detail": was,
            "payoff": only(parts and not was, f"{view.that_is} {parts}"),
        },
        headline=f"{view.short}: {now} of the total",
        emphasis=now,
        subtitle=f"Each square is 1% of {total}",
        charts=lambda: [
            Grid(
                share=figure,
                earlier=Figure(value=earlier[1], format=format) if earlier else None,
                label=view.label(series.date()),
                earlier_label=view.label(series.date(earlier[0])) if earlier else "",
            )
        ],
    )


def moments(view: View) -> Iterator[Moment]:
    """The share at the end, if it has changed much."""
    for found in find(view):
        yield view.series.last, found.weight
