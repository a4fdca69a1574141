"""A video as the checks see it: plain words, with none of the product's findings."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from onetake.studio.drawing.marks import Text
from onetake.studio.scenes.parts.layout import CAPTIONS


class Label(NamedTuple):
    """Text on screen, with the middle of its ink."""

    text: str
    x: float
    y: float


class Scene(NamedTuple):
    kind: str
    narration: str
    labels: list[Label]
    """What its last frame shows, when every figure has come to rest."""


@dataclass
class Video:
    pipeline: str
    day: date
    title: str
    description: str
    scenes: list[Scene]

    @property
    def id(self):
        return f"{self.pipeline}-{self.day}"


def labels_on(canvas):
    """Each block of text, but for the captions, which repeat the narration."""
    boxes = {}
    for mark in canvas.marks:
        if isinstance(mark.shape, Text) and mark.pen.opacity > 0.2:
            boxes.setdefault((mark.shape.block.text, mark.shape.at), mark.bounds)
    labels = (Label(text, *map(round, box.centre)) for (text, _), box in boxes.items())
    return [each for each in labels if not CAPTIONS.top <= each.y <= CAPTIONS.bottom]
