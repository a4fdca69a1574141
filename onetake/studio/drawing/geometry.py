"""Points, boxes, paths and transforms, in pixels from the top left of the frame."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

XY = tuple[float, float]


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

    @property
    def empty(self) -> bool:
        return not (self.left < self.right and self.top < self.bottom)

    def inset(self, by: float) -> "Box":
        return Box(self.left + by, self.top + by, self.right - by, self.bottom - by)

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    def contains(self, other: "Box") -> bool:
        return self.union(other) == self

    def union(self, other: "Box") -> "Box":
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def intersection(self, other: "Box") -> "Box":
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )


class Path(NamedTuple):
    """Straight lines from point to point."""

    packed: bytes
    """The points as bytes, so that two paths can be compared and hashed quickly."""
    closed: bool
    box: Box

    @classmethod
    def through(cls, points: ArrayLike, closed: bool = False) -> "Path":
        array = np.asarray(points, np.float32).reshape(-1, 2)
        if not len(array):
            return cls(b"", closed, Box(0, 0, 0, 0))
        box = Box(*array.min(axis=0).tolist(), *array.max(axis=0).tolist())
        return cls(array.tobytes(), closed, box)

    @property
    def points(self) -> NDArray[np.float32]:
        return np.frombuffer(self.packed, np.float32).reshape(-1, 2)


class Transform(NamedTuple):
    """Scales about the origin, then moves."""

    scale: float = 1
    dx: float = 0
    dy: float = 0

    def box(self, box: Box) -> Box:
        if self is IDENTITY:
            return box
        return Box(*(side * self.scale for side in box)).moved(self.dx, self.dy)

    def after(self, first: "Transform") -> "Transform":
        scale, dx, dy = self
        return Transform(scale * first.scale, scale * first.dx + dx, scale * first.dy + dy)


IDENTITY = Transform()
