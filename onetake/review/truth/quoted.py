"""A tip, story or promo: every figure is quoted from the material."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from onetake.model.facts import Facts
from onetake.model.locale import write_figure
from onetake.model.prose import plain
from onetake.model.script import Assignment, Script
from onetake.stories.reserved import LARGE_NUMBERS, SMALL_NUMBERS

_SMALL_COUNT = 10
_WORDS = SMALL_NUMBERS | LARGE_NUMBERS
_WORD = rf"(?:{'|'.join(_WORDS)})\b"
_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9, "t": 10**12, "tn": 10**12} | {
    word: value for word, value in LARGE_NUMBERS.items() if value >= 1000
}
_UNITS = {"%": "%", "percent": "%", "per cent": "%", "dollars": "$", "euros": "€", "pounds": "£"}
_SPELLED = rf"|\b(?P<words>{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD}){{0,8}})"
_FIGURE = (
    r"(?:(?<![\w%)])(?P<minus>[-−])(?=[$€£¥₹]?\d))?(?P<currency>[$€£¥₹])?"
    r"(?:(?P<digits>\d{1,18}(?:[.,]\d{1,18}|[ \xa0\u202f]\d{3}(?!\d)){0,6})SPELLED)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?:[ \xa0\u202f]?(?P<unit>[$€£]|{'|'.join(_UNITS)}))?"
)
_IN_ENGLISH = re.compile(_FIGURE.replace("SPELLED", _SPELLED), re.IGNORECASE)
_IN_DIGITS = re.compile(_FIGURE.replace("SPELLED", ""), re.IGNORECASE)
LINK = re.compile(r"https?://\S+")
"""Its digits are no figures."""


class _Figure(NamedTuple):
    text: str
    values: frozenset[Decimal]
    """Each value that it may stand for: `1.500` is 1500 in German."""
    unit: str

    @property
    def is_count(self) -> bool:
        """As in "three steps", which says nothing about the material."""
        return not self.unit and all(each in range(_SMALL_COUNT + 1) for each in self.values)

    def quotes(self, source: "_Figure") -> bool:
        return bool(self.values & source.values) and self.unit in ("", source.unit)


def quoted_faults(script: Script, assignment: Assignment) -> Iterator[str]:
    for place, figure in unquoted_figures(script, assignment):
        yield (
            f'In {place}, "{figure}" is not in the facts. '
            "Quote their figures exactly, or leave it out."
        )


def unquoted_figures(script: Script, assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Each figure that is in neither the material, its findings nor the brief, after its place."""
    facts, brief = assignment.facts, assignment.brief
    material = [facts.headline, facts.text, facts.credit, facts.call_to_action]
    material += [brief.label, brief.instructions, brief.disclaimer, brief.call_to_action]
    material += [*map(plain, material), f"{facts.date.day} | {facts.date.year}"]
    text = " | ".join([*material, *_table_words(facts, brief.language)])
    given = list(_figures(text, _IN_ENGLISH, exact=brief.is_english))

    # With only a topic, Claude supplies the content and the editor judges it.
    texts = {} if facts.kind == "topic" else _texts(script)
    shown = {f"scene {n}'s figure": scene.figure for n, scene in enumerate(script.scenes, 1)}
    pattern = _IN_ENGLISH if brief.is_english else _IN_DIGITS
    for place, text in (texts | shown).items():
        for figure in _figures(text, pattern, exact=brief.is_english):
            is_free = figure.is_count and place not in shown
            if not is_free and not any(map(figure.quotes, given)):
                yield place, figure.text


def _table_words(facts: Facts, language: str) -> Iterator[str]:
    yield facts.name
    for finding in facts.findings:
        yield from (finding.text, finding.headline, *finding.forms.values())
    for latest in facts.latest:
        yield from (latest.subject.name, latest.subject.label)
        for figure in filter(None, (latest.value, latest.previous)):
            yield write_figure(figure.value, figure.format, language)


def _texts(script: Script) -> dict[str, str]:
    texts = {"the title": script.title, "the description": script.description}
    for number, scene in enumerate(script.scenes, 1):
        texts[f"scene {number}'s narration"] = scene.narration
        texts[f"scene {number}'s headline"] = scene.headline
    return texts


def _figures(text: str, pattern: re.Pattern[str], *, exact: bool) -> Iterator[_Figure]:
    """Unless `exact`, a figure is known by its digits, as separators and units are translated."""
    for found in pattern.finditer(LINK.sub("", text)):
        unit = found["currency"] or _UNITS.get((found["unit"] or "").lower(), found["unit"] or "")
        if not found["digits"]:
            values = {Decimal(_spelled(found["words"]))}
        else:
            values = _readings(found["digits"], points="." if exact else ".,")
        scaled = {each * _SCALES.get((found["scale"] or "").lower(), 1) for each in values}
        values = scaled if exact else scaled | values
        yield _Figure(found[0], frozenset(-v if found["minus"] else v for v in values), unit)


def _readings(digits: str, points: str) -> set[Decimal]:
    readings = set()
    for point in points:
        whole, _, decimals = digits.partition(point)
        if len(points) == 1 or re.fullmatch(r"\d+(\D\d{3})*", whole):
            readings.add(Decimal(".".join(re.sub(r"\D", "", part) for part in (whole, decimals))))
    return readings or {Decimal(re.sub(r"\D", "", digits))}


def _spelled(words: str) -> int:
    total = group = 0
    for value in (_WORDS[word] for word in re.findall(_WORD, words.lower())):
        if value >= 1000:
            total, group = total + (group or 1) * value, 0
        else:
            group = (group or 1) * value if value == 100 else group + value
    return total + group
