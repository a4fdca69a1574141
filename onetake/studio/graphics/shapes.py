"""The frame's geometry, and outlines in the drawing language of ASS."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

XY = tuple[float, float]
Segment = tuple[str, Sequence[XY]]
"""`m` moves, `l` draws lines and `b` draws a cubic curve."""

SUBPIXEL_BITS = 3


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> XY:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def inset(self, by: float) -> "Box":
        return Box(self.left + by, self.top + by, self.right - by, self.bottom - by)


SAFE_AREA = Box(60, 200, 940, 1530)
"""Clear of the buttons and titles that the apps lay over a video."""
PAGE = SAFE_AREA.inset(14)
"""Leaves room for outlines and overhanging letters."""
STAGE = PAGE._replace(top=360, bottom=1250)
CAPTION_STRIP = PAGE._replace(top=1280, bottom=1410)


def path(segments: Iterable[Segment]) -> str:
    unit = 1 << SUBPIXEL_BITS
    return "".join(
        f"{verb} " + "".join(f"{round(x * unit)} {round(y * unit)} " for x, y in points)
        for verb, points in segments
    )


def polygon(points: Sequence[XY]) -> str:
    return path([("m", points[:1]), ("l", points[1:])])


def rounded(box: Box, radius: float = 0) -> str:
    left, top, right, bottom = box
    r = min(radius, box.width / 2, box.height / 2)
    k = r * 0.448  # Where a cubic's handles lie for a quarter circle.
    return path(
        [
            ("m", [(left + r, top)]),
            ("l", [(right - r, top)]),
            ("b", [(right - k, top), (right, top + k), (right, top + r)]),
            ("l", [(right, bottom - r)]),
            ("b", [(right, bottom - k), (right - k, bottom), (right - r, bottom)]),
            ("l", [(left + r, bottom)]),
            ("b", [(left + k, bottom), (left, bottom - k), (left, bottom - r)]),
            ("l", [(left, top + r)]),
            ("b", [(left, top + k), (left + k, top), (left + r, top)]),
        ]
    )


def disc(centre: XY, radius: float) -> str:
    x, y = centre
    return rounded(Box(x - radius, y - radius, x + radius, y + radius), radius)


def triangle(centre: XY, width: float, direction: int) -> str:
    """Points up for 1 and down for -1."""
    x, y = centre
    rise = width * 0.42 * direction
    return polygon([(x - width / 2, y + rise), (x + width / 2, y + rise), (x, y - rise)])


def arrow(start: XY, length: float) -> str:
    """Points right. Drawn rather than typed, because few brand fonts have one."""
    x, y = start
    half = [(0, 0.05), (0.66, 0.05), (0.66, 0.22), (1, 0)]
    outline = half + [(along, -across) for along, across in reversed(half)]
    return polygon([(x + along * length, y + across * length) for along, across in outline])
