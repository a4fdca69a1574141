"""What to say for each written word."""

import re
import unicodedata
from collections.abc import Sequence

from onetake.model.errors import UnfitScript
from onetake.studio.voice import english

MAX_CHARACTERS = 10_000
MAX_WORD = 300

_TYPOGRAPHY = str.maketrans(
    {"−": "-", "‑": "-", "’": "'", "℃": "°C", "℉": "°F", "№": "#", "₂": "2"}
)
# Engines read these out by name, or take them for markup: `[[` starts Piper's raw phonemes.
_UNSPOKEN = re.compile(r"[\[\]{}<>*_#|\\^`\ufe0f]")


def language_family(tag: str) -> str:
    return re.split("[-_]", tag.strip().lower())[0]


def require_speakable(passages: Sequence[str]) -> None:
    text = " ".join(passages)
    if len(text) > MAX_CHARACTERS:
        raise UnfitScript(
            f"The narration is too long: over {MAX_CHARACTERS:,} characters. Shorten it."
        )
    if not any(character.isalnum() for character in text):
        raise UnfitScript("The script has no words to speak. Add some narration.")
    if run := re.search(rf"[^\s。！？]{{{MAX_WORD + 1}}}", text):
        raise UnfitScript(f'"{run[0][:20]}…" runs past {MAX_WORD} characters. Break it into words.')


def spoken_forms(words: Sequence[str], language: str) -> list[str]:
    """One for each word. It may be several words, or none, as for an emoji."""
    lines = "\n".join("".join(map(_audible, word.translate(_TYPOGRAPHY))).strip() for word in words)
    if language_family(language) == "en":
        lines = english.say(lines)
    return [" ".join(line.split()) for line in _UNSPOKEN.sub(" ", lines).split("\n")]


def _audible(character: str) -> str:
    is_picture = unicodedata.category(character) in ("So", "Sk", "Cc", "Cs", "Co")
    return " " if is_picture and character != "°" else character
