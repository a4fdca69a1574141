"""Facts for the tests of writing and review."""

import datetime as dt
from itertools import accumulate
from pathlib import Path

import numpy as np

from onetake.model.facts import Facts, SourceHistory
from onetake.model.measure import Cadence, Format, Subject
from onetake.model.pace import usual_seconds
from onetake.model.script import Assignment, Brief, PastScript, Scene, Script
from onetake.model.table import Table
from onetake.model.video import Timeline, Word
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from onetake.review.panel import Submission
from onetake.stories.findings import analyse

MONDAY = dt.date(2026, 11, 23)


class Till:
    """A meter that keeps what it is told."""

    def __init__(self):
        self.usages = []

    def check(self):
        pass

    def record(self, usage):
        self.usages.append(usage)


def subject(key, name=None, *, measure="price", prefix="", **fields):
    format = Format(prefix=prefix, decimals=4 if "against" in fields else 2)
    fields = {"label": name or key, "name": name or key} | fields
    return Subject(key=key, measure=measure, format=format, **fields)


def rate(code, against, **fields):
    return subject(code, "the euro", label=f"EUR/{code}", against=against, **fields)


def analysed(columns, *, last=MONDAY, language="en"):
    """The facts of a daily table. Each subject has one value for each weekday up to `last`."""
    values = np.array(list(columns.values()), dtype=float).T
    dates = np.busday_offset(last, np.arange(1 - len(values), 1))
    table = Table(dates=dates, subjects=tuple(columns), values=values, cadence=Cadence.DAY)
    return analyse(table, last, SourceHistory(), language)


def prose(kind, text, **fields):
    return Facts(**{"kind": kind, "key": "key", "date": MONDAY, "text": text} | fields)


def assignment_of(facts, *, recent=(), rejected=(), **brief):
    return Assignment(
        brief=Brief(label="Daily", limits=YouTubeSection.limits, **brief),
        facts=facts,
        rejected=rejected,
        recent=[PastScript(script=script, facts=told) for script, told in recent],
    )


def script_of(*narrations, **fields):
    scenes = [Scene(narration=each, headline="At a glance") for each in narrations]
    return Script(**{"scenes": scenes, "title": "A title"} | fields)


# Made-up figures, which end on three falls against the dollar.
RATES = {
    rate("USD", "the dollar", prefix="$"): [1.1, 1.12, 1.11, 1.13, 1.108, 1.099, 1.0939],
    rate("JPY", "the yen"): [174, 175, 174.2, 175.1, 174.9, 174.36, 174.5],
}
EURO = analysed(RATES)
SAVING = prose(
    "tip",
    "Most people give up on saving in the first three years. Put away $200 a month at 7% a year, "
    "and after three years you have about $8,000. After thirty, about $244,000. Fees fell 12% in "
    "2024. Time did the rest.",
)


def submission_of(script, assignment, *, slowness=1.0, video=Path("unused.mp4")):
    """With the timeline that a voice would give, were it `slowness` times as slow as usual."""
    lengths = [usual_seconds(scene.narration) * slowness for scene in script.scenes]
    *starts, seconds = accumulate(lengths, initial=0)
    timeline = Timeline(
        seconds=seconds, scene_starts=starts, words=[Word(text="A", start=0.1, end=1)]
    )
    given = {name: getattr(assignment, name) for name in ("facts", "brief", "recent")}
    return Submission(script=script, video=video, timeline=timeline, **given)
