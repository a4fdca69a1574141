"""A file or a download, under a name that is safe to show."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import SecretStr

from onetake.media.download import fetch, host_of
from onetake.media.files import MEGABYTE, decode, read_bytes
from onetake.model.errors import InputError, TransientError

_SIZE_LIMIT = 10 * MEGABYTE
# The comma is last because files that use another separator often hold commas too.
SEPARATORS = "\t;|,"

_WEB_PAGE = re.compile(rb"\W*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html|head|body)\b", re.I)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass(frozen=True)
class Document:
    name: str
    content: bytes

    def text(self) -> str:
        return decode(self.content, name=self.name)


def load(origin: Path | SecretStr | str | None, *, limit: int = _SIZE_LIMIT) -> Document:
    assert origin is not None, "the configuration requires a file or an address"
    if isinstance(origin, Path):
        document = Document(str(origin), read_bytes(origin, limit=limit))
    else:
        url = origin.get_secret_value() if isinstance(origin, SecretStr) else origin
        document = Document(host_of(url), fetch(url, limit=limit))
    if _WEB_PAGE.match(document.content[:1000]):
        raise InputError(
            f"{document.name}: a web page in place of data, as a sign-in or a bot check gives. "
            "Use the address or the export of the data itself."
        )
    return document


@contextmanager
def built_in(service: str) -> Iterator[None]:
    """Nonsense from a built-in service is its outage, and not the user's mistake."""
    try:
        yield
    except InputError as error:
        cause = str(error).partition(". ")[0]
        raise TransientError(f"{service} sent no usable data ({cause}). Try again later.") from None


def split_rows(text: str, separator: str, *, name: str) -> Iterator[Row]:
    """The rows that hold anything, without their trailing empty cells."""
    # An open quotation mark swallows the rest of the file, this last empty line included.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=True)
    line, last_line = 1, text.count("\n") + 2
    with suppress(csv.Error):
        for raw in reader:
            if reader.line_num == last_line:
                if raw:
                    break
                return
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    raise InputError(
        f"{name}, line {line}: a cell does not end. Close its quotation mark, or shorten it."
    )


def quote(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else cell[:40] + "…")
