"""When things are said in a scene, and so when they move."""

import bisect
import itertools
import re
from collections.abc import Sequence

from onetake.model.script import Citation, Scene
from onetake.model.video import Word
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import DONE, Span

_FIRST_LANDING = 1.1
_LAST_REST = 0.9
"""Seconds in which the finished picture can be read."""


class Speech:
    def __init__(
        self, scene: Scene, words: Sequence[Word], seconds: float, *, continued: bool = False
    ) -> None:
        """The words are timed from the scene's start. A continued picture is already complete."""
        self.words, self.seconds, self.continued = words, seconds, continued
        self._scene = scene
        self._ends = list(itertools.accumulate(len(word.text) for word in words))
        self.earliest = min(_FIRST_LANDING, 0.4 * seconds)
        self.latest = max(0.6 * seconds, seconds - _LAST_REST)

    def citations(self) -> list[tuple[Citation, Span]]:
        cited = self._scene.citations if self.words else ()
        return [(each, self._span(each.start, each.end)) for each in cited]

    def said(self, text: str) -> Span | None:
        """When the narration first has these words."""
        found = re.search(rf"(?<!\w){re.escape(text)}(?!\w)", self._scene.narration, re.IGNORECASE)
        return self._span(*found.span()) if found and text and self.words else None

    def cue(self, form: str | None = None) -> float | None:
        """When the scene's finding is cited in that form, or else in its last citation.

        It is the moment of the citation's figure, if it has one.
        """
        own = [each for each, _ in self.citations() if each.finding == self._scene.finding]
        if not (matches := [each for each in own if form in (None, each.form)]):
            return None
        narration = self._scene.narration
        figures = [
            each.start + digit.start()
            for each in matches
            if (digit := re.search(r"\d", narration[each.start : each.end]))
        ]
        if not figures:
            return self._span(matches[-1].start, matches[-1].end).part(0, 0.5).end
        word = self._span(figures[-1], figures[-1] + 1)
        return min(word.start + 0.35, word.end)

    def landing(self, usual: float = 0.55) -> float:
        """When the scene's main movement ends. `usual` is a share of the scene, for no citation."""
        cue = self.cue()
        return clamp(usual * self.seconds if cue is None else cue, self.earliest, self.latest)

    def move(self, start: float, end: float) -> Span:
        return DONE if self.continued else Span(min(start, end), end)

    def run_up(self, longest: float, usual: float = 0.55) -> Span:
        """A movement of at most `longest` seconds that ends on the landing."""
        end = self.landing(usual)
        return self.move(max(0.25 * self.earliest, end - longest), end)

    def _span(self, start: int, stop: int) -> Span:
        def word(characters: int) -> Word:
            letters = len("".join(self._scene.narration[:characters].split()))
            return self.words[min(bisect.bisect_left(self._ends, letters), len(self.words) - 1)]

        return Span(word(start + 1).start, word(stop).end)
