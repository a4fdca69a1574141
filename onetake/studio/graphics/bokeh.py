"""Soft lights that drift across the generated background, above and below the safe area.

They move, and the gradient under them does not: an encoder keeps the dither of a still gradient
almost for free, and smears that of a moving one into bands.
"""

import math
import random

from onetake.model.video import FPS, HEIGHT, WIDTH
from onetake.studio.graphics import shapes
from onetake.studio.graphics.canvas import Canvas
from onetake.studio.graphics.shapes import SAFE_AREA

_FRAMES_APART = 50
_SLOWEST, _FASTEST = 40 / FPS, 90 / FPS
_REACH = 110
"""The largest light's radius, with its blur."""


def draw_bokeh(canvas: Canvas) -> None:
    """Each light's course depends on the frame alone, so it carries on from scene to scene."""
    start, stop = canvas.frames.start, canvas.frames.stop
    colour = canvas.palette.background.towards(canvas.palette.glow, 2.4)
    oldest = math.floor((start - (WIDTH + 2 * _REACH) / _SLOWEST) / _FRAMES_APART)
    for index in range(oldest, stop // _FRAMES_APART + 1):
        nearness = random.Random(str(index)).random() ** 2
        radius, speed = 12 + 76 * nearness, _SLOWEST + (_FASTEST - _SLOWEST) * nearness
        clearance = radius + 20
        top, bottom = SAFE_AREA.bottom + clearance, float(HEIGHT)
        if index % 3 == 0:
            top, bottom = 0, SAFE_AREA.top - clearance
        # Steps of the golden ratio spread evenly without looking regular.
        y = top + index * 0.618 % 1 * (bottom - top)
        x = (start - index * _FRAMES_APART) * speed - _REACH
        canvas.shape(
            shapes.disc((0, 0), radius),
            colour,
            opacity=0.3 - 0.16 * nearness,
            blur=2 + 5 * nearness,
            offset=(x, y),
            drift=(stop - start) * speed,
        )
