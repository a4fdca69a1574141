"""What a scene draws on. It only records marks, and `raster` turns them into pixels."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from numpy.typing import ArrayLike

from onetake.studio.drawing.geometry import IDENTITY, XY, Box, Path, Transform
from onetake.studio.drawing.marks import Dots, Mark, Pen, Placed, Rounded, Shape, Text
from onetake.studio.drawing.paint import Colour, Paint
from onetake.studio.drawing.picture import Picture
from onetake.studio.drawing.typesetting import LEFT, Block

_INVISIBLE = 0.5 / 255
_BLACK = Colour(0, 0, 0)


class DrawnText(NamedTuple):
    text: str
    box: Box
    """Around its ink, on screen."""
    opacity: float
    size: float


class _State(NamedTuple):
    opacity: float = 1
    transform: Transform = IDENTITY
    clip: Rounded | None = None
    has_text: bool = True


class Canvas:
    """One frame. What is drawn later lies on top."""

    def __init__(self, previous: "Canvas | None" = None) -> None:
        self.marks: list[Mark] = []
        self.background: Paint = _BLACK
        """It lies under all marks, unless footage does. Changing it is slow."""
        self._state = _State()
        self._kept: dict[Hashable, list[Mark]] = {}
        self._kept_before: dict[Hashable, list[Mark]] = previous._kept if previous else {}

    def fill(self, path: Path, paint: Paint, *, opacity: float = 1) -> None:
        self._add(path, path.box, paint, opacity)

    def stroke(
        self,
        path: Path,
        paint: Paint,
        width: float,
        *,
        opacity: float = 1,
        dash: tuple[float, float] | None = None,
    ) -> None:
        """With round ends and joins. `dash` is the length of a dash and of a gap."""
        if width > 0:
            self._add(path, path.box, paint, opacity, width, dash)

    def line(
        self,
        start: XY,
        end: XY,
        paint: Paint,
        width: float,
        *,
        opacity: float = 1,
        dash: tuple[float, float] | None = None,
    ) -> None:
        self.stroke(Path.through([start, end]), paint, width, opacity=opacity, dash=dash)

    def box(
        self, box: Box, paint: Paint, *, radius: float = 0, opacity: float = 1, stroke: float = 0
    ) -> None:
        """Filled, or with `stroke`, outlined."""
        left, top, right, bottom = box
        if left > right or top > bottom:
            box = Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom))
        self._add(Rounded(box, radius), box, paint, opacity, stroke)

    def circle(
        self, centre: XY, radius: float, paint: Paint, *, opacity: float = 1, stroke: float = 0
    ) -> None:
        box = Box(*centre, *centre).inset(-radius)
        self.box(box, paint, radius=radius, opacity=opacity, stroke=stroke)

    def dots(self, centres: ArrayLike, radius: float, paint: Paint, *, opacity: float = 1) -> None:
        path = Path.through(centres)
        if radius > 0 and path.packed:
            self._add(Dots(path), path.box, paint, opacity, 2 * radius)

    def image(self, picture: Picture, box: Box, *, opacity: float = 1) -> None:
        self._add(Placed(picture, box), box, _BLACK, opacity)

    def text(
        self,
        block: Block,
        at: XY,
        paint: Paint,
        align: float = LEFT,
        *,
        only: range | None = None,
        opacity: float = 1,
        edge: float = 0,
        edge_colour: Colour = _BLACK,
    ) -> Box:
        """Returns the block's box. `only` picks characters, and `edge` is an outline's width."""
        if self._state.has_text and (ink := block.ink(at, align, only)):
            shape = Text(block, at, align, only)
            if edge:
                self._add(shape, ink, edge_colour, opacity, 2 * edge)
            self._add(shape, ink, paint, opacity)
        return block.box(at, align)

    def faded(self, opacity: float) -> AbstractContextManager[None]:
        return self._within(self._state._replace(opacity=self._state.opacity * opacity))

    def with_text(self, has_text: bool) -> AbstractContextManager[None]:
        """If not, only shapes are drawn."""
        return self._within(self._state._replace(has_text=has_text))

    def clipped(self, box: Box, radius: float = 0) -> AbstractContextManager[None]:
        _, transform, outer, _ = self._state
        box = transform.box(box)
        clip = Rounded(box.intersection(outer.box) if outer else box, radius * transform.scale)
        return self._within(self._state._replace(clip=clip))

    def moved(self, dx: float, dy: float) -> AbstractContextManager[None]:
        return self._transformed(Transform(dx=dx, dy=dy))

    def scaled(self, factor: float, about: XY) -> AbstractContextManager[None]:
        x, y = about
        return self._transformed(Transform(factor, x - factor * x, y - factor * y))

    def cached(self, key: Hashable, draw: Callable[["Canvas"], object]) -> None:
        """Call `draw`, or repeat its marks if the previous frame had the same key."""
        key = key, self._state
        if key in self._kept_before:
            self._kept[key] = self._kept_before[key]
            self.marks += self._kept[key]
        else:
            first = len(self.marks)
            draw(self)
            self._kept[key] = self.marks[first:]

    @property
    def texts(self) -> list[DrawnText]:
        found = []
        for shape, pen, transform, _, bounds in self.marks:
            if isinstance(shape, Text) and not pen.width:
                text, only = shape.block.text, shape.only
                shown = text if only is None else text[max(0, only.start) : only.stop]
                size = shape.block.size * transform.scale
                found.append(DrawnText(shown, bounds, pen.opacity, size))
        return found

    def _add(
        self,
        shape: Shape,
        box: Box,
        paint: Paint,
        opacity: float,
        width: float = 0,
        dash: tuple[float, float] | None = None,
    ) -> None:
        fade, transform, clip, _ = self._state
        bounds = transform.box(box.inset(-width / 2) if width else box)
        if clip:
            bounds = bounds.intersection(clip.box)
        if opacity * fade > _INVISIBLE and not bounds.empty:
            pen = Pen(paint, min(1, opacity * fade), width, dash)
            self.marks.append(Mark(shape, pen, transform, clip, bounds))

    def _transformed(self, transform: Transform) -> AbstractContextManager[None]:
        if transform == IDENTITY:
            return self._within(self._state)
        return self._within(self._state._replace(transform=self._state.transform.after(transform)))

    @contextmanager
    def _within(self, state: _State) -> Iterator[None]:
        outer, self._state = self._state, state
        try:
            yield
        finally:
            self._state = outer
