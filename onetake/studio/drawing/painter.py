"""Paints marks into an NV12 frame with Skia.

Each mark is painted twice: its luma on a grey surface, and its chroma on a two-channel surface of
half the size. Only the colours are converted, never the pixels of a frame.
"""

import functools
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import skia

from onetake.studio.drawing import nv12
from onetake.studio.drawing.fonts import Font
from onetake.studio.drawing.geometry import IDENTITY, Box, Path
from onetake.studio.drawing.marks import Dots, Mark, Pen, Placed, Rounded, Text
from onetake.studio.drawing.paint import Colour, Linear
from onetake.studio.drawing.picture import Picture
from onetake.studio.drawing.typeface import Line

Each = TypeVar("Each")
Pair = tuple[Each, Each]
"""For luma and for chroma."""

_SMOOTH = skia.SamplingOptions(skia.FilterMode.kLinear, skia.MipmapMode.kLinear)


class Painter:
    """Keeps Skia's objects for the marks that it painted lately."""

    def __init__(self, frame: nv12.Frame) -> None:
        self._planes = nv12.planes(frame)
        kinds = skia.kGray_8_ColorType, skia.kR8G8_unorm_ColorType
        self._surfaces = [
            skia.Surface.MakeRasterDirect(
                skia.ImageInfo.Make(plane.shape[1], len(plane), kind, skia.kOpaque_AlphaType), plane
            )
            for plane, kind in zip(self._planes, kinds, strict=True)
        ]
        self._canvases = [surface.getCanvas() for surface in self._surfaces]
        self._canvases[1].scale(0.5, 0.5)
        # This font manager knows no system fonts, which HarfBuzz has already chosen among.
        self._font_manager = skia.FontMgr.New_Custom_Empty()
        self._typefaces: dict[Font, Any] = {}
        self._font = functools.lru_cache(64)(self._make_font)
        self._glyphs = functools.lru_cache(256)(self._make_glyphs)
        self._paints = functools.lru_cache(512)(_paints)
        self._path = functools.lru_cache(64)(_path)
        self._images = functools.lru_cache(32)(_images)

    def paint(self, marks: Sequence[Mark], within: Box) -> None:
        for canvas in self._canvases:
            canvas.save()
            canvas.clipRect(skia.Rect(*within))
        for mark in marks:
            plain = mark.transform is IDENTITY and not mark.clip
            if not plain:
                self._enter(mark)
            self._paint(mark, within)
            if not plain:
                self._restore()
        self._restore()

    def _enter(self, mark: Mark) -> None:
        for canvas in self._canvases:
            canvas.save()
            if mark.clip:
                box, radius = mark.clip
                # A square clip is left unsmoothed, which is many times faster.
                canvas.clipRRect(skia.RRect.MakeRectXY(skia.Rect(*box), radius, radius), radius > 0)
            canvas.translate(mark.transform.dx, mark.transform.dy)
            canvas.scale(mark.transform.scale, mark.transform.scale)

    def _restore(self) -> None:
        for canvas in self._canvases:
            canvas.restore()

    def _paint(self, mark: Mark, within: Box) -> None:
        shape = mark.shape
        (luma, chroma), (grey, tint) = self._canvases, self._paints(mark.pen)
        if isinstance(shape, Text):
            size = shape.block.size
            for line, (x, y), only in shape.block.placed(shape.at, shape.align, shape.only):
                blob, emoji = self._glyphs(line, size, only)
                if blob:
                    luma.drawTextBlob(blob, x, y, grey)
                    chroma.drawTextBlob(blob, x, y, tint)
                for picture, box in () if mark.pen.width else emoji:
                    self._picture(picture, box.moved(x, y), grey)
        elif isinstance(shape, Rounded):
            rect, radius = skia.Rect(*shape.box), shape.radius
            luma.drawRoundRect(rect, radius, radius, grey)
            chroma.drawRoundRect(rect, radius, radius, tint)
        elif isinstance(shape, Path):
            luma.drawPath(self._path(shape), grey)
            chroma.drawPath(self._path(shape), tint)
        elif isinstance(shape, Dots):
            centres = shape.centres.points
            if mark.transform is IDENTITY:
                near = within.inset(-mark.pen.width)
                centres = centres[((centres > near[:2]) & (centres < near[2:])).all(axis=1)]
            if points := [skia.Point(x, y) for x, y in centres.tolist()]:
                luma.drawPoints(skia.Canvas.kPoints_PointMode, points, grey)
                chroma.drawPoints(skia.Canvas.kPoints_PointMode, points, tint)
        else:
            self._picture(*shape, grey)

    def _picture(self, picture: Picture, box: Box, paint: Any) -> None:
        for canvas, image in zip(self._canvases, self._images(picture), strict=True):
            canvas.drawImageRect(image, skia.Rect(*box), _SMOOTH, paint)

    def _make_glyphs(self, line: Line, size: float, only: range | None) -> tuple[Any, list[Placed]]:
        """The line's outlined glyphs as one Skia object, and its emoji."""
        builder, emoji = skia.TextBlobBuilder(), []
        for font, run in line.runs:
            glyphs = run if only is None else [glyph for glyph in run if glyph.character in only]
            if font.coloured:
                for glyph in glyphs:
                    if not (ink := font.ink(glyph.id).moved(glyph.x, glyph.y)).empty:
                        box = Box(*(side * size for side in ink))
                        emoji.append(Placed(font.picture(glyph.id), box))
            elif glyphs:
                places = [skia.Point(glyph.x * size, glyph.y * size) for glyph in glyphs]
                builder.allocRunPos(self._font(font, size), [at.id for at in glyphs], places)
        return builder.make(), emoji

    def _make_font(self, font: Font, size: float) -> Any:
        if font not in self._typefaces:
            face = self._font_manager.makeFromFile(str(font.face.file), font.face.number)
            position = skia.FontArguments.VariationPosition
            axes = position.Coordinates(
                [
                    position.Coordinate(int.from_bytes(tag.encode()), value)
                    for tag, value in font.variations.items()
                ]
            )
            arguments = skia.FontArguments()
            arguments.setCollectionIndex(font.face.number)
            arguments.setVariationDesignPosition(position(axes))
            self._typefaces[font] = face.makeClone(arguments) or face
        sized = skia.Font(self._typefaces[font], size)
        # Text that moves must not jump from pixel to pixel.
        sized.setHinting(skia.FontHinting.kNone)
        sized.setSubpixel(True)
        sized.setBaselineSnap(False)
        return sized


def _colours(colour: Colour, opacity: float) -> Pair[int]:
    y, u, v = (min(255, max(0, round(level))) for level in colour.yuv)
    alpha = round(255 * opacity) << 24
    return alpha | y << 16 | y << 8 | y, alpha | u << 16 | v << 8


def _paints(pen: Pen) -> Pair[Any]:
    paints = skia.Paint(), skia.Paint()
    for plane, paint in enumerate(paints):
        paint.setAntiAlias(True)
        if isinstance(pen.paint, Colour):
            paint.setColor(_colours(pen.paint, pen.opacity)[plane])
        else:
            paint.setShader(_gradient(pen.paint, pen.opacity, plane))
        if pen.width:
            paint.setStyle(skia.Paint.kStroke_Style)
            paint.setStrokeWidth(pen.width)
            paint.setStrokeCap(skia.Paint.kRound_Cap)
            paint.setStrokeJoin(skia.Paint.kRound_Join)
        if pen.dash:
            paint.setPathEffect(skia.DashPathEffect.Make(pen.dash, 0))
    return paints


def _gradient(paint: Linear, opacity: float, plane: int) -> Any:
    colours = [_colours(stop.colour, stop.opacity * opacity)[plane] for stop in paint.stops]
    places = [stop.at for stop in paint.stops]
    ends = [skia.Point(*paint.start), skia.Point(*paint.end)]
    return skia.GradientShader.MakeLinear(ends, colours, places)


def _path(path: Path) -> Any:
    drawn = skia.Path()
    drawn.addPoly([skia.Point(x, y) for x, y in path.points.tolist()], path.closed)
    return drawn


def _images(picture: Picture) -> Pair[Any]:
    yuva = np.dstack([nv12.to_yuv(picture.image), np.asarray(picture.image)[..., 3]])
    luma, chroma = (
        skia.Image.fromarray(np.ascontiguousarray(yuva[..., channels]), skia.kRGBA_8888_ColorType)
        for channels in ([0, 0, 0, 3], [1, 2, 2, 3])
    )
    return luma.withDefaultMipmaps(), chroma.withDefaultMipmaps()
