"""A script laid out in time. It draws any frame from the frame's number alone."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from onetake.model.charts import Chart
from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.model.script import Brief, Scene, Script
from onetake.model.video import FPS, Word
from onetake.studio.brand import BrandSection
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.picture import Picture
from onetake.studio.drawing.typeface import Typeface
from onetake.studio.footage.interface import Clip
from onetake.studio.palette import Palette
from onetake.studio.phrases import split_unspaced
from onetake.studio.scenes.compose import (
    Backdrop,
    Composition,
    compose_chart,
    compose_prose,
    subject_colours,
)
from onetake.studio.scenes.parts.captions import Captions
from onetake.studio.scenes.parts.drawing import Stage
from onetake.studio.scenes.parts.layout import LOGO_SIZE
from onetake.studio.scenes.parts.motion import DONE, Span, pulses
from onetake.studio.scenes.parts.page import Page
from onetake.studio.scenes.parts.speech import Speech
from onetake.studio.scenes.parts.style import Style
from onetake.studio.scenes.parts.travel import Travel

TRANSITION_SECONDS = 0.6


@dataclass(frozen=True)
class TimedScene:
    scene: Scene
    frames: range
    words: Sequence[Word]
    """Timed from the start of the video."""
    clip: Clip | None
    composition: Composition
    captions: Captions
    pulses: Sequence[Span]
    transition: Span
    travel: Travel | None

    @property
    def seconds(self) -> float:
        return len(self.frames) / FPS


class Storyboard:
    """Scenes are added in order. None depends on a later one's timing, so each can be drawn while
    the next is still being spoken."""

    def __init__(
        self,
        script: Script,
        facts: Facts | None,
        brief: Brief | None,
        brand: BrandSection,
        typeface: Typeface,
    ) -> None:
        self.palette = Palette.of(brand)
        self.scenes: list[TimedScene] = []
        self._script, self._facts = script, facts
        self._action = (facts and facts.call_to_action) or (brief and brief.call_to_action) or ""
        self._style = Style(self.palette, typeface, brief.language if brief else "en")
        logo = Picture.open(brand.logo, fit=LOGO_SIZE) if brand.logo else None
        self._page = Page(self._style, facts, brief, logo)
        charts = [shown for at in range(len(script.scenes)) if (shown := self._chart(at))]
        self._colours = subject_colours(self.palette, charts)

    def takes_footage(self, index: int) -> bool:
        return self._chart(index) is None

    def veil(self, index: int) -> float:
        """How much of the background colour to lay over that scene's footage."""
        return self.scenes[index].composition.veil

    def add(self, frames: range, words: Sequence[Word], clip: Clip | None = None) -> None:
        index, start, seconds = len(self.scenes), frames.start / FPS, len(frames) / FPS
        scene, shown = self._script.scenes[index], self._chart(index)
        words = [part for word in words for part in split_unspaced(word)]
        own = [
            each.model_copy(update={"start": each.start - start, "end": each.end - start})
            for each in words
        ]
        before = self._chart(index - 1) if index else None
        continued = bool(shown and before and shown[1] == before[1])
        speech = Speech(scene, own, seconds, opening=not index, continued=continued)
        stage = Stage(self._style, self._page.stage, speech, self._colours)
        if shown and self._facts:
            composition = compose_chart(stage, scene, *shown, self._facts)
        else:
            backdrop: Backdrop = "generated" if not clip else "picture" if clip.still else "clip"
            composition = compose_prose(stage, self._script.scenes, index, self._action, backdrop)

        transition = Span(0, min(TRANSITION_SECONDS, 0.35 * seconds)) if index else DONE
        travel = None
        if shown and before and shown[0].subjects[0] == before[0].subjects[0] and not continued:
            last = self.scenes[-1]
            spots = (
                last.composition.drawing.spot(last.seconds),
                composition.drawing.spot(transition.part(0, 0.8).end),
            )
            if spots[0] and spots[1]:
                travel = Travel(spots[0], spots[1], self.palette.muted)
        captions = Captions(self._style, composition.captioned, over_footage=bool(clip))
        stresses = pulses([transition, *composition.drawing.moves], seconds)
        self.scenes.append(
            TimedScene(
                scene, frames, words, clip, composition, captions, stresses, transition, travel
            )
        )

    def draw(self, canvas: Canvas, frame: int) -> None:
        index = bisect.bisect(self.scenes, frame, key=lambda each: each.frames.start) - 1
        timed = self.scenes[index]
        time = (frame - timed.frames.start) / FPS
        self._draw_page(canvas, timed)
        if time < timed.transition.end:
            _draw_transition(canvas, self.scenes[index - 1], timed, time)
        else:
            pulse = next((each.linear(time) for each in timed.pulses if time < each.end), 0)
            _draw_stage(canvas, timed.composition, time, pulse)
        timed.captions.draw(canvas, time)

    @property
    def thumbnail_frame(self) -> int:
        """The frame whose footage lies behind the thumbnail."""
        return self._strongest().frames.start

    def draw_thumbnail(self, canvas: Canvas) -> None:
        timed = self._strongest()
        self._draw_page(canvas, timed)
        time = timed.composition.drawing.strongest_time(timed.seconds)
        _draw_stage(canvas, timed.composition, time, 0)

    def _strongest(self) -> TimedScene:
        """The chart of the weightiest finding, or else the hook."""

        def strength(index: int) -> float:
            shown = self._chart(index)
            return shown[0].weight * (0.7 if shown[1].kind == "board" else 1) if shown else -1

        return self.scenes[max(range(len(self.scenes)), key=strength)]

    def _chart(self, index: int) -> tuple[Finding, Chart] | None:
        """A scene whose chart is missing is drawn as text."""
        scene = self._script.scenes[index]
        finding = self._facts.finding(scene.finding) if self._facts else None
        chart = finding.chart(scene.kind) if finding else None
        return (finding, chart) if finding and chart else None

    def _draw_page(self, canvas: Canvas, timed: TimedScene) -> None:
        if not timed.clip:
            canvas.background = self._page.background
        credit = timed.clip.screen_credit if timed.clip else None
        canvas.cached((self._page, credit), lambda each: self._page.draw(each, credit))


def _draw_stage(canvas: Canvas, composition: Composition, time: float, pulse: float) -> None:
    if composition.heading:
        canvas.cached(composition.heading, composition.heading.draw)
    composition.drawing.draw(canvas, time, pulse)


def _draw_transition(canvas: Canvas, last: TimedScene, timed: TimedScene, time: float) -> None:
    """What the two scenes share stays or travels, and the rest dissolves.

    Their texts are swapped halfway, so that no two overlap and no frame is without any.
    """
    old, new, span = last.composition, timed.composition, timed.transition
    arrival = span.part(0, 0.55).smooth(time)
    staying, is_swapped = 1 - arrival, arrival >= 0.5
    if old.heading and new.heading and old.heading.texts == new.heading.texts:
        new.heading.draw(canvas)
    elif is_swapped and new.heading:
        with canvas.faded(arrival), canvas.moved(0, 40 * staying):
            new.heading.draw(canvas)
    elif not is_swapped and old.heading:
        with canvas.faded(staying):
            old.heading.draw(canvas)

    if new.continues:
        new.drawing.draw(canvas, time, 0)
        return
    if timed.travel:
        if timed.travel.has_line:
            # A line is drawn only as its travelling copy comes to lie on it.
            arrival = span.part(0.45, 0.9).smooth(time)
        with canvas.faded(1 - span.part(0.8, 1).linear(time)):
            timed.travel.draw(canvas, span.part(0.1, 0.8).smooth(time))
    if staying:
        with canvas.faded(staying), canvas.with_text(not is_swapped):
            old.drawing.draw(canvas, last.seconds, 0)
    if arrival:
        with canvas.faded(arrival), canvas.with_text(is_swapped):
            new.drawing.draw(canvas, time, 0)
