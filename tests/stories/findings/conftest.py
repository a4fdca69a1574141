import datetime as dt

import pytest

from onetake.model.facts import SourceHistory
from onetake.sources.prices import PricesSource
from onetake.sources.registry import open_source


@pytest.fixture(scope="session")
def sp500(shared):
    source = PricesSource(kind="prices", file=str(shared / "data/sp500-2000.csv"))
    return open_source(source).gather(dt.date(2020, 4, 17), SourceHistory())
