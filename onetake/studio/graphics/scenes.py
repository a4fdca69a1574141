"""What each kind of scene puts on the stage."""

from collections.abc import Sequence

from onetake.model.facts import Facts, Series
from onetake.model.script import Scene
from onetake.model.video import Word
from onetake.studio.graphics import shapes
from onetake.studio.graphics.canvas import Canvas
from onetake.studio.graphics.chart import draw_chart
from onetake.studio.graphics.figures import chart_subtitle, level, signed, signed_move
from onetake.studio.graphics.scoreboard import MAX_ROWS, draw_scoreboard
from onetake.studio.graphics.shapes import STAGE, Box
from onetake.studio.graphics.typeface import MEDIUM
from onetake.studio.graphics.typesetting import CENTRE, fit

_GAP = 36
_MAX_POINTS = 260
"""A year of trading days. More would only thicken a chart's line."""


def has_figures(scene: Scene, facts: Facts | None) -> bool:
    if scene.kind == "scoreboard":
        return bool(facts and facts.series)
    return scene.kind in ("number", "chart") and _series(scene, facts) is not None


def draw_scene(
    canvas: Canvas, scene: Scene, facts: Facts | None, words: Sequence[Word], *, over_still: bool
) -> bool:
    """Returns whether anything was drawn. A scene whose figures are missing is drawn as text."""
    series = _series(scene, facts)
    call_to_action = facts.call_to_action if facts and scene.kind == "closing" else ""
    if call_to_action and call_to_action.casefold() == scene.headline.casefold():
        call_to_action = ""
    if scene.kind == "number" and series:
        _move(canvas, scene.headline or series.label, series)
    elif scene.kind == "number" and scene.figure:
        _figure(canvas, scene.headline, scene.figure)
    elif scene.kind == "chart" and series:
        series = series.model_copy(update={"history": series.history[-_MAX_POINTS:]})
        title = scene.headline or series.label
        subtitle = chart_subtitle(series, title, english=canvas.typeface.english)
        draw_chart(canvas, series, _title(canvas, title, subtitle))
    elif scene.kind == "scoreboard" and facts and facts.series:
        spare = max(0, MAX_ROWS - 3 - len(facts.series)) * 80
        # Yields keep the order of their curve.
        rows = facts.series if facts.series[0].kind == "yield" else facts.by_size
        draw_scoreboard(canvas, rows, words, _title(canvas, scene.headline, drop=spare))
    elif over_still and (scene.headline or call_to_action):
        _title(canvas, scene.headline)
        _button(canvas, call_to_action, STAGE.bottom - 110)
    elif scene.kind == "closing" and (scene.headline or call_to_action):
        _closing(canvas, scene.headline, call_to_action)
    elif scene.headline:
        _headline(canvas, scene.headline)
    else:
        return False
    return True


def _series(scene: Scene, facts: Facts | None) -> Series | None:
    return facts.find_series(scene.series) if facts else None


def _title(canvas: Canvas, title: str, subtitle: str = "", drop: float = 0) -> Box:
    """Head the stage, and return what is left of it."""
    heading = fit(canvas.typeface, title, 88, STAGE.width, 204)
    detail = fit(canvas.typeface, subtitle, 42, STAGE.width, weight=MEDIUM)
    top = STAGE.top + drop
    canvas.entering().text(heading, (STAGE.left, top), canvas.palette.text)
    canvas.entering(2).text(detail, (STAGE.left, top + heading.height + 6), canvas.palette.muted)
    return STAGE._replace(top=top + heading.height + detail.height + _GAP)


def _headline(canvas: Canvas, headline: str) -> None:
    block = fit(canvas.typeface, headline, 124, STAGE.width, 660)
    top = STAGE.centre[1] - block.height / 2 - 40
    canvas.entering().text(block, (STAGE.left, top), canvas.palette.text)
    rule = Box(STAGE.left + 4, top + block.height + 30, STAGE.left + 164, top + block.height + 42)
    canvas.entering(3).shape(shapes.rounded(rule, 6), canvas.palette.accent)


def _figure(canvas: Canvas, headline: str, figure: str, direction: int | None = None) -> float:
    """A headline over a big number. Returns where they end."""
    palette = canvas.palette
    heading = fit(canvas.typeface, headline, 104, STAGE.width, 380)
    number = fit(canvas.typeface, signed(figure), 250, STAGE.width, 300 if figure[16:] else None)
    top = STAGE.centre[1] - (heading.height + number.height + 110) / 2
    canvas.entering().text(heading, (STAGE.left, top), palette.text)
    top += heading.height + _GAP / 2
    colour = palette.accent if direction is None else palette.trend(direction)
    canvas.entering(3).text(number, (STAGE.left, top), colour)
    return top + number.height


def _move(canvas: Canvas, headline: str, series: Series) -> None:
    top = _figure(canvas, headline, signed_move(series), series.direction) + _GAP / 3
    texts = level(series, series.previous), level(series, series.value)
    size = min(fit(canvas.typeface, text, 66, STAGE.width / 2 - 60).size for text in texts)
    before = fit(canvas.typeface, texts[0], size, STAGE.width, weight=MEDIUM)
    after = fit(canvas.typeface, texts[1], size, STAGE.width)
    view, palette = canvas.entering(6), canvas.palette
    x = STAGE.left + before.width
    view.text(before, (STAGE.left, top), palette.muted)
    view.shape(shapes.arrow((x + 24, top + before.height / 2), 60), palette.muted)
    view.text(after, (x + 106, top), palette.text)


def _closing(canvas: Canvas, headline: str, call_to_action: str) -> None:
    block = fit(canvas.typeface, headline, 116, STAGE.width, 500)
    x, middle = STAGE.centre
    top = middle - (block.height + (200 if call_to_action else 0)) / 2
    canvas.entering().text(block, (x, top), canvas.palette.text, CENTRE)
    _button(canvas, call_to_action, top + block.height + 160)


def _button(canvas: Canvas, label: str, middle: float) -> None:
    block = fit(canvas.typeface, label, 60, STAGE.width - 110, 150)
    if not block.lines:
        return
    x, view = STAGE.centre[0], canvas.entering(5)
    half_width, half_height = block.width / 2 + 52, block.height / 2 + 32
    button = Box(x - half_width, middle - half_height, x + half_width, middle + half_height)
    view.shape(shapes.rounded(button, 66), canvas.palette.accent)
    for path in block.paths((x, middle - block.height / 2), CENTRE):
        view.shape(path, canvas.palette.background)
