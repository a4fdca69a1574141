"""What a series' history says about its latest move. Every claim is bounded by the data."""

import datetime as dt
from itertools import pairwise, takewhile

from onetake.model.facts import Series

_STRIKING_POINTS = 10
_STRIKING_STREAK = 3
_LONG_WEEKEND = dt.timedelta(days=4)
_ORDINALS = {3: "third", 4: "fourth", 5: "fifth", 6: "sixth", 7: "seventh", 8: "eighth", 9: "ninth"}


def is_daily(series: Series) -> bool:
    return series.history[-1].date - series.history[-2].date <= _LONG_WEEKEND


def day_text(day: dt.date, today: dt.date) -> str:
    year = f", {day.year}" if (today - day).days > 300 else ""
    return f"{day:%B} {day.day}{year}"


def striking(series: Series) -> list[str]:
    """Phrases that complete "That is ...", the most striking first."""
    if not series.direction:
        return []
    up = series.direction > 0
    move, level = ("rise", "highest") if up else ("fall", "lowest")
    levels = [point.value * series.direction for point in series.history]
    steps = [after - before for before, after in pairwise(levels)]
    found = []
    if is_daily(series) and (series.kind == "yield" or min(map(abs, levels)) > 0):
        sizes = [
            step if series.kind == "yield" else step / abs(before)
            for step, before in zip(steps, levels, strict=False)
        ]
        if span := _unmatched_for(sizes, series):
            found.append(f"its biggest one-day {move} {span}")
    if span := _unmatched_for(levels, series):
        found.append(f"its {level} level {span}")
    streak = len(list(takewhile(lambda step: step > 0, reversed(steps))))
    # A streak that fills the history may have begun before it.
    if _STRIKING_STREAK <= streak < len(steps) and streak in _ORDINALS:
        found.append(f"its {_ORDINALS[streak]} {move} in a row")
    return found


def _unmatched_for(values: list[float], series: Series) -> str:
    """How long nothing has come up to the last value, or nothing if that is not long."""
    # The margin keeps a tie from being broken by binary rounding.
    beaten = len(list(takewhile(lambda v: v < values[-1] - 1e-9, reversed(values[:-1]))))
    if beaten < _STRIKING_POINTS:
        return ""
    today = series.history[-1].date
    if beaten == len(values) - 1:
        return f"since at least {day_text(series.history[0].date, today)}"
    return f"since {day_text(series.history[-beaten - 2].date, today)}"


def overall(series: Series) -> str:
    """The change over the whole history, such as "still up 4.10%", if there is one to tell."""
    whole = series.whole
    if len(series.history) < _STRIKING_POINTS or not whole.previous or not whole.direction:
        return ""
    still = "still " if whole.direction == -series.direction else ""
    way = "up" if whole.direction > 0 else "down"
    return f"{still}{way} {size_text(whole)}"


def size_text(series: Series) -> str:
    """The move as narration has it: `0.46%`, `7 basis points`."""
    unit = " basis point" if abs(series.shown_move) == 1 else " basis points"
    return series.move_text.replace(" bp", unit)
