"""The figures and key words in spoken prose."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from onetake.model.video import Word
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import Block
from onetake.studio.phrases import written
from onetake.studio.scenes.parts.style import Style

_PUNCTUATION = ".,;:!?…\"'“”‘’«»()[]—–。，、！？"
_QUANTITY = re.compile(
    r"[-−+]?(?:[$€£¥₹]\d[\d.,]*\w{0,2}|\d[\d.,]*(?:[%×x€]|[KMB]|bn)|\d+[.,]\d[\d.,]*|\d{2,3}|\d{5,})"
)
_UNIT = re.compile(
    r"%|€|percent|thousand|(?:m|b|tr)il[lhij]\w+|mio|mrd|times|dollars?|euros?|pounds"
    r"|(?:second|minute|hour|day|week|month|year)s|[元円万億亿]\w{0,2}"
)
_NUMBER = re.compile(r"\d(?:[\d.,]*\d)?")
_NEGATION = re.compile(r"no|not|never|without|\w+n['’]t")
_COMMON = re.compile(
    "about|after|again|already|also|always|another|anything|around|because|been|before|being"
    "|between|could|does|doing|each|even|every|everything|from|have|here|instead|into|just|like"
    "|might|more|most|much|only|other|over|really|should|some|someone|something|still|than|that"
    "|their|them|then|there|these|they|things?|this|those|through|until|very|were|what|when"
    r"|where|which|while|will|with|without|would|your|yourself|\w+ly|\w+['’]\w+"
)


class Term(NamedTuple):
    places: range
    """Among the words that it was found in."""
    text: str
    start: float
    is_figure: bool


def key_term(words: Sequence[Word], preferred: str = "") -> Term | None:
    """The last figure, or else the word most likely to be stressed: a long one, late on."""
    bare = [word.text.strip(_PUNCTUATION) for word in words]
    for at in reversed(range(len(words))):
        after = (
            bare[at + 1].casefold()
            if at + 1 < len(words) and words[at].text.endswith(bare[at])
            else ""
        )
        has_unit, is_plain = _UNIT.fullmatch(after), _NUMBER.fullmatch(bare[at])
        if _QUANTITY.fullmatch(bare[at]) or (has_unit and is_plain):
            # In any language, a number with no symbol means little without the word that it counts.
            is_counted = is_plain and len(after) > 3 and not _COMMON.fullmatch(after)
            places = range(at, at + (2 if has_unit or is_counted else 1))
            text = written(words[at : places.stop]).strip(_PUNCTUATION)
            return Term(places, text, words[at].start, is_figure=True)
    lower, wanted = [each.casefold() for each in bare], preferred.casefold().split()
    scores = {
        at: min(len(word), 9) + 4 * (at + 1) / len(words) + 10 * (word in wanted)
        for at, word in enumerate(lower)
        if len(word) > 3
        and word.replace("-", "").isalpha()
        and not _COMMON.fullmatch(word)
        and not is_negated(words, at)
    }
    if not scores:
        return None
    best = max(scores, key=lambda at: scores[at])
    return Term(range(best, best + 1), bare[best], words[best].start, is_figure=False)


def is_negated(words: Sequence[Word], place: int) -> bool:
    """Whether a "not" comes earlier in the clause. Picked out alone, the word would mislead."""
    clause = itertools.takewhile(lambda word: word.text[-1] not in ",;:.", reversed(words[:place]))
    return any(_NEGATION.fullmatch(word.text.casefold()) for word in clause)


class QuotedFigure:
    """A figure from prose. It counts up in its own notation, whatever the language."""

    def __init__(self, style: Style, text: str, size: float, width: float) -> None:
        self._style, self._text = style, text
        self.final = style.line(text, size, width, HEAVY)
        if self.final.size < size / 3:
            self.final = style.display(text, size / 2, width, 1.2 * size)
        numbers = list(_NUMBER.finditer(text))
        countable = len(numbers) == 1 and len(self.final.rows) == 1 and len(numbers[0][0]) > 1
        is_year = bool(re.fullmatch(r"\d{4}s?", text))
        self._number = numbers[0] if countable and not is_year else None

    def at(self, progress: float) -> Block:
        if progress >= 1 or not (number := self._number):
            return self.final
        digits = re.sub(r"\D", "", number[0])
        counted = iter(str(int(digits) * int(progress * 9973) // 9973).zfill(len(digits)))
        text = re.sub(r"\d", lambda _: next(counted), number[0])
        # Zeros in front go, with the separators of thousands among them.
        text = (
            re.sub(r"^(?:0[.,](?=\d{3}(?!\d))|0(?=\d))+", "", text) if number[0][0] != "0" else text
        )
        text = self._text[: number.start()] + text + self._text[number.end() :]
        return self._style.line(text, self.final.size, self.final.width, HEAVY)
