"""The `source` of a pipeline: every kind there is."""

from typing import Annotated

from pydantic import Field

from onetake.sources.coins import CoinsSource
from onetake.sources.custom import PythonSource
from onetake.sources.ecb import EcbSource
from onetake.sources.prices import PricesSource
from onetake.sources.promo import PromoSource
from onetake.sources.stocks import StocksSource
from onetake.sources.table import TableSource
from onetake.sources.tips import TipsSource
from onetake.sources.treasury import TreasurySource
from onetake.sources.trending import TrendingSource

SourceSection = Annotated[
    TableSource
    | PricesSource
    | EcbSource
    | TreasurySource
    | CoinsSource
    | StocksSource
    | TipsSource
    | TrendingSource
    | PromoSource
    | PythonSource,
    Field(discriminator="kind"),
]
