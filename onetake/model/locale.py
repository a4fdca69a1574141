"""Figures and dates, as a language writes them on screen."""

import datetime as dt
import functools
from decimal import ROUND_HALF_UP, Decimal

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_interval, format_skeleton
from babel.numbers import format_compact_decimal, get_decimal_symbol, get_group_symbol

from onetake.model.measure import Cadence, Format

_COMPACT_FROM = 1_000_000


@functools.cache
def locale_of(language: str) -> Locale:
    try:
        return Locale.parse(language, sep="-")
    except (UnknownLocaleError, ValueError):
        wider = language.rpartition("-")[0]
        return locale_of(wider or "en")


def rounded(value: float, decimals: int) -> Decimal:
    """Halves round away from zero, as they do on paper."""
    scaled = Decimal(repr(float(value))).scaleb(decimals).to_integral_value(ROUND_HALF_UP)
    return scaled.scaleb(-decimals)


@functools.cache
def _separators(language: str) -> dict[int, str]:
    locale = locale_of(language)
    return {ord(","): get_group_symbol(locale), ord("."): get_decimal_symbol(locale)}


@functools.cache
def _percent_sign(language: str) -> str:
    """With the space that some languages put before it."""
    return locale_of(language).percent_formats[None].suffix[0] or "%"


def write_figure(value: float, format: Format, language: str) -> str:
    locale, number = locale_of(language), rounded(value, format.decimals)
    if format.compact and abs(number) >= _COMPACT_FROM:
        # Three significant digits: 1.31B, 297M.
        number = rounded(value, 2 - number.adjusted())
        decimals = 2 - number.adjusted() % 3
        digits = format_compact_decimal(abs(number), fraction_digits=decimals, locale=locale)
    else:
        # A race writes thousands of figures, and Babel's own formatting is slow.
        digits = f"{abs(number):,.{max(0, format.decimals)}f}".translate(_separators(language))
    sign = "−" if number < 0 else "+" if number > 0 and format.signed else ""
    suffix = _percent_sign(language) if format.suffix == "%" else format.suffix
    return f"{sign}{format.prefix}{digits}{suffix}"


def write_dates(first: dt.date, last: dt.date, cadence: Cadence, language: str) -> str:
    """A stretch of rows: `Aug 1 – 11, 2014`, `Jan – Mar 2026`."""
    skeleton = "yMMMd" if cadence in (Cadence.DAY, Cadence.WEEK) else "yMMM"
    return format_interval(first, last, skeleton, locale=locale_of(language))


def write_date(
    date: dt.date, cadence: Cadence, language: str, *, year: bool = False, spoken: bool = False
) -> str:
    """The period that a row stands for: `23 Nov`, `Nov 2026`, `Q4 2026` or `2026`.

    A spoken one has no abbreviation.
    """
    locale = locale_of(language)
    full = {Cadence.YEAR: "y", Cadence.QUARTER: "yQQQQ", Cadence.MONTH: "yMMMM"}
    if spoken and year and cadence not in full:
        return format_date(date, "long", locale=locale)
    skeleton = full.get(cadence, "yMMMMd" if year else "MMMMd")
    if not spoken:
        skeleton = skeleton.replace("MMMM", "MMM").replace("QQQQ", "QQQ")
    return format_skeleton(skeleton, date, locale=locale)
