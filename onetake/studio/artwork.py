"""The pictures that are made once and then only moved: the background, stills and the logo."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from onetake.model.errors import InputError
from onetake.model.video import HEIGHT, WIDTH
from onetake.studio.graphics.overlays import LOGO
from onetake.studio.graphics.shapes import STAGE
from onetake.studio.palette import Colour, Palette

STILL_TRAVEL = 72
"""How many pixels a still drifts during its scene."""
STILL_OVERSAMPLING = 3
"""Rows kept for each row shown, so that the drift moves by less than a pixel."""
_GLOWS = ((0.95, 0.16, 0.6, 1.0), (0.0, 1.0, 0.55, 0.6))
"""Across, down, radius and strength."""
_GRAIN = 1.3
_UNDER_A_HEADLINE = round(STAGE.top) + 220


def write_background(palette: Palette, out: Path) -> None:
    """Raw yuv420p. It is dithered from exact levels, as a dark gradient in 8 bits shows bands."""
    noise = np.random.default_rng(0)
    with out.open("wb") as file:
        for base, lit, step in zip(
            palette.background.yuv, palette.glow.yuv, (1, 2, 2), strict=True
        ):
            across = np.arange(0, WIDTH, step, dtype=np.float32) / WIDTH
            down = np.arange(0, HEIGHT, step, dtype=np.float32) / WIDTH
            plane = noise.random((len(down), len(across)), np.float32) * (2 * _GRAIN)
            plane += base + 0.5 - _GRAIN
            for x, y, radius, strength in _GLOWS:
                rows = np.exp(-(((down - y * HEIGHT / WIDTH) / radius / 1.25) ** 2))
                columns = np.exp(-(((across - x) / radius) ** 2))
                plane += np.outer(rows * (lit - base) * strength, columns)
            file.write(plane.astype(np.uint8).tobytes())


def write_still(source: Path, background: Colour, out: Path, *, headed: bool) -> None:
    """The whole picture, over a blurred copy that fills the frame, and clear of any headline."""
    size = (WIDTH, HEIGHT + STILL_TRAVEL)
    picture = _open(source)
    plain = Image.new("RGBA", size, tuple(round(level) for level in background))
    blurred = ImageOps.fit(picture, (54, 100)).filter(ImageFilter.GaussianBlur(4))
    sheet = Image.blend(plain, Image.alpha_composite(plain, blurred.resize(size)), 0.4)
    highest = STILL_TRAVEL + (_UNDER_A_HEADLINE if headed else 0)
    picture = ImageOps.contain(picture, (WIDTH, HEIGHT - highest), Image.Resampling.LANCZOS)
    # Between the headline and the captions, when it is short enough.
    top = round(STAGE.centre[1] + 140 - picture.height / 2)
    top = min(max(top, highest), HEIGHT - picture.height)
    sheet.alpha_composite(picture, ((WIDTH - picture.width) // 2, top))
    sheet.convert("RGB").save(out)


def write_logo(source: Path, out: Path) -> int:
    """Returns its width."""
    logo = _open(source)
    logo = ImageOps.contain(logo.crop(logo.getbbox()), (int(LOGO.width), int(LOGO.height)))
    logo.save(out)
    return logo.width


def _open(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            image.draft(None, (HEIGHT, HEIGHT))
            return ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "not a picture that can be read"
        raise InputError(f"{path}: {cause}. Give a PNG, JPEG or WebP file.") from None
