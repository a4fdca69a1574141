"""Font files, and finding the system's."""

import io
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import fontpkg
import uharfbuzz as hb
from PIL import Image

from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.picture import Picture

_FONT_LIMIT = 200 * MEGABYTE
_OPTICAL_SIZE = 17


class Face(NamedTuple):
    file: Path
    number: int
    """Its place in a file that holds several."""
    data: hb.Face


class Glyph(NamedTuple):
    """Measured in ems from the start of the baseline, with y downwards."""

    id: int
    character: int
    """Its place in the text."""
    x: float
    y: float
    advance: float


class Font:
    """A face at one weight."""

    def __init__(self, face: Face, weight: int) -> None:
        self.face = face
        self.variations = {"wght": weight, "opsz": _OPTICAL_SIZE}
        self.coloured: bool = face.data.has_color_png
        """Whether its glyphs are pictures, as in an emoji font."""
        self._font = hb.Font(face.data)
        self._font.set_variations(self.variations)
        self._em: int = face.data.upem
        self._ink: dict[int, Box] = {}
        self._pictures: dict[int, Picture] = {}

    def draws(self, character: str) -> bool:
        glyph = self._font.get_nominal_glyph(ord(character))
        return bool(glyph) and (character == " " or not self.ink(glyph).empty)

    def shape(
        self, text: str, run: range, *, pen: float, backwards: bool, tabular: bool, tracking: float
    ) -> list[Glyph]:
        """The glyphs of a part of the text, from left to right, starting at `pen`."""
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(each) for each in text], run.start, len(run))
        buffer.direction = "rtl" if backwards else "ltr"
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer, {"tnum": tabular})
        glyphs, em = [], self._em
        # Letter spacing would pull apart the scripts whose letters join.
        spacing = tracking if buffer.script in ("Latn", "Cyrl", "Grek", None) else 0
        for info, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            advance = at.x_advance / em + (spacing if at.x_advance else 0)
            x, y = pen + at.x_offset / em, -at.y_offset / em
            glyphs.append(Glyph(info.codepoint, info.cluster, x, y, advance))
            pen += advance
        return glyphs

    def ink(self, glyph: int) -> Box:
        if glyph not in self._ink:
            extents = self._font.get_glyph_extents(glyph) or (0, 0, 0, 0)
            left, top, width, height = (each / self._em for each in extents)
            self._ink[glyph] = Box(left, -top, left + width, -top - height)
        return self._ink[glyph]

    def picture(self, glyph: int) -> Picture:
        """A glyph of a coloured font."""
        if glyph not in self._pictures:
            png = self._font.get_glyph_color_png(glyph).data
            self._pictures[glyph] = Picture(Image.open(io.BytesIO(png)).convert("RGBA"))
        return self._pictures[glyph]


def default_font() -> Path:
    return Path(fontpkg.path("Inter"))


def open_face(file: Path) -> Face:
    data = hb.Face(hb.Blob(read_bytes(file, limit=_FONT_LIMIT)))
    if not data.glyph_count:
        raise InputError(f"{file}: not a font that can be used. Give a .ttf or .otf file.")
    return Face(file, 0, data)


def system_faces(characters: Iterable[str], *, bold: bool, language: str) -> Iterator[Face]:
    """The installed fonts, best for these characters first."""
    charset = " ".join(f"{ord(each):x}" for each in characters)
    pattern = f"sans-serif:{'bold' if bold else 'medium'}:charset={charset}:lang={language}"
    return _listed("fc-match", "--all", pattern)


def emoji_faces() -> Iterator[Face]:
    return (face for face in _listed("fc-list", ":color=true") if face.data.has_color_png)


def _listed(program: str, *arguments: str) -> Iterator[Face]:
    command = [program, "--format", "%{index} %{file}\n", *arguments]
    with suppress(FileNotFoundError):
        for row in subprocess.run(command, capture_output=True, text=True).stdout.splitlines():
            index, _, file = row.partition(" ")
            # The high bits name an instance of a variable font.
            number = int(index) & 0xFFFF
            yield Face(Path(file), number, hb.Face(hb.Blob.from_file_path(file), number))
