"""Text as outlines, shaped by HarfBuzz.

libass is handed shapes and never text. So what is measured is what is drawn, on any build of
FFmpeg, a variable font keeps its real weights, and no character can be taken for markup.
"""

import itertools
import subprocess
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import fontpkg
import uharfbuzz as hb
from bidi import algorithm as bidi

from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError
from onetake.studio.graphics.shapes import XY, Segment, path

MEDIUM, BOLD = 500, 760
_JOINERS = "\u200c\u200d"
_FONT_LIMIT = 200 * MEGABYTE


class MissingFont(InputError):
    def __init__(self, characters: Sequence[str]) -> None:
        shown = ", ".join(f"{each!r} (U+{ord(each):04X})" for each in characters[:8])
        shown += " and more" if characters[8:] else ""
        packages = " ".join(sorted({_package_for(each) for each in characters}))
        super().__init__(
            f"No installed font can draw {shown}. Install one, as with "
            f"`apt install fontconfig {packages}`, or name one as the brand's `font`."
        )
        self.characters = characters


class Glyph(NamedTuple):
    character: int
    """Its place in the text."""
    x: float
    y: float
    outline: Sequence[Segment]


@dataclass(frozen=True)
class Line:
    """Shaped text, one em high, starting at 0 on its baseline."""

    glyphs: Sequence[Glyph]
    width: float
    right_to_left: bool

    def path(self, size: float, origin: XY, only: range | None = None) -> str:
        left, baseline = origin
        return path(
            (verb, [(left + (at.x + x) * size, baseline - (at.y + y) * size) for x, y in points])
            for at in self.glyphs
            if only is None or at.character in only
            for verb, points in at.outline
        )


def default_font() -> Path:
    return Path(fontpkg.path("Inter"))


def printable(text: str) -> str:
    """One line, without the control characters and direction marks that have no shape."""
    kept = (
        each
        for each in unicodedata.normalize("NFC", text)
        if each.isspace() or each in _JOINERS or unicodedata.category(each)[0:2] not in ("Cc", "Cf")
    )
    return " ".join("".join(kept).split())


def attaches(character: str) -> bool:
    """Whether it belongs with the character before it."""
    return unicodedata.category(character)[0] == "M" or character in _JOINERS


class _Font:
    def __init__(self, face: hb.Face, weight: int) -> None:
        self._font = hb.Font(face)
        self._font.set_variations({"wght": weight, "opsz": 17})
        self._em = face.upem
        self._outlines: dict[int, list[Segment]] = {}

    def draws(self, character: str) -> bool:
        glyph = self._font.get_nominal_glyph(ord(character))
        # Colour emoji fonts have the glyph, but as a bitmap.
        return bool(glyph and (character == " " or self._outline(glyph)))

    def shape(self, text: str, run: range, backwards: bool) -> Iterator[tuple[Glyph, float]]:
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(each) for each in text], run.start, len(run))
        buffer.direction = "rtl" if backwards else "ltr"
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer)
        for info, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            x, y = at.x_offset / self._em, at.y_offset / self._em
            yield Glyph(info.cluster, x, y, self._outline(info.codepoint)), at.x_advance / self._em

    def _outline(self, glyph: int) -> list[Segment]:
        if glyph not in self._outlines:
            segments: list[Segment] = []

            def add(verb: str, *values: float) -> None:
                scaled = [value / self._em for value in values]
                segments.append((verb, list(zip(scaled[::2], scaled[1::2], strict=True))))

            # Given no way to draw quadratic curves, HarfBuzz turns them into cubic ones.
            pen = hb.DrawFuncs()
            pen.set_move_to_func(lambda *values: add("m", *values[:-1]))
            pen.set_line_to_func(lambda *values: add("l", *values[:-1]))
            pen.set_cubic_to_func(lambda *values: add("b", *values[:-1]))
            self._font.draw_glyph(glyph, pen, None)
            self._outlines[glyph] = segments
        return self._outlines[glyph]


class Typeface:
    """The brand's font, then Inter, then the system's fonts. One instance serves one render."""

    def __init__(self, brand_font: Path | None, language: str = "en") -> None:
        faces = [_face(file) for file in (brand_font, default_font()) if file]
        self._fonts = {weight: [_Font(face, weight) for face in faces] for weight in (MEDIUM, BOLD)}
        self._language = "".join(itertools.takewhile(str.isalpha, language)).lower()
        self.english = self._language == "en"
        self._lines: dict[tuple[str, int, bool | None], Line] = {}

    def require(self, text: str, weight: int = BOLD) -> None:
        """Find a font for every character, or raise MissingFont."""
        fonts = self._fonts[weight]
        needed = [each for each in dict.fromkeys(printable(text)) if not _invisible(each)]
        missing = [each for each in needed if not any(font.draws(each) for font in fonts)]
        if not missing:
            return
        for face in _system_faces(missing, weight, self._language):
            font = _Font(face, weight)
            if drawn := [each for each in missing if font.draws(each)]:
                fonts.append(font)
                missing = [each for each in missing if each not in drawn]
            if not missing:
                return
        raise MissingFont(missing)

    def line(self, text: str, weight: int, right_to_left: bool | None = None) -> Line:
        """Shape printable text. Its first letter sets the direction, unless that is given."""
        key = (text, weight, right_to_left)
        if key not in self._lines:
            self._lines[key] = self._shape(*key)
        return self._lines[key]

    def _shape(self, text: str, weight: int, right_to_left: bool | None) -> Line:
        self.require(text, weight)
        fonts: list[_Font] = []
        for character in text:
            joined = fonts[-1:] if attaches(character) else []
            choices = joined + self._fonts[weight]
            fonts.append(next((font for font in choices if font.draws(character)), choices[0]))
        if right_to_left is None:
            right_to_left = bool(bidi.get_base_level(text))
        glyphs, pen = [], 0.0
        order = _visual_order(text, right_to_left)
        for (font, level), group in itertools.groupby(order, lambda at: (fonts[at[0]], at[1])):
            places = [place for place, _ in group]
            run = range(min(places), max(places) + 1)
            for glyph, advance in font.shape(text, run, backwards=level % 2 == 1):
                glyphs.append(glyph._replace(x=glyph.x + pen))
                pen += advance
        return Line(glyphs, pen, right_to_left)


def _invisible(character: str) -> bool:
    return character in _JOINERS or unicodedata.name(character, "").startswith("VARIATION SELECTOR")


def _visual_order(text: str, right_to_left: bool) -> list[tuple[int, int]]:
    """Each character's place in the text and its bidirectional level, from left to right."""
    storage = bidi.get_empty_storage()
    storage.update(base_level=int(right_to_left), base_dir="R" if right_to_left else "L")
    # The algorithm drops joiners, which the shaper needs, and keeps marks with their letter.
    bidi.get_embedding_levels(text.translate(dict.fromkeys(map(ord, _JOINERS), 0x300)), storage)
    for place, character in enumerate(storage["chars"]):
        character["place"] = place
    for step in (
        bidi.explicit_embed_and_overrides,
        bidi.resolve_weak_types,
        bidi.resolve_neutral_types,
        bidi.resolve_implicit_levels,
        bidi.reorder_resolved_levels,
    ):
        step(storage, False)
    return [(character["place"], character["level"]) for character in storage["chars"]]


def _face(file: Path) -> hb.Face:
    face = hb.Face(hb.Blob(read_bytes(file, limit=_FONT_LIMIT)))
    if not face.glyph_count:
        raise InputError(f"{file}: not a font that can be used. Give a .ttf or .otf file.")
    return face


def _system_faces(characters: Sequence[str], weight: int, language: str) -> Iterator[hb.Face]:
    """The installed fonts, best first."""
    charset = " ".join(f"{ord(each):x}" for each in characters)
    pattern = f"sans-serif:{'bold' if weight == BOLD else 'medium'}:charset={charset}"
    command = ["fc-match", "--all", "--format", "%{index} %{file}\n", f"{pattern}:lang={language}"]
    with suppress(FileNotFoundError):
        for row in subprocess.run(command, capture_output=True, text=True).stdout.splitlines():
            index, _, file = row.partition(" ")
            # The high bits name an instance of a variable font.
            yield hb.Face(hb.Blob.from_file_path(file), int(index) & 0xFFFF)


def _package_for(character: str) -> str:
    if unicodedata.category(character)[0] == "S":
        return "fonts-symbola"
    wide = unicodedata.east_asian_width(character) in "WFH"
    return "fonts-noto-cjk" if wide else "fonts-noto-core"
