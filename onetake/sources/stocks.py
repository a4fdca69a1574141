"""`kind = "stocks"`: daily closes adjusted for splits, from Twelve Data under the owner's key."""

import re
from dataclasses import replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlencode

from pydantic import Field

from onetake.media.download import HttpRefusal
from onetake.model.errors import InputError, OnetakeError, TransientError
from onetake.model.measure import Measure
from onetake.model.settings import BaseUrl
from onetake.model.value import Value
from onetake.sources.document import Model, built_in, load
from onetake.sources.keyed import ApiKey, key_of, with_defaults
from onetake.sources.options import Occasion, SeriesList, Shape, SourceBase, Telling
from onetake.sources.prose import shorten, tidy
from onetake.sources.reader.currencies import SIGNS

if TYPE_CHECKING:
    from onetake.model.table import Table

_SHAPE = Shape(by="symbol", measure=Measure.PRICE, credit="Data provided by Twelve Data")
_MOST_DAYS = 5000
_LEGAL_FORM = re.compile(
    r"(,? (& Co|Inc|Incorporated|Corp|Corporation|Co|Ltd|Limited|plc|AG|SE|S\.?A|N\.?V|"
    r"Class [A-C]|Common Stock|Ordinary Shares|ADR)\.?)+$",
    re.I,
)


class _Status(Value):
    """An error may come with HTTP status 200."""

    status: str = "ok"
    code: int = 500


class _Quote(Value):
    name: str = ""
    currency: str = ""
    datetime: date
    is_market_open: bool


class _Bar(Value):
    datetime: date
    close: str


class _Bars(Value):
    values: list[_Bar]


class StocksSource(SourceBase, Telling):
    kind: Literal["stocks"]
    series: SeriesList = Field(min_length=1)
    api_key: ApiKey | None = None
    base_url: BaseUrl = "https://api.twelvedata.com"

    def gather(self, occasion: Occasion) -> "Table":
        from onetake.sources.reader.grid import Grid
        from onetake.sources.reader.read import read_table

        rows, words = [], {}
        for symbol in dict.fromkeys(each.key for each in self.series):
            quote = self._get(_Quote, "quote", symbol)
            bars = self._get(
                _Bars,
                "time_series",
                symbol,
                interval="1day",
                adjust="splits",
                outputsize=_MOST_DAYS,
                end_date=occasion.day + timedelta(days=1),
            )
            # While the market is open, the day's bar holds the live price and not a close.
            unfinished = quote.datetime if quote.is_market_open else date.max
            rows += [(b.datetime, symbol, b.close) for b in bars.values if b.datetime < unfinished]
            words[symbol] = _words(symbol, quote)
        grid = Grid.of_prices("Twelve Data's data", rows)
        table = read_table(grid, _SHAPE, with_defaults(self, words), occasion, market=True)
        return replace(table, link="https://twelvedata.com")

    def _get(self, model: type[Model], path: str, symbol: str, **query: object) -> Model:
        key = key_of(self.api_key, service="Twelve Data", variable="TWELVE_DATA_API_KEY")
        url = f"{self.base_url}/{path}?{urlencode({'symbol': symbol.upper(), **query})}"
        try:
            with built_in("Twelve Data"):
                document = load(url, headers={"Authorization": f"apikey {key}"})
                if (reply := document.parse(_Status)).status != "error":
                    return document.parse(model)
        except HttpRefusal as refusal:
            raise _refusal(refusal.status, symbol) from None
        raise _refusal(reply.code, symbol)


def _refusal(code: int, symbol: str) -> OnetakeError:
    """In our own words, since the service's may quote the key."""
    if code == 429:
        return TransientError(
            "Twelve Data's credits for the minute are spent. A run takes two for each symbol.",
            retry_after=timedelta(minutes=1),
        )
    if code >= 500:
        return TransientError(f"Twelve Data answered {code}.")
    if code == 401:
        return InputError("Twelve Data refused the key. Check TWELVE_DATA_API_KEY.")
    return InputError(
        f"Twelve Data has no prices for {symbol!r} by that date, or your plan does not cover it "
        f"({code}). Check `series`."
    )


def _words(symbol: str, quote: _Quote) -> dict[str, object]:
    name = _LEGAL_FORM.sub("", shorten(tidy(quote.name), 80)) or symbol
    # London quotes in pence, as GBp.
    unit = "pence" if quote.currency == "GBp" else SIGNS.get(quote.currency, quote.currency[:3])
    return {"name": name, "aliases": (symbol.upper(),), "unit": unit}
