"""The check for other languages: digits and signs, without the grammar around them."""

import re
from collections.abc import Iterator
from decimal import Decimal

from onetake.model.facts import Facts
from onetake.review.figures.dates import take_dates
from onetake.review.figures.history import History
from onetake.review.figures.names import Names
from onetake.review.figures.numbers import Figure, find_figures

_NUMBER = re.compile(
    r"(?P<sign>(?<![\w%])[-+−])?(?<![A-Za-z\d])"
    r"(?P<digits>\d{1,18}(?:(?:[.,٫]|[ '’](?=\d{3}(?!\d)))\d{1,18}){0,6})(?P<percent> ?[%％٪])?"
)


class Digits:
    def __init__(self, facts: Facts, material: str) -> None:
        self._names = Names(facts.series)
        self._sizes = {figure.value for figure in find_figures(material)}
        self._sizes |= {each.value for m in _NUMBER.finditer(material) for each in _readings(m)}
        self._calendar = {facts.date.year, *range(32)}
        self._moves: list[Decimal] = []
        self._levels: list[Decimal] = []
        for series in facts.series:
            history = History(series, facts.date, inverse=False)
            for span in (history.latest, (0, history.last)):
                self._moves.append(history.move(span))
                self._levels += [history.change(span), *(history.values[end] for end in span)]
            self._moves.append(series.shown_move)
            self._levels += [max(history.values), min(history.values)]
            self._moves += history.values[-2:] if series.kind == "yield" else []
            self._calendar |= {history.dates[0].year, history.last, history.last + 1}
            self._sizes |= {each.value for each in find_figures(f"{series.label} {series.name}")}

    def faults(self, sentence: str) -> Iterator[str]:
        _, text = take_dates(self._names.take(sentence)[1])
        for match in _NUMBER.finditer(text):
            if not any(map(self._holds, _readings(match))):
                yield f'"{match[0]}" does not follow from the facts'

    def _holds(self, figure: Figure) -> bool:
        if not figure.unit and figure.step == 1 and figure.value in self._calendar:
            return True
        computed = self._moves + ([] if figure.unit else self._levels)
        return any(map(figure.fits, self._sizes)) or any(
            figure.fits(value) and value * figure.sign >= 0 for value in computed
        )


def _readings(match: re.Match[str]) -> Iterator[Figure]:
    """`1.234` is a little over one in London, and over a thousand in Berlin."""
    *groups, last = re.split(r"\D", match["digits"])
    spellings = [f"{''.join(groups)}.{last}"] if groups else []
    if not groups or len(last) == 3:
        spellings.append("".join(groups) + last)
    for value in map(Decimal, spellings):
        yield Figure(
            text=match[0],
            start=match.start(),
            end=match.end(),
            value=value,
            step=Decimal(1).scaleb(int(value.as_tuple().exponent)),
            unit="%" if match["percent"] else "",
            sign={None: 0, "+": 1}.get(match["sign"], -1),
        )
