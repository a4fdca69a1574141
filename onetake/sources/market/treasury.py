"""The US Treasury's daily par yield curve, which comes as one file a year."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from onetake.media.download import HttpRefusal
from onetake.model.errors import InputError
from onetake.model.facts import Facts, SourceHistory
from onetake.sources.document import Document, built_in, load
from onetake.sources.market.quotes import SPAN, Quotes
from onetake.sources.market.scorecard import scorecard
from onetake.sources.market.shapes import read_quotes
from onetake.sources.market.table import read_table
from onetake.sources.settings import SeriesSection, TreasurySource

_PATH = (
    "/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv/{year}/all"
    "?type=daily_treasury_yield_curve&field_tdr_date_value={year}&_format=csv"
)
_BENCHMARKS = tuple(SeriesSection(key=key) for key in ("2 Yr", "5 Yr", "10 Yr", "30 Yr"))


def gather(section: TreasurySource, day: date, history: SourceHistory) -> Facts:
    rows: dict[date, dict[str, Decimal | None]] = defaultdict(dict)
    with built_in("The US Treasury"):
        for year in range((day - SPAN).year, day.year + 1):
            if not (document := _file_of(year, section, day)):
                continue
            quotes = read_quotes(read_table(document, "mdy"), day, decimal=".", subject="")
            for column in quotes.columns:
                if column.problem:
                    raise InputError(column.problem)
                for when in quotes.dates:
                    rows[when][column.key] = column.values.get(when)
    quotes = Quotes.of("The Treasury's data", rows, day)
    wanted = section.series or _BENCHMARKS
    return scorecard(quotes, wanted, day, history, credit="US Department of the Treasury")


def _file_of(year: int, section: TreasurySource, day: date) -> Document | None:
    """None for a year that has had no trading day yet."""
    may_be_empty = (day - date(year, 1, 1)).days < 5
    try:
        document = load(section.base_url + _PATH.format(year=year))
    except HttpRefusal as refusal:
        if may_be_empty and refusal.status == 404:
            return None
        raise
    return None if may_be_empty and b"\n" not in document.content.strip() else document
