"""Grouping spoken words into captions that break where the sense does."""

import itertools
import re
from collections.abc import Iterator, Sequence

from onetake.model.pace import usual_seconds
from onetake.model.prose import sentences
from onetake.model.video import Word
from onetake.studio.drawing.unspaced import word_starts

_WIDE = re.compile(r"[\u3001-\u9fff\uac00-\ud7a3\uff01-\uff60]")
_PAUSE = re.compile(r"[,;:—–、，،][\"'”’»)]*$")
_LEANS_FORWARD = re.compile(
    "an?|the|of|to|in|on|at|by|for|from|with|and|or|but|as|than|that|about|against|into|over|under"
    "|after|before|per|its|your|our|their|his|her|my|this|is|are|was|if"
)
_QUALIFIES = re.compile(r"same|next|last|old|new|only|just|almost|up|down|best|worst|\w{3,}est")
_IN_A_NAME = re.compile(r"[A-Z]\S* [A-Z\d]")
"""As in "S&P 500", "February 19" and "United States"."""
_ENDS_ON_A_UNIT = re.compile(r"\S*\d [a-z]+\. [A-Z]\S*")
"""As in "17 mm. That", which a sentence splitter takes for an abbreviation."""
_IN_A_DATE = re.compile(r"\d\d?, \d{4}\b")
_LEANS_BACK = re.compile(
    r"(?:thousand|[mb]illion|trillion|percent|basis|point|bp|year|month|week|day|dollar|euro|cent"
    r"|session|ago|later|%)s?\W*"
)


class _Joined(Word):
    """No space is written before it."""


def phrases(words: Sequence[Word], limit: int) -> list[Sequence[Word]]:
    """Runs of at most `limit` characters, or of one word. None crosses the end of a sentence."""
    found: list[Sequence[Word]] = []
    ends = set(
        itertools.accumulate(len("".join(each.split())) for each in sentences(written(words)))
    )
    start = 0
    for stop, letters in enumerate(itertools.accumulate(len(word.text) for word in words), 1):
        around = written(words[max(0, stop - 2) : stop + 1])
        if letters in ends or stop == len(words) or _ENDS_ON_A_UNIT.fullmatch(around):
            found += _split(words[start:stop], limit)
            start = stop
    return found


def written(words: Sequence[Word]) -> str:
    return "".join(" " * (not isinstance(each, _Joined)) + each.text for each in words).lstrip()


def split_unspaced(run: Word) -> Iterator[Word]:
    """A run of Chinese, Japanese or Thai shares its time among its words. Others stay whole."""
    if not (starts := word_starts(run.text)):
        yield run
        return
    start, pace = run.start, (run.end - run.start) / usual_seconds(run.text)
    for first, stop in itertools.pairwise([0, *starts, len(run.text)]):
        text = run.text[first:stop]
        end = start + usual_seconds(text) * pace
        yield (_Joined if first else Word)(text=text, start=start, end=end)
        start = end


def _width(words: Sequence[Word]) -> int:
    text = written(words)
    return len(text) + len(_WIDE.findall(text))


def _split(words: Sequence[Word], limit: int) -> list[Sequence[Word]]:
    """The cheapest division: few runs, of even length, cut at good places."""
    if _width(words) <= limit:
        return [words]
    best: list[tuple[float, list[Sequence[Word]]]] = [(0, [])]
    for stop in range(1, len(words) + 1):
        cut = cost_of_cut(words[stop - 1].text, words[stop].text) if stop < len(words) else 0
        options = []
        for start in reversed(range(stop)):
            run = words[start:stop]
            length = _width(run)
            if length > limit and len(run) > 1:
                break
            pauses = sum(_cost_of_pause(a.text, b.text) for a, b in itertools.pairwise(run))
            cost = best[start][0] + cut + pauses + 3 * max(0, 1 - length / limit) ** 2
            options.append((cost, [*best[start][1], run]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _cost_of_pause(before: str, after: str) -> float:
    """Inside a run. "Franc, 0.20%" would show the next item's figure as the franc's."""
    if not _PAUSE.search(before):
        return 0
    return 8 if before[0].isalpha() and re.match(r"\W?\d", after) else 1.5


def cost_of_cut(before: str, after: str) -> float:
    if _IN_A_DATE.match(f"{before} {after}"):
        return 6
    if _PAUSE.search(before):
        return 0.2
    # A full stop inside a sentence ends an abbreviation, as in "Dr. Lee".
    if _LEANS_BACK.fullmatch(after.casefold()) or before.endswith("."):
        return 6
    if _IN_A_NAME.match(f"{before} {after}") or (before[-1].isdigit() and _WIDE.match(after)):
        return 6
    if _LEANS_FORWARD.fullmatch(before.casefold()):
        return 4.5
    if _LEANS_FORWARD.fullmatch(after.casefold()):
        return 2.5 if after == "of" else 1.5
    return 4 if _QUALIFIES.fullmatch(before) else 2.5
