"""Share: a subject's part of the table's total. "39% of the total, from 4%.\""""

import datetime as dt
from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Grid
from onetake.model.measure import Cadence, Figure, Format, Measure
from onetake.stories.findings.english import is_plural, number
from onetake.stories.findings.figures import percent
from onetake.stories.findings.view import Found, Moment, View

_LEAST = 2
_ODDS = ((1, 10), (1, 5), (1, 4), (1, 3), (2, 5), (3, 5), (2, 3), (3, 4), (4, 5), (9, 10))


def share_in(view: View, row: int) -> float | None:
    """None unless the row has every subject that is still reported, and none below zero."""
    column, values = view.peers.column(view.subject), view.peers.values
    if column is None or view.subject.measure is not Measure.AMOUNT:
        return None
    expected = ~np.isnan(values[-3:]).all(axis=0)
    parts = values[row]
    if (np.isnan(parts) == expected).any() or expected.sum() < 2:
        return None
    if np.nanmin(parts) < 0 or not np.nansum(parts):
        return None
    return float(100 * parts[column] / np.nansum(parts))


def _start(view: View) -> int | None:
    """The first year of yearly rows, and otherwise a year ago."""
    series = view.series
    if series.cadence is Cadence.YEAR:
        return 0 if len(series) > 1 else None
    return series.row_near(series.date() - dt.timedelta(days=364))


def find(view: View) -> Iterator[Found]:
    series, periods, peers = view.series, view.periods, view.peers
    share = share_in(view, -1)
    if share is None or not _LEAST <= share <= 99 or series.is_sparse:
        return
    start = _start(view)
    earlier = None
    if start is not None:
        earlier = share_in(view, int(np.searchsorted(peers.dates, series.dates[start])))
    count = len(peers.order())
    total = "the total" if count <= 5 else f"the total for all {number(count)} in the table"
    if view.topic and count <= 5:
        total = f"the total {view.topic}" if view.topic.islower() else view.topic
    now = _said(share)
    was, shift = "", 0.0
    if start is not None and earlier is not None and _said(earlier) != now:
        was, shift = f"{periods.at(start)}, it was {_said(earlier)}", abs(share - earlier)
    verb = f"made up {now} of {total}"
    format = Format(suffix="%", decimals=0)
    figure = Figure(value=share, format=format)
    yield Found(
        kind="share",
        weight=min(0.8, 0.2 + share / 400 + shift / 70),
        figure=figure,
        phrase=f"{now} of {total}",
        verb=f"{verb} {periods.when}",
        sentences={
            "lead": f"{view.bare} {verb} {periods.when}",
            "hook": f"{periods.when}, {view.bare} {verb}",
            "follow": f"{view.bare} {'then ' * view.is_past}{verb if view.is_past else verb.replace('made up', 'now ' + ('make' if is_plural(view.bare) else 'makes') + ' up')}",  # noqa: E501
            "detail": was,
            "payoff": _odds(share),
        },
        headline=f"{view.short}: {now} of the total",
        emphasis=now,
        subtitle=f"Share of the {count} in the table",
        charts=lambda: [
            Grid(
                share=figure,
                earlier=Figure(value=earlier, format=format)
                if was and earlier is not None
                else None,
                label=view.label(series.date()),
                earlier_label=view.label(series.date(start)) if was and start is not None else "",
            )
        ],
    )


def _said(share: float) -> str:
    return (
        "under 1%"
        if 0 < share < 1
        else percent(round(share) if share < 9.5 else share, rough=True)
        if share
        else "nothing"
    )


def _odds(share: float) -> str:
    for part, whole in _ODDS:
        miss = share - 100 * part / whole
        if abs(miss) < 1.5:
            near = "almost " if miss < 0 else "just over " if miss > 0 else ""
            return f"that's {near}{number(part)} parts in {number(whole)}".replace(
                "one parts", "one part"
            )
    return ""


def moments(view: View) -> Iterator[Moment]:
    for found in find(view):
        if found.weight >= 0.35:
            yield view.series.last, found.weight
