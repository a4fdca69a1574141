"""Finds where a long word, such as a German compound, may be divided between two rows."""

import functools
import re
import tempfile
from pathlib import Path

import pyphen

_LONG_WORD = re.compile(r"[^\W\d_]{16,}")
_ADDRESS = re.compile(r"[@#/]|\w\.\w")
"""A hyphen would change it."""
_LEAST_LETTERS = 4
"""On either side of a hyphen."""


def divisions(word: str, language: str) -> list[int]:
    """After the word's own hyphens, and where the language's dictionary allows, if it has one."""
    if _ADDRESS.search(word):
        return []
    places = [found.end() for found in re.finditer(r"[^\W\d_]{2}-(?=[^\W\d_]{2})", word)]
    for part in _LONG_WORD.finditer(word) if language in pyphen.LANGUAGES else ():
        positions = _dictionary(language).positions(part[0])
        # A position with data is one where the spelling would change.
        places += [part.start() + at for at in positions if not at.data]
    return places


@functools.cache
def _dictionary(language: str) -> pyphen.Pyphen:
    patterns = pyphen.LANGUAGES[language].read_bytes()
    if language == "de":
        # The first level finds a compound's parts. Pyphen would mix it with the second, which
        # gives "Durchschnitt-stemperatur".
        patterns = patterns.partition(b"\nNEXTLEVEL")[0]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "hyph.dic")).write_bytes(patterns)
        return pyphen.Pyphen(file, left=_LEAST_LETTERS, right=_LEAST_LETTERS)
