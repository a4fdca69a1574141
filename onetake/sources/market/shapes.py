"""Reads a table of any of the three shapes into quotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property

from onetake.model.errors import InputError
from onetake.sources.document import Row, quote
from onetake.sources.market.numbers import Figure, is_gap, marks_shown_by, read_figure
from onetake.sources.market.quotes import Column, Quotes, fold, recent
from onetake.sources.market.table import Table
from onetake.sources.prose import tidy
from onetake.sources.settings import DecimalMark

# Each in order of preference.
_SYMBOL = ("symbol", "ticker", "code", "series", "instrument", "asset", "stock", "currency", "name")
_PRICE = (
    *("close", "closelast", "closeprice", "closingprice", "closing", "last", "lastprice"),
    *("settle", "price", "adjclose", "adjustedclose", "value", "obsvalue", "rate", "yield", "nav"),
)
_BAR = ("open", "high", "low", "volume", "vol", "change", *_PRICE)
_EVIDENCE_ROWS = 500

Cells = Iterable[tuple[date, Row]]


def read_quotes(table: Table, day: date, *, decimal: DecimalMark | None, subject: str) -> Quotes:
    """`subject` is the key for a table of one instrument, which does not name it."""
    dates = recent((when for when, _ in table.rows), day)
    rows = [(when, row) for when, row in table.rows if dates and dates[0] <= when <= day]
    reader = _Reader(table, decimal)
    return Quotes(table.name, dates, list(_columns(table, rows, reader, subject)))


def _columns(table: Table, rows: Cells, reader: "_Reader", subject: str) -> Iterator[Column]:
    _refuse_twin_headings(table)
    # Close (AAPL) beside Close (MSFT) are two series, and neither is the close.
    counts = Counter(map(_plain, table.headings.values()))
    plain = {_plain(text): i for i, text in table.headings.items() if counts[_plain(text)] == 1}
    numeric = [index for index in table.headings if reader.holds_figures(index)]
    price = next((plain[word] for word in _PRICE if word in plain), None)
    symbol = _symbol_column(table, plain, numeric)
    if symbol is not None and price is None and len(numeric) == 1:
        price = numeric[0]
    only_bars = set(numeric) <= {plain.get(word) for word in _BAR}

    if symbol is not None and price is not None:
        groups = defaultdict(list)
        for when, row in rows:
            if not row.cell(symbol):
                raise InputError(f"{table.name}, line {row.line}: no symbol. Fill it in.")
            groups[fold(row.cell(symbol))].append((when, row))
        for group in groups.values():
            yield reader.column(tidy(max(group)[1].cell(symbol)), price, group)
    elif price is not None and (only_bars or "close" in plain or {"high", "low"} <= plain.keys()):
        column = reader.column(subject, price, rows)
        column.heading = table.headings[price]
        yield column
    elif {"open", "high", "low"} <= plain.keys():
        raise InputError(f"{table.name}: open, high and low, but no close. Add a Close column.")
    else:
        for index, heading in table.headings.items():
            if index in numeric or all(is_gap(row.cell(index)) for _, row in rows):
                yield reader.column(heading, index, rows)


def _plain(heading: str) -> str:
    """`Close (USD)` and `<CLOSE>` are both `close`."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading.casefold())


def _refuse_twin_headings(table: Table) -> None:
    seen = set()
    for heading in table.headings.values():
        if fold(heading) in seen:
            raise InputError(f"{table.name}: two columns are named {quote(heading)}. Rename one.")
        seen.add(fold(heading))


def _symbol_column(table: Table, plain: dict[str, int], numeric: list[int]) -> int | None:
    def tells_rows_apart(index: int) -> bool:
        pairs = {(when, row.cell(index)) for when, row in table.rows}
        return len(pairs) > len({when for when, _ in pairs})

    named = [plain[word] for word in _SYMBOL if word in plain]
    words = [index for index in table.headings if index not in numeric]
    # A constant Currency column describes the one instrument, where a Symbol column names it.
    naming = [index for index in named if index != plain.get("currency") and index in words]
    return next(filter(tells_rows_apart, named + words), naming[0] if naming else None)


class _Reader:
    def __init__(self, table: Table, decimal: DecimalMark | None) -> None:
        self._table = table
        self._decimal = decimal
        step = len(table.rows) // _EVIDENCE_ROWS + 1
        self._sample = [row for _, row in table.rows[::step]]

    def holds_figures(self, index: int) -> bool:
        cells = [cell for row in self._sample if not is_gap(cell := row.cell(index))]
        return bool(cells) and 2 * sum(bool(read_figure(cell)) for cell in cells) >= len(cells)

    def column(self, key: str, index: int, rows: Cells) -> Column:
        column = Column(key)
        for when, row in rows:
            if is_gap(text := row.cell(index)):
                continue
            if problem := self._add(column, when, read_figure(text), index):
                column.problem = f"{self._table.name}, line {row.line}: {quote(text)} {problem}"
                break
        return column

    def _add(self, column: Column, when: date, figure: Figure | None, index: int) -> str | None:
        if not figure:
            return f"is not a number. Correct {column.key}, or leave the cell empty."
        value = self._value(figure, index)
        if value is None and self._decimal:
            return f'does not fit decimal = "{self._decimal}". Correct one of them.'
        if value is None:
            choices = " or ".join(f"{each:f}" for each in figure.readings.values())
            return f'could be {choices}. Set decimal = "." or "," in the source.'
        if column.values.setdefault(when, value) != value:
            return f"is a second value for {when}. Keep one row a day, or one for each symbol."
        column.unit = column.unit or figure.unit
        if figure.unit not in ("", column.unit):
            return f"is not in {column.unit}, as the rest of {column.key} is. Use one unit."
        return None

    def _value(self, figure: Figure, index: int) -> Decimal | None:
        if self._decimal:
            return figure.readings.get(self._decimal)
        if len(values := set(figure.readings.values())) == 1:
            return values.pop()
        marks = self._marks[index] or set().union(*self._marks.values())
        # In comma-separated values 1.234 is a fraction by convention. "1,234" has none.
        if not marks and self._table.separator == "," and abs(figure.readings["."]) < 1000:
            return figure.readings["."]
        return figure.readings[next(iter(marks))] if len(marks) == 1 else None

    @cached_property
    def _marks(self) -> dict[int, set[DecimalMark]]:
        return {
            index: {mark for row in self._sample for mark in marks_shown_by(row.cell(index))}
            for index in self._table.headings
        }
