"""A list that builds up, an item to a scene. The places still to come are shown empty.

The sentence that gives an item's figure lands under it as it is spoken, and stays.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from onetake.model.prose import sentences
from onetake.model.script import Scene
from onetake.model.video import Word
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import BOLD, HEAVY
from onetake.studio.drawing.typesetting import CENTRE, Block, fit
from onetake.studio.phrases import split_unspaced
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.heading import two_colours
from onetake.studio.scenes.parts.motion import DONE, Span, mix
from onetake.studio.scenes.parts.style import find, write
from onetake.studio.scenes.parts.terms import key_term

_PITCH = (140, 272)
_RADIUS = 24
_NUMBER_WIDTH = 128
_SMALLEST_DETAIL = 32


class Item(NamedTuple):
    number: int
    headline: str
    scenes: list[int]
    """Their places in the script."""


class _Row(NamedTuple):
    card: Box
    number_x: float
    lefts: tuple[float, float]
    """Of the headline and the detail."""
    number: Block
    headline: Block
    detail: Block
    figure: range
    """Its characters in the detail."""
    landing: Span


class ItemsScene(Drawing):
    def __init__(
        self, stage: Stage, items: Sequence[Item], scenes: Sequence[Scene], index: int
    ) -> None:
        """`index` is this scene's place among the script's `scenes`."""
        box, self._palette = stage.box, stage.style.palette
        current = next(at for at, each in enumerate(items) if index in each.scenes)
        pages = -(-len(items) // int(box.height // _PITCH[0]))
        rows = -(-len(items) // pages)
        first = current - current % rows
        pitch = min(_PITCH[1], box.height / rows)
        self._current = current - first
        self._rows = []
        for at, item in enumerate(items[first : first + rows]):
            card = Box(box.left, box.top + at * pitch, box.right, box.top + (at + 1) * pitch - 16)
            self._rows.append(_row(stage, card, item, scenes, index))
        is_new = index == items[current].scenes[0] and not stage.opening
        self._arrival = Span(0, min(0.45, stage.speech.earliest)) if is_new else DONE
        self.moves = [self._arrival]

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, arrival = self._palette, self._arrival.out(time)
        for index, row in enumerate(self._rows):
            told = index < self._current
            canvas.box(row.card, palette.text, radius=_RADIUS, opacity=0.1 if told else 0.05)
            _draw_number(canvas, row, palette.text if told else palette.muted)
            if told:
                _draw_words(canvas, row, (palette.text, palette.muted, palette.accent), time)
        if self._current and arrival < 1:
            self._draw_lit(canvas, self._rows[self._current - 1], (arrival, 1), time, 0)
        self._draw_lit(canvas, self._rows[self._current], (0, arrival), time, pulse)

    def _draw_lit(
        self, canvas: Canvas, row: _Row, shares: tuple[float, float], time: float, pulse: float
    ) -> None:
        """The accent colour, over a part of a card's width."""
        accent, card = self._palette.accent, row.card
        left, right = (mix(card.left, card.right, share) for share in shares)
        with canvas.clipped(card._replace(left=left, right=right)):
            canvas.box(card, accent, radius=_RADIUS)
            marks.sheen(canvas, card, _RADIUS, pulse)
            ink = self._palette.on(accent)
            _draw_number(canvas, row, ink)
            _draw_words(canvas, row, (ink, ink.towards(accent, 0.2), ink), time)


def _row(stage: Stage, card: Box, item: Item, scenes: Sequence[Scene], index: int) -> _Row:
    typeface, width = stage.style.typeface, card.width - _NUMBER_WIDTH - 28
    told_in, sentence, figure = _detail(item, scenes)
    detail = fit(typeface, sentence, 44, width, 0.34 * card.height, BOLD)
    if detail.size < _SMALLEST_DETAIL:
        detail = fit(typeface, "", 44)
    height = card.height - 32 - detail.height
    headline = fit(typeface, item.headline, 64, width, height, leading=1.08, hyphenate=True)
    landing = DONE if told_in < index else Span(math.inf, math.inf)
    if told_in == index and (said := stage.speech.said(figure)):
        landing = stage.speech.arrival(said.start - 0.15)
    number = stage.style.line(str(item.number), 76, 84, HEAVY)
    number_x, room = card.left + _NUMBER_WIDTH / 2, card._replace(left=card.left + _NUMBER_WIDTH)
    if typeface.right_to_left:
        number_x, room = card.right - _NUMBER_WIDTH / 2, room.moved(-_NUMBER_WIDTH, 0)
    lefts = stage.style.flush(headline, room), stage.style.flush(detail, room)
    return _Row(card, number_x, lefts, number, headline, detail, find(detail, figure), landing)


def _detail(item: Item, scenes: Sequence[Scene]) -> tuple[int, str, str]:
    """The first scene and sentence with a figure that the headline lacks, and that figure."""
    for at in item.scenes:
        for sentence in sentences(scenes[at].narration):
            runs = (Word(text=text, start=0, end=0) for text in sentence.split())
            term = key_term([word for run in runs for word in split_unspaced(run)])
            if term and term.is_figure and term.text not in item.headline:
                return at, sentence.rstrip(".。"), term.text
    return 0, "", ""


def _draw_number(canvas: Canvas, row: _Row, ink: Colour) -> None:
    write(canvas, row.number, (row.number_x, row.card.centre[1]), ink, CENTRE)


def _draw_words(
    canvas: Canvas, row: _Row, inks: tuple[Colour, Colour, Colour], time: float
) -> None:
    """`inks` are for the headline, the detail and its figure."""
    landed = row.landing.out(time) if row.detail.rows else 0
    middle = row.card.centre[1] - landed * (row.detail.height + 8) / 2
    top = write(canvas, row.headline, (row.lefts[0], middle), inks[0]).bottom + 8
    with canvas.faded(landed):
        two_colours(canvas, row.detail, (row.lefts[1], top), inks[1], row.figure, inks[2])


def list_around(scenes: Sequence[Scene], index: int) -> tuple[str, list[Item]]:
    """The title of the list that a scene is in, and its items.

    A list may count up or down. A number that comes round again starts another list.
    """
    lists: list[list[int]] = []
    for at, scene in enumerate(scenes):
        if not scene.item:
            continue
        numbers = [scenes[each].item for each in lists[-1]] if lists else []
        if not numbers or (scene.item in numbers and scene.item != numbers[-1]):
            lists.append([])
        lists[-1].append(at)
    members = next(each for each in lists if index in each)
    items: dict[int, Item] = {}
    for at in members:
        number = scenes[at].item
        items.setdefault(number, Item(number, scenes[at].headline, [])).scenes.append(at)
    before = (scene.headline for scene in reversed(scenes[: members[0]]) if not scene.item)
    return next(filter(None, before), ""), list(items.values())
