"""Fitting text into a box: wrapping, balancing and shrinking."""

import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from onetake.model.errors import InputError
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.hyphenation import divisions
from onetake.studio.drawing.typeface import (
    BOLD,
    Line,
    Typeface,
    attaches,
    cached_by_typeface,
    printable,
)
from onetake.studio.drawing.unspaced import word_starts

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
MAX_CHARACTERS = 600
_CAPITALS = 0.72
"""Their height in ems. They are centred in a line."""
_SHRINK = 0.94
_SMALLEST_UNDIVIDED = 0.75
"""A word is hyphenated if it would shrink the text to less than this share of its size."""
_SMALLEST_WHOLE_WORD = 36
"""A word is broken anywhere if it fits neither at this size nor at half the size asked for."""


class Row(NamedTuple):
    start: int
    """The place in the text where it starts."""
    line: Line


@dataclass(frozen=True, eq=False)
class Block:
    """Text that is ready to draw. `at` is its top, on the side that it is aligned to."""

    text: str
    rows: Sequence[Row]
    size: float
    leading: float
    _inks: dict[tuple[float, range | None], Box | None] = field(default_factory=dict, init=False)

    @functools.cached_property
    def width(self) -> float:
        return max((line.width for _, line in self.rows), default=0) * self.size

    @property
    def height(self) -> float:
        return len(self.rows) * self.size * self.leading

    def box(self, at: XY, align: float = LEFT) -> Box:
        left = at[0] - self.width * align
        return Box(left, at[1], left + self.width, at[1] + self.height)

    def boxes(self, at: XY, align: float = LEFT, only: range | None = None) -> list[Box]:
        """For each row that holds some of the characters, a box around them as high as the row."""
        found = []
        for line, (x, baseline), part in self.placed(at, align, only):
            glyphs = [g for _, run in line.runs for g in run if part is None or g.character in part]
            if glyphs:
                left = x + self.size * min(glyph.x for glyph in glyphs)
                right = x + self.size * max(glyph.x + glyph.advance for glyph in glyphs)
                top = baseline - self.size * (self.leading + _CAPITALS) / 2
                found.append(Box(left, top, right, top + self.size * self.leading))
        return found

    def ink(self, at: XY, align: float = LEFT, only: range | None = None) -> Box | None:
        """The box around what is drawn, or None if nothing is."""
        if (align, only) not in self._inks:
            self._inks[align, only] = self._ink(align, only)
        ink = self._inks[align, only]
        return ink and ink.moved(*at)

    def _ink(self, align: float, only: range | None) -> Box | None:
        whole, size = None, self.size
        for line, (x, y), part in self.placed((0, 0), align, only):
            if ink := line.ink if part is None else line.ink_of(part):
                left, top, right, bottom = ink
                box = Box(x + left * size, y + top * size, x + right * size, y + bottom * size)
                whole = box.union(whole) if whole else box
        return whole

    def placed(
        self, at: XY, align: float, only: range | None
    ) -> Iterator[tuple[Line, XY, range | None]]:
        """Each line, the start of its baseline, and `only` as counted from its first character."""
        x, top = at
        for row, (start, line) in enumerate(self.rows):
            slack = self.width - line.width * self.size
            ragged = RIGHT if line.right_to_left and align == LEFT else align
            left = x - self.width * align + slack * ragged
            baseline = top + ((row + 0.5) * self.leading + _CAPITALS / 2) * self.size
            part = None if only is None else range(only.start - start, only.stop - start)
            yield line, (left, baseline), part


@cached_by_typeface
def fit(
    typeface: Typeface,
    text: str,
    size: float,
    width: float = math.inf,
    height: float | None = None,
    weight: int = BOLD,
    *,
    tabular: bool = False,
    leading: float = 1.14,
    tracking: float = 0,
    hyphenate: bool = False,
) -> Block:
    """The whole text, at `size` or as much smaller as it takes. Without a height, on one line.

    `tabular` gives all digits one width. `leading` and `tracking` are in ems.
    """
    text = printable(text)
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{text[:40]!r}… is too long for the screen. Keep it to {MAX_CHARACTERS} characters."
        )
    if not text or width <= 0 or (height is not None and height <= 0):
        return Block("", (), size, leading)
    whole = typeface.line(text, weight, tabular=tabular, tracking=tracking)
    if height is None:
        return Block(text, [Row(0, whole)], min(size, width / max(whole.width, 0.01)), leading)

    hyphens: set[int] = set()

    def line(start: int, stop: int) -> Line:
        part = text[start:stop].rstrip()
        if stop in hyphens:
            part = part.removesuffix("-") + "-"
        return typeface.line(part, weight, whole.right_to_left, tabular=tabular, tracking=tracking)

    def wrap(breaks: Sequence[int], ems: float) -> list[tuple[int, int]]:
        rows = [(0, breaks[0])]
        for stop in breaks[1:]:
            start, end = rows[-1]
            if line(start, stop).width <= ems:
                rows[-1] = (start, stop)
            else:
                rows.append((end, stop))
        return rows

    spaces = (space.end() for space in re.finditer(" ", text))
    breaks = sorted({*spaces, *word_starts(text), len(text)})
    for start, stop in itertools.pairwise([0, *breaks]) if hyphenate else ():
        if line(start, stop).width * size * _SMALLEST_UNDIVIDED > width:
            hyphens.update(start + at for at in divisions(text[start:stop], typeface.language))
    breaks = sorted({*breaks, *hyphens})
    for start, stop in zip([0, *breaks], breaks.copy(), strict=False):
        if line(start, stop).width * min(size / 2, _SMALLEST_WHOLE_WORD) > width:
            inside = range(start + 1, stop)
            breaks += [at for at in inside if text[at] != " " and not attaches(text[at])]
    breaks.sort()
    while True:
        rows = wrap(breaks, width / size)
        ems = max(line(*row).width for row in rows)
        if ems * size <= width and len(rows) * size * leading <= height:
            break
        size *= _SHRINK
    # Narrow the rows for as long as no more are needed, so that the last is not one short word.
    while len(rows) > 1 and ems > 1 and len(even := wrap(breaks, ems := ems * 0.95)) == len(rows):
        rows = even
    return Block(text, [Row(start, line(start, stop)) for start, stop in rows], size, leading)
