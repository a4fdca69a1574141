"""A still picture's frames, drifting behind a scene."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from onetake.model.video import HEIGHT, WIDTH
from onetake.studio.drawing import nv12
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.picture import Picture
from onetake.studio.scenes.parts.layout import PICTURE_TOP, STAGE

TRAVEL = 72
"""The most pixels that a still drifts during its scene."""


def still_frames(
    file: Path, *, count: int, tint: Colour, veil: float, headed: bool
) -> Iterator[nv12.Frame]:
    """One array for each frame: the same one while the picture stays the same.

    It moves by whole pixels, which the encoder follows without coding the picture again.
    """
    yuv = Image.fromarray(nv12.to_yuv(_sheet(Picture.open(file).image, tint, headed)))
    tables = (np.arange(256) * (1 - veil) + level * veil for level in tint.yuv)
    yuv = yuv.point([round(each) for table in tables for each in table.tolist()])
    luma = np.asarray(yuv.getchannel(0))
    even = np.asarray(yuv.reduce(2))[..., 1:].reshape(-1, WIDTH)
    # After an odd number of pixels, each chroma row lies halfway between two.
    odd = ((even[:-1].astype(np.uint16) + even[1:] + 1) // 2).astype(np.uint8)
    frames_per_pixel = math.ceil(count / TRAVEL)
    for number in range(count):
        top, since_move = divmod(number, frames_per_pixel)
        if not since_move:
            chroma = (odd if top % 2 else even)[top // 2 :][: HEIGHT // 2]
            frame = np.concatenate([luma[top : top + HEIGHT], chroma])
        yield frame


def _sheet(picture: Image.Image, background: Colour, headed: bool) -> Image.Image:
    """The whole picture, over a blurred copy that fills the frame, and clear of any headline."""
    highest = TRAVEL + (PICTURE_TOP if headed else 0)
    small = ImageOps.fit(picture, (54, 100), Image.Resampling.BOX)
    plain = Image.new("RGBA", small.size, tuple(round(level) for level in background))
    blurred = Image.alpha_composite(plain, small.filter(ImageFilter.GaussianBlur(4)))
    sheet = Image.blend(plain, blurred, 0.4).convert("RGB").resize((WIDTH, HEIGHT + TRAVEL))
    scale = min(WIDTH / picture.width, (HEIGHT - highest) / picture.height)
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    picture = picture.resize(size, Image.Resampling.LANCZOS)
    # Between the headline and the captions, when it is short enough.
    top = round((PICTURE_TOP + STAGE.bottom + TRAVEL - picture.height) / 2)
    top = min(max(top, highest), HEIGHT - picture.height)
    sheet.paste(picture, ((WIDTH - picture.width) // 2, top), picture)
    return sheet
