"""Finds the time of each written word in the phonemes of a sentence."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from onetake.studio.voice.track import Span

_SILENT = frozenset(" .,;:!?")


def word_spans(
    words: Sequence[Sequence[str]], symbols: Sequence[str], times: Sequence[Span]
) -> list[Span]:
    """`words` holds each word's symbols as said alone; `symbols` is what was said, at `times`.

    In a sentence, words run together, split and lose their stress, so the two sequences are
    aligned. Counting spaces would not work.
    """
    expected = [symbol for word in words for symbol in (*word, " ")]
    owners = [index for index, word in enumerate(words) for _ in range(len(word) + 1)]
    owned: list[list[Span]] = [[] for _ in words]
    for _, left, right, first, last in SequenceMatcher(
        None, expected, symbols, autojunk=False
    ).get_opcodes():
        for at in range(first, last):
            if symbols[at] not in _SILENT:
                place = left + (at - first) * (right - left) // (last - first)
                owned[owners[min(place, len(owners) - 1)]].append(times[at])
    spans: list[Span] = []
    for sounds in owned:
        end = spans[-1][1] if spans else 0
        spans.append((sounds[0][0], sounds[-1][1]) if sounds else (end, end))
    return spans
