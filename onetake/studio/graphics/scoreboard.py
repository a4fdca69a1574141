"""A table of moves, whose highlight follows the narration."""

from collections.abc import Sequence

from onetake.model.facts import Series
from onetake.model.video import Word
from onetake.studio.graphics import shapes
from onetake.studio.graphics.canvas import Canvas, ease_out, frame_at
from onetake.studio.graphics.figures import level
from onetake.studio.graphics.shapes import Box
from onetake.studio.graphics.typeface import MEDIUM
from onetake.studio.graphics.typesetting import LEFT, RIGHT, fit
from onetake.studio.mentions import mentions

MAX_ROWS = 7
_GLIDE_FRAMES = 6
_PADDING = 30


def draw_scoreboard(
    canvas: Canvas, series: Sequence[Series], words: Sequence[Word], box: Box
) -> None:
    turns = mentions(series, words)
    wanted = list(dict.fromkeys([each.key for _, each in turns] + [each.key for each in series]))
    shown = [each for each in series if each.key in wanted[:MAX_ROWS]]
    pitch = min(176, box.height / len(shown))
    first = Box(box.left + 2, box.top, box.right - 2, box.top + pitch * 0.88)
    drops = {each.key: round(row * pitch) for row, each in enumerate(shown)}
    for row, drop in enumerate(drops.values()):
        panel = shapes.rounded(first, 24)
        canvas.entering(2 + 2 * row).shape(
            panel, canvas.palette.text, opacity=0.07, offset=(0, drop)
        )
    stops = [(frame_at(start), drops[each.key]) for start, each in turns if each.key in drops]
    _draw_highlight(canvas, first, stops)
    _draw_rows(canvas, shown, first, list(drops.values()))


def _draw_highlight(canvas: Canvas, row: Box, stops: Sequence[tuple[int, int]]) -> None:
    ring, accent = shapes.rounded(row, 24), canvas.palette.accent
    ends = [frame for frame, _ in stops[1:]] + [canvas.frames.stop]
    for index, ((start, drop), end) in enumerate(zip(stops, ends, strict=False)):
        turn = canvas.during(start, end)
        if index == 0:
            turn.entering().shape(ring, accent, opacity=0.07, edge=4, offset=(0, drop))
            continue
        origin = stops[index - 1][1]
        for step in range(_GLIDE_FRAMES + 1):
            y = round(origin + (drop - origin) * ease_out((step + 1) / _GLIDE_FRAMES))
            view = turn.during(start + step, start + step + 1 if step < _GLIDE_FRAMES else None)
            view.shape(ring, accent, opacity=0.07, edge=4, offset=(0, y))


def _draw_rows(canvas: Canvas, shown: Sequence[Series], first: Box, drops: Sequence[int]) -> None:
    typeface, palette = canvas.typeface, canvas.palette
    size = min(56, first.height * 0.5)
    rows = [(each.label, level(each, each.value), each.move_text) for each in shown]
    labels, levels, moves = zip(*rows, strict=True)

    def widest(texts: Sequence[str], at_size: float, limit: float) -> float:
        return max(fit(typeface, text, at_size, limit).width for text in texts)

    # Columns shrink together, and a very long label wraps rather than shrink the figures.
    room = first.width - 2 * _PADDING
    widths = [widest(labels, size, 400), widest(levels, size * 0.9, 400), widest(moves, size, 400)]
    scale = min(1, room / (sum(widths) + size * 2.2))
    label_width, level_width, move_width = (width * scale + 1 for width in widths)
    size *= scale
    left, right = first.left + _PADDING, first.right - _PADDING
    marker = right - move_width - size * 0.55
    spare = marker - size * 0.35 - level_width - label_width - left
    level_right = left + label_width + spare / 2 + level_width
    for row, (series, (label, value, move)) in enumerate(zip(shown, rows, strict=True)):
        view, middle = canvas.entering(2 + 2 * row), first.centre[1] + drops[row]
        trend = palette.trend(series.direction)
        for block, x, align, colour in (
            (fit(typeface, label, size, label_width, first.height - 12), left, LEFT, palette.text),
            (fit(typeface, value, size * 0.9, level_width, None, MEDIUM), level_right, RIGHT, None),
            (fit(typeface, move, size, move_width), right, RIGHT, trend),
        ):
            view.text(block, (x, middle - block.height / 2), colour or palette.muted, align)
        if series.direction:
            view.shape(shapes.triangle((marker, middle), size * 0.62, series.direction), trend)
