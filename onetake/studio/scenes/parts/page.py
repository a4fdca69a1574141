"""What every frame has: the background, the show's name and date, the logo and the credits."""

from onetake.model.facts import Facts
from onetake.model.measure import Cadence
from onetake.model.script import Brief
from onetake.model.video import WIDTH
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Linear, Stop
from onetake.studio.drawing.picture import Picture
from onetake.studio.drawing.typeface import MEDIUM
from onetake.studio.drawing.typesetting import fit
from onetake.studio.scenes.parts.layout import FOOTER, PAGE, STAGE
from onetake.studio.scenes.parts.style import Style, write

_HEADER_HEIGHT = 48
_SOURCE = {
    "de": "Quelle: ",
    "en": "Source: ",
    "es": "Fuente: ",
    "fr": "Source : ",
    "id": "Sumber: ",
    "it": "Fonte: ",
    "nl": "Bron: ",
    "pl": "Źródło: ",
    "pt": "Fonte: ",
    "ru": "Источник: ",
    "sv": "Källa: ",
    "tr": "Kaynak: ",
    "uk": "Джерело: ",
    "ar": "المصدر: ",
    "hi": "स्रोत: ",
    "ja": "出典：",
    "ko": "출처: ",
    "zh": "来源：",
}
"""In any other language the credit stands alone."""


class Page:
    def __init__(
        self, style: Style, facts: Facts | None, brief: Brief | None, logo: Picture | None
    ) -> None:
        self._style, self._logo = style, logo
        label = [brief.label] if brief else []
        if facts and facts.kind in ("table", "story"):
            label.append(style.date(facts.date, facts.cadence or Cadence.DAY, year=True))
        height = max(_HEADER_HEIGHT, logo.height if logo else 0)
        width = PAGE.width - (logo.width + 24 if logo else 0)
        text = " · ".join(filter(None, label)).upper()
        self._label = fit(style.typeface, text, 32, width, height, tracking=0.03)
        room = PAGE._replace(right=PAGE.left + width)
        self._label_at = style.flush(self._label, room), PAGE.top + height / 2
        self.stage = STAGE._replace(top=STAGE.top + height - _HEADER_HEIGHT)

        credit = facts.credit if facts else ""
        self._credit = credit and _SOURCE.get(style.language[:2].lower(), "") + credit
        self._disclaimer = brief.disclaimer if brief else ""
        palette = style.palette
        stops = Stop(0, palette.glow), Stop(1, palette.background)
        self.background = Linear((WIDTH, 0), (WIDTH - 520, 1420), stops)

    def draw(self, canvas: Canvas, footage_credit: str | None) -> None:
        """`footage_credit` is None where there is no footage."""
        style, palette = self._style, self._style.palette
        write(canvas, self._label, self._label_at, palette.accent)
        if logo := self._logo:
            canvas.image(
                logo, Box(PAGE.right - logo.width, PAGE.top, PAGE.right, PAGE.top + logo.height)
            )
        credits = " · ".join(filter(None, (self._credit, footage_credit)))
        lines = list(filter(None, (credits, self._disclaimer)))
        for index, text in enumerate(lines):
            height = FOOTER.height / len(lines)
            block = fit(
                style.typeface,
                text,
                28 if len(lines) == 1 else 24,
                FOOTER.width,
                height,
                MEDIUM,
                leading=1.2,
            )
            at = style.flush(block, FOOTER), FOOTER.top + (index + 0.5) * height
            write(canvas, block, at, palette.muted if footage_credit is None else palette.text)
