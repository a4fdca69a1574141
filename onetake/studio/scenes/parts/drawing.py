"""What every kind of scene is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from onetake.model.measure import Format
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.scenes.parts.motion import DONE, Array, Span
from onetake.studio.scenes.parts.speech import Speech
from onetake.studio.scenes.parts.style import Style


@dataclass(frozen=True)
class Stage:
    style: Style
    box: Box
    """The room under the headline."""
    speech: Speech
    colours: Mapping[str, Colour]
    """Of the story's subject and its rival, by their keys. They keep them in every scene."""
    subtitle: str = ""

    @property
    def opening(self) -> bool:
        """Whether it is the video's first scene, which must say something in its first frame."""
        return self.speech.opening

    def colour_of(self, subject: str) -> Colour:
        return self.colours.get(subject, self.style.palette.aside)

    def brief(self, format: Format) -> Format:
        """For a column of figures: without a unit that the subtitle already names."""
        named = (
            format.suffix.startswith(" ")
            and format.suffix.strip().casefold() in self.subtitle.casefold()
        )
        return format.model_copy(update={"suffix": ""}) if named else format

    def entrance(self, seconds: float = 0.7) -> Span:
        """For what is there before the story starts. The opening scene has it from the start."""
        return DONE if self.opening else self.speech.move(0.1, min(seconds, self.speech.earliest))


class Spot(NamedTuple):
    """The mark that stands for the scene's subject: a dot, a bar or a row."""

    box: Box
    radius: float
    colour: Colour
    line: Array | None = None
    """The points of the subject's line, if the mark is on one."""
    values: Sequence[float] = ()
    """What those points stand for."""


class Drawing(ABC):
    """A scene's picture. The constructor does the layout, so that a frame costs little."""

    moves: Sequence[Span] = ()
    """When the picture is changing. The time between is filled with pulses."""

    @abstractmethod
    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        """`pulse` runs from 0 to 1 while the subject is stressed again. It changes no figure."""

    def spot(self, time: float) -> Spot | None:
        """Where the subject is, so that it can travel between scenes."""
        return None

    def strongest_time(self, seconds: float) -> float:
        """The moment for a thumbnail, in a scene of that length."""
        return seconds + 1
