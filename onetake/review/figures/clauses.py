"""Cutting sentences into clauses, and following which series each one is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from onetake.model.facts import Series
from onetake.review.figures.dates import Date, take_dates
from onetake.review.figures.directions import find_directions
from onetake.review.figures.names import Meaning, Names, View
from onetake.review.figures.numbers import Figure, find_figures

_BREAK = re.compile(
    r"[,;:](?= )|[(—|]| [-–] |(?<=\))"
    r"|\b(?:and|or|but|while|whereas|as(?! of| much)|after|before|though|although|despite"
    r"|yet|when)\b",
    re.I,
)
_BEFORE_COUNTER = re.compile(
    r"(?:\b(?:against|versus|vs\.?|on|to|per|in)(?: both)?(?: the| an?)?(?: \w+\.?\w*\.?)?|\d) $",
    re.I,
)
_BEFORE_ASIDE = re.compile(r"\b(?:(?:un)?like|behind|ahead of)(?: the)? $", re.I)
_BARE = re.compile(r"(?:\W|\b(?:and|the|both|against)\b)*", re.I)
_WHOLE_BOARD = re.compile(r"\b(?:all|every\w*|others?|rest|elsewhere|across|none|nothing)\b", re.I)


@dataclass
class Clause:
    text: str
    """With names and dates blanked."""
    figures: list[Figure]
    dates: list[Date]
    subjects: list[Meaning]
    counters: list[Meaning]
    about: list[set[View]] = field(default_factory=list)
    """The clause must hold for one view out of each of these."""

    @property
    def names(self) -> list[Meaning]:
        return self.subjects + self.counters

    @property
    def says_nothing(self) -> bool:
        return not (self.figures or find_directions(self.text))


class Reader:
    """Reads sentences in order, remembering what "it" means."""

    def __init__(self, board: Sequence[Series]) -> None:
        self._names = Names(board)
        self._board = {View(series.key) for series in board}
        self._subject = self._focus = self._board

    def look_at(self, key: str) -> None:
        """Until something else is named, the talk is of this series, or of any if there is none."""
        self._focus = {View(key)} & self._board or self._board
        self._subject = self._board

    def read(self, sentence: str) -> list[Clause]:
        clauses = list(self._cut(sentence))
        listed: list[set[View]] = []
        for place, clause in enumerate(clauses):
            later = clauses[place + 1 :]
            if not clause.names:
                self._follow_on(clause, clauses[:place], later, listed)
                continue
            views = self._resolve(clause)
            if _BARE.fullmatch(clause.text):
                host = next((each for each in reversed(clauses[:place]) if each.about), None)
                if host and host.counters and clause.counters and "against" not in clause.text:
                    # "It fell against the dollar and the yen."
                    host.about.append(views)
                elif _continues_list(clause, later):
                    listed.append(views)
                    continue
                if not listed:
                    continue
            clause.about, listed = [*listed, views], []
            figures = sum(bool(each.figures) for each in [clause, *later])
            if 1 < len(clause.about) <= figures and not any(each.names for each in later):
                # "Gold and silver rose 1% and 2%."
                clause.about, listed = clause.about[:1], clause.about[1:]
        return clauses

    def _follow_on(
        self, clause: Clause, earlier: list[Clause], later: list[Clause], listed: list[set[View]]
    ) -> None:
        if listed and clause.figures:
            self._focus = listed.pop(0)
        elif _WHOLE_BOARD.search(clause.text):
            self._focus = self._subject
        views = set(self._focus)
        named_later = next((each for each in later if each.names), None)
        opens = not any(each.names for each in earlier) and not re.search(r"(?i)\bit", clause.text)
        if named_later and opens:
            # "Up 2%, gold led the day."
            views |= _common(named_later, self._board)
        clause.about = [views]

    def _resolve(self, clause: Clause) -> set[View]:
        views = _common(clause, self._subject)
        if clause.subjects:
            self._subject = set().union(*(each.as_subject for each in clause.subjects))
        if len(clause.names) == 1 and not clause.counters and not _WHOLE_BOARD.search(clause.text):
            # "The euro" alone means the rate that was last spoken of.
            keys = {view.key for view in self._focus}
            views = {view for view in views if view.key in keys} or views
        self._focus = views
        return views

    def _cut(self, sentence: str) -> Iterator[Clause]:
        mentions, text = self._names.take(sentence)
        mentions = [each for each in mentions if not _BEFORE_ASIDE.search(text[: each.start])]
        dates, text = take_dates(text)
        figures = find_figures(text)
        cuts = {0, len(text)} | {
            match.start()
            for match in _BREAK.finditer(text)
            if not any(each.start < match.start() < each.end for each in figures)
        }
        # "Gold up 1% silver down 2%" has no mark between its clauses.
        for first, second in pairwise(mentions):
            between = text[first.end : second.start]
            owns_figure = re.match(r"'s \W?\d", text[second.end :]) and find_figures(between)
            if (owns_figure or re.search(r"(?:%|bp) (?:the )?$", between)) and not _BREAK.search(
                between
            ):
                cuts.add(second.start)
        in_counter_list = False
        for start, end in pairwise(sorted(cuts)):
            part = text[start:end]
            if not re.search(r"[\w§¤]", part):
                continue
            inside = [date for date in dates if start <= date.start < end]
            clause = Clause(part, find_figures(part), inside, [], [])
            for mention in (each for each in mentions if start <= each.start < end):
                only_inverse = all(view.inverse for view in mention.meaning.as_subject)
                is_counter = any(view.inverse for view in _either(mention.meaning)) and (
                    _BEFORE_COUNTER.search(text[start : mention.start])
                    or (only_inverse and clause.subjects)
                    or (only_inverse and in_counter_list and not find_directions(part))
                )
                (clause.counters if is_counter else clause.subjects).append(mention.meaning)
            in_counter_list = bool(clause.counters)
            yield clause


def _either(meaning: Meaning) -> set[View]:
    return meaning.as_subject | meaning.as_counter


def _common(clause: Clause, subject: set[View]) -> set[View]:
    """The views that fit both the clause's subject, or else the given one, and its counter."""
    if clause.subjects:
        subject = set().union(*(each.as_subject for each in clause.subjects))
    if not clause.counters:
        return subject
    counter = set[View]().union(*(each.as_counter for each in clause.counters))
    return subject & counter or counter


def _continues_list(clause: Clause, later: list[Clause]) -> bool:
    """Whether a bare name leads up to an "and", as in "gold, oil and silver"."""
    for each in later:
        if not each.names or bool(each.subjects) != bool(clause.subjects):
            return False
        if each.text.lower().startswith("and"):
            return True
        if not _BARE.fullmatch(each.text):
            return False
    return False
