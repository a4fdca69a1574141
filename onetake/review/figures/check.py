"""Every figure that the audience hears or reads must follow from the facts."""

import datetime as dt
import re
from collections.abc import Iterator
from decimal import Decimal

from onetake.model.facts import Facts
from onetake.model.prose import plain, sentences
from onetake.model.script import Assignment, Scene, Script
from onetake.review.figures.claims import Claims
from onetake.review.figures.clauses import Clause, Reader
from onetake.review.figures.dates import Date, take_dates
from onetake.review.figures.directions import attached_direction
from onetake.review.figures.foreign import Digits
from onetake.review.figures.numbers import DAYS_IN, Figure, find_figures

_MAX_SENTENCE_CHARACTERS = 600
_REACH = Decimal("0.5")
_LINK = re.compile(r"https?://\S+")


def figure_faults(script: Script, assignment: Assignment) -> Iterator[str]:
    facts = assignment.facts
    for number, scene in enumerate(script.scenes, 1):
        if scene.figure and not _shown_figure_is_given(scene, assignment):
            yield (
                f'Scene {number} shows "{scene.figure[:40]}", which is not in the facts. '
                "Copy a figure exactly, or show none."
            )
    if facts.kind == "topic":
        return
    checker = _Checker(assignment)
    for number, scene in enumerate(script.scenes, 1):
        for part, text in (("headline", scene.headline), ("narration", scene.narration)):
            if scene.series or scene.kind == "scoreboard":
                checker.reader.look_at(scene.series)
            yield from checker.faults(f"scene {number}'s {part}", text)
    for part, text in (("the title", script.title), ("the description", script.description)):
        checker.reader.look_at("")
        yield from checker.faults(part, text)


def _shown_figure_is_given(scene: Scene, assignment: Assignment) -> bool:
    facts = assignment.facts
    given = [_material(facts), assignment.brief.instructions]
    for series in facts.series:
        if scene.series in ("", series.key):
            sign = ("", "+", "-")[series.direction]
            given += [series.move_text, sign + series.move_text, series.level_text(series.value)]
    whole = rf"(?<![\d.,]){re.escape(_tidy(scene.figure))}(?![.,]?\d)"
    return bool(re.search(whole, _tidy(" | ".join(given)), re.I))


class _Checker:
    def __init__(self, assignment: Assignment) -> None:
        facts, brief = assignment.facts, assignment.brief
        self.reader = Reader(facts.series)
        self._facts, self._claims = facts, Claims(facts)
        material = _material(facts)
        owners = _tidy(f"{brief.label} | {brief.instructions} | {brief.disclaimer}")
        given = f"{material} | {owners}"
        self._verbatim = f"{material} | {_tidy(brief.disclaimer)}"
        self._from_facts, self._from_brief = _quotable(material), _quotable(owners)
        self._dates = take_dates(given)[0]
        self._digits = None if brief.is_english else Digits(facts, given)

    def faults(self, part: str, text: str) -> Iterator[str]:
        for line in text.splitlines():
            for sentence in sentences(_LINK.sub("", _tidy(line))):
                for fault in self._sentence_faults(sentence):
                    yield f'In {part}, "{sentence[:120]}", {fault}.'

    def _sentence_faults(self, sentence: str) -> Iterator[str]:
        if re.search(
            rf"(?<![\w.,$€£-]){re.escape(sentence.rstrip('.…'))}(?![.,]?\w)", self._verbatim
        ):
            return
        if len(sentence) > _MAX_SENTENCE_CHARACTERS:
            yield "there is too much to follow. Split the sentence"
            return
        if self._digits:
            yield from self._digits.faults(sentence)
            return
        clauses = self.reader.read(sentence)
        for date in (date for clause in clauses for date in clause.dates):
            if not self._is_known(date):
                yield f'"{date.text}" is not a date that the facts cover'
                return
        if self._facts.series:
            yield from self._claims.faults(
                clauses, self._is_quoted, question=sentence.endswith("?")
            )
            return
        for clause in clauses:
            for figure in clause.figures:
                if not (_is_idiom(figure) or self._is_quoted(figure, clause)):
                    yield f'"{figure.text}" is not what the facts say. Quote them, or leave it out'

    def _is_quoted(self, figure: Figure, clause: Clause) -> bool:
        # A figure in the brief, perhaps as an example, says nothing about a series.
        sources = self._from_facts + ([] if clause.names else self._from_brief)
        way = figure.sign or attached_direction(figure, clause.text)
        return any(
            _restates(figure, source) and way * source_way >= 0 for source, source_way in sources
        )

    def _is_known(self, date: Date) -> bool:
        if not (date.day or date.year):
            return True
        today = self._facts.date
        first = min((series.history[0].date for series in self._facts.series), default=today)
        days = (first + dt.timedelta(days=count) for count in range((today - first).days + 1))
        return any(map(date.covers, days)) or any(
            (date.month, date.day) in ((None, None), (given.month, None), (given.month, given.day))
            and date.year in (None, given.year or today.year)
            for given in self._dates
        )


def _restates(figure: Figure, source: Figure) -> bool:
    if figure.currency and source.currency and figure.currency != source.currency:
        return False
    # A unit may be left out or implied, as in "after ten years… after thirty", but not a percent.
    alike = figure.unit == source.unit or (
        "" in (figure.unit, source.unit)
        and not (figure.unit == "%" or (source.currency and figure.unit))
    )
    return alike and (figure.value == source.value or figure.fits(source.value, reach=_REACH))


def _is_idiom(figure: Figure) -> bool:
    """As in "three steps", "one day" or "in 30 seconds", which state nothing about the facts."""
    if figure.unit in ("clock", *DAYS_IN):
        return figure.value == 1 or "second" in figure.text
    return figure.is_count


def _quotable(text: str) -> list[tuple[Figure, int]]:
    return [
        (figure, figure.sign or attached_direction(figure, sentence))
        for sentence in sentences(text)
        for figure in find_figures(sentence)
    ]


def _material(facts: Facts) -> str:
    parts = (facts.headline, facts.text, facts.call_to_action, facts.credit)
    return _tidy(" | ".join(map(plain, parts)))


def _tidy(text: str) -> str:
    return " ".join(text.replace("’", "'").replace("−", "-").split())
