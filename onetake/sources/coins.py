"""`kind = "coins"`: daily closes of cryptocurrencies, from CoinGecko under the owner's key."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Literal, Self
from urllib.parse import quote, urlencode

from pydantic import Field, RootModel, model_validator

from onetake.media.download import HttpRefusal
from onetake.model.errors import InputError
from onetake.model.measure import Measure
from onetake.model.settings import BaseUrl
from onetake.model.value import Value
from onetake.sources.document import Model, built_in, load
from onetake.sources.keyed import ApiKey, key_of, with_defaults
from onetake.sources.options import (
    Currency,
    Occasion,
    Series,
    SeriesList,
    Shape,
    SourceBase,
    Telling,
)
from onetake.sources.prose import shorten, tidy
from onetake.sources.reader.currencies import SIGNS

if TYPE_CHECKING:
    from onetake.model.table import Table

_PLANS = {
    "paid": ("https://pro-api.coingecko.com", "x-cg-pro-api-key"),
    "demo": ("https://api.coingecko.com", "x-cg-demo-api-key"),
}
_DAY_MILLISECONDS = 86_400_000


class _Coin(Value):
    id: str
    symbol: str
    name: str


class _Coins(RootModel[list[_Coin]]):
    pass


class _Chart(Value):
    prices: list[tuple[Annotated[int, Field(ge=0, lt=10**13)], float | None]]


class CoinsSource(SourceBase, Telling):
    kind: Literal["coins"]
    series: SeriesList = Field(
        default=(Series(key="bitcoin"), Series(key="ethereum")), min_length=1
    )
    currency: Currency = "USD"
    api_key: ApiKey | None = None
    plan: Literal["paid", "demo"] = "paid"
    years: Annotated[int, Field(ge=1, le=20)] | None = None
    """Of history. The default is what the cheapest paid plan gives, or the demo plan."""
    base_url: BaseUrl | None = None

    @model_validator(mode="after")
    def _within_the_plan(self) -> Self:
        if self.plan == "demo" and (self.years or 1) > 1:
            raise ValueError("the demo plan has one year of history; remove years")
        return self

    def gather(self, occasion: Occasion) -> "Table":
        from onetake.sources.reader.grid import Grid
        from onetake.sources.reader.read import read_table

        ids = list(dict.fromkeys(each.key.lower() for each in self.series))
        coins = {coin.id: coin for coin in self._get(_Coins, "markets", ids=",".join(ids)).root}
        if unknown := [each for each in ids if each not in coins]:
            raise InputError(
                f"CoinGecko has no coin with the ID {unknown[0]!r}. In `series`, give the API ID "
                'from the coin\'s page, such as "bitcoin".'
            )
        days = 365 * (self.years or (1 if self.plan == "demo" else 2))
        rows = []
        for coin in ids:
            path = f"{quote(coin, safe='')}/market_chart"
            for time, price in self._get(_Chart, path, days=days, interval="daily").prices:
                # The price at midnight UTC closes the day before. The last point is the live price.
                if time % _DAY_MILLISECONDS == 0:
                    day = datetime.fromtimestamp(time // 1000, UTC).date() - timedelta(days=1)
                    rows.append((day, coin, price))
        grid = Grid.of_prices("CoinGecko's data", rows)
        shape = Shape(
            by="symbol",
            measure=Measure.PRICE,
            unit=SIGNS.get(self.currency, self.currency),
            credit="Data provided by CoinGecko",
        )
        words = {each.key: _words(coins[each.key.lower()]) for each in self.series}
        table = read_table(grid, shape, with_defaults(self, words), occasion, market=True)
        return replace(table, link="https://www.coingecko.com")

    def _get(self, model: type[Model], path: str, **query: object) -> Model:
        host, header = _PLANS[self.plan]
        key = key_of(self.api_key, service="CoinGecko", variable="COINGECKO_API_KEY")
        query = {"vs_currency": self.currency.lower(), **query}
        url = f"{self.base_url or host}/api/v3/coins/{path}?{urlencode(query)}"
        try:
            with built_in("CoinGecko"):
                return load(url, headers={header: key}).parse(model)
        except HttpRefusal as refusal:
            raise InputError(
                f"CoinGecko answered {refusal.status}. Check the key, that it is for "
                f'plan = "{self.plan}", and that the plan covers `years` and `currency`.'
            ) from None


def _words(coin: _Coin) -> dict[str, object]:
    name, symbol = (shorten(tidy(text), 80) or coin.id for text in (coin.name, coin.symbol.upper()))
    return {"name": name, "aliases": (symbol,)}
