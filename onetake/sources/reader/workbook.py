"""The cells of an Excel or OpenDocument workbook."""

import io
from typing import Any

from onetake.model.errors import InputError
from onetake.sources.document import Document


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(document: Document) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(document.content))
        return {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError:
        raise InputError(
            f"{document.name}: not a spreadsheet that can be read. Save it as .xlsx or CSV."
        ) from None
