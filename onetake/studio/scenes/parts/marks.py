"""Shapes that several scenes draw."""

import numpy as np

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box, Path
from onetake.studio.drawing.paint import Colour, Linear, Stop
from onetake.studio.drawing.typesetting import Block
from onetake.studio.palette import Palette
from onetake.studio.scenes.parts.drawing import Spot
from onetake.studio.scenes.parts.layout import around
from onetake.studio.scenes.parts.motion import Array, ease, ease_out, mix, overshoot, swell

DOT = 13
HALO = 28
_WHITE = Colour(255, 255, 255)


def dot(canvas: Canvas, at: XY, colour: Colour, arrival: float = 1, pulse: float = 0) -> None:
    """A point with a halo. A pulse sends a ring out from it."""
    if arrival <= 0:
        return
    size = overshoot(arrival)
    if 0 < pulse < 1:
        reach = mix(HALO, 1.8 * HALO, ease_out(pulse))
        canvas.circle(at, reach, colour, opacity=0.8 * (1 - pulse), stroke=4)
    canvas.circle(at, HALO * size, colour, opacity=0.24)
    canvas.circle(at, DOT * size * (1 + 0.3 * swell(pulse)), colour)


def dot_spot(
    at: XY, colour: Colour, line: Array | None = None, values: Array | None = None
) -> Spot:
    known = () if values is None else values[~np.isnan(values)].tolist()
    points = None if line is None else line[~np.isnan(line[:, 1])]
    return Spot(around(at, 2 * DOT, 2 * DOT), DOT, colour, points, known)


def triangle(canvas: Canvas, centre: XY, width: float, direction: float, colour: Colour) -> None:
    x, y = centre
    rise = width * (0.42 if direction > 0 else -0.42)
    corners = [(x - width / 2, y + rise), (x + width / 2, y + rise), (x, y - rise)]
    canvas.fill(Path.through(corners, closed=True), colour)


def arrow(canvas: Canvas, start: XY, end: XY, colour: Colour, width: float = 5) -> None:
    tip, run = complex(*end), complex(*end) - complex(*start)
    if abs(run) < 1:
        return
    back = run / abs(run) * min(4.4 * width, abs(run) / 2)
    barbs = tip - back * (1 + 0.85j), tip, tip - back * (1 - 0.85j)
    canvas.line(start, end, colour, width)
    canvas.stroke(Path.through([(each.real, each.imag) for each in barbs]), colour, width)


def between(points: Array, left: float, right: float) -> Array:
    """The part of a line between two x, cut exactly there. Gaps stay."""
    xs, ys = points.T
    left, right = max(left, xs[0]), min(right, xs[-1])
    if right < left:
        return points[:0]
    ends = np.column_stack([[left, right], np.interp([left, right], xs, ys)])
    return np.concatenate([ends[:1], points[(xs > left) & (xs < right)], ends[1:]])


def head(points: Array, x: float) -> XY:
    """The point of a line at an x, looking across any gap."""
    known = points[~np.isnan(points[:, 1])]
    x = min(max(x, known[0, 0]), known[-1, 0])
    return float(x), float(np.interp(x, *known.T))


def runs(points: Array) -> list[Array]:
    """The stretches of a line between its gaps."""
    gaps = np.isnan(points[:, 1])
    pieces = np.split(points, np.flatnonzero(np.diff(gaps)) + 1) if gaps.any() else [points]
    return [piece for piece in pieces if len(piece) and not np.isnan(piece[0, 1])]


def curve(canvas: Canvas, points: Array, colour: Colour, width: float, opacity: float = 1) -> None:
    """A line, with a thin dotted one across each gap."""
    pieces = runs(points)
    for index, piece in enumerate(pieces):
        if len(piece) > 1:
            canvas.stroke(Path.through(piece), colour, width, opacity=opacity)
        if index:
            bridge = Path.through(np.array([pieces[index - 1][-1], piece[0]]))
            canvas.stroke(bridge, colour, 3, opacity=opacity, dash=(2, 8))


def area(canvas: Canvas, points: Array, colour: Colour, top: float, bottom: float) -> None:
    """A tint under a line. It fades out, since its foot need not be zero."""
    points = points[~np.isnan(points[:, 1])]
    if len(points) > 1:
        foot = [(points[-1, 0], bottom), (points[0, 0], bottom)]
        tint = Linear((0, top), (0, bottom), (Stop(0, colour, 0.26), Stop(1, colour, 0)))
        canvas.fill(Path.through(np.concatenate([points, foot]), closed=True), tint)


def retrace(canvas: Canvas, points: Array, colour: Colour, width: float, pulse: float) -> None:
    """A highlight that runs along a line."""
    if 0 < pulse < 1 and len(points) > 1:
        left, right = points[0, 0], points[-1, 0]
        x = mix(left, right + 0.25 * (right - left), ease(pulse))
        curve(canvas, between(points, x - 0.25 * (right - left), x), colour, width, swell(pulse))


def sheen(canvas: Canvas, box: Box, radius: float, pulse: float, colour: Colour = _WHITE) -> None:
    """A band of light that crosses a shape."""
    if 0 < pulse < 1 and box.width > 0:
        reach = max(60, box.width / 4)
        x = mix(box.left - reach, box.right + reach, ease(pulse))
        stops = Stop(0, colour, 0), Stop(0.5, colour, 0.4), Stop(1, colour, 0)
        canvas.box(box, Linear((x - reach, 0), (x + reach, 0), stops), radius=radius)


def highlight(
    canvas: Canvas, palette: Palette, block: Block, at: XY, part: range, progress: float
) -> None:
    """A band of the accent colour, drawn across some of a block's words."""
    for box in block.boxes(at, only=part) if progress else ():
        padding = max(12, 0.09 * block.size)
        left, right = box.left - padding, box.right + padding
        band = Box(
            left,
            box.top + 0.03 * block.size,
            mix(left, right, progress),
            box.bottom + 0.05 * block.size,
        )
        if block.rows[0].line.right_to_left:
            band = band.moved(right - band.right, 0)
        canvas.box(band, palette.accent, radius=0.14 * block.size)
        with canvas.clipped(band):
            canvas.text(block, at, palette.on(palette.accent), only=part)
