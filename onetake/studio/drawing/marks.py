"""What a canvas records. Equal marks draw the same pixels."""

from typing import NamedTuple

from onetake.studio.drawing.geometry import XY, Box, Path, Transform
from onetake.studio.drawing.paint import Paint
from onetake.studio.drawing.picture import Picture
from onetake.studio.drawing.typesetting import Block


class Rounded(NamedTuple):
    box: Box
    radius: float


class Dots(NamedTuple):
    centres: Path


class Text(NamedTuple):
    block: Block
    at: XY
    align: float
    only: range | None


class Placed(NamedTuple):
    picture: Picture
    box: Box


Shape = Path | Rounded | Dots | Text | Placed


class Pen(NamedTuple):
    paint: Paint
    opacity: float
    width: float = 0
    """Of the stroke. At 0 the shape is filled."""
    dash: tuple[float, float] | None = None


class Mark(NamedTuple):
    shape: Shape
    pen: Pen
    transform: Transform
    clip: Rounded | None
    """On screen."""
    bounds: Box
    """On screen, after the transform and the clip."""
