"""Names and formats for subjects, which keep "{name} fell 1%[ against {against}]" true."""

import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from onetake.model.measure import Format, Measure, Subject
from onetake.sources.options import Naming, Shape
from onetake.sources.prose import shorten
from onetake.sources.reader import currencies
from onetake.sources.reader.cadence import RECENT_DATES
from onetake.sources.reader.grid import Grid
from onetake.sources.reader.layout import Layout, Track

_UNNAMED = "Price"
_LONGEST_NAME = 80

_PAIR = re.compile(r"([A-Z]{3})[/_ -]?([A-Z]{3})(?:=X)?")
_COINS = {"BTC": "Bitcoin", "ETH": "Ethereum", "SOL": "Solana", "XRP": "XRP", "DOGE": "Dogecoin"}
_COIN = re.compile(rf"({'|'.join(_COINS)})[/_ -]?(USD[TC]?|EUR|GBP)")
# As the Treasury writes it, and as FRED does.
_MATURITY = re.compile(r"(\d+(?:\.\d+)?)[ -]?(mo|months?|yr|years?)|DGS(\d+)(MO)?", re.I)
_YIELD = re.compile(r"(?<![a-z])(?<!high.)yields?$|[(\[]%[)\]]", re.I)
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(?<!russell.)(?<!russell)(19|20)\d\d([-_.]?\d\d){0,2}(?!\d)", re.I
)
_WORD = re.compile(r"\d+[- _](?:year|yr|month)\b|(?:[^\W_]|&)+", re.I)
_FILLER = re.compile(
    r"\d\d?|v\d+|daily|data|export|history|historical|prices?|quotes?|ohlcv?|copy|final|to|d", re.I
)
_SAYS_NOTHING = re.compile(
    r"(obs.?)?values?|count|amount|number|level|total|[ny]|(adj.?)?close", re.I
)
_SCALED = re.compile(r"(.+?) ?(k|mn?|bn?|(?:thousand|million|billion)s?)", re.I)
_SCALES = {"k": " thousand", "t": " thousand", "m": " million", "b": " billion"}
_TAKES_THE = re.compile(
    r"United (States|Kingdom|Arab Emirates)( of America)?|Netherlands|Philippines|Bahamas|Gambia|"
    r"Maldives|European Union|USA?|UK|UAE|EU|[\w ]+ (Republic|Islands)"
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
_INDEX_SIGNS = {"FTSE 100": "£", "DAX": "€", "Nikkei": "¥", "VIX": ""}


@dataclass(frozen=True)
class _Words:
    label: str
    name: str
    against: str = ""
    base_sign: str = ""
    aliases: tuple[str, ...] = ()
    unit: str = ""
    is_yield: bool = False
    is_exchange_rate: bool = False


class Namer:
    """The owner's words win over those worked out from the data."""

    def __init__(self, shape: Shape, grid: Grid, layout: Layout, *, is_single: bool) -> None:
        self._shape, self._grid, self._layout, self._is_single = shape, grid, layout, is_single
        self._is_market = shape.is_market
        # With `by`, a subject has its own name, and `name` says what is measured of it.
        self._names_subject = is_single and (self._is_market or layout.by is None)
        self._with_own_decimals: set[str] = set()

    def measure(self, track: Track, given: Naming, unit: str) -> Measure:
        if measure := given.kind or self._shape.measure:
            return measure
        names = [self._grid.headings[track.column], track.key, given.name or ""]
        names += [self._shape.name or ""] * self._is_single
        names += [subject_of(self._grid.title)] * track.is_whole
        is_yield = (
            "%" in (given.unit, self._shape.unit, unit)
            or any(map(_YIELD.search, names))
            or self._words(track).is_yield
        )
        return Measure.YIELD if is_yield else Measure.PRICE

    def subject(
        self,
        track: Track,
        given: Naming,
        unit: str,
        numbers: NDArray[np.float64],
        places: NDArray[np.int8],
    ) -> Subject:
        shape, words, measure = self._shape, self._words(track), self.measure(track, given, unit)
        name = given.name or (shape.name if self._names_subject else None)
        if not given.name and track.is_whole and self._is_market:
            # Its words already come from `name`: "S&P 500" gives "the S&P 500".
            name = None
        # Half of a pair under another name would be false: "the dollar fell against the dollar".
        is_renamed = words.is_exchange_rate and name not in (None, words.name)
        label = _without_article(name) if name and not words.is_exchange_rate else words.label

        in_percent = "%" if measure in (Measure.YIELD, Measure.RATE) else ""
        unit = next(
            each
            for each in (given.unit, shape.unit, unit or in_percent or words.unit)
            if each is not None
        )
        prefix, suffix = _affixes(unit)
        recent = np.flatnonzero(~np.isnan(numbers))[-RECENT_DATES:]
        decimals = shape.decimals if given.decimals is None else given.decimals
        if decimals is None:
            most = _most_decimals(numbers[recent], measure, is_rate=words.is_exchange_rate)
            decimals = _decimals(numbers[recent], places[recent], most)
            if decimals == 1 and prefix and not suffix:
                decimals = 2  # $1.50, not $1.5.
        if given.decimals is not None or given.unit is not None or given.kind:
            self._with_own_decimals.add(track.key)
        return Subject(
            key=track.key,
            label=given.label or label,
            name=name or (words.name if words.is_exchange_rate else given.label or words.name),
            measure=measure,
            format=Format(
                prefix=prefix,
                suffix=suffix,
                decimals=decimals,
                compact=measure is Measure.AMOUNT,
            ),
            against=given.against or ("" if is_renamed else words.against),
            base_sign="" if is_renamed else words.base_sign,
            aliases=words.aliases + given.aliases,
        )

    def in_common(self, subjects: tuple[Subject, ...]) -> tuple[Subject, ...]:
        """Subjects of one column are shown to the same places, except prices."""
        alike = [each for each in subjects if each.key not in self._with_own_decimals]
        if self._is_market or self._layout.by is None or not alike:
            return subjects
        decimals = {"decimals": int(np.median([each.format.decimals for each in alike]) + 0.5)}
        return tuple(
            each
            if each.key in self._with_own_decimals
            else each.model_copy(update={"format": each.format.model_copy(update=decimals)})
            for each in subjects
        )

    def what_is_measured(self, subjects: tuple[Subject, ...]) -> str:
        name = self._shape.name or ""
        if self._names_subject:
            return "" if name == subjects[0].name or self._layout.tracks[0].is_whole else name
        if name or self._is_market or self._layout.by is None:
            return name
        heading = _spaced(self._grid.headings[self._layout.tracks[0].column])
        return "" if _SAYS_NOTHING.fullmatch(heading) else heading

    def _words(self, track: Track) -> _Words:
        key = track.key
        if track.is_whole and self._is_market and self._shape.name:
            key = self._shape.name
        elif track.is_whole and _SAYS_NOTHING.fullmatch(key):
            key = subject_of(self._grid.title, unnamed=_UNNAMED if self._is_market else key)
        if self._is_market and (words := _market_words(key, self._shape.base)):
            return words
        text = _spaced(key)
        takes_the = _TAKES_THE.fullmatch(text)
        return _Words(_without_article(text), f"the {text}" if takes_the else text)


def _affixes(unit: str) -> tuple[str, str]:
    """What goes before a figure and after it: `$` and ` million` for `$m`."""
    sign, scale = scaled.groups() if (scaled := _SCALED.fullmatch(unit)) else (unit, "")
    if sign and unicodedata.category(sign[-1]) == "Sc":
        return sign, _SCALES.get(scale[:1].lower(), "")
    return "", f" {unit}" if unit[:1].isalpha() else unit


def subject_of(file_stem: str, *, unnamed: str = _UNNAMED) -> str:
    """What a file is named after: `gold_prices_2026` is about `Gold`."""
    words = _WORD.findall(_DATE_IN_NAME.sub(" ", file_stem))
    subject = " ".join(word for word in words if not _FILLER.fullmatch(word))
    if not subject.islower():
        return subject or unnamed
    is_ticker = len(subject) <= 4 and subject not in ("gold", "oil", "gas", "corn")
    return subject.upper() if is_ticker and unnamed == _UNNAMED else subject.title()


def _market_words(key: str, base: str | None) -> _Words | None:
    code = key.upper()
    pair = _PAIR.fullmatch(code)
    if base and re.fullmatch("[A-Z]{3}", code):
        return _exchange_rate(base, code)
    if pair and {pair[1], pair[2]} <= currencies.NAMES.keys():
        return _exchange_rate(pair[1], pair[2])
    if coin := _COIN.fullmatch(code):
        unit = currencies.SIGNS.get(coin[2], "")
        return _Words(f"{coin[1]}/{coin[2]}", _COINS[coin[1]], aliases=(coin[1],), unit=unit)
    if code in currencies.NAMES:
        # Nothing says which way round it is quoted, so "the dollar fell" could be false.
        return _Words(code, f"the {code} rate", is_exchange_rate=True)
    if maturity := _MATURITY.fullmatch(key):
        number, unit = maturity[1] or maturity[3], maturity[2] or maturity[4] or "year"
        term = f"{number}-{'month' if unit[0] in 'mM' else 'year'}"
        return _Words(term, f"the {term} yield", aliases=(term.replace("-", " "),), is_yield=True)
    for label, spellings in _INDEXES.items():
        if re.sub(r"^the |[\W_]", "", key.casefold()) in spellings:
            return _Words(label, f"the {label}", base_sign=_INDEX_SIGNS.get(label, "$"))
    if key.endswith(" Yield") and _YIELD.search(key):
        words = re.sub(r"\b(Year|Month|Bond|Yield)\b", lambda word: word[0].lower(), _spaced(key))
        return _Words(_without_article(words), f"the {_without_article(words)}")
    return _Words(key, "the price") if key == _UNNAMED else None


def _exchange_rate(base: str, quoted: str) -> _Words:
    name, against = currencies.spoken(base), currencies.spoken(quoted)
    pair = f"{base}/{quoted}"
    aliases = (pair, base + quoted, f"{_without_article(name)}-{_without_article(against)}")
    base_sign, unit = (currencies.SIGNS.get(code, "") for code in (base, quoted))
    return _Words(pair, name, against, base_sign, aliases, unit, is_exchange_rate=True)


def _spaced(key: str) -> str:
    key = shorten(key, _LONGEST_NAME)
    return " ".join(re.sub(r"[(\[]\W*[)\]]|_", " ", key).split()) or key


def _without_article(name: str) -> str:
    return re.sub("^[Tt]he ", "", name)


def _most_decimals(numbers: NDArray[np.float64], measure: Measure, *, is_rate: bool) -> int:
    size = abs(numbers[-1]) if measure is Measure.PRICE else np.abs(numbers).max()
    magnitude = math.floor(math.log10(size)) if size else 0
    if measure is Measure.YIELD:
        return 3
    if measure is not Measure.PRICE:
        return min(max(2 - magnitude, 2 if magnitude < 3 else 0), 12)
    if is_rate:
        return min(max(min(5, 6 - magnitude), 4 - magnitude, 0), 12)
    return 2 if magnitude > 0 else min(4 - magnitude, 12)


def _decimals(numbers: NDArray[np.float64], places: NDArray[np.int8], most: int) -> int:
    """The decimal places as written, except for noise such as in 2386.129883."""
    return max(
        written if written <= most else len(f"{number:.{most}f}".partition(".")[2].rstrip("0"))
        for number, written in zip(numbers.tolist(), places.tolist(), strict=True)
    )
