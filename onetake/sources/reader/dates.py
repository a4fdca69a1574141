"""Days, weeks, months, quarters and years, as spreadsheets and exports spell them."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

from onetake.model.errors import InputError
from onetake.model.measure import Cadence
from onetake.sources.document import quote
from onetake.sources.options import DateOrder

DATE_HEADING = re.compile(
    r"(\b|_)(date|datetime|day|time|timestamp|datum|fecha|data|week|month|quarter|year|period|"
    r"jahr|año|année|ano)(\b|_)",
    re.I,
)

_TIME = r"\.?(?:[T ,]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?" + _TIME)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_ANY_ORDER = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)" + _TIME)
_SERIAL = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?")
# Seconds since 1970, or thousandths, millionths or billionths of one.
_UNIX = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = re.compile("|".join(_MONTHS), re.I)
_YEAR = r"(?P<year>[12]\d{3})"
_MONTH = rf"(?P<part>(?:{_MONTH_NAME.pattern})[a-z]{{0,6}})\.?"
_PERIODS = [
    (re.compile(pattern, re.I), cadence)
    for pattern, cadence in (
        (rf"{_YEAR}(?:\.0|年)?", Cadence.YEAR),
        (rf"{_YEAR}[-/ ]?Q(?P<part>[1-4])", Cadence.QUARTER),
        (rf"Q(?P<part>[1-4])[-/ ]?{_YEAR}", Cadence.QUARTER),
        (rf"{_YEAR}(?:[-/年]|[- ]?M|(?=\d\d$))(?P<part>\d\d?)月?", Cadence.MONTH),
        (rf"(?P<part>\d\d?)[-/.]{_YEAR}", Cadence.MONTH),
        (rf"{_YEAR}[-/ ]{_MONTH}", Cadence.MONTH),
        (rf"{_MONTH}[-/, ]+{_YEAR}", Cadence.MONTH),
        # How Excel shows a month. It shows a day as 24-Mar.
        (rf"{_MONTH}-(?P<year>\d\d)", Cadence.MONTH),
        (rf"{_YEAR}[- ]?W(?P<part>\d\d?)", Cadence.WEEK),
    )
]
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_DAY_SECONDS = 86_400


class Period(NamedTuple):
    start: date
    length: Cadence = Cadence.DAY


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 69 else 1900)


def _longer_period(text: str) -> Period | None:
    for pattern, cadence in _PERIODS:
        if match := pattern.fullmatch(text):
            year, part = _full_year(int(match["year"])), match.groupdict().get("part", "1")
            number = int(part) if part.isdigit() else _MONTHS.index(part[:3].lower()) + 1
            if cadence is Cadence.WEEK:
                return Period(date.fromisocalendar(year, number, 1), cadence)
            month = 3 * number - 2 if cadence is Cadence.QUARTER else number
            return Period(date(year, month, 1), cadence)
    return None


def _with_month_name(text: str) -> Period | None:
    from dateutil import parser

    # dateutil fills what is missing from a default, so two defaults expose an incomplete date.
    first, second = (
        parser.parse(text, default=datetime(2000 + n, 1, n, tzinfo=UTC), ignoretz=True).date()
        for n in (1, 2)
    )
    return Period(first) if first == second else None


def parse(text: str, order: DateOrder, timezone: tzinfo = UTC) -> Period | None:
    if len(text) > 60:
        return None
    try:
        if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return Period(date(*map(int, match.groups())))
        if match := _ANY_ORDER.fullmatch(text):
            year, month, day = (int(match[order.index(part) + 1]) for part in "ymd")
            return Period(date(_full_year(year), month, day))
        if match := _SERIAL.fullmatch(text):
            return Period(_SPREADSHEET_EPOCH + timedelta(days=int(match[1])))
        if match := _UNIX.fullmatch(text):
            # The first or last second of a day in UTC stands for that day, wherever it is read.
            is_utc = int(match[1]) % _DAY_SECONDS in (0, _DAY_SECONDS - 1)
            return Period(datetime.fromtimestamp(int(match[1]), UTC if is_utc else timezone).date())
        if period := _longer_period(text):
            return period
        return _with_month_name(text) if _MONTH_NAME.search(text) else None
    except (ValueError, OverflowError):
        return None


def any_reading(text: str) -> Period | None:
    return parse(text, "dmy") or parse(text, "mdy")


def is_date(text: str) -> bool:
    return bool(any_reading(text))


def is_written_date(text: str) -> bool:
    """A date that could not also be a price or a volume."""
    return not re.fullmatch(r"\d+(?:[.,]\d+)?", text) and is_date(text)


def are_seasons(texts: Sequence[str]) -> bool:
    """As in `2008-09, 2009-10`, which would otherwise pass for months."""
    spans = [re.fullmatch(r"(\d{4})[-/](\d\d)", text) for text in texts]
    return len(spans) > 1 and all(s and int(s[2]) == (int(s[1]) + 1) % 100 for s in spans)


def only_order(texts: Sequence[str], place_of: Callable[[str], str]) -> DateOrder:
    """The one order of day, month and year that fits these dates."""
    matches = [match for text in texts if (match := _ANY_ORDER.fullmatch(text))]
    orders: list[DateOrder] = ["dmy", "mdy"]
    # In 26/11/23 the year may come first, if that part changes less often than the last.
    if len({match[1] for match in matches}) < len({match[3] for match in matches}):
        orders.append("ymd")
    readings = {order: [parse(match[0], order) for match in matches] for order in orders}
    best, runner_up, *_ = sorted(orders, key=lambda order: readings[order].count(None))
    if None not in readings[runner_up]:
        for match, one, other in zip(matches, readings[best], readings[runner_up], strict=True):
            if one and other and one != other:
                raise InputError(
                    f"{place_of(match[0])}: {quote(match[0])} could be {one.start} or "
                    f'{other.start}. Set date_order = "{best}" or "{runner_up}" in the source.'
                )
    return best
