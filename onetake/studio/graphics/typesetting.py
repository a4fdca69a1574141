"""Fitting text into a box: wrapping, balancing and shrinking."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from onetake.model.errors import InputError
from onetake.studio.graphics.shapes import XY
from onetake.studio.graphics.typeface import BOLD, Line, Typeface, attaches, printable

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
MAX_CHARACTERS = 600
_LEADING = 1.14
_BASELINE = 0.93
"""Below the top of a line, in ems. It centres the capitals."""
_SHRINK = 0.94
_SMALLEST_WHOLE_WORD = 0.5
"""A word that would have to shrink further than this is broken instead."""


@dataclass(frozen=True)
class Block:
    lines: Sequence[tuple[int, Line]]
    """Each with the place in the text where it starts."""
    size: float

    @property
    def width(self) -> float:
        return max((line.width for _, line in self.lines), default=0) * self.size

    @property
    def height(self) -> float:
        return len(self.lines) * self.size * _LEADING

    def paths(self, at: XY, align: float = LEFT, only: range | None = None) -> list[str]:
        """One for each line. `at` is the top of the block, on the side it is aligned to."""
        x, top = at
        paths = []
        for row, (start, line) in enumerate(self.lines):
            slack = self.width - line.width * self.size
            ragged = RIGHT if line.right_to_left and align == LEFT else align
            left = x - self.width * align + slack * ragged
            baseline = top + (row * _LEADING + _BASELINE) * self.size
            part = None if only is None else range(only.start - start, only.stop - start)
            paths.append(line.path(self.size, (left, baseline), part))
        return paths


def fit(
    typeface: Typeface,
    text: str,
    size: float,
    width: float,
    height: float | None = None,
    weight: int = BOLD,
) -> Block:
    """The whole text, at `size` or as much smaller as it takes. Without a height, on one line."""
    text = printable(text)
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{text[:40]!r}… is too long for the screen. Keep it to {MAX_CHARACTERS} characters."
        )
    if not text:
        return Block((), size)
    whole = typeface.line(text, weight)
    if height is None:
        return Block([(0, whole)], min(size, width / max(whole.width, 0.01)))

    def measure(start: int, stop: int) -> float:
        return typeface.line(text[start:stop].rstrip(), weight, whole.right_to_left).width

    def wrap(breaks: Sequence[int], ems: float) -> list[tuple[int, int]]:
        rows = [(0, breaks[0])]
        for stop in breaks[1:]:
            start, end = rows[-1]
            if measure(start, stop) <= ems:
                rows[-1] = (start, stop)
            else:
                rows.append((end, stop))
        return rows

    breaks = _breaks(text)
    for start, stop in zip([0, *breaks], breaks.copy(), strict=False):
        if measure(start, stop) * size * _SMALLEST_WHOLE_WORD > width:
            inside = range(start + 1, stop)
            breaks += [at for at in inside if text[at] != " " and not attaches(text[at])]
    breaks.sort()
    while True:
        rows = wrap(breaks, width / size)
        ems = max(measure(*row) for row in rows)
        if ems * size <= width and len(rows) * size * _LEADING <= height:
            break
        size *= _SHRINK
    # The narrowest measure that needs no more lines leaves no word alone on the last one.
    while len(rows) > 1 and ems > 1 and len(even := wrap(breaks, ems := ems * 0.95)) == len(rows):
        rows = even
    lines = [(a, typeface.line(text[a:b].rstrip(), weight, whole.right_to_left)) for a, b in rows]
    return Block(lines, size)


def _breaks(text: str) -> list[int]:
    """Where a line may end: after a space, and between the characters of unspaced scripts."""
    spaces = {match.end() for match in re.finditer(" ", text)}
    ideographs = {
        at
        for at, each in enumerate(text)
        if at and each.isalpha() and unicodedata.east_asian_width(each) == "W"
        if not unicodedata.name(each, "").startswith("HANGUL")
    }
    return sorted(spaces | ideographs | {len(text)})
