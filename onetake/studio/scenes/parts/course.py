"""A race's date, values and order in every frame. Nothing here knows of pixels."""

import datetime as dt
import math
from collections.abc import Sequence

import numpy as np

from onetake.model.charts import Race, Trace
from onetake.model.locale import write_date
from onetake.model.video import FPS
from onetake.studio.scenes.parts.clock import Clock, Stop
from onetake.studio.scenes.parts.drawing import Stage
from onetake.studio.scenes.parts.motion import Array, smoothed
from onetake.studio.scenes.parts.scales import as_array, as_days

_SWAP_FRAMES = 4


class Course:
    """Arrays have a row for each frame and a column for each trace."""

    def __init__(self, stage: Stage, chart: Race, traces: Sequence[Trace], until: float) -> None:
        """The last trace is the focus, and the one before it any rival.

        There are frames until the race is over, and at least for `until` seconds.
        """
        days, year = as_days(chart.dates), chart.dates[0].year != chart.dates[-1].year
        table = np.column_stack([as_array(each.values) for each in traces])
        places = ((days - days[0]) / max(1, days[-1] - days[0])).tolist()
        stops = [
            Stop(said, place)
            for date, place in zip(chart.dates, places, strict=True)
            for said in stage.speech.mentions(
                write_date(date, chart.cadence, stage.style.language, year=year, spoken=True)
            )
        ]
        outcome = places[_ahead_since(table)] if chart.rival and len(traces) > 1 else 1
        self.clock = Clock(stage.speech, stops, shortest=2.2, longest=math.inf, outcome=outcome)

        count = math.ceil(max(0, until, self.clock.moves[-1].end) * FPS) + _SWAP_FRAMES + 2
        progress = [self.clock.at(frame / FPS) for frame in range(count)]
        clocked = np.interp(progress, (0, 1), (days[0], days[-1])).round(3)
        self.values = np.column_stack([_between(days, each, clocked) for each in table.T])
        is_running = (np.diff(clocked, prepend=clocked[0]) != 0)[:, None]
        self.running: list[float] = smoothed(is_running, _SWAP_FRAMES).ravel().tolist()
        self.figures = np.where(is_running, self.values, table[np.searchsorted(days, clocked)])
        """A bar glides across a gap in the data, but no such figure comes to rest."""
        dates = [dt.date.fromordinal(int(day)) for day in clocked]
        texts = {date: stage.style.date(date, chart.cadence, year=year) for date in set(dates)}
        self.dates = [texts[date] for date in dates]

    def places(self, pinned: Sequence[bool], rows: int) -> tuple[Array, list[list[int]]]:
        """Each subject's row in each frame, and the rows above which some are left out.

        Pinned subjects keep a row however low they rank. Others past the last row wait below it.
        """
        values = self.values
        places, skipped = np.full(values.shape, float(rows)), []
        # Of those that tie, the focus comes first.
        orders = np.argsort(values, axis=1, kind="stable")[:, ::-1]
        for frame, order in enumerate(orders.tolist()):
            ranked = [index for index in order if not math.isnan(values[frame, index])]
            others = [index for index in ranked if not pinned[index]]
            left_out = set(others[rows - (len(ranked) - len(others)) :])
            ranks = [rank for rank, index in enumerate(ranked) if index not in left_out]
            places[frame, [ranked[rank] for rank in ranks]] = range(len(ranks))
            skipped.append([row for row in range(1, len(ranks)) if ranks[row] > ranks[row - 1] + 1])
        return smoothed(places, _SWAP_FRAMES), skipped


def _ahead_since(table: Array) -> int:
    """The row from which the last column stays above the one before it, or else the last row."""
    behind = np.flatnonzero(~(table[:-1, -1] > table[:-1, -2]))
    return int(behind[-1]) + 1 if len(behind) else -1


def _between(days: Array, values: Array, clock: Array) -> Array:
    """A subject's values at those moments. It has none before its first or after its last."""
    known = ~np.isnan(values)
    return np.interp(clock, days[known], values[known], left=np.nan, right=np.nan)
