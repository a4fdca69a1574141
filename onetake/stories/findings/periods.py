"""A series' dates and spans in English, as its cadence has them."""

import datetime as dt
from dataclasses import dataclass

from babel.dates import format_skeleton

from onetake.model.locale import locale_of
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings.english import counted, number, ordinal
from onetake.stories.findings.series import DAYS, Series

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def month_name(date: dt.date) -> str:
    return _MONTHS.split()[date.month - 1]


def weekday_name(date: dt.date) -> str:
    return _WEEKDAYS.split()[date.weekday()]


def duration(days: float) -> str:
    """`12 days`, `seven weeks`, `almost 20 years`. Never longer than the truth."""
    for unit, least in (Cadence.YEAR, 0.995), (Cadence.MONTH, 2), (Cadence.WEEK, 3):
        count = days / DAYS[unit]
        if count < least:
            continue
        whole = int(count + 0.04)
        if unit is Cadence.YEAR and whole == 1 and count > 1.1:
            continue
        if count - whole > 0.8:
            return f"almost {counted(whole + 1, unit)}"
        return "a year" if whole == 1 else counted(whole, unit)
    return counted(int(days), "day")


@dataclass(frozen=True)
class Periods:
    series: Series
    today: dt.date
    language: str
    is_past: bool
    """The last row is a moment in history, and not the news."""

    @property
    def _has_days(self) -> bool:
        return self.series.cadence in (Cadence.DAY, Cadence.WEEK)

    @property
    def is_fresh(self) -> bool:
        """Whether the last row can be called by its weekday, and told with "just"."""
        return self._has_days and not self.is_past and (self.today - self.series.date()).days < 6

    @property
    def noun(self) -> str:
        """What one step is called: `day`, `month`, `five-year stretch`."""
        series = self.series
        if series.stride > 1:
            return f"{number(series.stride)}-{series.cadence} stretch"
        return series.cadence.value

    def steps(self, count: int) -> str:
        """`23 sessions`, `15 years`."""
        series = self.series
        if series.rests_at_weekends and series.subject.measure in (Measure.PRICE, Measure.YIELD):
            return counted(count, "session")
        return counted(count * series.stride, series.cadence)

    def elapsed(self, start: int, end: int | None = None) -> str:
        """The time between two rows."""
        series = self.series
        end = series.last if end is None else end
        days = (series.date(end) - series.date(start)).days
        if series.rests_at_weekends and days < 60 and series.joined[start + 1 : end + 1].all():
            return self.steps(end - start)
        if series.cadence is Cadence.WEEK and days < 100:
            return counted(round(days / 7), "week")
        return duration(days + 2 * (not self._has_days)) if days > 31 else self._one(days)

    def _one(self, days: int) -> str:
        return duration(days) if self._has_days else "one month"

    def exact(self, date: dt.date, *, year: bool) -> str:
        """`March 16`, `March 2020`, `the first quarter of 2020`, `2020`."""
        cadence = self.series.cadence
        if cadence is Cadence.YEAR:
            return str(date.year)
        if cadence is Cadence.QUARTER:
            return f"the {ordinal((date.month + 2) // 3)} quarter" + f" of {date.year}" * year
        if cadence is Cadence.MONTH:
            return month_name(date) + f" {date.year}" * year
        locale = locale_of(self.language if self.language.startswith("en") else "en")
        day = format_skeleton("MMMMd", date, locale=locale)
        return f"{day}{',' * day[-1].isdigit()} {date.year}" if year else day

    @property
    def now(self) -> str:
        """The last row: `Monday`, `March`, `March 16, 2020`."""
        date = self.series.date()
        if self.is_fresh and self.series.cadence is Cadence.DAY:
            return weekday_name(date)
        return self.exact(date, year=self.is_past or (self.today - date).days > 300)

    @property
    def when(self) -> str:
        """For a value: `on Monday`, `in March`."""
        if self.series.cadence is Cadence.WEEK:
            return "this week" if self.is_fresh else f"in the week of {self.now}"
        return f"{'on' if self._has_days else 'in'} {self.now}"

    @property
    def by(self) -> str:
        """For an event, which may have come at any time since the row before."""
        series = self.series
        is_exact = series.stride == 1 and (series.joined[-1] or self._has_days)
        return self.when if is_exact else f"by {self.now}"

    @property
    def during(self) -> str:
        """For the last change: `on Monday`, `since Friday`, `between 2000 and 2005`."""
        series = self.series
        if series.joined[-1] and series.stride == 1:
            return self.when
        if series.cadence is Cadence.WEEK and not self.is_past:
            return f"in {self.elapsed(series.last - 1)}"
        return f"between {self.exact(series.date(-2), year=self._needs_year(-2))} and {self.now}"

    def _needs_year(self, row: int) -> bool:
        date = self.series.date(row)
        is_far = self.series.days_since(row) > 150 or self.is_past
        return is_far and date.year != self.series.date().year

    def name(self, row: int) -> str:
        """An earlier row, as exactly as a listener cares: `June 12`, `June`, `March 2007`."""
        date, days = self.series.date(row), self.series.days_since(row)
        if self._has_days and days > 60:
            return month_name(date) + f" {date.year}" * self._needs_year(row)
        return self.exact(date, year=self._needs_year(row))

    def at(self, row: int) -> str:
        """`on June 12`, `in March 2007`."""
        is_day = self._has_days and self.series.days_since(row) <= 60
        return f"{'on' if is_day else 'in'} {self.name(row)}"

    def since(self, row: int) -> str:
        """For a claim about every row after this one."""
        return f"{'in the data ' * self.series.has_holes(row)}since {self.name(row)}"

    @property
    def extent(self) -> str:
        """How much history there is: `20 years`. A row stands for its whole period."""
        return duration(self.series.days_since(0) + DAYS[self.series.cadence])

    @property
    def ever(self) -> str:
        """For a claim about every row. The data's start is not the start of the world."""
        return f"in {self.extent} of data"
