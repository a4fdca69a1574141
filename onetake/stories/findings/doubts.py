"""Values too strange to publish unseen, and older ones that would falsify a comparison."""

import numpy as np

from onetake.model.locale import write_figure
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings.series import Flags, Floats, Series

_SPLITS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50])
_LEAP = 1.45
_ENOUGH_STEPS = 20
_CANDIDATES = 200


def doubt(series: Series) -> str:
    """Why the last value should be checked, or nothing."""
    if len(series) < 2:
        return ""
    reason = _break(series, series.last) or _beyond_history(series)
    if not reason:
        return ""
    before, after = (write_figure(v, series.subject.format, "en") for v in series.values[-2:])
    return (
        f"{series.subject.label} went from {before} on {series.date(-2)} to {after} on "
        f"{series.date()}, which {reason}. Check the value before you approve."
    )


def sound_part(series: Series) -> tuple[Series, list[str]]:
    """The values that compare with the last one, and notes on what was left out.

    One value that leaps and comes back is dropped. After a leap that lasts, such as a split,
    the history starts again. The last step is kept, since it is `doubt`'s to judge.
    """
    breaks = {row: why for row in _leaps(series) if (why := _break(series, row))}
    keep, notes = np.ones(len(series), dtype=bool), []
    label, values = series.subject.label, series.values
    for row, why in breaks.items():
        if row == series.last or not keep[row - 1]:
            continue
        if row + 1 in breaks and 0.6 < values[row + 1] / values[row - 1] < 1.6:
            keep[row] = False
            notes.append(f"{label}: left out the value for {series.date(row)}, a lone leap.")
        else:
            keep[:row] = False
            notes = [
                f"{label}: left out the values before {series.date(row)}, where a move {why}. "
                "Give adjusted values to use them."
            ]
    return (series[keep] if breaks else series), notes


def _leaps(series: Series) -> list[int]:
    """The rows where the value changes by a factor near 1.5 or more."""
    leaps = np.flatnonzero(_factors(series.values) > _LEAP)
    return [int(row) + 1 for row in leaps[-_CANDIDATES:]]


def _factors(values: Floats) -> Floats:
    """How many times larger or smaller each step makes the value. 1 if it is at or across zero."""
    before, after = values[:-1], values[1:]
    ratios = np.divide(after, before, out=np.ones(len(after)), where=before * after > 0)
    return np.maximum(ratios, 1 / ratios)


def _is_tenfold(factors: Floats, within: float) -> Flags:
    """Whether each is 10, 100 or 1,000, give or take this share."""
    powers = np.maximum(1, np.round(np.log10(factors)))
    is_near: Flags = np.abs(factors / 10**powers - 1) < within
    return is_near


def _break(series: Series, row: int) -> str:
    before, after = float(series.values[row - 1]), float(series.values[row])
    step = _factors(series.values[row - 1 : row + 1])
    if (factor := float(step[0])) < _LEAP:
        return ""
    measure = series.subject.measure
    nearby = series.values[max(0, row - 250) : row + 250]
    factors = np.abs(np.diff(np.log(np.abs(nearby[nearby * after > 0]))))
    # Two steps are set aside, as a lone wrong value makes two.
    others = np.sort(factors)[:-2]
    has_history = len(others) >= 5
    if has_history and np.log(factor) < 1.5 * np.quantile(others, 0.98):
        return ""
    is_decimal = bool(_is_tenfold(step, 0.15)[0])
    if measure is Measure.PRICE:
        is_short = series.intervals[row] <= 10
        is_split = bool((np.abs(factor / _SPLITS - 1) < 0.06).any())
        if has_history and is_short:
            is_split |= after < before and abs(factor / 1.5 - 1) < 0.03
        if is_decimal:
            return "looks like a split or a slipped decimal point"
        if is_split and (is_short or has_history):
            return "looks like a split"
        return "is too large to be a likely move" if factor >= 3 and is_short else ""
    size = max(abs(before), abs(after))
    if measure in (Measure.YIELD, Measure.RATE) and size < 1 and not has_history:
        return ""
    # Small values pass through a factor of ten all the time, as from 0.6 °C to 6.1 °C. That is no
    # slip if other steps are of a like size. Where those are small, a rougher ten is one.
    usual = np.abs(np.diff(nearby))[~_is_tenfold(_factors(nearby), 0.3)]
    stands_out = abs(after - before) > 3 * usual.max(initial=0)
    is_large = size >= (1 if measure in (Measure.YIELD, Measure.RATE) else 100)
    is_slip = is_decimal and (is_large or stands_out or (has_history and nearby.min() > 0))
    is_slip |= stands_out and len(usual) > 1 and bool(_is_tenfold(step, 0.3)[0])
    return "looks like a slipped decimal point" if is_slip else ""


def _beyond_history(series: Series) -> str:
    if series.is_sparse or not series.counted[-1]:
        return ""
    sizes = np.abs(series.changes)
    earlier = sizes[:-1][sizes[:-1] > 0]
    if len(earlier) < _ENOUGH_STEPS:
        return ""
    # A calm past does not make an ordinary move suspect.
    floors = {Measure.PRICE: 15.0, Measure.YIELD: 0.75, Measure.RATE: 1.0}
    floor = floors.get(series.subject.measure, 25.0 if series.in_percent else 0.0)
    times = sizes[-1] / earlier.max()
    if times >= (3 if series.cadence is Cadence.DAY else 4) and sizes[-1] >= floor:
        return f"is {int(times)} times its largest earlier move"
    return ""
