"""Reading the files that users bring."""

import codecs
from pathlib import Path
from typing import NamedTuple

import chardetng_py
import webencodings

from onetake.model.errors import InputError

MEGABYTE = 1024 * 1024
PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".mp4", ".m4v", ".mov", ".mkv", ".webm"}
    | {".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv", ".flv", ".ogv", ".3gp"}
)
"""Of the images and clips that are taken from a folder."""


class Decoded(NamedTuple):
    text: str
    """With `\\n` line ends."""
    guess: str | None
    """The encoding, if it was guessed. UTF-8, UTF-16 and a stated encoding are certain."""


def read_bytes(path: Path, *, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB. Shorten it.")
    return content


def decode(content: bytes, *, name: str, language: str, encoding: str | None = None) -> Decoded:
    """Text from what editors and spreadsheets save."""
    # Firefox's detector. Of the Windows encodings for Latin letters, it nearly always takes the
    # country's. With no country, it misreads one Western table in six, and takes £ for Ł.
    codec = encoding or chardetng_py.detect(content, allow_utf8=True, tld=_country_of(language))
    try:
        # As in a browser, Latin-1 means Windows-1252, and a byte order mark overrules the codec.
        known = webencodings.lookup(codec) or webencodings.Encoding(codec, codecs.lookup(codec))
        text, used = webencodings.decode(content, known, errors="strict")
    except (UnicodeError, LookupError):
        raise InputError(f"{name}: not a text file, or not in {codec}. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{name}: not a text file. Save it as UTF-8 text.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, None if encoding or used.name.startswith("utf") else used.name)


def _country_of(language: str) -> bytes:
    """`pl` for Polish. English gives `us`, wherever it is spoken."""
    if (code := language.lower().partition("-")[0]) == "en":
        return b"us"
    from babel.core import get_global  # Slow to load, and the configuration is read as English.

    return str(get_global("likely_subtags").get(code, "US")).rpartition("_")[2].lower().encode()


def read_text(path: Path, *, limit: int, language: str = "en") -> str:
    return decode(read_bytes(path, limit=limit), name=str(path), language=language).text
