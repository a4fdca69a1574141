"""Opens the source that a pipeline names."""

from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from typing import TYPE_CHECKING

from onetake.model.facts import Facts, SourceHistory
from onetake.sources.options import Occasion, SourceBase

if TYPE_CHECKING:
    from onetake.model.table import Table


@dataclass(frozen=True)
class Source:
    section: SourceBase
    timezone: tzinfo
    language: str

    def gather(self, day: date, history: SourceHistory) -> "Table | Facts":
        """Reads afresh and changes nothing, so it is safe to repeat.

        Raises InputError, NothingToSay, TransientError or PermanentError.
        """
        return self.section.gather(Occasion(day, history, self.timezone, self.language))


def open_source(section: SourceBase, timezone: tzinfo = UTC, language: str = "en") -> Source:
    return Source(section, timezone, language)
