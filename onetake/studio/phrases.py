"""Grouping spoken words into captions that break where the sense does."""

import re
from collections.abc import Sequence

from onetake.model.video import Word

_CLOSERS = "\"'”’»)]"
_ABBREVIATION = re.compile(r"(?:\w\.){2,}|(?:Mr|Mrs|Ms|Dr|Prof|St|vs|Inc|Corp|Ltd|Co|[A-Z])\.")
_LEANS_FORWARD = frozenset(
    "a an the of to in on at by for from with and or but as than that about against into over "
    "under after before per its your our their his her my this is are was if up down".split()
)
_LEANS_BACK = frozenset(
    "thousand million billion trillion percent basis points point bp years year days day months "
    "weeks dollars euros cents".split()
)


def phrases(words: Sequence[Word], limit: int) -> list[Sequence[Word]]:
    """Runs of at most `limit` characters, or of one word. None crosses the end of a sentence."""
    found: list[Sequence[Word]] = []
    start = 0
    for stop, word in enumerate(words, 1):
        if stop == len(words) or _ends_sentence(word.text):
            found += _split(words[start:stop], limit)
            start = stop
    return found


def written(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _ends_sentence(word: str) -> bool:
    word = word.rstrip(_CLOSERS)
    return word.endswith(tuple(".!?…。！？؟")) and not _ABBREVIATION.fullmatch(word.lstrip('"“('))


def _split(words: Sequence[Word], limit: int) -> list[Sequence[Word]]:
    """The cheapest division: few runs, of even length, cut at good places."""
    best: list[tuple[float, list[Sequence[Word]]]] = [(0, [])]
    for stop in range(1, len(words) + 1):
        cut = _cost_of_cut(words[stop - 1].text, words[stop].text) if stop < len(words) else 0
        options = []
        for start in reversed(range(stop)):
            run = words[start:stop]
            length = len(written(run))
            if length > limit and len(run) > 1:
                break
            cost = best[start][0] + cut + 3 * max(0, 1 - length / limit) ** 2
            options.append((cost, [*best[start][1], run]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _cost_of_cut(before: str, after: str) -> float:
    if before.rstrip(_CLOSERS).endswith(tuple(",;:—–、，،")):
        return -1
    following = after.casefold().rstrip(".,;:!?" + _CLOSERS)
    if following in _LEANS_BACK or _ABBREVIATION.fullmatch(before):
        return 5
    if before.casefold() in _LEANS_FORWARD:
        return 3.5
    return 0.5 if following in _LEANS_FORWARD else 1.5
