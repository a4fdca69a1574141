"""A series as a claim sees it: the periods a clause can mean, and the figures each one gives."""

import datetime as dt
import re
from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal

from onetake.model.facts import Series
from onetake.review.figures.clauses import Clause
from onetake.review.figures.dates import Date
from onetake.review.figures.numbers import DAYS_IN, Figure

Span = tuple[int, int]
"""From one point to a later one."""

_PERIOD = re.compile(r"\b(?:(week|month|year)(?:ly)?|(ytd))\b", re.I)
_PEAK = re.compile(r"\b(?:peak\w*|highs?|top)\b", re.I)
_TROUGH = re.compile(r"\b(?:trough|lows?|bottom\w*)\b", re.I)
_WINDOW = re.compile(
    r"\b(?:chart|period|stretch|window|overall|since|zoom\w*|weeks|months|ago|altogether"
    r"|in total|quarter|spring|summer|autumn|winter)\b",
    re.I,
)
_SOME_TIME_AGO = re.compile(
    r"\b(?:days|weeks|months|long) (?:ago|earlier|before)\b|back then", re.I
)
_STREAK = re.compile(r"\b(?:streak|in a row|straight|consecutive|running)\b", re.I)
_DAY_BEFORE = re.compile(
    r"\b(?:yesterday|(?:previous|prior) \w+|(?:day|session) earlier|after \w+ing)\b", re.I
)
_LATEST = re.compile(r"\b(?:today|latest|(?:one|single|a|the)[ -](?:day|session)|daily)\b", re.I)


class History:
    def __init__(self, series: Series, today: dt.date, *, inverse: bool) -> None:
        self.series, self.inverse, self._today = series, inverse, today
        self.dates = [point.date for point in series.history]
        self.quoted = [Decimal(str(point.value)) for point in series.history]
        self.values = [1 / each if inverse and each else each for each in self.quoted]
        self.last = len(self.values) - 1
        self.latest: Span = (self.last - 1, self.last)

    def change(self, span: Span) -> Decimal:
        return self.values[span[1]] - self.values[span[0]]

    def move(self, span: Span) -> Decimal:
        """Percent for a price, basis points for a yield."""
        base = 1 if self.series.kind == "yield" else abs(self.values[span[0]])
        return self.change(span) * 100 / base if base else Decimal(0)

    def changes(self, span: Span, unit: str) -> list[Decimal]:
        change, move = self.change(span), self.move(span)
        if self.series.kind == "yield":
            sizes = {"bp": [move], "pp": [change], "points": [change, move], "": [move]}
        else:
            sizes = {"%": [move], "points": [change], "": [change]}
            sizes |= {"cents": [change * 100], "pips": [change * 10_000, change * 100]}
        if span == self.latest and unit in ("%", "bp") and not self.inverse and unit in sizes:
            # The writer was given this, and may round it further.
            return [*sizes[unit], self.series.shown_move]
        return sizes.get(unit, [])

    def streak(self) -> int:
        way, count = self.change(self.latest), 0
        while (
            count < self.last and self.change((self.last - count - 1, self.last - count)) * way > 0
        ):
            count += 1
        return count

    def spans(self, clause: Clause) -> set[Span] | None:
        """The periods that the clause's words can mean, or None if it names none."""
        text, spans = clause.text, set[Span]()
        named = bool(clause.dates)
        # In "Monday, March 16" or "March 16, 2020" the day of the month says it all.
        for date in [each for each in clause.dates if each.day] or clause.dates:
            spans.update(
                self._dated(date, since=bool(re.search(r"(?i)\b(since|from|than)\b", text)))
            )
        durations = [figure for figure in clause.figures if figure.unit in DAYS_IN]
        starts = [start for figure in durations for start in self.starts(figure)]
        if not durations:
            starts += [at for each in _PERIOD.finditer(text) for at in self._calendar(each[1])]
        if _PEAK.search(text):
            starts.append(self.values.index(max(self.values)))
        if _TROUGH.search(text):
            starts.append(self.values.index(min(self.values)))
        if _WINDOW.search(text) and not (named or durations):
            starts.append(0)
        if _SOME_TIME_AGO.search(text) and not durations:
            starts += range(self.last)
        if _STREAK.search(text):
            starts += [self.last - self.streak(), self.last - 1]
        if _LATEST.search(text) and not named:
            starts.append(self.last - 1)
        if _DAY_BEFORE.search(text):
            spans |= {self.latest, (max(0, self.last - 2), self.last - 1)}
        spans.update((start, self.last) for start in starts)
        return spans if spans or named or durations or _PERIOD.search(text) else None

    def starts(self, duration: Figure) -> list[int]:
        """Where a period of that length may begin. None, if the data is shorter than that."""
        count = int(duration.value)
        days, held = count * DAYS_IN[duration.unit], (self.dates[-1] - self.dates[0]).days
        starts = [self._on_or_before(days)] if days <= held else []
        if duration.unit == "day":
            # Sixty trading days are sixty points, or sixty moves.
            starts += [self.last - count, self.last - count + (count > 5)]
        elif abs(days - held) <= max(days * 0.15, DAYS_IN[duration.unit] * bool(duration.hedge)):
            starts.append(0)
        return [start for start in starts if start >= 0]

    def places(self, date: Date) -> list[int]:
        places = [place for place, day in enumerate(self.dates) if date.covers(day)]
        if date.weekday is not None:
            places = [place for place in places if (self.dates[-1] - self.dates[place]).days <= 7]
        return places or [self.last] * date.covers(self._today)

    def _dated(self, date: Date, *, since: bool) -> Iterator[Span]:
        places = self.places(date)
        if date.day or date.weekday is not None:
            for place in places if since else places[-1:]:
                yield max(0, place - 1), place
                if since:
                    yield place, self.last
        elif places:
            before = max(0, places[0] - 1)
            yield before, places[-1]
            yield from ((place, self.last) for place in (before, *places))
            if date.year and not since:
                yield self.latest

    def _calendar(self, period: str | None) -> list[int]:
        """A week is the last seven days, or the week so far. Likewise a month or a year."""
        period, last = (period or "year").lower(), self.dates[-1]
        so_far = {"week": last.isoweekday(), "month": last.day, "year": last.timetuple().tm_yday}
        starts = [self._on_or_before(days) for days in (DAYS_IN[period], so_far[period])]
        return [start for start in starts if start >= 0]

    def _on_or_before(self, days_back: int) -> int:
        return bisect_right(self.dates, self.dates[-1] - dt.timedelta(days=days_back)) - 1
