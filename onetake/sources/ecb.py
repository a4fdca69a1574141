"""`kind = "ecb"`: the European Central Bank's reference rates, as Frankfurter serves them."""

from datetime import date
from typing import TYPE_CHECKING, Literal

from onetake.model.errors import InputError
from onetake.model.settings import BaseUrl
from onetake.model.value import Value
from onetake.sources.document import built_in, load
from onetake.sources.options import Currency, Occasion, Shape, SourceBase, Telling

if TYPE_CHECKING:
    from onetake.model.table import Table

CREDIT = "European Central Bank"
_FIRST_DAY = date(1999, 1, 4)


class _Reply(Value):
    base: str
    rates: dict[date, dict[str, float | None]]


class EcbSource(SourceBase, Telling):
    kind: Literal["ecb"]
    base: Currency = "EUR"
    base_url: BaseUrl = "https://api.frankfurter.dev"

    def gather(self, occasion: Occasion) -> "Table":
        from onetake.sources.reader.grid import Grid
        from onetake.sources.reader.read import read_table

        # Every currency is fetched, so that a misspelt one is answered with the list.
        span = f"{_FIRST_DAY}..{max(occasion.day, _FIRST_DAY)}"
        with built_in("Frankfurter"):
            document = load(f"{self.base_url}/v1/{span}?base={self.base}")
            reply = document.parse(_Reply)
            if reply.base != self.base:
                raise InputError(f"{document.name}: rates for another base than {self.base}")
        records = [{"Date": day, **rates} for day, rates in reply.rates.items()]
        grid = Grid.of_records("The ECB's data", records)
        return read_table(grid, Shape(base=self.base, credit=CREDIT), self, occasion, market=True)
