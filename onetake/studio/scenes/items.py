"""A list that builds up, an item to a scene. The places still to come are shown empty."""

from collections.abc import Sequence

from onetake.model.script import Scene
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import CENTRE, fit
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.motion import DONE, Span, mix
from onetake.studio.scenes.parts.style import write

_PITCH = (140, 210)
_RADIUS = 24
_NUMBER_WIDTH = 128


class ItemsScene(Drawing):
    def __init__(self, stage: Stage, items: Sequence[Scene], item: int, *, new: bool) -> None:
        """`items` has the first scene of each item. A further scene of one item is not `new`."""
        style, box = stage.style, stage.box
        self._palette = style.palette
        current = [each.item for each in items].index(item)
        pages = -(-len(items) // int(box.height // _PITCH[0]))
        rows = -(-len(items) // pages)
        first = current - current % rows
        pitch = min(_PITCH[1], box.height / rows)
        self._current = current - first
        self._rows = []
        for at, scene in enumerate(items[first : first + rows]):
            card = Box(box.left, box.top + at * pitch, box.right, box.top + (at + 1) * pitch - 16)
            room = card.width - _NUMBER_WIDTH - 28, card.height - 24
            text = fit(style.typeface, scene.headline, 60, *room, leading=1.08)
            self._rows.append((card, style.line(str(scene.item), 68, 84, HEAVY), text))
        self._arrival = (
            Span(0, min(0.45, stage.speech.earliest)) if new and not stage.opening else DONE
        )
        self.moves = [self._arrival]

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, arrival = self._palette, self._arrival.out(time)
        for index, (card, _, _) in enumerate(self._rows):
            told = index < self._current
            canvas.box(card, palette.text, radius=_RADIUS, opacity=0.1 if told else 0.05)
            self._draw_row(canvas, index, palette.text if told else palette.muted, told)
        if self._current and arrival < 1:
            self._draw_lit(canvas, self._current - 1, arrival, 1, 0)
        self._draw_lit(canvas, self._current, 0, arrival, pulse)

    def _draw_lit(self, canvas: Canvas, index: int, start: float, end: float, pulse: float) -> None:
        """The accent colour, over a share of a card's width."""
        palette, card = self._palette, self._rows[index][0]
        left, right = (mix(card.left, card.right, share) for share in (start, end))
        with canvas.clipped(card._replace(left=left, right=right)):
            canvas.box(card, palette.accent, radius=_RADIUS)
            marks.sheen(canvas, card, _RADIUS, pulse)
            self._draw_row(canvas, index, palette.on(palette.accent), True)

    def _draw_row(self, canvas: Canvas, index: int, ink: Colour, with_text: bool) -> None:
        card, number, text = self._rows[index]
        write(canvas, number, (card.left + _NUMBER_WIDTH / 2, card.centre[1]), ink, CENTRE)
        if with_text:
            write(canvas, text, (card.left + _NUMBER_WIDTH, card.centre[1]), ink)


def list_around(scenes: Sequence[Scene], index: int) -> tuple[str, list[Scene]]:
    """The title of the list that a scene is in, and the first scene of each of its items.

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
    firsts = {scenes[at].item: scenes[at] for at in reversed(members)}
    before = (scene.headline for scene in reversed(scenes[: members[0]]) if not scene.item)
    return next(filter(None, before), ""), [
        firsts[n] for n in dict.fromkeys(scenes[at].item for at in members)
    ]
