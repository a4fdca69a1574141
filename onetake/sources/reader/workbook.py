"""The cells of an Excel or OpenDocument workbook."""

from io import BytesIO
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from onetake.media.files import MEGABYTE
from onetake.model.errors import InputError
from onetake.sources.document import Document
from onetake.sources.reader.grid import MAX_CELLS, fold, listed
from onetake.sources.reader.outline import Outline, has_outline, outline_of

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_UNPACKED = 500 * MEGABYTE


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def hides_percentages(content: bytes) -> bool:
    """The binary formats, .xls and .xlsb, are read without their cells' formats."""
    return not (content.startswith(_ZIP) and has_outline(ZipFile(BytesIO(content))))


def read_sheets(document: Document, wanted: str | None) -> dict[str, list[list[Any]]]:
    """The rows of the sheet with that name, or else of every visible one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    too_large = InputError(
        f"{document.name}: over the limit of {MAX_CELLS:,} cells, counting empty ones, or of "
        f"{MAX_UNPACKED // MEGABYTE} MB unpacked. Delete any cells far from the table."
    )
    sheets, room = {}, MAX_CELLS
    try:
        archive = ZipFile(BytesIO(document.content)) if document.content.startswith(_ZIP) else None
        if archive and sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise too_large
        book = CalamineWorkbook.from_filelike(BytesIO(document.content))
        for each in book.sheets_metadata:
            is_visible = each.visible == SheetVisibleEnum.Visible
            if not (fold(each.name) == fold(wanted) if wanted else is_visible):
                continue
            outline = Outline()
            if archive and has_outline(archive):
                outline = outline_of(archive, each.name)
            # Loading a sheet takes memory for every empty cell up to its last one.
            if outline.rows * outline.columns > room:
                raise too_large
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if (room := room - (last_row + 1) * (last_column + 1)) < 0:
                raise too_large
            sheets[each.name] = _as_shown(sheet.to_python(skip_empty_area=False), outline)
    except (
        CalamineError,
        BadZipFile,
        ExpatError,
        KeyError,
        NotImplementedError,
        ValueError,
    ) as error:
        raise InputError(
            f"{document.name}: not a spreadsheet that can be read ({str(error)[:100]}). "
            "Save the table alone as .xlsx or CSV, with no password."
        ) from None
    if not sheets:
        raise InputError(
            f"{document.name}: no such sheet. Set `sheet` to one of: {listed(book.sheet_names)}."
        )
    return sheets


def _as_shown(rows: list[list[Any]], outline: Outline) -> list[list[Any]]:
    """A cell that is shown as 4.5% holds 0.045."""
    for row, column in outline.percentages:
        if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
            rows[row][column] = f"{rows[row][column] * 100:.10f}".rstrip("0").rstrip(".") + "%"
    return rows
