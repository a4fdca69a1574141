"""The caption of a Reel."""

import itertools

import regex

from onetake.model.metadata import Metadata
from onetake.publishing.platforms.text import ADDRESS, TextRules, fit_text, utf16_length

_MAX_UNITS, _MAX_HASHTAGS = 2200, 5
_MENTION = regex.compile(r"(?<![\w@])@+(?=[\w.])")
_HASHTAG = regex.compile(rf"(?i:{ADDRESS.pattern})(*SKIP)(*FAIL)|#+(?=\w*\p{{L}})")


def compose(metadata: Metadata, *, hashtags: int) -> str:
    written = len(_HASHTAG.findall(f"{metadata.title}\n{metadata.description}"))
    room = max(0, min(hashtags, _MAX_HASHTAGS - written))
    return fit_text(metadata, TextRules(fits=_fits, finish=_finish, hashtags=room))


def _fits(text: str) -> bool:
    return utf16_length(text) <= _MAX_UNITS


def _finish(text: str) -> str:
    """Mentions become plain names, as do hashtags after the fifth."""
    count = itertools.count(1)
    text = _MENTION.sub("", text)
    return _HASHTAG.sub(lambda _: "#" if next(count) <= _MAX_HASHTAGS else "", text)
