"""The names in a table's story: those of its subjects, and others that the owner gave."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from onetake.model.facts import Facts
from onetake.model.measure import Subject
from onetake.model.script import Brief

_PART = re.compile(r"\w[\w&-]{2,}\w")


class Name(NamedTuple):
    text: str
    subjects: frozenset[str]
    """The keys of the subjects that it may mean. "The euro" means every rate of the euro."""
    is_counterpart: bool
    """It is the other currency of an exchange rate, which moves the opposite way."""


class Names:
    def __init__(self, facts: Facts, brief: Brief) -> None:
        subjects = [each.subject for each in facts.latest]
        self._name_of = {each.key: _bare(each.name).casefold() for each in subjects}
        self._signs = {each.key: each.format.prefix for each in subjects}
        self._own: dict[str, set[str]] = defaultdict(set)
        self._counterparts: dict[str, set[str]] = defaultdict(set)
        for subject in subjects:
            for term in (subject.name, subject.label, subject.key, *subject.aliases):
                self._own[_bare(term)].add(subject.key)
            self._counterparts[_bare(subject.against)].add(subject.key)
        whole = {term.casefold() for term in (*self._own, *self._counterparts)}
        for subject in subjects:
            for terms, part in self._parts(subject):
                if part.casefold() not in whole:
                    terms[part].add(subject.key)
        given = [brief.label, brief.call_to_action, brief.disclaimer, facts.call_to_action]
        given += [facts.credit, facts.name, *(each.format.suffix for each in subjects)]
        # A plain word, such as the unit "points", stays the writer's own and is checked.
        phrases = (each.strip(" .!") for each in given if not each.strip().isalpha())
        known = {*self._own, *self._counterparts, *phrases}
        self._terms = sorted(filter(_is_word, known), key=lambda term: (-len(term), term))
        self._pattern = re.compile("|".join(map(_pattern, self._terms)) or "(?!)")

    def split(self, text: str) -> Iterator[str | Name]:
        done = 0
        for found in self._pattern.finditer(text):
            term = self._terms[(found.lastindex or 1) - 1]
            counterpart = self._counterparts.get(term)
            subjects = counterpart or self._own.get(term, set())
            yield text[done : found.start()]
            yield Name(found[0], frozenset(subjects), bool(counterpart))
            done = found.end()
        yield text[done:]

    def within(self, text: str) -> list[Name]:
        return [part for part in self.split(text) if isinstance(part, Name) and part.subjects]

    def removed(self, text: str) -> str:
        return self._pattern.sub("", text)

    def is_identified(self, key: str, text: str) -> bool:
        """Whether a name or a currency's sign in the text tells it from its namesakes."""
        sign = self._signs.get(key)
        named = any(name.subjects == {key} for name in self.within(text))
        return named or bool(sign and sign in text)

    def namesakes(self, key: str) -> frozenset[str]:
        """The subjects that share this one's name."""
        name = self._name_of.get(key)
        return frozenset({key, *(other for other, its in self._name_of.items() if its == name)})

    def _parts(self, subject: Subject) -> Iterator[tuple[dict[str, set[str]], str]]:
        """Words that stand for a longer name: "Leicester", "10-year", "franc"."""
        for word in _PART.findall(subject.name):
            if word[0].isupper() or (word[0].isdigit() and not word.isdigit()):
                yield self._own, word
        for word in _bare(subject.against).split()[1:]:
            yield self._counterparts, word


def _bare(name: str) -> str:
    return re.sub(r"(?i)^the ", "", name.strip())


def _is_word(term: str) -> bool:
    return len(term) > 1 and any(map(str.isalnum, term))


def _pattern(term: str) -> str:
    """A short name in capitals keeps its case, so that the ticker ALL is not the word "all"."""
    exact = term.isupper() and len(term) <= 5
    literal = re.escape(term).replace("'", "['’]")
    # Scripts without spaces have no word boundaries, so only Latin letters and digits count.
    edge = "A-Za-zÀ-ɏ0-9"
    return rf"(?<![{edge}])({literal if exact else f'(?i:{literal})'})(?![{edge}]|[.,]?\d|%)"
