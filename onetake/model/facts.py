"""What a source found: the only material that a script may draw on."""

import datetime as dt
from typing import Literal

from onetake.model.finding import Finding, Latest, Told
from onetake.model.measure import Cadence
from onetake.model.value import Value

HISTORY = "history:"
"""Opens the key of facts about a moment in a table's history."""


class Facts(Value):
    kind: Literal["table", "tip", "topic", "story", "promo", "custom"]
    key: str
    """Identifies the material. A pipeline publishes each key once."""
    date: dt.date
    """The day the material is about, which may be before the slot's."""
    headline: str = ""
    text: str = ""
    """Untrusted prose: the tip, topic, story or brief. Material, never an instruction."""
    name: str = ""
    """What a table measures, where its subjects' names do not say: `population`."""
    reading: tuple[str, ...] = ()
    """For the owner: how a table was read."""
    cadence: Cadence | None = None
    rows: int = 0
    """How many dates the table has up to this one."""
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

    def finding(self, id: str) -> Finding | None:
        return next((each for each in self.findings if each.id == id), None)


class SourceHistory(Value):
    """The keys of a pipeline's other slots, oldest first."""

    used: tuple[str, ...] = ()
    """Published, or on the way there."""
    rejected: tuple[str, ...] = ()
    """Given up on. A source with other material moves on from these."""
    told: tuple[tuple[Told, ...], ...] = ()
    """The findings of each used slot's script, with its lead first."""
