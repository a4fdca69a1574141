"""A script laid out in time, and drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from onetake.model.facts import Facts
from onetake.model.script import Brief, Scene, Script
from onetake.model.video import Timeline, Word
from onetake.studio.footage.interface import Clip
from onetake.studio.graphics.bokeh import draw_bokeh
from onetake.studio.graphics.canvas import Canvas, frame_at
from onetake.studio.graphics.captions import draw_captions
from onetake.studio.graphics.overlays import draw_footer, draw_header
from onetake.studio.graphics.scenes import draw_scene
from onetake.studio.phrases import phrases, syllables, written

_CAPTION_CHARACTERS = 21
_STATEMENT_CHARACTERS = 110


@dataclass(frozen=True)
class TimedScene:
    """A scene with its frames, its words and what lies behind it."""

    scene: Scene
    frames: range
    words: Sequence[Word]
    clip: Clip | None = None


def lay_out(script: Script, timeline: Timeline) -> list[TimedScene]:
    starts = timeline.scene_starts
    spoken = [part for word in timeline.words for part in syllables(word)]
    timed_scenes = []
    for scene, start, end in zip(
        script.scenes, starts, [*starts[1:], timeline.seconds], strict=True
    ):
        words = [word for word in spoken if start <= word.start < end]
        if frames := range(frame_at(start), frame_at(end)):
            timed_scenes.append(TimedScene(scene, frames, words))
    return timed_scenes


def draw(
    canvas: Canvas,
    timed: TimedScene,
    facts: Facts | None,
    brief: Brief | None,
    *,
    logo_width: int,
    caption_strip: bool,
) -> None:
    scene, clip = timed.scene, timed.clip
    view = canvas.during(timed.frames.start, timed.frames.stop)
    view.over_footage = clip is not None
    if clip is None:
        draw_bokeh(view)
    draw_header(view, brief, facts, logo_width)
    draw_footer(view, brief, facts, clip.screen_credit if clip else "")

    # With nothing else on the stage, the narration takes it, a sentence at a time.
    sentences = phrases(timed.words, _STATEMENT_CHARACTERS)
    over_still = bool(clip and clip.still)
    echo = scene.kind == "text" and not over_still and _echoes(scene.headline, sentences)
    if not echo and draw_scene(view, scene, facts, timed.words, over_still=over_still):
        statements = []
    elif clip is None or scene.kind == "closing":
        statements = sentences
    else:
        statements = sentences[:1] if echo or timed.frames.start == 0 else []
    rest = timed.words[sum(map(len, statements)) :] if caption_strip else ()
    draw_captions(view, statements, phrases(rest, _CAPTION_CHARACTERS))


def _echoes(headline: str, sentences: Sequence[Sequence[Word]]) -> bool:
    """Whether a headline only repeats the narration, which would put the same words up twice."""
    if not sentences:
        return False
    shown, said = (
        re.findall(r"\w+", text.casefold()) for text in (headline, written(sentences[0]))
    )
    return len(shown) > len(said) / 2 and said[: len(shown)] == shown
