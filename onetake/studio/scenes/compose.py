"""Chooses what a scene of a script puts on the stage."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, assert_never

from onetake.model import charts
from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.model.measure import Measure
from onetake.model.script import Scene
from onetake.model.video import Word
from onetake.studio.drawing.paint import Colour
from onetake.studio.palette import Palette
from onetake.studio.phrases import phrases
from onetake.studio.scenes.bars import BarsScene
from onetake.studio.scenes.board import BoardScene
from onetake.studio.scenes.closing import ClosingScene
from onetake.studio.scenes.columns import ColumnsScene
from onetake.studio.scenes.figure import FigureScene
from onetake.studio.scenes.grid import GridScene
from onetake.studio.scenes.items import ItemsScene, list_around
from onetake.studio.scenes.line import LineScene
from onetake.studio.scenes.lines import LinesScene
from onetake.studio.scenes.number import NumberScene
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.heading import Heading
from onetake.studio.scenes.race import RaceScene
from onetake.studio.scenes.statement import CHARACTERS, StatementScene
from onetake.studio.scenes.swarm import SwarmScene
from onetake.studio.scenes.table import TableScene
from onetake.studio.scenes.text import TermsScene, TextScene

Backdrop = Literal["generated", "clip", "picture"]
_LIGHT_VEILS = {"generated": 0, "clip": 0.22, "picture": 0.1}
_HEAVY_VEIL = 0.55
_NOT_TRADED = (Measure.AMOUNT, Measure.LEVEL, Measure.RATE)


@dataclass(frozen=True)
class Composition:
    drawing: Drawing
    captioned: Sequence[Word]
    """The words that are not already on the stage."""
    heading: Heading | None = None
    veil: float = _HEAVY_VEIL
    """How much of the background colour lies over footage."""
    continues: bool = False
    """It takes over the picture of the scene before, with no transition."""


def compose_chart(
    stage: Stage, scene: Scene, finding: Finding, chart: charts.Chart, facts: Facts
) -> Composition:
    headline, emphasis = (
        (scene.headline, scene.emphasis) if scene.headline else (finding.headline, finding.emphasis)
    )
    subtitle = chart.subtitle or finding.subtitle
    style = replace(stage.style, palette=_palette_for(stage, finding, chart, facts))
    heading = Heading(style, stage.box, headline, emphasis, subtitle)
    drawing = _chart(
        replace(stage, style=style, box=heading.below, subtitle=subtitle), chart, facts
    )
    return Composition(drawing, stage.speech.words, heading, continues=stage.speech.continued)


def subject_colours(
    palette: Palette, shown: Sequence[tuple[Finding, charts.Chart]]
) -> dict[str, Colour]:
    """For the subject of a video's first chart, and the first rival that is set against it."""
    if not shown:
        return {}
    lead = shown[0][0].subjects[0]
    rivals = [_rival(finding, chart) for finding, chart in shown if finding.subjects[0] == lead]
    return dict.fromkeys([*filter(None, rivals)][:1], palette.cool) | {lead: palette.accent}


def _rival(finding: Finding, chart: charts.Chart) -> str:
    if isinstance(chart, charts.Bars) and chart.rival:
        return finding.subjects[1]
    return chart.rival if isinstance(chart, charts.Lines | charts.Race) else ""


def _palette_for(stage: Stage, finding: Finding, chart: charts.Chart, facts: Facts) -> Palette:
    """A chart draws its subject in `accent` and its rival in `cool`, so those become theirs."""
    theme = stage.style.palette
    # A board's headline is about every subject, and its rows take their own colours.
    own = theme.accent if chart.kind == "board" else stage.colour_of(finding.subjects[0])
    palette = replace(theme, accent=own)
    if rival := _rival(finding, chart):
        colour = stage.colour_of(rival)
        palette = replace(palette, cool=theme.text if colour == palette.accent else colour)
    subjects = [each.subject for each in facts.latest if each.subject.key in finding.subjects]
    if any("°" in each.format.suffix for each in subjects):
        # Green and red would call a warmer day good news.
        return replace(palette, up=theme.warm, down=theme.cool)
    if chart.kind == "line" and any(each.measure in _NOT_TRADED for each in subjects):
        # The subject keeps the colour that it has in a race, a grid or among other lines.
        return replace(palette, up=palette.accent, down=palette.accent)
    return palette


def _chart(stage: Stage, chart: charts.Chart, facts: Facts) -> Drawing:
    match chart:
        case charts.Number():
            return NumberScene(stage, chart)
        case charts.Line():
            return LineScene(stage, chart)
        case charts.Lines():
            return LinesScene(stage, chart)
        case charts.Columns():
            return ColumnsScene(stage, chart)
        case charts.Swarm():
            return SwarmScene(stage, chart)
        case charts.Race():
            return RaceScene(stage, chart)
        case charts.Standings():
            return TableScene(stage, chart)
        case charts.Grid():
            return GridScene(stage, chart)
        case charts.Bars():
            return BarsScene(stage, chart)
        case charts.Board():
            return BoardScene(stage, chart, {each.id: each.subjects[0] for each in facts.findings})
        case _:
            assert_never(chart)


def compose_prose(
    stage: Stage, scenes: Sequence[Scene], index: int, call_to_action: str, backdrop: Backdrop
) -> Composition:
    scene, words = scenes[index], stage.speech.words
    headline = scene.headline
    action = call_to_action if scene.kind == "closing" else ""
    if action and _words(action) == _words(headline):
        headline = ""
    # A call to action that is all the narration would be up twice.
    captioned = () if action and _words(action) == _words(scene.narration) else words

    if backdrop == "picture" and (headline or action):
        headline = f"{scene.item}. {headline}" if scene.item else headline
        heading = Heading(stage.style, stage.box, headline, scene.emphasis)
        drawing: Drawing = TermsScene(stage, headline, over_picture=True)
        if action:
            drawing = ClosingScene(stage, "", action, over_picture=True)
        return Composition(drawing, captioned, heading, _LIGHT_VEILS[backdrop])
    if action:
        return Composition(ClosingScene(stage, headline, action, over_picture=False), captioned)
    if scene.item and headline:
        title, items = list_around(scenes, index)
        heading = Heading(stage.style, stage.box, title)
        stage = replace(stage, box=heading.below)
        drawing = ItemsScene(stage, items, scenes, index)
        continues = index > 0 and bool(scenes[index - 1].item) and index != items[0].scenes[0]
        return Composition(drawing, words, heading, continues=continues)
    if scene.kind == "number" and scene.figure:
        return Composition(FigureScene(stage, headline, scene.figure), words)
    if headline and not _echoes(headline, scene.narration):
        return Composition(TextScene(stage, headline, scene.emphasis), words)
    if backdrop == "generated" or scene.kind == "closing":
        return Composition(StatementScene(stage, words, scene.emphasis), ())
    if words and (headline or stage.opening):
        first = phrases(words, CHARACTERS)[0]
        return Composition(StatementScene(stage, first, scene.emphasis), words[len(first) :])
    drawing = TermsScene(stage, "", over_picture=backdrop == "picture")
    return Composition(drawing, words, veil=_LIGHT_VEILS[backdrop])


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _echoes(headline: str, narration: str) -> bool:
    """Whether a headline only repeats how the narration opens."""
    shown, said = _words(headline), _words(narration)
    return len(shown) > min(2, len(said) / 2) and said[: len(shown)] == shown
