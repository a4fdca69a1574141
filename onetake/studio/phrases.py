"""Grouping spoken words into captions that break where the sense does."""

import itertools
import re
from collections.abc import Sequence

from onetake.model.prose import sentences
from onetake.model.video import Word

_PAUSE = re.compile(r"[,;:—–、，،][\"'”’»)]*$")
_LEANS_FORWARD = re.compile(
    "an?|the|of|to|in|on|at|by|for|from|with|and|or|but|as|than|that|about|against|into|over|under"
    "|after|before|per|its|your|our|their|his|her|my|this|is|are|was|if"
)
_LEANS_BACK = re.compile(
    r"(?:thousand|[mb]illion|trillion|percent|basis|point|bp|year|month|week|day|dollar|euro|cent)"
    r"s?\W*"
)


def phrases(words: Sequence[Word], limit: int) -> list[Sequence[Word]]:
    """Runs of at most `limit` characters, or of one word. None crosses the end of a sentence."""
    found: list[Sequence[Word]] = []
    ends = set(
        itertools.accumulate(len("".join(each.split())) for each in sentences(written(words)))
    )
    start = 0
    for stop, letters in enumerate(itertools.accumulate(len(word.text) for word in words), 1):
        if letters in ends or stop == len(words):
            found += _split(words[start:stop], limit)
            start = stop
    return found


def written(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _split(words: Sequence[Word], limit: int) -> list[Sequence[Word]]:
    """The cheapest division: few runs, of even length, cut at good places."""
    if len(written(words)) <= limit:
        return [words]
    best: list[tuple[float, list[Sequence[Word]]]] = [(0, [])]
    for stop in range(1, len(words) + 1):
        cut = _cost_of_cut(words[stop - 1].text, words[stop].text) if stop < len(words) else 0
        options = []
        for start in reversed(range(stop)):
            run = words[start:stop]
            length = len(written(run))
            if length > limit and len(run) > 1:
                break
            pauses = sum(bool(_PAUSE.search(word.text)) for word in run[:-1])
            cost = best[start][0] + cut + 1.5 * pauses + 3 * max(0, 1 - length / limit) ** 2
            options.append((cost, [*best[start][1], run]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _cost_of_cut(before: str, after: str) -> float:
    if _PAUSE.search(before):
        return 0.2
    # A full stop inside a sentence ends an abbreviation, as in "Dr. Lee".
    if _LEANS_BACK.fullmatch(after.casefold()) or before.endswith("."):
        return 6
    if _LEANS_FORWARD.fullmatch(before.casefold()):
        return 4.5
    return 1.5 if _LEANS_FORWARD.fullmatch(after.casefold()) else 2.5
