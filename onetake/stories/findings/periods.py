"""A series' dates and spans in English, as its cadence has them."""

import datetime as dt
from dataclasses import dataclass

from babel.dates import format_skeleton

from onetake.model.language import is_english
from onetake.model.locale import locale_of
from onetake.model.measure import Cadence
from onetake.stories.findings.english import counted, number, only, ordinal
from onetake.stories.findings.series import DAYS, Series

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def month_name(date: dt.date) -> str:
    return _MONTHS.split()[date.month - 1]


def weekday_name(date: dt.date) -> str:
    return _WEEKDAYS.split()[date.weekday()]


def duration(days: float, *, hedged: bool = True) -> str:
    """`12 days`, `seven weeks`, `over two years`, `almost 20 years`."""
    for unit, least in (Cadence.YEAR, 0.96), (Cadence.MONTH, 2), (Cadence.WEEK, 3):
        count = days / DAYS[unit]
        whole = int(count + 0.04)
        if count < least or (unit is Cadence.YEAR and 1.1 < count < 1.9):
            continue
        if count - whole > 0.7:
            return f"almost {counted(whole + 1, unit)}"
        over = only(hedged and unit is Cadence.YEAR and count - whole > 0.3 and whole < 10, "over ")
        return "a year" if whole == 1 else over + counted(whole, unit)
    return counted(int(days), "day")


@dataclass(frozen=True)
class Periods:
    series: Series
    today: dt.date
    language: str
    is_past: bool
    """The last row is a moment in history, and not the news."""
    has_sequel: bool
    """The data goes on after the last row."""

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
        if series.has_sessions:
            return counted(count, "session")
        return counted(count * series.stride, series.cadence)

    def elapsed(self, start: int, end: int | None = None) -> str:
        """The time between two rows."""
        series = self.series
        end = series.last if end is None else end
        days = (series.date(end) - series.date(start)).days
        if series.has_sessions and days < 45 and series.joined[start + 1 : end + 1].all():
            return self.steps(end - start)
        if series.cadence is Cadence.WEEK and days < 100:
            return counted(round(days / 7), "week")
        if self._has_days:
            return duration(days)
        months = int(series.months[end] - series.months[start])
        return counted(months, "month") if months < 12 else duration(months * DAYS[Cadence.MONTH])

    def exact(self, date: dt.date, *, year: bool) -> str:
        """`March 16`, `March 2020`, `the first quarter of 2020`, `2020`."""
        cadence = self.series.cadence
        if cadence is Cadence.YEAR:
            return str(date.year)
        if cadence is Cadence.QUARTER:
            return f"the {ordinal((date.month + 2) // 3)} quarter" + only(year, f" of {date.year}")
        if cadence is Cadence.MONTH:
            return month_name(date) + only(year, f" {date.year}")
        locale = locale_of(self.language if is_english(self.language) else "en")
        day = format_skeleton("MMMMd", date, locale=locale)
        return f"{day}{only(day[-1].isdigit(), ',')} {date.year}" if year else day

    def dated(self, date: dt.date) -> str:
        """Any date, in full: `on March 16, 2020`, `in 2020`."""
        return f"{'on' if self._has_days else 'in'} {self.exact(date, year=True)}"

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
        before = self.exact(series.date(-2), year=self._needs_year(-2))
        if self.is_fresh and series.days_since(-2) < 7:
            before = weekday_name(series.date(-2))
        return f"between {before} and {self.now}"

    def between(self, row: int) -> str:
        """From an earlier row to the last: `between October 31 and November 30`."""
        first, last = self.series.date(row), self.series.date()
        start = self.exact(first, year=first.year != last.year)
        return (
            f"between {start} and {self.exact(last, year=first.year != last.year or self.is_past)}"
        )

    @property
    def meanwhile(self) -> str:
        """For the last change, once its date has been said."""
        return f"on the {self.noun}" if self._has_days else f"in one {self.noun}"

    def _needs_year(self, row: int) -> bool:
        is_far = self.series.days_since(row) > 150 or self.is_past
        return is_far and self.series.date(row).year != self.series.date().year

    def name(self, row: int) -> str:
        """An earlier row, as exactly as a listener cares: `June 12`, `June`, `March 2007`."""
        date = self.series.date(row)
        if self._has_days and self.series.days_since(row) > 60:
            return month_name(date) + only(self._needs_year(row), f" {date.year}")
        return self.exact(date, year=self._needs_year(row))

    def at(self, row: int) -> str:
        """`on June 12`, `in March 2007`."""
        is_day = self._has_days and self.series.days_since(row) <= 60
        return f"{'on' if is_day else 'in'} {self.name(row)}"

    def since(self, row: int) -> str:
        """For a claim about every row after this one."""
        return f"{only(self.series.has_holes(row), 'in the data ')}since {self.name(row)}"

    @property
    def extent(self) -> str:
        """How much history there is: `20 years`. A row stands for its whole period, and holes for
        nothing.
        """
        series = self.series
        days_a_row = 1.4 if series.rests_at_weekends else series.row_days
        own = DAYS[series.cadence] if series.stride == 1 else 0
        days = series.days_since(0) + own
        return duration(len(series) * days_a_row if series.has_holes(0) else days, hedged=False)

    @property
    def ever(self) -> str:
        """For a claim about every row. The data's start is not the start of the world."""
        return f"in {self.extent} of data{only(self.has_sequel, ' up to then')}"
