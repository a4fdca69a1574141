"""What the workbook library does not tell of an .xlsx or .ods sheet: its size before it is
loaded, and which cells are shown as percentages."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from xml.parsers import expat
from zipfile import ZipFile

from onetake.sources.reader.grid import MAX_CELLS

_BOOK, _LINKS, _STYLES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"
_OPEN_DOCUMENT = "content.xml"
_BUILT_IN_PERCENT = ("9", "10")
# A percent sign that is quoted or escaped is only text, and scales nothing.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')

Attributes = dict[str, str]


@dataclass
class Outline:
    rows: int = 0
    columns: int = 0
    percentages: list[tuple[int, int]] = field(default_factory=list)
    """Rows and columns, counted from 0."""


def has_outline(archive: ZipFile) -> bool:
    return not {_BOOK, _OPEN_DOCUMENT}.isdisjoint(archive.namelist())


def outline_of(archive: ZipFile, sheet: str) -> Outline:
    return (_of_xlsx if _BOOK in archive.namelist() else _of_ods)(archive, sheet)


def _of_ods(archive: ZipFile, sheet: str) -> Outline:
    """One element may stand for several equal rows or cells."""
    outline, name, rows, columns = Outline(), "", range(0), range(0)

    def visit(tag: str, attributes: Attributes) -> None:
        nonlocal name, rows, columns
        if tag == "table":
            name, rows = attributes.get("table:name", ""), range(0)
        elif tag == "table-row":
            height = int(attributes.get("table:number-rows-repeated", 1))
            rows, columns = range(rows.stop, rows.stop + height), range(0)
        elif tag.endswith("table-cell") and name == sheet:
            width = int(attributes.get("table:number-columns-repeated", 1))
            columns = range(columns.stop, columns.stop + width)
            if kind := attributes.get("office:value-type"):
                outline.rows, outline.columns = rows.stop, max(outline.columns, columns.stop)
            if kind == "percentage" and outline.rows * outline.columns <= MAX_CELLS:
                outline.percentages += product(rows, columns)

    _walk(archive, _OPEN_DOCUMENT, visit)
    return outline


def _of_xlsx(archive: ZipFile, sheet: str) -> Outline:
    outline, styles = Outline(), _percent_styles(archive)
    row = column = 0
    is_percentage = False

    def visit(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, is_percentage
        if tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag == "c":
            column = _column_number(attributes.get("r", "").rstrip("0123456789")) or column + 1
            is_percentage = attributes.get("s", "0") in styles
        elif tag in ("v", "is"):
            outline.rows, outline.columns = max(outline.rows, row), max(outline.columns, column)
            if is_percentage:
                outline.percentages.append((row - 1, column - 1))

    _walk(archive, _part_of(archive, sheet), visit)
    return outline


@cache
def _column_number(letters: str) -> int:
    """1 for `A`, 27 for `AA`."""
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(reversed(letters.upper())))


def _walk(archive: ZipFile, part: str, visit: Callable[[str, Attributes], None]) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: visit(tag.rpartition(":")[2], attributes)
    with archive.open(part) as content:
        parser.ParseFile(content)


def _elements(archive: ZipFile, part: str) -> list[tuple[str, Attributes]]:
    found: list[tuple[str, Attributes]] = []
    _walk(archive, part, lambda tag, attributes: found.append((tag, attributes)))
    return found


def _part_of(archive: ZipFile, sheet: str) -> str:
    targets = {each.get("Id"): each.get("Target", "") for _, each in _elements(archive, _LINKS)}
    links = {
        each["name"]: link
        for tag, each in _elements(archive, _BOOK)
        for key, link in each.items()
        if tag == "sheet" and key.endswith(":id")
    }
    return "xl/" + targets[links[sheet]].lstrip("/").removeprefix("xl/")


def _percent_styles(archive: ZipFile) -> set[str]:
    """The numbers of the cell styles that show a hundred times the value."""
    formats, styles, is_of_cells = set(_BUILT_IN_PERCENT), list[str | None](), False
    for tag, each in _elements(archive, _STYLES) if _STYLES in archive.namelist() else ():
        if tag in ("cellXfs", "cellStyleXfs", "dxfs"):
            is_of_cells = tag == "cellXfs"
        elif tag == "numFmt" and not styles and "%" in _LITERAL.sub("", each["formatCode"]):
            formats.add(each["numFmtId"])
        elif tag == "xf" and is_of_cells:
            styles.append(each.get("numFmtId"))
    return {str(number) for number, format in enumerate(styles) if format in formats}
