"""The `source` of a pipeline."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from onetake.config.base import LocalPath, SecretUrl, Section

MAX_SERIES = 12

Words = Annotated[str, Field(min_length=1, max_length=80)]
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
    series: tuple[_KeyOrTable, ...] = Field(default=(), max_length=MAX_SERIES)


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


SourceSection = PricesSource
