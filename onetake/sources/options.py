"""Settings that several kinds of source share."""

import codecs
from abc import abstractmethod
from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    model_validator,
)

from onetake.model.facts import Facts, SourceHistory
from onetake.model.measure import Measure
from onetake.model.settings import PositiveDuration, Section

if TYPE_CHECKING:
    from onetake.model.table import Table

MAX_TEXT = 2000
MAX_SERIES = 100


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise ValueError('give an encoding such as "utf-8" or "windows-1251"') from None
    return codecs.lookup(name).name


def one_or_more(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


Words = Annotated[str, Field(min_length=1, max_length=80)]
Line = Annotated[str, Field(max_length=200)]
Prose = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
Heading = Annotated[str, Field(min_length=1, max_length=200)]
Headings = Annotated[tuple[Heading, ...], BeforeValidator(one_or_more), Field(min_length=1)]
Unit = Annotated[str, Field(max_length=20)]
Decimals = Annotated[int, Field(ge=0, le=12)]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
Encoding = Annotated[str, AfterValidator(_known_encoding)]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]


@dataclass(frozen=True)
class Occasion:
    """What a source is asked for."""

    day: date
    history: SourceHistory
    timezone: tzinfo = UTC
    language: str = "en"
    """The pipeline's. It hints at a file's encoding."""


class SourceBase(Section):
    """A kind of source. Loading the configuration imports every kind, so each one imports what is
    slow to load inside `gather`."""

    @abstractmethod
    def gather(self, occasion: Occasion) -> "Table | Facts": ...

    def require_one(self, *names: str) -> None:
        if sum(getattr(self, name) is not None for name in names) != 1:
            raise ValueError(f"give exactly one of {', '.join(names[:-1])} and {names[-1]}")


class Naming(Section):
    """The owner's words for a subject. What is left unset is worked out from the data."""

    label: Words | None = None
    name: Words | None = None
    against: Words | None = None
    aliases: tuple[Words, ...] = ()
    kind: Measure | None = None
    unit: Unit | None = None
    decimals: Decimals | None = None


class Series(Naming):
    key: Words


def _text_is(field: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {field: value} if isinstance(value, str | int) else value)


SeriesList = Annotated[
    tuple[Annotated[Series, _text_is("key")], ...],
    BeforeValidator(one_or_more),
    Field(max_length=MAX_SERIES),
]


class Telling(Section):
    """What to tell of a table, wherever it comes from."""

    series: SeriesList = ()
    """The only subjects to keep."""
    names: dict[Heading, Annotated[Naming, _text_is("name")]] = {}
    """Words for some subjects, which leaves the others in."""
    period: Literal["week", "month", "quarter", "year"] | None = None
    tell: Literal["latest", "history"] = "latest"
    max_age: PositiveDuration | None = None
    high: Words | None = None
    low: Words | None = None
    better: Literal["higher", "lower"] | None = None

    @model_validator(mode="after")
    def _history_has_no_latest(self) -> Self:
        if self.tell == "history" and (self.period or self.max_age):
            raise ValueError('period and max_age do not go with tell = "history"')
        return self


class Shape(Section):
    """What a table's columns hold."""

    date: Headings | None = None
    by: Heading | None = None
    value: Headings | None = None
    where: dict[Heading, Headings] = {}
    measure: Measure | None = None
    """None is for market data: each series is a price or a yield, as its name or unit shows."""
    unit: Unit | None = None
    decimals: Decimals | None = None
    name: Words | None = None
    base: Currency | None = None
    """The currency of which each currency column prices one unit."""
    credit: Line | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None

    @property
    def is_market(self) -> bool:
        return self.measure in (None, Measure.PRICE, Measure.YIELD)

    @model_validator(mode="after")
    def _one_kind_of_subject(self) -> Self:
        if self.by and self.value and len(self.value) > 1:
            raise ValueError("with by, give one value column; or choose one subject with where")
        return self
