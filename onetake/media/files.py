"""Reading the files that users bring."""

import codecs
import re
from itertools import product
from pathlib import Path

import chardetng_py
import webencodings

from onetake.model.errors import InputError

MEGABYTE = 1024 * 1024
PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".mp4", ".m4v", ".mov", ".mkv", ".webm"}
    | {".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv", ".flv", ".ogv", ".3gp"}
)
"""Of the images and clips that are taken from a folder."""
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")


def read_bytes(path: Path, *, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB. Shorten it.")
    return content


def decode(content: bytes, *, name: str, encoding: str | None = None, language: str = "en") -> str:
    """Text from what editors and spreadsheets save, with `\\n` line ends."""
    # Firefox's detector, told where such text is usual. That keeps an English £ from being Ł.
    codec = encoding or chardetng_py.detect(content, allow_utf8=True, tld=_country_of(language))
    try:
        # As in a browser, Latin-1 means Windows-1252, and a byte order mark overrules the codec.
        known = webencodings.lookup(codec) or webencodings.Encoding(codec, codecs.lookup(codec))
        text, used = webencodings.decode(content, known, errors="strict")
    except (UnicodeError, LookupError):
        raise InputError(f"{name}: not a text file, or not in {codec}. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{name}: not a text file. Save it as UTF-8 text.")
    if not encoding and used.name == "windows-1252" and _country_of(language) == b"us":
        _refuse_ambiguous_words(content, name)
    return str(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _country_of(language: str) -> bytes:
    """`pl` for Polish. English gives `us`, wherever it is spoken."""
    if (code := language.lower().partition("-")[0]) == "en":
        return b"us"
    from babel.core import get_global  # Slow to load, and the configuration is read as English.

    return str(get_global("likely_subtags").get(code, "US")).rpartition("_")[2].lower().encode()


def _refuse_ambiguous_words(content: bytes, name: str) -> None:
    """English text may name a Pole or a Turk, so its language does not settle its accents."""
    words = dict.fromkeys(found[0] for found in _WORD.finditer(content) if not found[0].isascii())
    # The detector's guess with no hint, and Turkish, which passes for Icelandic.
    for other, word in product((chardetng_py.detect(content), "windows-1254"), words):
        western, foreign = (word.decode(each, "replace") for each in ("windows-1252", other))
        is_sign = min(word) >= 0x80
        if western != foreign and not is_sign and "\ufffd" not in foreign:
            raise InputError(
                f"{name}: its encoding is unclear, and {western[:40]!r} could be {foreign[:40]!r}. "
                "Save it as UTF-8 or, for a source, set `encoding`."
            )


def read_text(path: Path, *, limit: int) -> str:
    return decode(read_bytes(path, limit=limit), name=str(path))
