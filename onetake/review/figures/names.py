"""Finding the series that a text names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from onetake.model.facts import Series
from onetake.review.figures.dates import blank
from onetake.review.figures.numbers import CARDINALS

_SPELLED = {str(value): word for word, value in CARDINALS.items()}


class View(NamedTuple):
    """A series, or an exchange rate seen from its other side: the dollar against the euro."""

    key: str
    inverse: bool = False


@dataclass
class Meaning:
    as_subject: set[View] = field(default_factory=set)
    as_counter: set[View] = field(default_factory=set)
    """After "against"."""


class Mention(NamedTuple):
    start: int
    end: int
    meaning: Meaning


class Names:
    def __init__(self, board: Sequence[Series]) -> None:
        full: defaultdict[str, Meaning] = defaultdict(Meaning)
        short: defaultdict[str, Meaning] = defaultdict(Meaning)
        for series in board:
            direct, inverse = View(series.key), View(series.key, inverse=True)
            roles = [(name, direct, direct) for name in (series.key, series.label, *series.aliases)]
            roles.append((series.name, direct, inverse if series.against else direct))
            roles.append((series.against, inverse, direct))
            for name, subject, counter in roles:
                name = re.sub("^[Tt]he ", "", name)
                forms = [(full, name), *((short, each) for each in _short_forms(name, series))]
                for table, form in forms:
                    # A bare "A" or "500" is more likely a word or a figure than a name.
                    if len(form) > 1 and not form.isdigit():
                        table[_pattern(form)].as_subject.add(subject)
                        table[_pattern(form)].as_counter.add(counter)
        meanings = sorted((short | full).items(), key=lambda item: -len(item[0]))
        self._meanings = [(re.compile(pattern), meaning) for pattern, meaning in meanings]

    def take(self, text: str) -> tuple[list[Mention], str]:
        """The mentions in order, and the text with each replaced by a run of `§`."""
        mentions = []
        for pattern, meaning in self._meanings:
            for match in pattern.finditer(text):
                mentions.append(Mention(*match.span(), meaning))
                text = blank(text, *match.span(), "§")
        return sorted(mentions, key=lambda mention: mention.start), text


def _short_forms(name: str, series: Series) -> Iterator[str]:
    """What a name shrinks to in speech: the franc, the S&P, the ten-year."""
    if series.against and " " in name:
        yield name.split()[-1]
    if index := re.fullmatch(r"(\D+) \d+", name):
        yield index[1]
    if term := re.match(r"(\d+)-(year|month)", name):
        yield from (term[0], term[1] + term[2][0], f"{_SPELLED.get(term[1], term[1])}-{term[2]}")


def _pattern(name: str) -> str:
    words = "[ -]".join(map(re.escape, re.split("[ -]", name.lower())))
    if re.fullmatch("[A-Z]{2,4}", name):
        words = name  # TRY and ALL are words too.
    else:
        # "10 years" is a duration, not the 10-year yield.
        words = f"(?i:{words}{'' if name[0].isdigit() or '-' in name else 's?'})"
    return rf"(?<![A-Za-z\d.]){words}(?![A-Za-z\d])"
