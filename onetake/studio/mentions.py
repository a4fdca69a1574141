"""Which series the narration is speaking of, and from when."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from onetake.model.facts import Series
from onetake.model.video import Word
from onetake.studio.phrases import UNSPACED

Name = tuple[str, ...]

_CONJUNCTIONS = ("and", "but", "while")


def mentions(series: Sequence[Series], words: Sequence[Word]) -> list[tuple[float, Series]]:
    """A clause belongs to its series from its first word, as in "0.20% against the yen".

    A name that several series share points at none.
    """
    names = [(name, each) for each in series for name in _names(each)]
    owners = Counter(name for name, _ in names)
    # Longest first, so that "Canadian dollar" is not heard as "dollar".
    names.sort(key=lambda pair: -len(pair[0]))
    codes = {name for each in series for name in _names(each) - _spoken_names(each)}
    found: list[tuple[float, Series]] = []
    for clause in _clauses(words):
        tokens = [(token, word) for word in clause for token in _tokens(word.text)]
        spoken = tuple(token for token, _ in tokens)
        opening: Word | None = clause[0]
        at = 0
        while at < len(spoken):
            name, owner = next(
                (pair for pair in names if spoken[at : at + len(pair[0])] == pair[0]), ((), None)
            )
            word = tokens[at][1]
            at += len(name) or 1
            # The code TRY is not the verb "try".
            if owner is None or owners[name] > 1 or (name in codes and word.text.islower()):
                continue
            if not found or found[-1][1] is not owner:
                found.append(((opening or word).start, owner))
            opening = None
    return found


def _clauses(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    for stop, word in enumerate(words, 1):
        paused = re.search(r"[,;:!?—，。；]$|\w\w\.$|%\.$", word.text)
        if stop == len(words) or paused or words[stop].text in _CONJUNCTIONS:
            yield words[start:stop]
            start = stop


def _tokens(text: str) -> Name:
    """Without articles, plurals, possessives and the stops in "U.S."."""
    text = re.sub(r"['’]s\b|(?<=\b[a-z])\.", "", text.casefold())
    tokens = re.findall(rf"[{UNSPACED}]|\d[\d.,]*\d|[^\W{UNSPACED}]+", text)
    return tuple(each.removesuffix("s") if each[3:] else each for each in tokens if each != "the")


def _spoken_names(series: Series) -> set[Name]:
    return {_tokens(name) for name in (series.name, series.against, *series.aliases)}


def _names(series: Series) -> set[Name]:
    return (_spoken_names(series) | {_tokens(series.key), _tokens(series.label)}) - {()}
