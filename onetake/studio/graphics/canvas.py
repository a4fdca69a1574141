"""A timed drawing, saved as an ASS file."""

import copy
from pathlib import Path

import pysubs2

from onetake.model.video import FPS, HEIGHT, WIDTH
from onetake.studio.graphics.shapes import SUBPIXEL_BITS, XY, Box
from onetake.studio.graphics.typeface import Typeface
from onetake.studio.graphics.typesetting import LEFT, Block
from onetake.studio.palette import Colour, Palette

_ENTRANCE_FRAMES = 8
_RISE_PIXELS = 28


def frame_at(seconds: float) -> int:
    return round(seconds * FPS)


def ease_out(progress: float) -> float:
    return 1 - (1 - min(1, progress)) ** 3


class Canvas:
    """Draws on a range of frames. What is drawn later lies on top."""

    def __init__(self, typeface: Typeface, palette: Palette, frames: range) -> None:
        self.typeface = typeface
        self.palette = palette
        self.frames = frames
        self.over_footage = False
        self._entrance: int | None = None
        self._file = pysubs2.SSAFile()
        self._file.info.update(
            {"PlayResX": str(WIDTH), "PlayResY": str(HEIGHT), "YCbCr Matrix": "TV.601"}
        )
        self._file.styles["Default"] = pysubs2.SSAStyle(
            fontname="Inter", alignment=pysubs2.Alignment.TOP_LEFT, outline=0, shadow=0
        )

    def during(self, start: int, stop: int | None = None) -> "Canvas":
        """The same drawing, for those of its frames that lie in a range."""
        view = copy.copy(self)
        last = self.frames.stop
        view.frames = range(
            max(start, self.frames.start), last if stop is None else min(stop, last)
        )
        return view

    def entering(self, delay: int = 0) -> "Canvas":
        """What is drawn on this rises and fades in, except on the first frame of the video."""
        view = copy.copy(self)
        view._entrance = self.frames.start + delay if self.frames.start else None
        return view

    def shape(
        self,
        path: str,
        colour: Colour,
        *,
        opacity: float = 1,
        edge: float = 0,
        edge_colour: Colour | None = None,
        edge_opacity: float = 1,
        offset: XY = (0, 0),
        drift: float = 0,
        blur: float = 0,
        clip: Box | None = None,
    ) -> None:
        """`drift` is how far the shape travels to the right while it is shown."""
        if not path:
            return
        style = rf"\1c{_ass_colour(colour)}"
        if edge:
            style += rf"\bord{edge:.1f}\3c{_ass_colour(edge_colour or colour)}"
        if blur:
            style += rf"\blur{blur:.1f}"
        if clip:
            style += rf"\clip({','.join(str(round(side)) for side in clip)})"
        for frames, shown in self._steps():
            x, y = offset[0], offset[1] + round((1 - shown) * _RISE_PIXELS)
            tags = rf"\move({x:.1f},{y:.1f},{x + drift:.1f},{y:.1f})"
            tags += rf"\1a{_ass_alpha(opacity * shown)}\3a{_ass_alpha(edge_opacity * shown)}"
            text = rf"{{{tags}{style}\p{SUBPIXEL_BITS + 1}}}{path}"
            start, end = _milliseconds(frames.start), _milliseconds(frames.stop)
            self._file.append(pysubs2.SSAEvent(start, end, text))

    def text(
        self, block: Block, at: XY, colour: Colour, align: float = LEFT, only: range | None = None
    ) -> None:
        edge = min(2 + block.size / 24, 7) if self.over_footage and only is None else 0
        for path in block.paths(at, align, only):
            self.shape(
                path, colour, edge=edge, edge_colour=self.palette.background, edge_opacity=0.8
            )

    def save(self, path: Path) -> None:
        self._file.save(str(path), format_="ass")

    def _steps(self) -> list[tuple[range, float]]:
        """Runs of frames, each with how far the entrance has come."""
        if self._entrance is None:
            return [(self.frames, 1)] if self.frames else []
        start, settled = self._entrance, self._entrance + _ENTRANCE_FRAMES
        steps = [
            (range(frame, frame + 1), ease_out((frame - start + 1) / _ENTRANCE_FRAMES))
            for frame in range(start, settled)
            if frame in self.frames
        ]
        rest = range(max(settled, self.frames.start), self.frames.stop)
        return [*steps, (rest, 1)] if rest else steps


def _milliseconds(frame: int) -> int:
    # Half a frame early, so that the format's centiseconds cannot round to another frame.
    return max(0, round((frame - 0.5) * 1000 / FPS))


def _ass_alpha(opacity: float) -> str:
    return f"&H{round(255 * (1 - opacity)):02X}&"


def _ass_colour(colour: Colour) -> str:
    """The colour whose BT.601 levels, which FFmpeg paints, are this one's BT.709 levels."""
    luma = colour.luma
    red = luma + (colour.red - luma) * 1.402 / 1.5748
    blue = luma + (colour.blue - luma) * 1.772 / 1.8556
    green = (luma - 0.299 * red - 0.114 * blue) / 0.587
    return "&H" + bytes(round(min(255, max(0, each))) for each in (blue, green, red)).hex() + "&"
