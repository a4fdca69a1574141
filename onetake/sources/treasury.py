"""`kind = "treasury"`: the US Treasury's daily par yield curve, which comes as one file a year."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal

from onetake.media.download import HttpRefusal
from onetake.model.errors import OnetakeError
from onetake.model.measure import Measure
from onetake.model.settings import BaseUrl
from onetake.sources.document import built_in, load
from onetake.sources.options import Occasion, Series, SeriesList, Shape, SourceBase, Telling

if TYPE_CHECKING:
    from onetake.model.table import Table

_PATH = (
    "/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv/{year}/all"
    "?type=daily_treasury_yield_curve&field_tdr_date_value={year}&_format=csv"
)
_SHAPE = Shape(
    measure=Measure.YIELD, date_order="mdy", decimal=".", credit="US Department of the Treasury"
)
_BENCHMARKS = tuple(Series(key=key) for key in ("2 Yr", "5 Yr", "10 Yr", "30 Yr"))
_EARLIER_YEARS = 10
_SILENCE_SECONDS = 60
_RECENT = timedelta(days=14)


class TreasurySource(SourceBase, Telling):
    kind: Literal["treasury"]
    series: SeriesList = _BENCHMARKS
    base_url: BaseUrl = "https://home.treasury.gov"

    def gather(self, occasion: Occasion) -> "Table":
        from onetake.sources.reader.grid import Grid
        from onetake.sources.reader.read import read_table

        day, notes = occasion.day, []
        years = range(day.year, day.year - _EARLIER_YEARS - 1, -1)
        records = self._records(day.year, day)
        # The site takes many seconds over each file.
        with ThreadPoolExecutor(_EARLIER_YEARS) as pool:
            earlier = {year: pool.submit(self._records, year, day) for year in years[1:]}
        for year, fetched in earlier.items():
            try:
                records += fetched.result()
            except OnetakeError as error:
                if year >= (day - _RECENT).year:
                    raise
                notes.append(f"Left out: {year} and earlier years. {error}")
                break
        grid = Grid.of_records("The Treasury's data", records)
        table = read_table(grid, _SHAPE, self, occasion, market=True)
        return replace(table, notes=(*table.notes, *notes))

    def _records(self, year: int, day: date) -> list[dict[str, str]]:
        from onetake.sources.reader.formats import open_grid

        may_be_empty = (day - date(year, 1, 1)).days < 5
        with built_in("The US Treasury"):
            try:
                document = load(self.base_url + _PATH.format(year=year), silence=_SILENCE_SECONDS)
            except HttpRefusal as refusal:
                if may_be_empty and refusal.status == 404:
                    return []
                raise
            if may_be_empty and b"\n" not in document.content.strip():
                return []
            grid = open_grid(document, _SHAPE)
        return [dict(zip(grid.headings, row, strict=True)) for row in grid.cells.tolist()]
