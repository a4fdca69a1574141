"""Storyboards with even word times, and what their frames hold. Nothing is spoken or encoded."""

import datetime as dt
import itertools

import numpy as np

from onetake.model.facts import SourceHistory
from onetake.model.measure import Cadence, Format, Measure, Subject
from onetake.model.script import Brief, Draft, DraftScene
from onetake.model.table import Table
from onetake.model.video import FPS
from onetake.stories.citations import expand
from onetake.stories.findings import analyse
from onetake.studio.brand import BrandSection
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.typeface import Typeface
from onetake.studio.scenes.parts.layout import CAPTIONS, STAGE
from onetake.studio.storyboard import Storyboard
from tests.studio.rig import timed

SAFE_AREA = Box(60, 200, 940, 1530)
TYPEFACE = Typeface(None)
BRIEF = Brief(label="A show")


def storyboard(script, facts=None, *, seconds=5.0, brief=BRIEF, clip=None, **brand):
    """Each scene lasts `seconds`, and its words share them evenly."""
    board = Storyboard(script, facts, brief, BrandSection(**brand), TYPEFACE)
    length = round(seconds * FPS)
    for index, scene in enumerate(script.scenes):
        words = timed(scene.narration, index * length / FPS, seconds / len(scene.narration.split()))
        board.add(range(index * length, (index + 1) * length), words, clip)
    return board


def canvas_at(board, seconds):
    board.draw(canvas := Canvas(), round(seconds * FPS))
    return canvas


def thumbnail(board):
    board.draw_thumbnail(canvas := Canvas())
    return canvas


def _on_stage(box):
    return STAGE.top <= box.centre[1] < CAPTIONS.top


def stage_texts(canvas):
    return [each for each in canvas.texts if _on_stage(each.box) and each.opacity > 0.2]


def stage_words(canvas):
    return [each.text.strip() for each in stage_texts(canvas)]


def stage_marks(canvas):
    return [mark for mark in canvas.marks if _on_stage(mark.bounds)]


def outside(canvas):
    return [each for each in canvas.texts if not SAFE_AREA.contains(each.box)]


def collisions(canvas, opacity=0.25):
    """Pairs of texts whose ink overlaps. Parts of one block are set together, and cannot."""
    marks = [m for m in canvas.marks if hasattr(m.shape, "block") and m.pen.opacity > opacity]
    return [
        (a.shape.block.text, b.shape.block.text)
        for a, b in itertools.combinations(marks, 2)
        if a.bounds.overlaps(b.bounds)
        if a.shape.block is not b.shape.block
        or (a.shape.only is None and not a.bounds.inset(-0.01).contains(b.bounds))
    ]


def facts_from(
    values,
    *,
    names=None,
    measure="amount",
    cadence="year",
    language="en",
    until="2025-01-01",
    **format,
):
    """The real findings of a table with a row for each date and a column for each subject."""
    values = np.asarray(values, float).reshape(len(values), -1)
    unit, step = {"day": ("D", 1), "week": ("D", 7), "month": ("M", 1), "year": ("Y", 1)}[cadence]
    dates = np.datetime64(until, unit) - step * np.arange(len(values))[::-1]
    names = names or [
        f"Team {chr(65 + at % 26)}{'x' * (at // 26)}" for at in range(values.shape[1])
    ]
    subjects = tuple(
        Subject(key=name, label=name, name=name, measure=Measure(measure), format=Format(**format))
        for name in names
    )
    table = Table(
        dates=dates.astype("datetime64[D]"),
        subjects=subjects,
        values=values,
        cadence=Cadence(cadence),
    )
    return analyse(table, dt.date.fromisoformat(until), SourceHistory(), language)


def script_of(facts, *scenes):
    """Each scene is a kind, a finding, and optionally a narration in which `{}` cites it."""
    drafts = [
        DraftScene(
            kind=kind,
            finding=finding.id,
            narration=(said[0] if said else "It is {}, they say.").format("{" + finding.id + "}"),
        )
        for kind, finding, *said in scenes
    ]
    return expand(Draft(title="A test", scenes=drafts), facts)
