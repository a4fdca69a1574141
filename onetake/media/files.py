"""Reading the text files that users bring."""

from pathlib import Path

import ftfy

from onetake.model.errors import InputError

MEGABYTE = 1024 * 1024


def read_bytes(path: Path, *, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB. Shorten it.")
    return content


def decode(content: bytes, *, name: str, encoding: str | None = None) -> str:
    """Text from what editors and spreadsheets save, with `\\n` line ends."""
    try:
        text = content.decode(encoding) if encoding else ftfy.guess_bytes(content)[0]
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{name}: not a text file. Save it as UTF-8 text.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, *, limit: int) -> str:
    return decode(read_bytes(path, limit=limit), name=str(path))
