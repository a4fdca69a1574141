"""Lines of text, shaped by HarfBuzz, with a font found for each character.

The rasteriser gets glyphs and their places, so the width that is measured is the width drawn.
"""

import functools
import itertools
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import regex
from bidi import algorithm as bidi

from onetake.model.errors import InputError
from onetake.model.locale import locale_of
from onetake.studio.drawing import fonts
from onetake.studio.drawing.fonts import Font, Glyph
from onetake.studio.drawing.geometry import Box

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

REGULAR, MEDIUM, BOLD, HEAVY = 400, 500, 760, 850
_JOINERS = "\u200c\u200d"
_RESULTS_KEPT = 4096
_CLUSTER = regex.compile(r"\X")
_EMOJI = regex.compile(r"[\p{Emoji_Presentation}\ufe0f]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_DROPPABLE = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Presentation}\u20e3]")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
_MIXED = regex.compile(r"\p{Bidi_Class=L}|\d\W*$")
"""Text that is more than a right-to-left name: it has other letters, or ends in a figure."""
_AFTER_RIGHT_TO_LEFT = regex.compile(
    rf"(?<={_RIGHT_TO_LEFT.pattern}\p{{M}}*)[ :,](?! ?{_RIGHT_TO_LEFT.pattern})"
)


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


@dataclass(frozen=True, eq=False)
class Line:
    """Shaped text, one em high, starting at 0 on its baseline."""

    runs: Sequence[tuple[Font, Sequence[Glyph]]]
    width: float
    right_to_left: bool

    @functools.cached_property
    def ink(self) -> Box | None:
        """None if nothing is drawn."""
        return self.ink_of(None)

    def ink_of(self, only: range | None) -> Box | None:
        boxes = [
            (ink.left + glyph.x, ink.top + glyph.y, ink.right + glyph.x, ink.bottom + glyph.y)
            for font, glyphs in self.runs
            for glyph in glyphs
            if (only is None or glyph.character in only) and (ink := font.ink(glyph.id)).width
        ]
        if not boxes:
            return None
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))


def printable(text: str) -> str:
    """One line, without the control characters and direction marks that have no shape."""
    if not (text.isascii() and text.isprintable()):
        text = "".join(
            each
            for each in unicodedata.normalize("NFC", text)
            if each.isspace()
            or each in _JOINERS
            or unicodedata.category(each) not in ("Cc", "Cf", "Cs")
        )
    return " ".join(text.split())


def attaches(character: str) -> bool:
    """Whether it belongs with the character before it."""
    return unicodedata.category(character)[0] == "M" or character in _JOINERS


def cached_by_typeface(
    function: "Callable[Concatenate[Typeface, Arguments], Result]",
) -> "Callable[Concatenate[Typeface, Arguments], Result]":
    """The typeface holds the cache. One for the process would keep past renders' fonts alive."""

    @functools.wraps(function)
    def cached(typeface: "Typeface", /, *args: Arguments.args, **named: Arguments.kwargs) -> Result:
        if function not in typeface._caches:
            own = functools.partial(function, typeface)
            typeface._caches[function] = functools.lru_cache(_RESULTS_KEPT)(own)
        return cast(Result, typeface._caches[function](*args, **named))

    return cached


class Typeface:
    """The brand's font, then Inter, then the system's fonts. One instance serves one render."""

    def __init__(self, brand_font: Path | None, language: str = "en") -> None:
        self._faces = [fonts.open_face(file) for file in (brand_font, fonts.default_font()) if file]
        self.language = "".join(itertools.takewhile(str.isalpha, language)).lower()
        self.english = self.language == "en"
        self.right_to_left = locale_of(language).text_direction == "rtl"
        self._fonts: dict[int, list[Font]] = {}
        self._chosen: dict[tuple[str, int], Font | None] = {}
        self._caches: dict[object, Callable[..., Any]] = {}

    def require(self, text: str, weight: int = BOLD) -> None:
        """Find a font for every character, or raise MissingFont. An emoji may go without."""
        new = [
            each for each in dict.fromkeys(printable(text)) if (each, weight) not in self._chosen
        ]
        if not new:
            return
        if weight not in self._fonts:
            self._fonts[weight] = [Font(face, weight) for face in self._faces]
        known = self._fonts[weight]
        visible = [each for each in new if not _INVISIBLE.match(each)]
        if missing := [each for each in visible if not any(font.draws(each) for font in known)]:
            for face in fonts.system_faces(missing, bold=weight > MEDIUM, language=self.language):
                font = Font(face, weight)
                if drawn := [each for each in missing if font.draws(each)]:
                    known.append(font)
                    missing = [each for each in missing if each not in drawn]
                if not missing:
                    break
        if needed := [each for each in missing if not _DROPPABLE.match(each)]:
            raise MissingFont(needed)
        for each in new:
            self._chosen[each, weight] = next((font for font in known if font.draws(each)), None)

    @cached_by_typeface
    def line(
        self,
        text: str,
        weight: int,
        right_to_left: bool | None = None,
        *,
        tabular: bool = False,
        tracking: float = 0,
    ) -> Line:
        """Shape printable text.

        Unless its direction is given, it has the language's, but a name alone keeps its own.
        """
        chosen = self._fonts_for(text, weight)
        if right_to_left or _RIGHT_TO_LEFT.search(text):
            if right_to_left is None:
                right_to_left = self.right_to_left or not _MIXED.search(text)
            order = _visual_order(text, right_to_left)
        else:
            order = [(place, 0) for place in range(len(text))]
        runs, pen = [], 0.0
        for (font, level), group in itertools.groupby(order, lambda at: (chosen[at[0]], at[1])):
            if font:
                places = [place for place, _ in group]
                run = range(min(places), max(places) + 1)
                glyphs = font.shape(
                    text, run, pen=pen, backwards=level % 2 == 1, tabular=tabular, tracking=tracking
                )
                runs.append((font, glyphs))
                pen += sum(glyph.advance for glyph in glyphs)
        return Line(runs, pen, bool(right_to_left))

    def _fonts_for(self, text: str, weight: int) -> list[Font | None]:
        """One for each character. None drops it."""
        self.require(text, weight)
        if text.isascii():
            return [self._chosen[each, weight] for each in text]
        chosen: list[Font | None] = []
        for cluster in _CLUSTER.findall(text):
            font = self._chosen[cluster[0], weight]
            if _EMOJI.search(cluster):
                font = next((each for each in self._emoji if each.draws(cluster[0])), font)
            for each in cluster:
                stays = not font or font.coloured or _INVISIBLE.match(each) or font.draws(each)
                chosen.append(font if stays else self._chosen[each, weight])
        # A dropped emoji takes one of its spaces with it.
        kept = [place for place, font in enumerate(chosen) if font]
        for before, place in itertools.pairwise([-1, *kept]):
            if text[place] == " " and (before < 0 or text[before] == " " or place == kept[-1]):
                chosen[place] = None
        return chosen

    @functools.cached_property
    def _emoji(self) -> list[Font]:
        return [Font(face, REGULAR) for face in fonts.emoji_faces()]


def _visual_order(text: str, right_to_left: bool) -> list[tuple[int, int]]:
    """Each character's place in the text and its bidirectional level, from left to right."""
    storage = bidi.get_empty_storage()
    storage.update(base_level=int(right_to_left), base_dir="R" if right_to_left else "L")
    if not right_to_left:
        # A figure that follows an Arabic name belongs to the sentence, not to the name.
        text = _AFTER_RIGHT_TO_LEFT.sub("a", text)
    # The algorithm drops joiners, which the shaper needs, so they are passed to it as marks.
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


def _package_for(character: str) -> str:
    if unicodedata.category(character)[0] == "S":
        return "fonts-symbola"
    wide = unicodedata.east_asian_width(character) in "WFH"
    return "fonts-noto-cjk" if wide else "fonts-noto-core"
