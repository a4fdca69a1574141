"""`kind = "tips"`: tips in turn, known by past slots' keys, so the list may be edited freely."""

import re
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from onetake.model.facts import Facts, SourceHistory
from onetake.model.settings import LocalPath
from onetake.sources.options import Encoding, Occasion, Prose, SourceBase
from onetake.sources.prose import fingerprint, words_of
from onetake.sources.tip_list import read_tips

_KEY = re.compile(r"tip:(\d+):(\w+)-(\w+)-(\w+)")
_END_WORDS = 6


class _Mark(NamedTuple):
    """Hashes of a tip and of its first and last words, which identify it after a correction."""

    whole: str
    opening: str
    ending: str

    @classmethod
    def of(cls, text: str) -> Self:
        words = words_of(text)
        ends = (" ".join(words[:_END_WORDS]), " ".join(words[-_END_WORDS:]))
        return cls(fingerprint(text), *(fingerprint(end)[:8] for end in ends))


class TipsSource(SourceBase):
    kind: Literal["tips"]
    file: LocalPath | None = None
    topic: Prose | None = None
    encoding: Encoding | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.require_one("file", "topic")
        if self.topic and self.encoding:
            raise ValueError("encoding goes with file")
        return self

    def gather(self, occasion: Occasion) -> Facts:
        day, history = occasion.day, occasion.history
        if not self.file:
            return Facts(kind="topic", key=f"topic:{day}", date=day, text=self.topic or "")
        listed = read_tips(self.file, self.encoding, occasion.language)
        tips = {_Mark.of(tip.text): tip for tip in listed}
        round_number, mark = _next_turn(list(tips), history)
        key = f"tip:{round_number}:{'-'.join(mark)}"
        return Facts(
            kind="tip", key=key, date=day, headline=tips[mark].headline, text=tips[mark].text
        )


def _next_turn(marks: list[_Mark], history: SourceHistory) -> tuple[int, _Mark]:
    keys = filter(None, map(_KEY.fullmatch, history.rejected + history.used))
    turns = [(int(key[1]), _Mark(*key.groups()[1:])) for key in keys]
    current = max((number for number, _ in turns), default=1)
    told = [mark for number, mark in turns if number == current]
    if waiting := _untold(marks, told):
        return current, waiting[0]
    # A reordered list must not open the new round with yesterday's tip.
    return current + 1, (_untold(marks, told[-1:]) or marks)[0]


def _untold(marks: list[_Mark], told: list[_Mark]) -> list[_Mark]:
    waiting = dict.fromkeys(marks)
    gone = [mark for mark in told if mark not in waiting]
    for mark in told:
        waiting.pop(mark, None)
    for old in gone:
        alike = [new for new in waiting if old.opening == new.opening or old.ending == new.ending]
        if len(alike) == 1:
            del waiting[alike[0]]
    return list(waiting)
