"""How long text takes to say, in any script."""

import unicodedata

WORDS_PER_SECOND = 2.9
_LETTERS_PER_SECOND = 16.5


def usual_seconds(text: str) -> float:
    return sum(map(_letters, text)) / _LETTERS_PER_SECOND


def _letters(character: str) -> int:
    """A digit or a percent sign is a whole word aloud, and a CJK character a syllable."""
    if character.isdigit() or character in "%$€£¥":
        return 6
    return 3 if unicodedata.east_asian_width(character) == "W" else 1
