"""Turns a canvas into a frame, drawing only the parts that differ from the last one."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from onetake.model.video import HEIGHT, WIDTH
from onetake.studio.drawing import nv12
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.marks import Mark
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
            backdrop = nv12.background(canvas.ground)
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
    """The bounds of the marks that came, went, or changed their place in the order."""
    unmatched = dict(enumerate(before))
    places = {mark: place for place, mark in unmatched.items()}
    boxes, last = [], -1
    for mark in after:
        place = places.get(mark, -1)
        if place > last:
            last = place
            del unmatched[place]
        else:
            boxes.append(mark.bounds)
    return boxes + [mark.bounds for mark in unmatched.values()]


def _bands(boxes: Sequence[Box]) -> list[Box]:
    """Boxes that cover these and share no row. Their sides are even, as chroma is half-size."""
    bands: list[Box] = []
    for left, top, right, bottom in sorted(boxes, key=lambda box: box.top):
        left, top = max(0, left - _BLEED), max(0, top - _BLEED)
        right, bottom = min(WIDTH, right + _BLEED), min(HEIGHT, bottom + _BLEED)
        if left < right and top < bottom:
            box = Box(
                left // 2 * 2, top // 2 * 2, math.ceil(right / 2) * 2, math.ceil(bottom / 2) * 2
            )
            if bands and box.top < bands[-1].bottom:
                box = box.union(bands.pop())
            bands.append(box)
    return bands
