"""The `source` of a pipeline."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from onetake.model.settings import BaseUrl, LocalPath, PositiveDuration, SecretUrl, Section

_MAX_SERIES = 12
MAX_TEXT = 2000
MAX_MEDIA = 20

Words = Annotated[str, Field(min_length=1, max_length=80)]
Line = Annotated[str, Field(max_length=200)]
Prose = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]


def _require_one(section: Section, *names: str) -> None:
    if sum(getattr(section, name) is not None for name in names) != 1:
        raise ValueError(f"give exactly one of {', '.join(names[:-1])} and {names[-1]}")


class SeriesSection(Section):
    """A series to show. What is left unset is worked out from the data."""

    key: Words
    label: Words | None = None
    name: Words | None = None
    against: Words | None = None
    aliases: tuple[Words, ...] = ()
    kind: Literal["price", "yield"] | None = None
    unit: Annotated[str, Field(max_length=20)] | None = None
    decimals: Annotated[int, Field(ge=0, le=12)] | None = None


_KeyOrTable = Annotated[
    SeriesSection,
    BeforeValidator(lambda value: {"key": value} if isinstance(value, str | int) else value),
]


class MarketSection(Section):
    series: tuple[_KeyOrTable, ...] = Field(default=(), max_length=_MAX_SERIES)


class PricesSource(MarketSection):
    kind: Literal["prices"]
    file: LocalPath | None = None
    url: SecretUrl | None = None
    name: Words | None = None
    """What a file of one instrument is about."""
    base: Currency | None = None
    """The currency of which each column prices one unit."""
    credit: Words | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        _require_one(self, "file", "url")
        return self


class EcbSource(MarketSection):
    kind: Literal["ecb"]
    base: Currency = "EUR"
    base_url: BaseUrl = "https://api.frankfurter.dev"


class TreasurySource(MarketSection):
    kind: Literal["treasury"]
    base_url: BaseUrl = "https://home.treasury.gov"


class TipsSource(Section):
    kind: Literal["tips"]
    file: LocalPath | None = None
    topic: Prose | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        _require_one(self, "file", "topic")
        return self


class TrendingSource(Section):
    kind: Literal["trending"]
    feed: Literal["google-trends", "hacker-news"] | None = None
    url: SecretUrl | None = None
    file: LocalPath | None = None
    geo: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2}(-\w+)?$", to_upper=True)] = "US"
    base_url: BaseUrl | None = None
    max_age: PositiveDuration = timedelta(days=2)
    avoid: tuple[Words, ...] = ()

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        _require_one(self, "feed", "url", "file")
        if self.base_url and not self.feed:
            raise ValueError("base_url goes with feed; for your own feed, url is enough")
        return self


class PromoSource(Section):
    kind: Literal["promo"]
    brief: Prose
    headline: Line = ""
    media: tuple[LocalPath, ...] = Field(default=(), max_length=MAX_MEDIA)
    call_to_action: Line = ""
    link: Line = ""


def _file_or_module(function: object) -> object:
    if not isinstance(function, str):
        return function
    place, _, name = function.strip().rpartition(":")
    if name.isidentifier() and place.endswith(".py"):
        return {"file": Path(place), "name": name}
    if name.isidentifier() and all(map(str.isidentifier, place.split("."))):
        return {"module": place, "name": name}
    raise ValueError('give "file.py:function" or "package.module:function"')


class Function(Section):
    name: str
    file: LocalPath | None = None
    module: str = ""


class PythonSource(MarketSection):
    kind: Literal["python"]
    function: Annotated[Function, BeforeValidator(_file_or_module)]


SourceSection = Annotated[
    PricesSource
    | EcbSource
    | TreasurySource
    | TipsSource
    | TrendingSource
    | PromoSource
    | PythonSource,
    Field(discriminator="kind"),
]
