"""Words for the screen, picked out of English prose."""

import re
from collections.abc import Sequence

from onetake.model.prose import sentences

FIGURE = r"[$€£¥]\d(?:[\d,.]*\d)?(?:[KMB]\b|bn\b| (?:[mb]|tr)illion)?|(?<![\w.,−-])\d+(?:\.\d+)?%"
"""A sum of money or a percentage."""

_MAX_CHARACTERS = 60
_LEAST_CHARACTERS = 12
_CLAUSE_BREAK = re.compile(r"[,;:] | [–—-] ")
_LOOSE_END = re.compile(
    r"(?:,? (?:a|an|the|and|or|but|of|to|at|by|for|with|from|than|about|around|over|nearly|almost"
    r"|just|only|is|are|was|were|you have|your|their))+$"
)
_COMMON = re.compile(
    r"about|after|again|because|before|being|could|every|first|their|there|these|thing|those"
    r"|today|where|which|while|would|should|never|always|really|still|other|until|without"
)


def headline(text: str, *, from_end: bool = False) -> str:
    """The first sentence, or as many whole clauses as fit. Empty if none does.

    `from_end` is for words that lead up to a figure: the last clauses are kept.
    """
    sentence = next(iter(sentences(text)), "").rstrip(".:")
    breaks = list(_CLAUSE_BREAK.finditer(sentence))
    if from_end:
        starts = [0, *(each.end() for each in breaks)]
        options = [sentence[at:] for at in starts if len(sentence) - at <= _MAX_CHARACTERS]
        options = [_LOOSE_END.sub("", re.sub("^(?:and|but|so) ", "", each)) for each in options]
    else:
        cuts = (each.start() for each in reversed(breaks) if each.start() >= _LEAST_CHARACTERS)
        options = [sentence, *(sentence[:cut] for cut in cuts)]
    chosen = next((each for each in options if len(each) <= _MAX_CHARACTERS), "")
    return chosen[:1].upper() + chosen[1:] if chosen.partition(" ")[0].islower() else chosen


def is_fragment(headline: str) -> bool:
    return headline.endswith(("…", ",")) or bool(_LOOSE_END.search(headline))


def emphasis(headline: str, stressed: Sequence[str]) -> str:
    """What the author put in bold, else a figure, else the longest telling word."""
    figures = re.findall(FIGURE, headline)
    words = sorted(keywords(headline), key=len, reverse=True)
    return next((each for each in (*stressed, *figures, *words) if each in headline), "")


def keywords(text: str) -> tuple[str, ...]:
    words = dict.fromkeys(re.findall(r"\b[a-z]{5,20}\b", text.lower()))
    return tuple(word for word in words if not _COMMON.fullmatch(word))[:3]


def shortened(text: str, width: int) -> str:
    """Cuts between words, and never between a figure and the word that gives its size."""
    text = " ".join(text.split())
    if len(text) <= width:
        return text
    kept = text[:width].rpartition(" ")[0] or text[: width - 1]
    return _LOOSE_END.sub("", re.sub(r"( \S*\d\S*)+$", "", kept).rstrip(",;:")) + "…"
