"""What each kind of scene shows. Findings fill these in, and the studio draws them.

A chart holds every figure that comes to rest on screen, so the studio works out none but the ticks
of its axes. Text is already in the pipeline's language. Charts are stored with a run, so long
histories are thinned to what can be seen.

A figure or a mark lands as a citation of the finding speaks its value or its date. Failing that, a
mark lands on the form of citation that its `cue` names, or at a fitting moment.
"""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field

from onetake.model.measure import Cadence, Figure, Format
from onetake.model.value import Value


class Trace(Value):
    """One subject's values, one for each of the chart's dates. None is a gap."""

    subject: str
    """The subject's key."""
    label: str
    values: tuple[float | None, ...]


class Mark(Value):
    """A labelled point."""

    date: dt.date
    value: float
    text: str
    """`3,386 · 19 Feb`, `Past nuclear in 2009`."""
    cue: str = ""


class Titled(Value):
    subtitle: str = ""
    """What is plotted, where the finding's own subtitle does not fit this chart."""


class Dated(Titled):
    dates: tuple[dt.date, ...]
    cadence: Cadence
    format: Format


class Number(Titled):
    """A figure that counts up from `start`, over a small line of what led to it."""

    kind: Literal["number"] = "number"
    figure: Figure
    start: float = 0
    direction: int = 0
    """1 for a rise, -1 for a fall, and 0 for a figure that is no change."""
    before: Figure | None = None
    after: Figure | None = None
    trail: tuple[float, ...] = ()


class Average(Value):
    """Of a line's stretch. Each mark is dated by the start of its own stretch."""

    now: Mark
    earlier: Mark | None = None
    gap: Figure | None = None
    """From the earlier average to this one."""


class Line(Dated):
    kind: Literal["line"] = "line"
    trace: Trace
    marks: tuple[Mark, ...] = ()
    since: dt.date | None = None
    """The stretch from here to the end is the story, and the rest is muted."""
    change: Figure | None = None
    """The change over that stretch."""
    threshold: Figure | None = None
    """A level that was crossed or matched, drawn as a rule."""
    average: Average | None = None
    """It is labelled in place of the last value."""
    zoom_from: dt.date | None = None
    """The view opens on every date, then closes in on those from here."""


class Lines(Dated):
    kind: Literal["lines"] = "lines"
    traces: tuple[Trace, ...]
    focus: str
    rival: str = ""
    """Both are subjects' keys."""
    crossing: Mark | None = None


class Columns(Dated):
    """A column for each date, from zero."""

    kind: Literal["columns"] = "columns"
    trace: Trace
    diverging: Literal["", "change", "level"] = ""
    """Coloured by sign: as rises and falls, or as above and below an average."""
    since: dt.date | None = None
    """The columns from here to the end are the story."""
    marks: tuple[Mark, ...] = ()


class Swarm(Titled):
    """A dot for each period's change, with the latest picked out."""

    kind: Literal["swarm"] = "swarm"
    values: tuple[float, ...]
    figure: Figure
    marks: tuple[Mark, ...] = ()
    """Another period that the words name. Its value is its change."""


class Race(Dated):
    kind: Literal["race"] = "race"
    traces: tuple[Trace, ...]
    """Every subject that is ever among the bars shown."""
    focus: str
    rival: str = ""


class Standing(Value):
    subject: str
    label: str
    rank: int
    """Subjects that tie share a rank."""
    value: Figure | None = None
    """None in a ranking, which has only places."""
    previous_rank: int | None = None
    previous: float | None = None
    gains: tuple[float, ...] = ()
    """Its last few changes, oldest first."""


class Standings(Titled):
    """Rows that move from their previous places to their present ones."""

    kind: Literal["table"] = "table"
    rows: tuple[Standing, ...]
    focus: str
    label: str = ""
    earlier_label: str = ""
    """The dates of the present and the previous places."""
    marks: tuple[Mark, ...] = ()
    """An earlier place of the focus that the words name. Its value is the rank."""


class Grid(Titled):
    """A hundred squares. Both shares are percentages."""

    kind: Literal["grid"] = "grid"
    share: Figure
    earlier: Figure | None = None
    label: str = ""
    earlier_label: str = ""


class Bars(Titled):
    kind: Literal["bars"] = "bars"
    before: Figure
    after: Figure
    before_label: str
    after_label: str
    difference: Figure
    rival: bool = False
    """`before` is another subject, and not an earlier date."""


class BoardRow(Value):
    subject: str
    label: str
    value: Figure
    change: Figure
    trail: tuple[float, ...] = ()


class Board(Titled):
    """Each subject's latest change. A row lights up as it is cited."""

    kind: Literal["board"] = "board"
    rows: tuple[BoardRow, ...]


Chart = Annotated[
    Number | Line | Lines | Columns | Swarm | Race | Standings | Grid | Bars | Board,
    Field(discriminator="kind"),
]

GUIDE = {
    "number": "the finding's figure, very large, over the line that led to it",
    "line": "one subject over time. The stretch that matters is traced as you cite it",
    "lines": "several subjects over time, with the moment that one passes another",
    "columns": "a column for each period. It shows a record or a streak",
    "swarm": "a dot for every period on record. It shows how rare the latest is",
    "race": "bars that change places over the years. Give it six seconds or more",
    "table": "a ranking whose rows move to their new places",
    "grid": "a share, as a block of squares that fill",
    "bars": "before and after as two bars, for what a change costs or gains",
    "board": "every subject's latest change. A row lights up as you cite that subject",
    "text": "the headline. Figures and key words from the narration land under it",
    "figure": "one figure quoted from the material, which counts up under the headline",
    "closing": "the last card, with the call to action if there is one",
}
"""What a writer is told of each kind of scene. "figure" is a number scene with no finding."""
