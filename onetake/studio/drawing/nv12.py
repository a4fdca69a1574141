"""Frames as the encoder takes them: NV12, in BT.709 at limited range."""

import functools

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from onetake.model.video import HEIGHT, WIDTH
from onetake.studio.drawing.paint import Colour, Linear, Paint

Frame = NDArray[np.uint8]
"""Rows of luma, then half as many rows in which U and V alternate."""

SHAPE = (HEIGHT * 3 // 2, WIDTH)
_GRAIN = 1.3
"""How many levels the dither reaches either way."""
_FROM_RGB = np.array([Colour(*row).yuv for row in np.eye(3)]).T - [[16], [128], [128]]


def planes(frame: Frame) -> tuple[Frame, Frame]:
    """Views of the luma, and of the chroma as pairs."""
    rows = len(frame) * 2 // 3
    return frame[:rows], frame[rows:].reshape(rows // 2, -1, 2)


def to_yuv(image: Image.Image) -> Frame:
    """Y, U and V for each pixel."""
    matrix = np.column_stack([_FROM_RGB, (16, 128, 128)])
    return np.asarray(image.convert("RGB").convert("RGB", tuple(matrix.ravel().tolist())))


def to_image(frame: Frame) -> Image.Image:
    luma, chroma = planes(frame)
    u, v = (
        Image.fromarray(chroma[..., at]).resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR)
        for at in (0, 1)
    )
    inverse = np.linalg.inv(_FROM_RGB)
    matrix = np.column_stack([inverse, -inverse @ (16, 128, 128)])
    yuv = Image.merge("RGB", (Image.fromarray(luma), u, v))
    return yuv.convert("RGB", tuple(matrix.ravel().tolist()))


@functools.lru_cache(2)
def background(paint: Paint) -> Frame:
    """An opaque frame. It is dithered, since a dark gradient in 8 bits shows bands."""
    # A gradient is smooth, so levels are worked out for every eighth pixel and then enlarged.
    if isinstance(paint, Linear):
        y, x = np.ogrid[4:HEIGHT:8, 4:WIDTH:8]
        dx, dy = np.subtract(paint.end, paint.start)
        along = ((x - paint.start[0]) * dx + (y - paint.start[1]) * dy) / (dx**2 + dy**2)
        places = [stop.at for stop in paint.stops]
        columns = zip(*(stop.colour.yuv for stop in paint.stops), strict=True)
        levels = np.dstack([np.interp(along, places, column) for column in columns])
    else:
        levels = np.full((1, 1, 3), paint.yuv)
    frame = np.empty(SHAPE, np.uint8)
    luma, chroma = planes(frame)
    noise = np.random.default_rng(0)
    for at, plane in enumerate((luma, chroma[..., 0], chroma[..., 1])):
        small = Image.fromarray(levels[..., at].astype(np.float32))
        exact = np.asarray(small.resize(plane.shape[::-1], Image.Resampling.BILINEAR))
        grain = _GRAIN if np.ptp(levels[..., at]) else 0
        plane[:] = exact + noise.random(plane.shape, np.float32) * (2 * grain) + (0.5 - grain)
    return frame
