"""What frames every scene: progress, the show's name, the date and the small print."""

from onetake.model.facts import Facts
from onetake.model.script import Brief
from onetake.studio.graphics import shapes
from onetake.studio.graphics.canvas import Canvas
from onetake.studio.graphics.figures import day
from onetake.studio.graphics.shapes import CAPTION_STRIP, PAGE, Box
from onetake.studio.graphics.typeface import MEDIUM
from onetake.studio.graphics.typesetting import fit

PROGRESS_BAR = PAGE._replace(bottom=PAGE.top + 10)
LOGO = Box(PAGE.right - 200, 244, PAGE.right, 340)
_FOOTER = PAGE._replace(top=CAPTION_STRIP.bottom + 4)


def draw_progress(canvas: Canvas) -> None:
    bar = shapes.rounded(PROGRESS_BAR, 5)
    canvas.shape(bar, canvas.palette.text, opacity=0.2)
    for frame in canvas.frames:
        right = PROGRESS_BAR.left + 10 + (PROGRESS_BAR.width - 10) * frame / canvas.frames[-1]
        done = shapes.rounded(PROGRESS_BAR._replace(right=right), 5)
        canvas.during(frame, frame + 1).shape(done, canvas.palette.accent)


def draw_header(canvas: Canvas, brief: Brief | None, facts: Facts | None, logo_width: int) -> None:
    parts = [brief.label] if brief else []
    if facts and (facts.series or facts.kind == "story"):
        parts.append(day(facts.date, english=canvas.typeface.english, year=True))
    width = PAGE.width - (logo_width + 24 if logo_width else 0)
    block = fit(canvas.typeface, " · ".join(filter(None, parts)).upper(), 38, width, 80)
    canvas.text(block, (PAGE.left, LOGO.centre[1] - block.height / 2), canvas.palette.accent)


def draw_footer(
    canvas: Canvas, brief: Brief | None, facts: Facts | None, footage_credit: str
) -> None:
    source = facts.credit if facts else ""
    if source and canvas.typeface.english:
        source = f"Source: {source}"
    credits = " · ".join(filter(None, [source, footage_credit]))
    colour = canvas.palette.text if canvas.over_footage else canvas.palette.muted
    bottom = _FOOTER.bottom
    disclaimer = brief.disclaimer if brief else ""
    for text, size, share in ((credits, 30, 0.5 if disclaimer else 1), (disclaimer, 28, 1)):
        room = (bottom - _FOOTER.top) * share
        block = fit(canvas.typeface, text, size, _FOOTER.width, room, MEDIUM)
        bottom -= block.height
        canvas.text(block, (_FOOTER.left, bottom), colour)
