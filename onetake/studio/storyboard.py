"""A script laid out in time, and drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

from onetake.media.process import Checkpoint
from onetake.model.facts import Facts
from onetake.model.script import Brief, Scene, Script
from onetake.model.video import Timeline, Word
from onetake.studio.footage.interface import Clip
from onetake.studio.graphics.canvas import Canvas, frame_at
from onetake.studio.graphics.captions import draw_captions
from onetake.studio.graphics.furniture import draw_footer, draw_header
from onetake.studio.graphics.scenes import draw_scene


@dataclass(frozen=True)
class Panel:
    """A scene with its frames, its words and what lies behind it."""

    scene: Scene
    frames: range
    words: Sequence[Word]
    clip: Clip | None = None


def lay_out(script: Script, timeline: Timeline) -> list[Panel]:
    starts = timeline.scene_starts
    panels = []
    for scene, start, end in zip(
        script.scenes, starts, [*starts[1:], timeline.seconds], strict=True
    ):
        words = [word for word in timeline.words if start <= word.start < end]
        if frames := range(frame_at(start), frame_at(end)):
            panels.append(Panel(scene, frames, words))
    return panels


def draw(
    canvas: Canvas,
    panels: Sequence[Panel],
    *,
    facts: Facts | None,
    brief: Brief | None,
    logo_width: int,
    checkpoint: Checkpoint,
) -> None:
    for panel in panels:
        checkpoint()
        clip = panel.clip
        view = canvas.during(panel.frames.start, panel.frames.stop)
        view.over_footage = clip is not None
        draw_header(view, brief, facts, logo_width)
        draw_footer(view, brief, facts, clip.screen_credit if clip else "")
        if draw_scene(view, panel.scene, facts, panel.words, over_still=bool(clip and clip.still)):
            statements = 0
        elif clip is None:
            statements = len(panel.words)
        else:
            statements = 1 if panel is panels[0] else 0
        draw_captions(view, panel.words, statements=statements)
