"""Tidying and recognising text."""

import hashlib
import re
import unicodedata

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff]"
)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    return (cut.rpartition(" ")[0] or cut) + "…"


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())


def fingerprint(text: str) -> str:
    """The same whatever the letter case, spacing and punctuation."""
    return hashlib.sha256("".join(words_of(text)).encode()).hexdigest()[:12]
