"""A line chart that draws itself."""

import math
from collections.abc import Sequence

from onetake.model.facts import Series
from onetake.model.video import FPS
from onetake.studio.graphics import shapes
from onetake.studio.graphics.canvas import Canvas
from onetake.studio.graphics.figures import day, level
from onetake.studio.graphics.shapes import XY, Box
from onetake.studio.graphics.typeface import MEDIUM
from onetake.studio.graphics.typesetting import CENTRE, LEFT, RIGHT, Block, fit

_DRAWING_SECONDS = 1.6


def draw_chart(canvas: Canvas, series: Series, box: Box) -> None:
    history = series.history
    values = [point.value for point in history]
    latest = fit(canvas.typeface, level(series, series.value), 40, 210)
    plot = Box(box.left + 6, box.top + 24, box.right - latest.width - 52, box.bottom - 56)
    spread = max(values) - min(values) or abs(series.value) / 50 or 1
    middle = (max(values) + min(values)) / 2
    low, high = middle - spread * 0.64, middle + spread * 0.54

    def height_of(value: float) -> float:
        return plot.bottom - (value - low) / (high - low) * plot.height

    step = plot.width / (len(values) - 1)
    points = [(plot.left + at * step, height_of(value)) for at, value in enumerate(values)]
    palette, axes = canvas.palette, canvas.entering(2)
    ticks, decimals = _ticks(low, high)
    for tick in ticks:
        y = round(height_of(tick))
        rule = shapes.rounded(Box(plot.left, y - 1, plot.right, y + 1))
        axes.shape(rule, palette.text, opacity=0.16)
        if abs(y - points[-1][1]) > 52:
            text = level(series.model_copy(update={"decimals": decimals}), tick)
            block = fit(canvas.typeface, text, 34, latest.width + 14, weight=MEDIUM)
            axes.text(block, (plot.right + 38, y - block.height / 2), palette.muted)
    years = history[0].date.year != history[-1].date.year
    for point, x, align in ((history[0], plot.left, LEFT), (history[-1], plot.right, RIGHT)):
        text = day(point.date, english=canvas.typeface.english, year=years)
        block = fit(canvas.typeface, text, 34, plot.width / 2, weight=MEDIUM)
        axes.text(block, (x, plot.bottom + 12), palette.muted, align)

    # The hook must be whole in the first frame, so there the line is already drawn.
    start = canvas.frames.start
    frames = min(round(_DRAWING_SECONDS * FPS), len(canvas.frames) // 2) if start else 0
    colour = palette.trend(values[-1] - values[0])
    area = shapes.polygon([*points, (plot.right, plot.bottom), (plot.left, plot.bottom)])
    stroke = shapes.polygon(points + [(x, y + 0.25) for x, y in reversed(points)])

    def draw_up_to(view: Canvas, tip: XY) -> None:
        clip = Box(0, 0, tip[0], box.bottom)
        view.shape(area, colour, opacity=0.16, clip=clip)
        view.shape(stroke, colour, edge=3.6, clip=clip)
        view.shape(shapes.disc((0, 0), 12), palette.text, offset=tip)

    for frame in range(frames):
        progress = (1 - math.cos(math.pi * (frame + 1) / frames)) / 2
        draw_up_to(canvas.during(start + frame, start + frame + 1), _along(points, progress))
    drawn = canvas.during(start + frames)
    draw_up_to(drawn, points[-1])
    _mark_latest(drawn, latest, points[-1], box.right)


def _mark_latest(canvas: Canvas, block: Block, tip: XY, right: float) -> None:
    x, y = tip
    palette = canvas.palette
    tag = Box(x + 24, y - 30, right, y + 30)
    canvas.entering().shape(shapes.rounded(tag, 14), palette.text)
    for path in block.paths((tag.centre[0], y - block.height / 2), CENTRE):
        canvas.entering().shape(path, palette.background)


def _along(points: Sequence[XY], progress: float) -> XY:
    position = progress * (len(points) - 1)
    index = min(int(position), len(points) - 2)
    (x, y), (next_x, next_y) = points[index : index + 2]
    return x + (next_x - x) * (position - index), y + (next_y - y) * (position - index)


def _ticks(low: float, high: float) -> tuple[list[float], int]:
    """Up to five round values in a range, and the decimals that tell them apart."""
    rough = (high - low) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10, 20) if power * each >= rough)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [each * step for each in multiples], max(0, -math.floor(math.log10(step) + 1e-9))
