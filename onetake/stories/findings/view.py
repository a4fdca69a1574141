"""What a kind of finding looks at, and what it hands back."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from onetake.model.charts import Chart, Mark
from onetake.model.finding import FindingKind, Role
from onetake.model.language import is_english
from onetake.model.locale import write_date, write_figure
from onetake.model.measure import Cadence, Figure, Measure, Subject
from onetake.model.table import Table
from onetake.stories.findings import english
from onetake.stories.findings.english import only
from onetake.stories.findings.figures import Figures
from onetake.stories.findings.peers import Peers
from onetake.stories.findings.periods import Periods
from onetake.stories.findings.series import Series

_HEADLINE_CHARACTERS = 40

Moment = tuple[int, float]
"""A row of history that deserves a video, and its weight."""


@dataclass(frozen=True, kw_only=True)
class Found:
    """A finding in English, before it is chosen. `model.finding.Finding` describes the fields."""

    kind: FindingKind
    name: str = ""
    """Ends its ID in place of the kind, where a subject can have several of one kind."""
    about: str = ""
    """Ends its key, and changes only when a viewer would call it a new story. By default the date,
    so that it is new with every row."""
    rivals: tuple[str, ...] = ()
    weight: float
    role: Role = "any"
    since: dt.date | None = None
    figure: Figure
    """What a citation gives in other languages."""
    more_figures: dict[str, Figure] = field(default_factory=dict)
    """Further citations in other languages, by form."""
    phrase: str
    verb: str
    sentences: dict[str, str]
    """By form, with no capital or full stop. `lead` is required, and empty ones are dropped."""
    phrases: dict[str, str] = field(default_factory=dict)
    headline: str
    emphasis: str = ""
    title: str = ""
    """For a video that it leads, if the headline says too little."""
    subtitle: str = ""
    charts: Callable[[], Sequence[Chart]]
    """Called only for the findings that are kept."""


@dataclass(frozen=True, kw_only=True)
class View:
    """One subject as of one row."""

    series: Series
    peers: Peers
    table: Table
    today: dt.date
    language: str
    later: "View | None" = None
    """For a moment in history, the view from the end of the data."""
    with_leaps: Series | None = None
    """With the lone leaps that were left out of `series`, if they may have been real."""

    def at(self, row: int) -> "View":
        series = self.series[: row + 1]
        return replace(self, series=series, peers=self.peers.until(series.date()), later=self)

    @property
    def subject(self) -> Subject:
        return self.series.subject

    @property
    def is_past(self) -> bool:
        return self.later is not None

    @property
    def is_dated(self) -> bool:
        """Whether it is told in the past tense, as history is and a year that has ended."""
        return self.is_past or self.series.cadence is Cadence.YEAR

    @property
    def change_role(self) -> Role:
        """The latest change is the news, except in a long view and in a contest, where rank is."""
        return "any" if self.is_dated or self.is_contest else "news"

    @property
    def whole(self) -> "View":
        """The view from the end of the data."""
        return self.later or self

    @cached_property
    def figures(self) -> Figures:
        return Figures(self.series)

    @cached_property
    def periods(self) -> Periods:
        has_sequel = len(self.whole.series) > len(self.series)
        return Periods(self.series, self.today, self.language, self.is_past, has_sequel)

    def surprise(self, rows: float) -> float:
        """The weight of what happens once in so many rows. Rarer rows each count for more."""
        rarity = max(rows, 1) * math.sqrt(self.series.row_days)
        return min(0.95, math.log10(rarity) / 4)

    def in_turn(self, turn: int, otherwise: float = 0.75) -> float:
        """For the weight of what is true day after day. Three such findings take turns to lead."""
        return 1.0 if self.series.row_days > 1 or len(self.series) % 3 == turn else otherwise

    @property
    def is_contest(self) -> bool:
        """Subjects that compete from day to day or week to week, so that places are the news."""
        is_short = self.series.cadence in (Cadence.DAY, Cadence.WEEK)
        return is_short and bool(self.peers.better) and self.peers.column(self.subject) is not None

    @property
    def is_league(self) -> bool:
        """A contest for points."""
        return self.is_contest and self.peers.collect_points

    @property
    def is_investment(self) -> bool:
        """A price whose rise is good for its holder. An exchange rate has two sides."""
        return self.subject.measure is Measure.PRICE and not self.subject.against

    @property
    def bare(self) -> str:
        """The subject's own name: `Nigeria`."""
        return self.subject.name

    @property
    def topic(self) -> str:
        """What is measured, unless the unit says it."""
        name = self.table.name
        return "" if name.casefold() == self.subject.format.suffix.strip().casefold() else name

    @cached_property
    def is_owner(self) -> bool:
        """Whether the topic is the subject's: `Nigeria's population`, but not `renewables`."""
        is_common_noun = self.topic.islower() and not self.topic.startswith("the ")
        is_proper = not self.bare.islower() and not english.is_plural(self.bare)
        is_proper &= "," not in self.bare  # Not "Hong Kong, China's population".
        return is_common_noun and is_proper and self.subject.measure is not Measure.PRICE

    @cached_property
    def name(self) -> str:
        """The subject of a sentence about its values."""
        if self.is_owner:
            return f"{english.possessive(self.bare)} {self.topic}"
        if self.topic and self.table.by and not self.is_investment:
            joint = "from" if self.subject.measure is Measure.AMOUNT else "for"
            return f"{self.topic} {joint} {self.bare}"
        return self.bare

    @property
    def among(self) -> str:
        """The subjects that a rank or a share is among: `the 62 countries listed`."""
        count, group = english.number(int(self.peers.present[-1])), english.group(self.table.by)
        return f"the {count} {group} listed" if group else f"the {count} in the table"

    @property
    def short(self) -> str:
        """For a headline."""
        return self.subject.label if self.subject.against else english.without_article(self.bare)

    @property
    def against(self) -> str:
        return f" against {self.subject.against}" if self.subject.against else ""

    @cached_property
    def is_plural(self) -> bool:
        if self.subject.measure is Measure.PRICE and not self.name.islower():
            return False  # A company: `Starbucks`.
        return english.is_plural(self.topic if self.is_owner else self.name)

    @property
    def it(self) -> str:
        return "they" if self.is_plural else "it"

    @property
    def its(self) -> str:
        return "their" if self.is_plural else "its"

    @property
    def is_(self) -> str:
        return (("is", "are"), ("was", "were"))[self.is_dated][self.is_plural]

    @property
    def was(self) -> str:
        return "were" if self.is_plural else "was"

    @property
    def has(self) -> str:
        return "had" if self.is_dated else "have" if self.is_plural else "has"

    @property
    def it_is(self) -> str:
        return f"{self.it} {self.is_}" if self.is_dated else "they're" if self.is_plural else "it's"

    @property
    def that_is(self) -> str:
        return "that was" if self.is_dated else "that's"

    @property
    def them(self) -> str:
        return "them" if self.is_plural else "it"

    @property
    def now(self) -> str:
        return only(not self.as_of, "now ")

    @property
    def as_of(self) -> str:
        """Opens a sentence about how things stand, where that is not today."""
        return only(self.is_dated, f"by {self.periods.now}, ")

    def dated(self, words: str) -> str:
        """A sentence about how things stood, with its date. In the present tense it needs none."""
        return only(self.is_dated, self.as_of + words)

    def extreme(self, sign: int) -> str:
        """`highest`, `coldest`, or the owner's word."""
        own = self.table.high if sign > 0 else self.table.low
        words = ("coldest", "warmest") if self.series.is_temperature else ("lowest", "highest")
        return own or words[sign > 0]

    def headline(self, words: str, joint: str = ": ") -> str:
        """After the subject's name, unless that is long and the table has no other subject."""
        named = f"{self.short}{joint}{words}"
        is_needed = len(self.table.subjects) > 1 or len(named) <= _HEADLINE_CHARACTERS
        return named if is_needed else words

    def over_number(self, words: str) -> dict[str, str]:
        """Forms for the headline of a number scene, which shows the figure itself."""
        headline = english.capital(self.headline(words, " "))
        return {"number_headline": headline, "number_emphasis": words}

    def write(self, figure: Figure) -> str:
        return write_figure(figure.value, figure.format, self.language)

    def label(self, date: dt.date, *, spoken: bool = False) -> str:
        """A date in the pipeline's language, for the screen unless it is spoken."""
        has_year = self.is_past or date.year != self.series.date().year
        return write_date(date, self.series.cadence, self.language, year=has_year, spoken=spoken)

    def mark(self, row: int, cue: str = "") -> Mark:
        date, value = self.series.date(row), float(self.series.values[row])
        format = self.subject.format
        if abs(value) >= 1000:
            format = format.model_copy(update={"decimals": 0})
        text = f"{write_figure(value, format, self.language)} · {self.label(date)}"
        return Mark(date=date, value=value, text=text, cue=cue)

    def subtitle(self, words: str) -> str:
        """For one chart. In another language the finding's own serves."""
        return only(is_english(self.language), words)

    @property
    def caption(self) -> str:
        """What a chart of its values shows."""
        unit = only(not self.subject.format.prefix, self.subject.format.suffix.strip())
        what = self.topic or english.without_article(self.subject.name) + self.against
        if self.is_league and not self.topic:
            what = unit or self.table.name
        if what == self.short and not unit:
            return only(self.is_investment and self.series.row_days == 1, "Daily close")
        return english.capital(what) + only(unit and unit != what, f", {unit}")
