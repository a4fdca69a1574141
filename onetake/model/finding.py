"""Something true and notable about a table. Its sentence, headline and picture all come from it."""

import datetime as dt
from typing import Literal

from onetake.model.charts import Chart
from onetake.model.measure import Figure, Subject
from onetake.model.value import Value

FindingKind = Literal[
    "move",
    "record",
    "rarity",
    "streak",
    "milestone",
    "drawdown",
    "overtake",
    "rank",
    "share",
    "recap",
    "stake",
]

Role = Literal["any", "news", "quiet", "context", "sequel"]
"""Where a finding fits in a story. `news` is what has just happened, and `quiet` says that nothing
much did. `context` never leads, nor does a `sequel`, which follows a moment in history."""


class Finding(Value):
    id: str
    """What a script cites, unique in a day's facts: `usd.move`."""
    key: str
    """The same whenever the same thing is found again, so that it is not told twice."""
    kind: FindingKind
    subjects: tuple[str, ...]
    """Their keys, the main one first."""
    date: dt.date
    """The row that it is about."""
    since: dt.date | None = None
    """The earlier row that it compares with, if there is one."""
    weight: float
    """From 0 for the routine to 1 for the extraordinary, less what was lately told."""
    role: Role = "any"
    text: str
    """A whole sentence."""
    forms: dict[str, str]
    """What each citation expands to. `{usd.move}` is the form "", and `{usd.move.verb}` "verb".

    In English most forms are whole sentences. `lead` and `hook` can open a story, `follow` goes on
    about a subject already named, `detail` and `payoff` continue this finding, and `ending` is a
    last scene, which the last chart proves.
    """
    headline: str
    """A few words for the screen."""
    emphasis: str = ""
    """The part of the headline that takes the accent colour."""
    subtitle: str = ""
    """What the chart shows: `Each dot is a trading day since January 2000`."""
    charts: tuple[Chart, ...]
    """The scenes that prove it, best first."""

    @property
    def can_lead(self) -> bool:
        return self.role not in ("context", "sequel")

    def chart(self, kind: str) -> Chart | None:
        return next((each for each in self.charts if each.kind == kind), None)


class Told(Value):
    """A finding that a published script cited."""

    key: str
    kind: FindingKind


class Latest(Value):
    """A subject's last two values."""

    subject: Subject
    value: Figure
    previous: Figure | None
