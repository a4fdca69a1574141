"""A 30-second bar race, on made-up figures that change on every frame."""

import datetime as dt
import itertools
import random

from onetake.model.charts import Race, Trace
from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.model.measure import Format
from onetake.model.script import Brief, Scene, Script

SECONDS = 30
_NAMES = "Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Willow".split()  # noqa: SIM905
_DATES = tuple(dt.date(1995 + year, 1, 1) for year in range(SECONDS + 1))


def _values(name: str) -> list[float]:
    steps = random.Random(name)
    growth = (steps.uniform(0.9, 1.25) for _ in range(SECONDS))
    return list(itertools.accumulate(growth, float.__mul__, initial=steps.uniform(1e4, 2e4)))


TABLE = {name: _values(name) for name in _NAMES}
_CHART = Race(
    dates=_DATES,
    cadence="year",
    format=Format(decimals=0),
    traces=[Trace(subject=name, label=name, values=values) for name, values in TABLE.items()],
    focus=max(TABLE, key=lambda name: TABLE[name][-1]),
)
_FINDING = Finding(
    id="trees.recap",
    key="trees",
    kind="recap",
    subjects=(_CHART.focus,),
    date=_DATES[-1],
    weight=1,
    text="",
    forms={},
    headline="Thirty years of planting",
    charts=(_CHART,),
)
FACTS = Facts(
    kind="table", key="race", date=_DATES[-1], findings=(_FINDING,), credit="made-up data"
)
BRIEF = Brief(label="The long run")
_NARRATION = (
    "Thirty years ago, twelve kinds of tree began almost level. The first decade was close, and "
    "the lead changed hands again and again. Then the wet years came, and a few of them pulled "
    "away from the rest. Some that had led for a while fell out of the top nine altogether. "
    "Others climbed from the very bottom, a place at a time. In the last ten years the gap only "
    "grew, and by the end one tree stood well clear of all the others, with no rival in sight."
)
SCRIPT = Script(
    title="Thirty years of planting",
    scenes=(Scene(kind="race", finding=_FINDING.id, narration=_NARRATION),),
)
