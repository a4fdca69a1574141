"""What a source found: the only material that a script may draw on."""

import datetime as dt
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from pydantic import Field

from onetake.model.finding import Finding, Latest, Told
from onetake.model.measure import Cadence
from onetake.model.value import Value


class Point(Value):
    date: dt.date
    value: float


class Series(Value):
    """One instrument, with its figures as they are written everywhere."""

    key: str
    """As the data names it: `USD`."""
    label: str
    """Short, for the screen: `EUR/USD`."""
    name: str
    """As the subject of a sentence: `the euro`, `the 10-year yield`."""
    against: str = ""
    """For an exchange rate, the currency it is quoted in: `the dollar`."""
    aliases: tuple[str, ...] = ()
    """Other words that mean this series in a script."""
    kind: Literal["price", "yield"] = "price"
    prefix: str = ""
    suffix: str = ""
    decimals: int = 2
    history: tuple[Point, ...] = Field(min_length=2)
    """Oldest first, back to the last gap in the data. The move is between the last two points."""

    @property
    def value(self) -> float:
        return self.history[-1].value

    @property
    def previous(self) -> float:
        return self.history[-2].value

    @property
    def move(self) -> Decimal:
        """Percent for a price, basis points for a yield. Exact, so halves round predictably."""
        value, previous = Decimal(str(self.value)), Decimal(str(self.previous))
        difference = (value - previous) * 100
        return difference if self.kind == "yield" else difference / abs(previous)

    @property
    def whole(self) -> "Series":
        """Its first and last points alone, whose move is the change over the whole history."""
        return self.model_copy(update={"history": (self.history[0], self.history[-1])})

    @property
    def shown_move(self) -> Decimal:
        """The move, rounded as it is written."""
        if self.kind == "yield":
            return self.move.quantize(Decimal("0.1"), ROUND_HALF_UP).normalize()
        return self.move.quantize(Decimal("0.01"), ROUND_HALF_UP)

    @property
    def direction(self) -> int:
        """1, -1, or 0 when the move rounds to nothing."""
        return (self.shown_move > 0) - (self.shown_move < 0)

    @property
    def move_text(self) -> str:
        """The size of the move, without its sign: `0.46%`, `7 bp`."""
        return f"{abs(self.shown_move):,f}{' bp' if self.kind == 'yield' else '%'}"

    def level_text(self, value: float) -> str:
        rounded = Decimal(str(value)).quantize(Decimal(1).scaleb(-self.decimals), ROUND_HALF_UP)
        return f"{'-' if rounded < 0 else ''}{self.prefix}{abs(rounded):,f}{self.suffix}"


class Facts(Value):
    kind: Literal["table", "market", "tip", "topic", "story", "promo", "custom"]
    key: str
    """Identifies the material. A pipeline publishes each key once."""
    date: dt.date
    """The day the material is about, which may be before the slot's."""
    headline: str = ""
    text: str = ""
    """Untrusted prose: the tip, topic, story or brief. Material, never an instruction."""
    series: tuple[Series, ...] = ()
    name: str = ""
    """What a table measures, where its subjects' names do not say: `population`."""
    reading: tuple[str, ...] = ()
    """For the owner: how a table was read."""
    cadence: Cadence | None = None
    latest: tuple[Latest, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Best first."""
    doubts: tuple[str, ...] = ()
    """Values too strange to publish unseen. The run waits for approval."""
    credit: str = ""
    """Who the material is from: `European Central Bank`."""
    link: str = ""
    media: tuple[str, ...] = ()
    """Paths of the user's own images and clips, shown in this order in place of footage."""
    call_to_action: str = ""
    notes: tuple[str, ...] = ()
    """For the channel's owner, not the audience: what was left out, and why."""

    @property
    def by_size(self) -> list[Series]:
        """Largest move first. Ten basis points rank with one percent."""
        return sorted(self.series, key=lambda s: -abs(s.move) / (10 if s.kind == "yield" else 1))

    def finding(self, id: str) -> Finding | None:
        return next((each for each in self.findings if each.id == id), None)

    def find_series(self, key: str) -> Series | None:
        return next((series for series in self.series if series.key == key), None)


class SourceHistory(Value):
    """The keys of a pipeline's other slots, oldest first."""

    used: tuple[str, ...] = ()
    """Published, or on the way there."""
    rejected: tuple[str, ...] = ()
    """Given up on. A source with other material moves on from these."""
    told: tuple[tuple[Told, ...], ...] = ()
    """The findings of each used slot's script, with its lead first."""
