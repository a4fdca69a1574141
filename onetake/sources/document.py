"""A file or a download, under a name that is safe to show."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, SecretStr, ValidationError

from onetake.media.download import SILENCE_SECONDS, fetch, host_of
from onetake.media.files import MEGABYTE, Decoded, decode, read_bytes
from onetake.model.errors import InputError, TransientError

_SIZE_LIMIT = 20 * MEGABYTE
# The comma is last because files that use another separator often hold commas too.
SEPARATORS = "\t;|,"

_WEB_PAGE = re.compile(rb"\W*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html|head|body)\b", re.I)

Model = TypeVar("Model", bound=BaseModel)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass(frozen=True)
class Document:
    name: str
    content: bytes
    encoding: str | None = None
    language: str = "en"
    title: str = ""
    """A file's name, without its extension."""

    def decoded(self) -> Decoded:
        return decode(self.content, name=self.name, encoding=self.encoding, language=self.language)

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate_json(self.content)
        except ValidationError:
            raise InputError(f"{self.name}: not the JSON that was expected") from None


def load(
    origin: Path | SecretStr | str | None,
    *,
    limit: int = _SIZE_LIMIT,
    encoding: str | None = None,
    language: str = "en",
    headers: Mapping[str, str] | None = None,
    silence: float = SILENCE_SECONDS,
) -> Document:
    assert origin is not None, "the configuration requires a file or an address"
    if isinstance(origin, Path):
        name, title, content = str(origin), origin.stem, read_bytes(origin, limit=limit)
    else:
        url = origin.get_secret_value() if isinstance(origin, SecretStr) else origin
        name, title = host_of(url), ""
        content = fetch(url, limit=limit, headers=headers, silence=silence)
    if content.startswith(b"{\\rtf"):
        raise InputError(f"{name}: rich text (RTF). Save it as plain text.")
    if _WEB_PAGE.match(content[:1000]):
        raise InputError(
            f"{name}: a web page in place of data, as a sign-in or a bot check gives. "
            "Use the address or the export of the data itself."
        )
    return Document(name, content, encoding, language, title)


@contextmanager
def built_in(service: str) -> Iterator[None]:
    """Nonsense from a built-in service is its outage, and not the user's mistake."""
    try:
        yield
    except InputError as error:
        cause = str(error).partition(". ")[0]
        raise TransientError(f"{service} sent no usable data ({cause}). Try again later.") from None


def trimmed(cells: Iterable[str]) -> list[str]:
    """Without the empty cells at the end."""
    texts = [cell.strip() for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def raw_rows(utf8: bytes, separator: str, *, name: str) -> Iterator[tuple[int, list[str]]]:
    """The rows of delimited text, each with its line."""
    # An open quotation mark swallows the rest of the file, this last empty line included.
    lines = chain(io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline="\n"), ["\n"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, last_line = 1, utf8.count(b"\n") + (utf8[-1:] not in b"\n") + 1
    with suppress(csv.Error):
        for cells in reader:
            if reader.line_num == last_line:
                if cells:
                    break
                return
            if cells:
                yield line, cells
            line = reader.line_num + 1
    raise InputError(
        f"{name}, line {line}: a cell does not end. Close its quotation mark, or shorten it."
    )


def quote(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else cell[:40] + "…")
