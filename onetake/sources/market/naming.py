"""Words for a series that keep "{name} fell 1%[ against {against}], to {level}" true."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from onetake.model.facts import Point, Series
from onetake.sources.market import currencies
from onetake.sources.market.quotes import Column
from onetake.sources.settings import SeriesSection

UNNAMED = "Price"

_PAIR = re.compile(r"([A-Z]{3})[/_ -]?([A-Z]{3})(?:=X)?")
_MATURITY = re.compile(r"(\d+(?:\.\d+)?)[ -]?(mo|months?|yr|years?)", re.I)
_YIELD = re.compile(r"(?<![a-z])(?<!high.)yield$|[(\[]%[)\]]", re.I)
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(?<!russell.)(?<!russell)(19|20)\d\d([-_.]?\d\d){0,2}(?!\d)", re.I
)
_FILLER = re.compile(
    r"\d\d?|v\d+|daily|data|export|history|historical|prices?|quotes?|ohlcv?|copy|final|to|d", re.I
)
_INDEXES = {
    "S&P 500": ("sp500", "spx", "gspc", "sandp500"),
    "Dow": ("dow", "dji", "djia", "dowjones"),
    "Nasdaq": ("nasdaq", "ixic"),
    "Nasdaq 100": ("nasdaq100", "ndx"),
    "Russell 2000": ("russell2000",),
    "FTSE 100": ("ftse", "ftse100"),
    "DAX": ("dax", "gdaxi"),
    "Nikkei": ("nikkei", "nikkei225", "n225"),
    "VIX": ("vix",),
}


@dataclass(frozen=True)
class Naming:
    label: str
    name: str
    against: str = ""
    aliases: tuple[str, ...] = ()
    kind: Literal["price", "yield"] = "price"
    is_rate: bool = False


def subject_of(file_stem: str) -> str:
    """The instrument that a file is named after: `gold_prices_2026` is about `Gold`."""
    words = re.findall(r"(?:[^\W_]|&)+", _DATE_IN_NAME.sub(" ", file_stem))
    subject = " ".join(word for word in words if not _FILLER.fullmatch(word))
    if not subject.islower():
        return subject or UNNAMED
    is_ticker = len(subject) <= 4 and subject not in ("gold", "oil", "gas", "corn")
    return subject.upper() if is_ticker else subject.title()


def name_column(column: Column, base: str | None) -> Naming:
    key, code = column.key, column.key.upper()
    pair = _PAIR.fullmatch(code)
    if base and re.fullmatch("[A-Z]{3}", code):
        return _exchange_rate(base, code)
    if pair and {pair[1], pair[2]} <= currencies.NAMES.keys():
        return _exchange_rate(pair[1], pair[2])
    if code in currencies.NAMES:
        # Nothing says which way round it is quoted, so "the dollar fell" could be false.
        return Naming(code, f"the {code} rate", is_rate=True)
    if maturity := _MATURITY.fullmatch(key):
        term = f"{maturity[1]}-{'month' if maturity[2][0] in 'mM' else 'year'}"
        return Naming(term, f"the {term} yield", aliases=(term.replace("-", " "),), kind="yield")
    for label, spellings in _INDEXES.items():
        if re.sub(r"^the |[\W_]", "", key.casefold()) in spellings:
            return Naming(label, f"the {label}")
    is_yield = column.unit == "%" or _YIELD.search(column.heading or key)
    words = " ".join(re.sub(r"[(\[]\W*[)\]]|_", " ", key).split()) or key
    name = "the price" if key == UNNAMED else words
    return Naming(_without_article(words), name, kind="yield" if is_yield else "price")


def _exchange_rate(base: str, quoted: str) -> Naming:
    name, against = currencies.spoken(base), currencies.spoken(quoted)
    aliases = (base + quoted, f"{_without_article(name)}-{_without_article(against)}")
    return Naming(f"{base}/{quoted}", name, against, aliases, is_rate=True)


def _without_article(name: str) -> str:
    return re.sub("^[Tt]he ", "", name)


def kind_of(column: Column, wanted: SeriesSection, base: str | None) -> Literal["price", "yield"]:
    return wanted.kind or ("yield" if wanted.unit == "%" else name_column(column, base).kind)


def describe(column: Column, wanted: SeriesSection, base: str | None) -> Series:
    """The user's own words win over those worked out from the data."""
    naming, kind = name_column(column, base), kind_of(column, wanted, base)
    # Half of a pair under another name would be false: "the dollar fell against the dollar".
    against = naming.against if wanted.name in (None, naming.name) else ""
    label = naming.label
    if wanted.name and column.heading:
        label = _without_article(wanted.name)
    unit = wanted.unit if wanted.unit is not None else "%" if kind == "yield" else column.unit
    leads = bool(unit) and unicodedata.category(unit[-1]) == "Sc"
    values = sorted(column.values.items())
    decimals = _decimals([value for _, value in values], kind, is_rate=naming.is_rate)
    return Series(
        key=column.key,
        label=wanted.label or label,
        name=wanted.name or (naming.name if naming.is_rate else wanted.label or naming.name),
        against=wanted.against or against,
        aliases=naming.aliases + wanted.aliases,
        kind=kind,
        prefix=unit if leads else "",
        suffix="" if leads else f" {unit}" if unit[:1].isalpha() else unit,
        decimals=decimals if wanted.decimals is None else wanted.decimals,
        history=tuple(Point(date=when, value=float(value)) for when, value in values),
    )


def _decimals(values: list[Decimal], kind: str, *, is_rate: bool) -> int:
    """As published, short of the noise in exports such as 2386.129883."""
    magnitude = values[-1].adjusted()
    if kind == "yield":
        most = 3
    elif is_rate:
        most = max(min(5, 6 - magnitude), 4 - magnitude, 0)
    else:
        most = 2 if magnitude > 0 else min(4 - magnitude, 12)

    def places(value: Decimal) -> int:
        written = f"{value:f}".partition(".")[2]
        return len(
            written if len(written) <= most else f"{value:.{most}f}".partition(".")[2].rstrip("0")
        )

    return max(map(places, values))
