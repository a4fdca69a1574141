"""A scorecard with two charts, on made-up prices."""

import datetime as dt
import itertools
import random

from onetake.model.facts import Facts, Point, Series
from onetake.model.script import Brief, Scene, Script

_LAST_DAY = dt.date(2026, 11, 23)


def _series(name: str) -> Series:
    steps = random.Random(name)
    values = itertools.accumulate((steps.gauss(0, 1) for _ in range(59)), initial=100)
    days = (_LAST_DAY - dt.timedelta(days=back) for back in reversed(range(60)))
    history = tuple(Point(date=day, value=value) for day, value in zip(days, values, strict=True))
    return Series(key=name, label=name.title(), name=name, history=history)


SERIES = gold, silver, copper, oil = tuple(map(_series, ("gold", "silver", "copper", "oil")))
FACTS = Facts(kind="market", key="benchmark", date=_LAST_DAY, series=SERIES, credit="made-up data")
BRIEF = Brief(label="Daily scorecard", disclaimer="Not financial advice.")
SCRIPT = Script(
    title="Daily scorecard",
    scenes=(
        Scene(kind="number", series="gold", narration=f"Gold moved {gold.move_text} today."),
        Scene(
            kind="chart",
            series="gold",
            narration=f"That takes it to {gold.level_text(gold.value)}, after two restless months.",
        ),
        Scene(
            kind="scoreboard",
            headline="Around the market",
            narration=f"Silver moved {silver.move_text}, copper {copper.move_text}, "
            f"and oil {oil.move_text}.",
        ),
        Scene(
            kind="chart",
            series="oil",
            narration=f"Oil now stands at {oil.level_text(oil.value)}, and this is its path.",
        ),
        Scene(kind="closing", headline="See you tomorrow", narration="Follow for the next one."),
    ),
)
