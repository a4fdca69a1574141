"""Opens the source that a pipeline names."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

from onetake.model.facts import Facts, SourceHistory
from onetake.sources import custom, promo, tips, trending
from onetake.sources.market import ecb, prices, treasury
from onetake.sources.settings import SourceSection

_GATHER: dict[str, Callable[[Any, date, SourceHistory], Facts]] = {
    "prices": prices.gather,
    "ecb": ecb.gather,
    "treasury": treasury.gather,
    "tips": tips.gather,
    "trending": trending.gather,
    "promo": promo.gather,
    "python": custom.gather,
}


@dataclass(frozen=True)
class Source:
    section: SourceSection

    def gather(self, day: date, history: SourceHistory) -> Facts:
        """Reads afresh and changes nothing, so it is safe to repeat.

        Raises InputError, NothingToSay, TransientError or PermanentError.
        """
        return _GATHER[self.section.kind](self.section, day, history)


def open_source(section: SourceSection) -> Source:
    return Source(section)
