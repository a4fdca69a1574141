"""Knows the usual columns of market data, so that `prices` needs no settings for them."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from onetake.sources.options import Series, Shape
from onetake.sources.reader.grid import fold
from onetake.sources.reader.layout import Columns, Layout, Track
from onetake.sources.reader.naming import subject_of
from onetake.sources.reader.values import ValueReader

# Each in order of preference.
_SYMBOL = ("symbol", "ticker", "code", "series", "instrument", "asset", "stock", "currency", "name")
_ADJUSTED = ("adjclose", "adjustedclose", "closeadj")
_CLOSE = (
    *("close", "closelast", "closeprice", "closingprice", "closing", "last", "lastprice"),
    *("settle", "price", *_ADJUSTED, "zamkniecie", "schluss", "schlusskurs", "zuletzt", "cloture"),
    *("dernier", "cierre", "ultimo", "chiusura", "fechamento", "закрытие", "終値", "收盘"),
)
_PRICE = (*_CLOSE, "value", "obsvalue", "rate", "yield", "nav")
_BAR = ("open", "high", "low", "volume", "vol", "change", *_PRICE)
_SPLITS = ("splitcoefficient", "splitfactor", "splitratio", "stocksplits", "split")
_NOT_A_PRICE = re.compile(
    r"(.*[ _])?(volume|vol\.?|change|chg|market.?cap)\W*|id|#|no\.?|index|row|year", re.I
)
_SMALLEST_SPLIT = np.log(1.09)


def market_layout(
    columns: Columns, shape: Shape, series: tuple[Series, ...], reader: ValueReader
) -> Layout:
    grid = columns.grid
    if len(columns.value) > 1:
        return columns.wide(columns.value)
    if grid.levels and not (shape.value or shape.by) and (tracks := _under_tickers(columns)):
        return Layout(tracks)
    free = sorted(columns.numeric + columns.empty)
    known = _by_plain_heading({i: grid.headings[i] for i in free + columns.text})
    figures = {word: i for word, i in known.items() if i in free}
    price = columns.value[0] if columns.value else _first(figures, _PRICE)
    symbol = columns.by if columns.by is not None else _symbol_column(columns, known)
    if symbol is not None and price is None and len(columns.numeric) == 1:
        price = columns.numeric[0]
    if symbol is not None and price is not None:
        layout = columns.long(symbol, price)
        return replace(layout, tracks=[_with_splits(each, figures) for each in layout.tracks])
    if symbol is not None and (shape.by or columns.tells_rows_apart(symbol)):
        raise columns.refuse("no column is known to hold the price", "value", columns.numeric)

    named = [i for i in free if fold(grid.headings[i]) in {fold(each.key) for each in series}]
    if not columns.value:
        if len(named) == 1 and _plain(grid.headings[named[0]]) in _PRICE:
            price = named[0]
        elif named:
            return columns.wide(free)
        elif not _is_one_instrument(columns, figures):
            price = None
    if price is not None:
        heading = grid.headings[price]
        key = shape.name or (subject_of(grid.title) if _plain(heading) in _PRICE else heading)
        return Layout([_with_splits(Track(key, price, columns.every_row, is_whole=True), figures)])
    if {"open", "high", "low"} <= known.keys() or _looks_like_bars(columns, reader):
        raise columns.refuse("open, high and low, but no close", "value", columns.numeric)
    if shape.name and len(columns.numeric) > 1:
        cause = "`name` is for one instrument, and several columns could be its price"
        raise columns.refuse(cause, "value", columns.numeric)
    return columns.wide(free)


def is_price(key: str) -> bool:
    return not _NOT_A_PRICE.fullmatch(key)


def _plain(heading: str) -> str:
    """`Close (USD)`, `4. close` and `<CLOSE>` are all `close`."""
    bare = re.sub(r"^\d\. |\([^()]*\)|\[[^\[\]]*\]", "", heading.casefold())
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", bare))


def _by_plain_heading(headings: dict[int, str]) -> dict[str, int]:
    # Close (AAPL) beside Close (MSFT) are two series, and neither is the close.
    counts = Counter(map(_plain, headings.values()))
    return {_plain(text): i for i, text in headings.items() if counts[_plain(text)] == 1}


def _first(known: dict[str, int], words: tuple[str, ...]) -> int | None:
    return next((known[word] for word in words if word in known), None)


def _is_one_instrument(columns: Columns, figures: dict[str, int]) -> bool:
    others = set(columns.numeric) - {figures.get(word) for word in _BAR}
    return (
        _first(figures, _CLOSE) is not None
        or {"high", "low"} <= figures.keys()
        or not any(is_price(columns.grid.headings[each]) for each in others)
    )


def _symbol_column(columns: Columns, known: dict[str, int]) -> int | None:
    named = [known[word] for word in _SYMBOL if word in known]
    # A constant Currency column describes the one instrument, where a Symbol column names it.
    naming = [each for each in named if each != known.get("currency") and each in columns.text]
    return next(filter(columns.tells_rows_apart, named + columns.text), next(iter(naming), None))


def _under_tickers(columns: Columns) -> list[Track]:
    """For a header with the tickers in one row, and Close, High and so on in the other."""
    for kind, ticker in ((0, 1), (1, 0)):
        headings: dict[str, dict[int, str]] = defaultdict(dict)
        for column in sorted(columns.numeric + columns.empty):
            level = columns.grid.levels[column]
            headings[level[ticker]][column] = level[kind]
        tracks = [
            _with_splits(Track(key, price, columns.every_row), known)
            for key, known in zip(headings, map(_by_plain_heading, headings.values()), strict=True)
            if key and (price := _first(known, _PRICE)) is not None
        ]
        if tracks:
            return tracks
    return []


def _looks_like_bars(columns: Columns, reader: ValueReader) -> bool:
    """Whether four columns behave as open, high, low and close, in a language not known here."""
    if not 4 <= len(columns.numeric) <= 8:
        return False
    bars = np.array([reader.read(each).numbers for each in columns.numeric[:5]])
    bars = bars[:, ~np.isnan(bars).any(axis=0)]
    if bars.shape[1] < 2:
        return False
    for four in (bars[:4], bars[-4:]):
        low, one, other, high = four[np.argsort(four.mean(axis=1))]
        is_bounded = ((low <= np.minimum(one, other)) & (np.maximum(one, other) <= high)).all()
        # Four separate prices keep their order from row to row, or else cross the outer two.
        swaps = np.count_nonzero(np.diff(np.sign(one - other)))
        if is_bounded and swaps >= len(low) / 5 and np.median(high - low) < 0.2 * np.median(high):
            return True
    return False


def _with_splits(track: Track, known: dict[str, int]) -> Track:
    close, adjusted = _first(known, _CLOSE), _first(known, _ADJUSTED)
    if adjusted == track.column:
        return track
    return replace(track, close=close, adjusted=adjusted, splits=_first(known, _SPLITS))


def split_ratios(
    closes: NDArray[np.float64], adjusted: NDArray[np.float64], stated: NDArray[np.float64]
) -> NDArray[np.float64]:
    """How many shares each share became on each date, by the adjusted closes or the stated ratios.

    Dividends are too small to count, and a split that the closes already allow for is passed over.
    """
    with np.errstate(all="ignore"):
        moves = np.log(closes[1:] / closes[:-1])
        ratios = np.log(adjusted[1:] / adjusted[:-1]) - moves
        ratios = np.where(np.isfinite(ratios), ratios, np.log(stated[1:]))
        is_split = (np.abs(ratios) > _SMALLEST_SPLIT) & (np.abs(moves + ratios) < np.abs(moves))
    return np.concatenate([[1.0], np.exp(np.where(is_split, ratios, 0))])
