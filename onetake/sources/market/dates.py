"""Dates as spreadsheets and exports spell them."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from onetake.model.errors import InputError
from onetake.sources.document import quote
from onetake.sources.settings import DateOrder

_TIME = r"\.?(?:[T ,]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?" + _TIME)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_ANY_ORDER = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)" + _TIME)
_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")
_UNIX = re.compile(r"(\d{10})(?:\d{3})?")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.I)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def _with_month_name(text: str) -> date | None:
    # dateutil fills what is missing from a default, so two defaults expose an incomplete date.
    first, second = (
        parser.parse(text, default=datetime(2000 + n, 1, n, tzinfo=UTC), ignoretz=True).date()
        for n in (1, 2)
    )
    return first if first == second else None


def _parse(text: str, order: DateOrder) -> date | None:
    try:
        if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return date(*map(int, match.groups()))
        if match := _ANY_ORDER.fullmatch(text):
            year, month, day = (int(match[order.index(part) + 1]) for part in "ymd")
            if year < 100:
                year += 2000 if year < 69 else 1900
            return date(year, month, day)
        if match := _SERIAL.fullmatch(text):
            return _SPREADSHEET_EPOCH + timedelta(days=int(match[1]))
        if match := _UNIX.fullmatch(text):
            return datetime.fromtimestamp(int(match[1]), UTC).date()
        if len(text) <= 60 and _MONTH.search(text):
            return _with_month_name(text)
    except (ValueError, OverflowError):
        pass
    return None


def is_date(text: str) -> bool:
    return bool(_parse(text, "dmy") or _parse(text, "mdy"))


def is_written_date(text: str) -> bool:
    """A date that could not also be a price or a volume."""
    return is_date(text) and not re.fullmatch(r"\d+(?:[.,]\d+)?", text)


def read_dates(lines: Mapping[str, int], order: DateOrder | None, *, name: str) -> dict[str, date]:
    """Reads each spelling, given with its line, in the one order that fits them all."""
    order = order or _only_order(lines, name=name)
    dates = {}
    for text, line in lines.items():
        if not (day := _parse(text, order)):
            raise InputError(
                f"{name}, line {line}: {quote(text)} is not a date, or not in the order of the "
                "others. Write it like 2026-11-23."
            )
        dates[text] = day
    return dates


def _only_order(lines: Mapping[str, int], *, name: str) -> DateOrder:
    matches = [match for text in lines if (match := _ANY_ORDER.fullmatch(text))]
    orders: list[DateOrder] = ["dmy", "mdy"]
    # In 26/11/23 the year may come first, if that part changes less often than the last.
    if len({match[1] for match in matches}) < len({match[3] for match in matches}):
        orders.append("ymd")
    readings = {order: [_parse(match[0], order) for match in matches] for order in orders}
    best, runner_up, *_ = sorted(orders, key=lambda order: readings[order].count(None))
    if None not in readings[runner_up]:
        for match, one, other in zip(matches, readings[best], readings[runner_up], strict=True):
            if one != other:
                raise InputError(
                    f"{name}, line {lines[match[0]]}: {quote(match[0])} could be {one} or {other}. "
                    f'Set date_order = "{best}" or "{runner_up}" in the source.'
                )
    return best
