"""Where things go in the frame, in pixels."""

from onetake.studio.drawing.geometry import XY, Box

SAFE_AREA = Box(60, 200, 940, 1530)
"""Clear of the buttons and titles that the apps lay over a video."""
PAGE = SAFE_AREA.inset(4)
"""Leaves room for overhanging letters."""
STAGE = PAGE._replace(top=268, bottom=1336)
"""Between the show's name and the captions."""
CAPTIONS = PAGE._replace(top=1366, bottom=1462)
FOOTER = PAGE._replace(top=1470)
LOGO_SIZE = (200, 96)
PICTURE_TOP = 540
"""Where an owner's picture may start under a headline."""


def around(centre: XY, width: float, height: float) -> Box:
    x, y = centre
    return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def clamp(value: float, low: float = 0, high: float = 1) -> float:
    return low if value < low else high if value > high else value
