"""Breaks a headline into lines at its pauses."""

import itertools
import re

from onetake.studio.drawing.typeface import HEAVY, Line, Typeface
from onetake.studio.drawing.typesetting import Block, Row
from onetake.studio.phrases import cost_of_cut

_MOST_WORDS = 12
_SMALLEST = 0.86


def rebroken(typeface: Typeface, block: Block, width: float, whole: range) -> Block:
    """No more rows than before, cut at pauses, and if possible not within `whole`."""
    text, words = block.text, block.text.split(" ")
    if not 1 < len(block.rows) <= len(words) <= _MOST_WORDS:
        return block
    starts = [space.end() for space in re.finditer(" ", text)]
    costs = {
        start: cost_of_cut(*pair)
        + 5 * (start in whole[1:])
        - (start in (whole.start, whole.stop + 1))
        for start, pair in zip(starts, itertools.pairwise(words), strict=True)
    }
    right_to_left = block.rows[0].line.right_to_left

    def line(start: int, stop: int) -> Line:
        return typeface.line(text[start:stop].rstrip(), HEAVY, right_to_left)

    options = [(float("inf"), block)]
    counts = range(max(1, len(block.rows) - 2), len(block.rows))
    for cuts in (each for count in counts for each in itertools.combinations(starts, count)):
        rows = [Row(a, line(a, b)) for a, b in itertools.pairwise((0, *cuts, len(text)))]
        widths = [row.line.width for row in rows]
        scale = min(1, width / max(widths) / block.size)
        if scale >= _SMALLEST:
            ragged = sum((1 - each / max(widths)) ** 2 for each in widths)
            cost = sum(costs[cut] for cut in cuts) + 12 * ragged + 25 * (1 - scale)
            options.append((cost, Block(text, rows, scale * block.size, block.leading)))
    return min(options, key=lambda option: option[0])[1]
