"""Opens delimited text, JSON or a spreadsheet as a grid."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, islice
from typing import Any

import numpy as np

from onetake.media.files import MEGABYTE
from onetake.model.errors import InputError
from onetake.sources.document import SEPARATORS, Document, Row, raw_rows, trimmed
from onetake.sources.options import Shape
from onetake.sources.reader.grid import MAX_CELLS, MAX_ROWS, Grid, listed, text_of, too_large
from onetake.sources.reader.header import Header, find_header
from onetake.sources.reader.workbook import hides_percentages, is_workbook, read_sheets

MAX_BYTES = 200 * MEGABYTE
MAX_JSON = 100 * MEGABYTE
_HEADER_WITHIN = 50
_JSON = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')
_BETWEEN_LINES = re.compile(r"(?<=})(?=[ \t]*\n\s*{)")
_JSON_DEPTH = 4

Numbered = Iterable[tuple[int, Sequence[Any]]]


def open_grid(document: Document, shape: Shape, *, sheet: str | None = None) -> Grid:
    """The format is known by the content, since an address need not name it."""
    if is_workbook(document.content):
        return replace(_from_workbook(document, shape, sheet), title=document.title)
    if sheet:
        raise InputError(f"{document.name}: not a spreadsheet. Remove `sheet` from the source.")
    text, guess = document.decoded()
    is_json = _JSON.match(text) or document.name.lower().endswith(".json")
    grid = (_from_json if is_json else _from_text)(document.name, text, shape)
    return replace(grid, title=document.title, guessed_encoding=guess)


def _header_of(rows: Numbered, shape: Shape) -> Header:
    texts = (Row(line, trimmed(map(text_of, cells))) for line, cells in rows)
    return find_header(list(islice((row for row in texts if row.cells), _HEADER_WITHIN)), shape)


def _under(header: Header, name: str, rows: Numbered, separator: str = "") -> Grid:
    below = dropwhile(lambda row: row[0] <= header.line, rows if header.headings else ())
    grid = Grid.of_rows(name, header.headings, below, separator=separator)
    if not len(grid.cells):
        raise InputError(
            f"{name}: no table found. It needs a header such as Date,Close and, under it, "
            "a row for each date such as 2026-11-23,101.5."
        )
    return _upright(grid, header.dated) if header.dated else replace(grid, levels=header.levels)


def _upright(grid: Grid, dated: Sequence[int]) -> Grid:
    """Turns a column for each date into the two columns `date` and `value`."""
    others = [column for column in range(len(grid.headings)) if column not in dated]
    rows = (
        (line, [*(cells[each] for each in others), grid.headings[column], cells[column]])
        for line, cells in zip(grid.lines.tolist(), map(np.ndarray.tolist, grid.cells), strict=True)
        for column in dated
    )
    headings = [*(grid.headings[each] or "name" for each in others), "date", "value"]
    upright = Grid.of_rows(grid.name, headings, rows, separator=grid.separator)
    upright.typed[:, -1] = grid.typed[:, dated].ravel()
    # A row with too many cells stays too wide.
    extra = np.repeat(grid.widths - len(grid.headings), len(dated))
    return replace(upright, widths=upright.widths + extra)


def _from_text(name: str, text: str, shape: Shape) -> Grid:
    content, headers = text.encode(errors="replace"), {}
    if content.count(b"\n") > 2 * MAX_ROWS or max(map(text.count, SEPARATORS)) > MAX_CELLS:
        raise too_large(name)
    for separator in SEPARATORS:
        headers[separator] = _header_of(raw_rows(content, separator, name=name), shape)
        if headers[separator].over_data:
            break
    else:
        separator = max(headers, key=lambda each: len(headers[each].headings))
    return _under(headers[separator], name, raw_rows(content, separator, name=name), separator)


def _from_workbook(document: Document, shape: Shape, wanted: str | None) -> Grid:
    if document.encoding:
        raise InputError(f"{document.name}: a spreadsheet needs no `encoding`. Remove it.")
    sheets = read_sheets(document, wanted)
    headers = {name: _header_of(enumerate(rows, 1), shape) for name, rows in sheets.items()}
    names = [name for name in sheets if headers[name].over_data]
    names = names or [name for name in sheets if headers[name].headings] or list(sheets)[:1]
    if len(names) > 1:
        raise InputError(
            f"{document.name}: several sheets hold tables. Set `sheet` to one of: {listed(names)}."
        )
    (name,) = names
    grid = _under(headers[name], f"{document.name}, sheet {name}", enumerate(sheets[name], 1))
    return replace(grid, hides_percentages=hides_percentages(document.content))


def _from_json(name: str, text: str, shape: Shape) -> Grid:
    if len(text) > MAX_JSON:
        raise InputError(f"{name}: over the limit of {MAX_JSON // MEGABYTE} MB of JSON. Use CSV.")
    if text.count("{") + text.count("[") > 2 * MAX_ROWS or text.count(",") > MAX_CELLS:
        raise too_large(name)
    try:
        value = _json_value(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: malformed JSON ({error.msg}). Correct it."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"{name}: JSON nested too deeply, or a huge number. Correct it.") from None
    found = list(_lists_of_rows(value, _JSON_DEPTH))
    if len(found) != 1:
        raise InputError(
            f"{name}: JSON with {len(found)} lists of records. Give one, such as "
            '[{"date": "2026-11-23", "value": 101.5}].'
        )
    (rows,) = found
    if isinstance(rows[0], list):
        return _under(_header_of(enumerate(rows, 1), shape), name, enumerate(rows, 1))
    return Grid.of_records(name, [_flat(record, _JSON_DEPTH) for record in rows])


def _json_value(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        # JSON Lines has a record on each line. No string holds a line break, so this splits none.
        lines, count = _BETWEEN_LINES.subn(",", text)
        if not count:
            raise
    return json.loads(f"[{lines}]")


def _lists_of_rows(value: Any, depth: int) -> Iterator[list[Any]]:
    """Services wrap their records, as in `{"data": [...]}`."""
    if isinstance(value, list) and set(map(type, value)) in ({dict}, {list}):
        yield value
    elif depth and isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _lists_of_rows(inner, depth - 1)


def _flat(record: dict[str, Any], depth: int) -> dict[str, Any]:
    """`{"country": {"name": …}}` gives the column `country.name`. Lists are left out."""
    if {dict, list}.isdisjoint(map(type, record.values())):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth:
            flat |= {f"{key}.{inner}": cell for inner, cell in _flat(value, depth - 1).items()}
        elif not isinstance(value, dict | list):
            flat[key] = value
    return flat
