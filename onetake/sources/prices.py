"""`kind = "prices"`: the owner's market data, whose columns are known by their usual names."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from onetake.sources import ecb
from onetake.sources.options import Occasion
from onetake.sources.table import FileSource

if TYPE_CHECKING:
    from onetake.model.table import Table

# The ECB's history file opens with these, among them currencies that the euro replaced.
_ECB_HEADINGS = {"USD", "JPY", "BGN", "CYP", "CZK", "DKK", "EEK", "GBP", "HUF", "LTL", "LVL", "MTL"}


class PricesSource(FileSource):
    kind: Literal["prices"]

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.require_one("file", "url")
        if not self.is_market:
            raise ValueError(f'measure = "{self.measure}" needs kind = "table"')
        return self

    def gather(self, occasion: Occasion) -> "Table":
        from onetake.sources.reader.read import read_table

        grid, shape = self.open_grid(occasion.language), self
        headings = {heading.upper() for heading in grid.headings}
        if headings >= _ECB_HEADINGS and "EUR" not in headings:
            known = {"base": self.base or "EUR", "credit": self.credit or ecb.CREDIT}
            shape = self.model_copy(update=known)
        return read_table(grid, shape, self, occasion, market=True)
