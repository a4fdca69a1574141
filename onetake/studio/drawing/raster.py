"""Turns a canvas into a frame, drawing only the parts that differ from the last one."""

import operator
from collections.abc import Hashable, Sequence

import numpy as np
from PIL import Image

from onetake.model.video import HEIGHT, WIDTH
from onetake.studio.drawing import nv12
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import IDENTITY, Box
from onetake.studio.drawing.marks import Mark, Rounded
from onetake.studio.drawing.nv12 import Frame
from onetake.studio.drawing.painter import Painter

_SCREEN = Box(0, 0, WIDTH, HEIGHT)
_BLEED = 3
"""How many pixels a mark's smoothed edge may reach beyond its bounds."""


class Raster:
    def __init__(self) -> None:
        self._frame = np.empty(nv12.SHAPE, np.uint8)
        self._painter = Painter(self._frame)
        self._backdrop: Frame | None = None
        self._marks: Sequence[Mark] = ()

    def draw(self, canvas: Canvas, backdrop: Frame | None = None) -> Frame:
        """The frame is valid until the next call. The same backdrop must hold the same pixels."""
        if backdrop is None:
            backdrop = nv12.background(canvas.background)
        same = backdrop is self._backdrop
        for band in _bands(_changed(self._marks, canvas.marks)) if same else [_SCREEN]:
            left, top, right, bottom = map(int, band)
            for rows in (slice(top, bottom), slice(HEIGHT + top // 2, HEIGHT + bottom // 2)):
                self._frame[rows, left:right] = backdrop[rows, left:right]
            reach = band.inset(-_BLEED)
            self._painter.paint([at for at in canvas.marks if reach.overlaps(at.bounds)], band)
        self._backdrop, self._marks = backdrop, canvas.marks
        return self._frame


def to_image(canvas: Canvas, backdrop: Frame | None = None) -> Image.Image:
    return nv12.to_image(Raster().draw(canvas, backdrop))


def _changed(before: Sequence[Mark], after: Sequence[Mark]) -> list[Box]:
    """Where marks came, went, grew, or changed their place in the order."""
    unmatched = dict(enumerate(before))
    places = {_identity(mark): place for place, mark in unmatched.items()}
    boxes, last = [], -1
    for mark in after:
        place = places.get(_identity(mark), -1)
        if place <= last:
            boxes.append(mark.bounds)
            continue
        last, old = place, unmatched.pop(place)
        if isinstance(mark.shape, Rounded) and old.shape != mark.shape:
            near, far = sorted((old.bounds.right, mark.bounds.right))
            corner = mark.shape.radius + mark.pen.width
            boxes.append(Box(near - corner, mark.bounds.top, far, mark.bounds.bottom))
    return boxes + [mark.bounds for mark in unmatched.values()]


def _identity(mark: Mark) -> Hashable:
    """A bar that only grows to the right stays the same mark, so only its end is painted again."""
    shape, pen, transform, clip, _ = mark
    if isinstance(shape, Rounded) and transform is IDENTITY and not clip:
        (left, top, right, bottom), radius = shape
        if right - left > 2 * radius:
            return left, top, bottom, radius, pen
    return mark


def _bands(boxes: Sequence[Box]) -> list[Box]:
    """Boxes that cover these and share no row. Their sides are even, as chroma is half-size."""
    merged: list[Box] = []
    for box in sorted(boxes, key=operator.attrgetter("top")):
        # Twice the bleed, and what rounding may add.
        if merged and box.top < merged[-1].bottom + 2 * _BLEED + 4:
            box = box.union(merged.pop())
        merged.append(box)
    bands = []
    for box in merged:
        left, top, right, bottom = box.inset(-_BLEED).intersection(_SCREEN)
        if left < right and top < bottom:
            bands.append(Box(left // 2 * 2, top // 2 * 2, -(-right // 2) * 2, -(-bottom // 2) * 2))
    return bands
