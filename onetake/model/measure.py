"""What a table measures, how often, and how its figures are written."""

from enum import StrEnum

from onetake.model.value import Value


class Measure(StrEnum):
    """Decides how a change is told."""

    PRICE = "price"
    """In percent."""
    YIELD = "yield"
    """In basis points."""
    RATE = "rate"
    """From one rate to another, or in points."""
    AMOUNT = "amount"
    """As a difference, in percent or as a multiple. Only amounts have sums and shares."""
    LEVEL = "level"
    """As a difference in its unit, and never in percent."""


class Cadence(StrEnum):
    """The period that one row stands for. Rows may be several periods apart."""

    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


class Format(Value):
    """How a number is written. `onetake.model.locale` writes it in a language."""

    prefix: str = ""
    suffix: str = ""
    """With its space, if it takes one: `%`, ` bp`, ` GWh`."""
    decimals: int = 0
    signed: bool = False
    """A positive number gets a plus."""
    compact: bool = False
    """Millions and above are shortened, as in `297M`."""


class Figure(Value):
    value: float
    format: Format


class Subject(Value):
    """One of the things that a table measures."""

    key: str
    """As the data names it: `USD`."""
    label: str
    """Short, for the screen: `EUR/USD`."""
    name: str
    """As the subject of a sentence: `the euro`, `the 10-year yield`, `Nigeria`."""
    measure: Measure
    format: Format
    against: str = ""
    """For an exchange rate, the currency it is quoted in: `the dollar`."""
    base_sign: str = ""
    """For an exchange rate, the sign of the currency that it prices: `€`."""
    aliases: tuple[str, ...] = ()
    """Other words that mean this subject in a script."""
