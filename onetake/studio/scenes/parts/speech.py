"""When things are said in a scene, and so when they move."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from onetake.model.charts import Mark
from onetake.model.script import Citation, Scene
from onetake.model.video import Word
from onetake.studio.drawing import unspaced
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import DONE, Span

_SHORTEST_MOVE = 0.8
_INTO_WORD = 0.25
"""Seconds after a figure begins to be spoken by which it is on screen."""
_LAST_REST = 0.9
"""Seconds in which the finished picture can be read."""
_FULL_STOPS = tuple(".!?。！？।؟")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_IN_A_WORD = rf"[^\W{unspaced.LETTERS}]"
_IN_A_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\S* (\d+)(?![\d%]|[.,]\d)")
"""A number that is no figure, as in "the S&P 500" and "on March 12"."""


class Speech:
    def __init__(
        self, scene: Scene, words: Sequence[Word], seconds: float, *, opening: bool, continued: bool
    ) -> None:
        """The words are timed from the scene's start. A continued picture is already complete."""
        self.words, self.seconds, self.continued = words, seconds, continued
        self._scene = scene
        self._ends = list(itertools.accumulate(len(word.text) for word in words))
        self.opening = opening
        # Movement waits for the transition from the scene before.
        self.first = min(0.1 if opening else 0.4, 0.1 * seconds)
        self.earliest = min(self.first + _SHORTEST_MOVE, 0.45 * seconds)
        self.latest = max(0.6 * seconds, seconds - _LAST_REST)

    def citations(self) -> list[tuple[Citation, Span]]:
        cited = self._scene.citations if self.words else ()
        return [(each, self._span(each.start, each.end)) for each in cited]

    def mentions(self, text: str) -> list[Span]:
        """Each time that the narration has these words."""
        found = re.finditer(
            rf"(?<!{_IN_A_WORD}){re.escape(text)}(?!{_IN_A_WORD})", self._scene.narration, re.I
        )
        return [self._span(*each.span()) for each in found] if text and self.words else []

    def said(self, text: str) -> Span | None:
        """When the narration first has these words."""
        return next(iter(self.mentions(text)), None)

    def sentence_end(self, time: float) -> float:
        """When the sentence that is being spoken then is over."""
        ends = (word.end for word in self.words if word.text.endswith(_FULL_STOPS))
        return next((end for end in ends if end >= time), self.seconds)

    def cue(self, value: float | None, finding: str = "") -> float | None:
        """When a finding, by default the scene's, is cited with this figure."""
        named = {each.start(1) for each in _IN_A_NAME.finditer(self._scene.narration)}
        times = (
            time
            for number, time in self._cited(_DIGITS, finding)
            if value and number.start() not in named and _stands_for(number[0], value)
        )
        return next(times, None)

    def cue_of(self, mark: Mark) -> float | None:
        """When a mark is named: by its value, its year or day, or the citation that it asks for."""
        dated = (
            time
            for said, time in self._cited(_spoken_date(mark.text))
            if _agrees(said[0], mark.text)
        )
        forms = (
            span.part(0, 0.6).end
            for each, span in self._own()
            if mark.cue and each.form == mark.cue
        )
        spoken = self.cue(mark.value), next(dated, None)
        return min(filter(None, spoken), default=next(forms, None))

    def landing(self, value: float | None = None) -> float:
        """When the scene's main movement ends: on its figure, or else on its first citation."""
        cue = self.cue(value)
        if cue is None:
            spans = (span for _, span in self._own())
            cue = next(spans, Span(0, 0.8 * self.seconds)).part(0, 0.7).end
        return clamp(cue, self.earliest, self.latest)

    def move(self, start: float, end: float) -> Span:
        return DONE if self.continued else Span(min(start, end), end)

    def run_up(self, value: float | None, longest: float) -> Span:
        """A movement of at most `longest` seconds that ends on the landing."""
        end = self.landing(value)
        return self.move(max(self.first, end - longest), end)

    def arrival(self, at: float) -> Span:
        """The moment that a label takes to appear."""
        at = min(at, self.latest)
        return self.move(at - 0.05, at + min(0.3, 0.2 * self.seconds))

    def _own(self, finding: str = "") -> list[tuple[Citation, Span]]:
        wanted = finding or self._scene.finding
        return [each for each in self.citations() if each[0].finding == wanted]

    def _cited(
        self, pattern: re.Pattern[str], finding: str = ""
    ) -> Iterator[tuple[re.Match[str], float]]:
        """Each match in the finding's citations, with a moment just after it begins."""
        for citation, _ in self._own(finding):
            for found in pattern.finditer(self._scene.narration, citation.start, citation.end):
                said = self._span(*found.span())
                yield found, min(said.start + _INTO_WORD, said.part(0, 0.6).end)

    def _span(self, start: int, stop: int) -> Span:
        def word(characters: int) -> Word:
            letters = len("".join(self._scene.narration[:characters].split()))
            return self.words[min(bisect.bisect_left(self._ends, letters), len(self.words) - 1)]

        return Span(word(start + 1).start, word(stop).end)


def _spoken_date(label: str) -> re.Pattern[str]:
    """Finds "February 19" for `3,386 · Feb 19`, and "December 2016" for `2,212 · Dec 6, 2016`."""
    _, is_dated, date = label.rpartition(" · ")
    numbers = _DIGITS.findall(date)
    if not numbers:
        return re.compile("(?!)")
    if len(numbers[-1]) == 4 or not is_dated:
        month = r"(?:(?<=[a-z] )[A-Z][a-z]+ (?:\d+, )?)?"
        return re.compile(rf"{month}(?<![\d.,]){re.escape(numbers[-1])}(?![.,]?\d)")
    parts = (
        rf"(?<!\d){each}(?!\d)" if each.isdigit() else rf"{each}[^\W\d]*"
        for each in re.findall(r"\d+|[^\W\d]+", date)
    )
    return re.compile(r"\W*(?:de )?".join(parts))


def _agrees(said: str, label: str) -> bool:
    """Whether a spoken date has no month or day but the label's."""
    shown = tuple(re.findall(r"\w+", label.rpartition(" · ")[2]))
    parts = re.findall(r"[A-Z][a-z]+|\d+(?=, )", said) if " · " in label and shown[1:] else []
    return all(each in shown if each.isdigit() else each.startswith(shown) for each in parts)


def _stands_for(digits: str, value: float) -> bool:
    """Whether a written number is the value, perhaps rounded or in thousands or millions."""
    whole, _, fraction = digits.replace(",", ".").rpartition(".")
    whole = whole.replace(".", "")
    # The last separator may be a decimal one or not, depending on the language.
    readings = [
        Decimal(whole + fraction).normalize(),
        *[Decimal(f"{whole}.{fraction}")] * bool(whole),
    ]
    return any(
        abs(abs(value) / 1000**power - float(each))
        <= min(0.51 * 10.0 ** int(each.as_tuple().exponent), 0.06 * float(each))
        for each in readings
        for power in range(5)
    )
