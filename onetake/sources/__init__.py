"""Sources turn prices, tips, feeds and briefs into the facts of one day."""

from dataclasses import dataclass
from datetime import date

from onetake.config.sources import SourceSection
from onetake.model.facts import Facts, SourceHistory
from onetake.sources.market import prices


@dataclass(frozen=True)
class Source:
    section: SourceSection

    def gather(self, day: date, history: SourceHistory) -> Facts:
        """Reads afresh and changes nothing, so it is safe to repeat.

        Raises InputError, NothingToSay, TransientError or PermanentError.
        """
        return prices.gather(self.section, day, history)


def open_source(section: SourceSection) -> Source:
    return Source(section)
