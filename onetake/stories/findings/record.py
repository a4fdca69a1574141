"""Record: a value not matched for a long time, such as the lowest since March 2007."""

from bisect import bisect
from collections.abc import Iterator

import numpy as np

from onetake.model.charts import Chart
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import capital, counted, number, only, ordinal, ranked
from onetake.stories.findings.periods import month_name
from onetake.stories.findings.series import Flags, Series, last_highest, last_where
from onetake.stories.findings.view import Found, Moment, View

_PLACES = 3
_LANDMARK_YEARS = (1, 2, 5, 10, 20)
_ADJECTIVES = {"warmest": "warm", "coldest": "cold", "hottest": "hot"}


def least_rows(series: Series) -> int:
    """How many rows a record must beat."""
    return {Cadence.DAY: 20, Cadence.WEEK: 10}.get(series.cadence, 6)


def find(view: View) -> Iterator[Found]:
    series = view.series
    if series.is_cumulative or len(series) <= least_rows(series):
        return
    options = []
    for sign in _signs(series):
        matched = last_where(sign * series.values[:-1] >= sign * series.value)
        options += [_of_all(view, sign), _of_season(view, sign)]
        if matched is not None and series.last - matched > least_rows(series):
            options.append(_since(view, sign, matched))
    if found := [each for each in options if each]:
        yield max(found, key=lambda each: each.weight)


def _signs(series: Series) -> tuple[int, ...]:
    return (1,) if series.is_sparse else (1, -1)


def _set_records(series: Series, sign: int) -> Flags:
    values = sign * series.values
    return np.append(False, values[1:] > np.maximum.accumulate(values)[:-1])


def _freshness(series: Series, runner_up: int) -> float:
    """A record that only extends the last row's is less of a surprise."""
    wait = (series.last - runner_up) * (1 if series.cadence is Cadence.DAY else 4)
    return 0.6 + 0.4 * min(1.0, (wait - 1) / 15) if series.trends else 1.0


def _about(view: View, sign: int, matched: int) -> str:
    """In the news, a further record is the same story until it reaches back much further."""
    if view.is_dated:
        return f"{sign}:{view.series.date(matched)}"
    return f"{sign}:{bisect(_LANDMARK_YEARS, view.series.days_since(matched) / 365)}"


def _is_plain(view: View, sign: int) -> bool:
    return view.extreme(sign) in ("highest", "lowest")


def _described(view: View, sign: int, word: str) -> str:
    """`its highest`, but `the warmest day`."""
    if _is_plain(view, sign):
        return f"{view.its} {word}{view.against}"
    return f"the {word}{only(view.series.stride == 1, f' {view.periods.noun}')}"


def _reached(view: View, sign: int, level: str) -> str:
    """A low for its month, or a second-lowest year, may come with a rise."""
    has_fallen = view.series.value < view.series.values[-2]
    return f"{'reached' if sign > 0 else 'fell to' if has_fallen else 'stood at'} {level}"


def _dated(view: View, sign: int, best: str) -> str:
    if not _is_plain(view, sign) and view.series.stride == 1:
        return f"{view.periods.now} was {best}"
    return only(view.is_dated, f"{view.periods.when}, {view.it_is} at {best}")


def _since(view: View, sign: int, matched: int) -> Found:
    series, periods = view.series, view.periods
    runner_up = matched + 1 + last_highest(sign * series.values[matched + 1 : -1])
    weight = view.surprise(min(series.last - matched, 2000)) * _freshness(series, runner_up)
    if series.is_seasonal and series.days_since(matched) < 400:
        weight *= 0.75  # Each summer has the warmest day since the summer before.
    word, since, span = view.extreme(sign), periods.since(matched), periods.elapsed(matched)
    best = f"{_described(view, sign, word)} {since}"
    reached = _reached(view, sign, view.figures.level(series.value))
    this = f"{'that' if view.is_dated else 'this'} "
    this += _ADJECTIVES.get(word, "high" if sign > 0 else "low")
    follow = f"{view.it} {view.has}n't been {this} {since}"
    if series.is_sparse or series.has_holes(matched):
        follow = f"{view.that_is} {best}"
    can_invert = not (view.is_dated or series.is_sparse or series.has_holes(matched))
    has_lost_gains = view.is_investment and sign < 0 and series.days_since(matched) > 180
    return Found(
        kind="record",
        about=_about(view, sign, matched),
        weight=weight,
        since=series.date(matched),
        figure=view.figures.exact(series.value),
        phrase=best,
        verb=f"{reached}, {best}",
        sentences={
            "lead": f"{view.name} {reached} {periods.when}, {best}",
            "hook": only(
                can_invert, f"not {since} {view.has} {view.name} been {this}{view.against}"
            ),
            "follow": follow,
            "dated": _dated(view, sign, best),
            "payoff": only(has_lost_gains, f"{view.that_is} {span} of gains, gone"),
        },
        headline=view.headline(f"{word} in {span}"),
        emphasis=span,
        subtitle=view.caption,
        charts=lambda: _charts(view, matched, matched),
    )


def _of_all(view: View, sign: int) -> Found | None:
    """The highest of all, alone or tied. For yearly rows, the next places too."""
    series, periods, figures = view.series, view.periods, view.figures
    values = sign * series.values
    place = int((values > values[-1]).sum()) + 1
    ties = int((values[:-1] == values[-1]).sum())
    is_yearly = series.cadence is Cadence.YEAR and series.stride == 1
    has_places = is_yearly and len(series) >= 30 and not view.is_past
    if place > (_PLACES if has_places else 1) or ties > 2:
        return None
    holder = last_highest(values[:-1]) if ties else int(values[:-1].argmax())
    old = float(series.values[holder])
    level = figures.level(series.value, old)
    word = only(ties, "joint ") + ranked(place, view.extreme(sign))
    # A record in history that was never beaten is the record of all the data.
    stands = not (sign * view.whole.series.values[series.last + 1 :] >= values[-1]).any()
    known = view.whole if stands else view
    best = f"{_described(view, sign, word)} {known.periods.ever}"
    reached, is_new = _reached(view, sign, level), place == 1 and not ties

    hook = ""
    if not _is_plain(view, sign) and series.stride == 1:
        hook = f"{periods.now} was the {word} {periods.noun} {known.periods.ever}"
    elif is_new and not view.is_dated:
        hook = f"a new {'high' if sign > 0 else 'low'} for {view.name}: {level}, {best}"
    detail = f"the old mark was {figures.level(old, series.value)}, set {periods.at(holder)}"
    is_routine = series.trends and series.last - holder <= (20 if series.row_days == 1 else 1)
    if not is_new:
        detail = f"the {view.extreme(sign)} was {figures.level(old, series.value)}"
        detail = f"{detail if place > 1 else 'it was last matched'} {periods.at(holder)}"
    elif is_routine:
        detail = _this_year(view, sign)
    count = _cluster(view, sign)
    last_few = only(count, f"the last {number(count)}")
    cluster = only(count, f"the {number(count)} {view.extreme(sign)} years are {last_few}")

    def charts() -> list[Chart]:
        first, *rest = _charts(view, 0, None if is_routine else holder)
        if count:
            # The ending's chart, which must be of another kind than the record's.
            since, rows = len(series) - count, np.arange(len(series))[-drawing.MOST_COLUMNS :]
            line = drawing.line(view, 0, marks=[view.mark(since), view.mark(-1)])
            line = line.model_copy(update={"since": series.date(since)})
            rest[1:] = [
                line if first.kind == "columns" else drawing.columns(view, rows, since=since)
            ]
        return [first, *rest]

    weight = view.surprise(min(len(series), 2000) / (place + ties)) * _freshness(series, holder)
    weight *= 1 - 0.5 * float(_set_records(series, sign)[-11:-1].mean())
    span = f"{'of' if is_yearly else 'in'} {known.periods.extent}"
    return Found(
        kind="record",
        about=only(not view.is_dated, f"{sign}:all:{place}"),
        weight=min(0.97, weight + 0.12),
        figure=figures.exact(series.value),
        phrase=best,
        verb=f"{reached}, {best}",
        sentences={
            "lead": f"{view.name} {reached} {periods.when}, {best}",
            "hook": hook,
            "follow": f"{f'{view.it_is} at' if _is_plain(view, sign) else view.that_is} {best}",
            "dated": _dated(view, sign, best),
            "level": f"{view.name} {reached}",
            "detail": detail,
            "payoff": _fate(view, sign),
            "ending": cluster,
        },
        phrases={
            "ending_headline": capital(cluster),
            "ending_emphasis": last_few,
        },
        headline=f"{periods.now}: {word} {span}"
        if is_yearly and len(view.table.subjects) == 1
        else view.headline(f"{word} {span}"),
        emphasis=known.periods.extent,
        subtitle=view.caption,
        charts=charts,
    )


def _this_year(view: View, sign: int) -> str:
    """How many records the year has set, if there was a long history for them to beat."""
    series, year = view.series, view.series.date().year
    if series.row_days > 1 or series.date(0).year > year - 3:
        return ""
    count = int(_set_records(series, sign)[series.months // 12 == series.months[-1] // 12].sum())
    what = f"{ordinal(count)} new {'high' if sign > 0 else 'low'}"
    return only(count > 1, f"{view.that_is} {view.its} {what} of {year}")


def _of_season(view: View, sign: int) -> Found | None:
    """The highest for its month of the year."""
    series, periods = view.series, view.periods
    if not series.is_seasonal or series.days_since(0) < 1000:
        return None
    rows = np.flatnonzero(series.months % 12 == series.months[-1] % 12)
    values = sign * series.values[rows]
    if len(rows) < 4 or values[-1] <= values[:-1].max():
        return None
    holder = int(rows[values[:-1].argmax()])
    old = float(series.values[holder])
    reached = _reached(view, sign, view.figures.level(series.value, old))
    season = month_name(series.date())
    if series.cadence is Cadence.QUARTER:
        season = periods.exact(series.date(), year=False).removeprefix("the ")
    elif series.cadence is not Cadence.MONTH:
        season += f" {series.cadence}"
    best = f"the {view.extreme(sign)} for any {season} {periods.ever}"
    old_mark = f"{view.figures.level(old, series.value)}, set {periods.at(holder)}"
    marks = [view.mark(holder, "detail"), view.mark(-1)]
    return Found(
        kind="record",
        weight=view.surprise(len(rows)),
        figure=view.figures.exact(series.value),
        phrase=best,
        verb=f"{reached}, {best}",
        sentences={
            "lead": f"{view.name} {reached} {periods.when}, {best}",
            "follow": f"{view.that_is} {best}",
            "detail": f"the old mark was {old_mark}",
        },
        headline=view.headline(f"{view.extreme(sign)} {season}"),
        emphasis=view.extreme(sign),
        subtitle=view.caption,
        charts=lambda: [
            drawing.line(view, 0, marks=marks, threshold=series.value),
            drawing.reading(view),
        ],
    )


def _cluster(view: View, sign: int) -> int:
    """How many of the latest years, from five to ten, beat every other. Otherwise 0."""
    series, values = view.series, sign * view.series.values
    if series.cadence is not Cadence.YEAR or series.stride > 1 or len(series) < 30:
        return 0
    # The sentence names no subject and no date.
    if len(view.table.subjects) > 1 or len(series) < len(view.whole.series):
        return 0
    for count in range(10, 4, -1):
        if values[-count:].min() > values[:-count].max() and series.joined[1 - count :].all():
            return count
    return 0


def _fate(view: View, sign: int) -> str:
    """How a record in history was beaten."""
    whole, row = view.whole.series, view.series.last
    beaten = np.flatnonzero(sign * whole.values[row:] > sign * view.series.value)
    if not len(beaten):
        return ""
    if whole.cadence is Cadence.YEAR and whole.stride == 1 and len(beaten) > 2:
        return f"since then, {counted(len(beaten), 'year')} have beaten it"
    return f"it took {view.whole.periods.elapsed(row, row + int(beaten[0]))} to beat that"


def _charts(view: View, start: int, earlier: int | None) -> list[Chart]:
    series = view.series
    marks = [view.mark(-1)] if earlier is None else [view.mark(earlier, "detail"), view.mark(-1)]
    line = drawing.line(view, start, marks=marks, threshold=series.value)
    rows = np.arange(max(0, start - 5), len(series))
    from_zero = series.values.min() <= 0 or view.subject.measure is Measure.AMOUNT
    if (
        from_zero
        and len(rows) <= drawing.MOST_COLUMNS
        and (series.row_days > 1 or series.is_sparse)
    ):
        return [drawing.columns(view, rows, marks=marks), drawing.reading(view), line]
    return [line, drawing.reading(view)]


def moments(view: View) -> Iterator[Moment]:
    """The highest and the lowest of all, and records that stood for a long time."""
    series = view.series
    if series.is_cumulative:
        return
    for sign in _signs(series):
        is_record = _set_records(series, sign)
        rows = np.flatnonzero(is_record)
        stood = np.diff(rows, append=len(series))
        for row, lasted in zip(rows.tolist(), stood.tolist(), strict=True):
            is_best = row == rows[-1]
            is_lasting = lasted >= max(8, len(series) / 25) and row >= len(series) / 5
            if row > least_rows(series) and (is_best or is_lasting):
                weight = view.surprise(len(series) if is_best else min(row, lasted))
                is_usual = float(is_record[max(0, row - 10) : row].mean())
                yield row, weight * (0.85 if view.is_investment else 1) * (1 - 0.4 * is_usual)
