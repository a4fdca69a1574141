"""Reading the text files that users bring."""

import codecs
from pathlib import Path

import chardetng_py
import webencodings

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
    # Firefox's detector. The hint of a western site keeps a lone £ in Windows-1252 from being Ł.
    codec = encoding or chardetng_py.detect(content, allow_utf8=True, tld=b"uk")
    try:
        # As in a browser, a byte order mark overrules the codec.
        known = webencodings.Encoding(codec, codecs.lookup(codec))
        text: str = webencodings.decode(content, known, errors="strict")[0]
    except (UnicodeError, LookupError):
        raise InputError(f"{name}: not a text file, or not in {codec}. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{name}: not a text file. Save it as UTF-8 text.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, *, limit: int) -> str:
    return decode(read_bytes(path, limit=limit), name=str(path))
