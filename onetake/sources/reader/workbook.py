"""The cells of an Excel or OpenDocument workbook."""

import io
import zipfile
from typing import Any

from onetake.media.files import MEGABYTE
from onetake.model.errors import InputError
from onetake.sources.document import Document
from onetake.sources.reader.grid import MAX_CELLS, fold, listed

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_UNPACKED = 500 * MEGABYTE


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(document: Document, wanted: str | None) -> dict[str, list[list[Any]]]:
    """The rows of the sheet with that name, or else of every visible one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    too_large = InputError(
        f"{document.name}: over the limit of {MAX_CELLS:,} cells, counting empty ones, or of "
        f"{MAX_UNPACKED // MEGABYTE} MB unpacked. Delete any cells far from the table."
    )
    sheets, cells = {}, 0
    try:
        if document.content.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(document.content)) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                    raise too_large
        book = CalamineWorkbook.from_filelike(io.BytesIO(document.content))
        for each in book.sheets_metadata:
            is_visible = each.visible == SheetVisibleEnum.Visible
            if fold(each.name) == fold(wanted) if wanted else is_visible:
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                if (cells := cells + (last_row + 1) * (last_column + 1)) > MAX_CELLS:
                    raise too_large
                sheets[each.name] = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(
            f"{document.name}: not a spreadsheet that can be read ({str(error)[:100]}). "
            "Save the table alone as .xlsx or CSV, with no password."
        ) from None
    if not sheets:
        raise InputError(
            f"{document.name}: no such sheet. Set `sheet` to one of: {listed(book.sheet_names)}."
        )
    return sheets
