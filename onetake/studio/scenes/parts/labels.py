"""Labels that keep clear of each other and of the data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import BOLD, HEAVY, MEDIUM
from onetake.studio.drawing.typesetting import CENTRE, Block
from onetake.studio.palette import Palette
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import Array, ease_out, mix_boxes
from onetake.studio.scenes.parts.style import Style, write

_CELL = 8
_COVERING = 400
"""A label moves this many pixels rather than cover any data."""
_NEAR = 30


class Space:
    """Keeps track of what a chart has drawn, and finds room in the rest."""

    def __init__(self, bounds: Box) -> None:
        self.bounds = bounds
        shape = int(bounds.height // _CELL), int(bounds.width // _CELL)
        self._data = np.zeros(shape)
        self._labels = np.zeros(shape)

    def add_line(self, points: Array) -> None:
        points = points[~np.isnan(points).any(axis=1)]
        if not len(points):
            return
        along = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
        steps = np.linspace(0, along[-1], min(20_000, int(along[-1] / 4) + 2))
        columns, rows = (
            ((np.interp(steps, along, points[:, axis]) - self.bounds[axis]) // _CELL).astype(int)
            for axis in (0, 1)
        )
        height, width = self._data.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        self._data[rows[inside], columns[inside]] = 1

    def add_shape(self, box: Box) -> None:
        self._data[self._cells(box)] = 1

    def take(self, box: Box) -> None:
        self._labels[self._cells(box)] = 1

    def is_free(self, box: Box) -> bool:
        cells = self._cells(box)
        return not (self._data[cells].any() or self._labels[cells].any())

    def find(
        self,
        width: float,
        height: float,
        wishes: Sequence[XY],
        margin: float = 8,
        *,
        may_cover: bool = True,
    ) -> Box | None:
        """The free box whose centre is nearest a wish. Earlier wishes count for a little more."""
        rows, columns = math.ceil(height / _CELL), math.ceil(width / _CELL)
        if rows > self._data.shape[0] or columns > self._data.shape[1]:
            return None
        data, labels = (
            _window_sums(grid, rows, columns, round(margin / _CELL))
            for grid in (self._data, self._labels)
        )
        ys = self.bounds.top + (np.arange(data.shape[0])[:, None] + rows / 2) * _CELL
        xs = self.bounds.left + (np.arange(data.shape[1]) + columns / 2) * _CELL
        distances = [np.hypot(xs - x, ys - y) + 14 * at for at, (x, y) in enumerate(wishes)]
        cost = np.min(distances, axis=0) + _COVERING * (data > 0) + 6 * data
        cost[(labels > 0) | ((data > 0) & (not may_cover))] = np.inf
        row, column = np.unravel_index(cost.argmin(), cost.shape)
        if np.isinf(cost[row, column]):
            return None
        return around((float(xs[column]), float(ys[row, 0])), width, height)

    def _cells(self, box: Box) -> tuple[slice, slice]:
        left, top, right, bottom = (
            max(0, each / _CELL) for each in box.moved(-self.bounds.left, -self.bounds.top)
        )
        return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))


def _window_sums(grid: Array, rows: int, columns: int, margin: int) -> Array:
    sums = np.pad(grid, (margin + 1, margin)).cumsum(axis=0).cumsum(axis=1)
    rows, columns = rows + 2 * margin, columns + 2 * margin
    below, above = sums[rows:], sums[:-rows]
    strips: Array = below - above
    return strips[:, columns:] - strips[:, :-columns]


@dataclass(frozen=True)
class Callout:
    """A label for a point, joined to it by a line if they are apart."""

    block: Block
    note: Block
    """A second, smaller line, such as the date."""
    box: Box
    point: XY
    colour: Colour
    fill: Colour | None

    @classmethod
    def place(
        cls,
        style: Style,
        space: Space,
        text: str,
        point: XY,
        colour: Colour,
        *,
        size: float = 42,
        filled: bool = False,
        below: bool = False,
        reach: float = _NEAR,
    ) -> "Callout | None":
        """None if the chart has no room left."""
        text, _, date = text.partition(" · ")
        widest = 0.62 * space.bounds.width
        # A figure is never cut short, but a name may be.
        is_figure = sum(map(str.isdigit, text)) > 4 or bool(date)
        block = (
            style.line(text, size, widest, HEAVY)
            if is_figure
            else style.name(text, size, widest, 2 * size, HEAVY)
        )
        note = style.name(date, 32, 0.5 * space.bounds.width, 40, BOLD if filled else MEDIUM)
        width = max(block.width, note.width) + 44 * filled
        height = block.height + note.height + 24 * filled
        (x, y), across, down = point, width / 2 + reach, (height / 2 + reach) * (1 if below else -1)
        inside = clamp(x, space.bounds.left + width / 2, space.bounds.right - width / 2)
        wishes = [(inside, y + down), (x - across, y), (x + across, y), (inside, y - down)]
        if not (box := space.find(width, height, wishes)):
            return None
        space.take(box)
        ink = style.palette.on(colour) if filled else colour
        callout = cls(block, note, box, point, ink, colour if filled else None)
        space.add_line(np.array([point, callout._nearest]))
        return callout

    def towards(self, other: "Callout", point: XY, progress: float) -> "Callout":
        """On its way to another place, as its point moves. It stays between the two places."""
        across = other.point[0] - self.point[0]
        share = clamp((point[0] - self.point[0]) / across) if abs(across) > 1 else progress
        return replace(self, box=mix_boxes(self.box, other.box, share), point=point)

    def draw(self, canvas: Canvas, arrival: float) -> None:
        if arrival <= 0:
            return
        with canvas.faded(clamp(2 * arrival)):
            if self.fill or math.dist(self.point, self._nearest) > 2 * _NEAR:
                canvas.line(self.point, self._nearest, self.fill or self.colour, 3)
            with canvas.scaled(0.7 + 0.3 * ease_out(arrival), self._nearest):
                if self.fill:
                    canvas.box(self.box, self.fill, radius=16)
                x, y = self.box.centre
                write(canvas, self.block, (x, y - self.note.height / 2), self.colour, CENTRE)
                write(canvas, self.note, (x, y + self.block.height / 2 + 2), self.colour, CENTRE)

    def highlight(self, canvas: Canvas, palette: Palette, progress: float) -> None:
        """A band across its figure, which is drawn as `progress` begins and fades as it ends."""
        at = self.box.centre[0] - self.block.width / 2, self.box.top
        with canvas.faded(0 if self.fill or self.block.rows[1:] else clamp(6 * (1 - progress))):
            whole = range(len(self.block.text))
            marks.highlight(canvas, palette, self.block, at, whole, ease_out(clamp(6 * progress)))

    @property
    def _nearest(self) -> XY:
        (x, y), box = self.point, self.box
        if box.top <= y <= box.bottom:
            return clamp(x, box.left, box.right), y
        return clamp(x, box.left + 12, box.right - 12), clamp(y, box.top, box.bottom)


def spread(wishes: Sequence[float], pitch: float, low: float, high: float) -> list[float]:
    """Places as near their wishes as they can be, in the same order and `pitch` apart."""
    order = sorted(range(len(wishes)), key=lambda index: wishes[index])
    # With each label's offset subtracted, the places must not decrease: an isotonic regression.
    groups: list[tuple[float, int]] = []
    for rank, index in enumerate(order):
        total, count = wishes[index] - rank * pitch, 1
        while groups and groups[-1][0] / groups[-1][1] > total / count:
            earlier = groups.pop()
            total, count = total + earlier[0], count + earlier[1]
        groups.append((total, count))
    last = high - (len(wishes) - 1) * pitch
    starts = [clamp(total / count, low, last) for total, count in groups for _ in range(count)]
    places = {index: starts[rank] + rank * pitch for rank, index in enumerate(order)}
    return [places[index] for index in range(len(wishes))]
