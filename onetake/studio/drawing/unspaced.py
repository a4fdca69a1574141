"""Finds the words in Chinese, Japanese and Thai, which put no space between them."""

import functools
import itertools
import re

import budoux

LETTERS = r"\u0e01-\u0e4e\u3040-\u30ff\u3400-\u9fff"
_LETTER = re.compile(f"[{LETTERS}]")
_CERTAIN = re.compile(
    rf"(?<=[，、。！？：；])(?![」』）”》])|(?<=[{LETTERS}])(?=[-−+#$€£¥]?\d)|(?<=[\d%])(?=[{LETTERS}])"
)
"""After a pause, and on both sides of a figure."""


def word_starts(text: str) -> list[int]:
    """The places where a word starts with no space before it."""
    if not _LETTER.search(text):
        return []
    script = "thai" if re.search("[ก-ฮ]", text) else "kana" if re.search("[ぁ-ヶ]", text) else "han"
    guessed = itertools.accumulate(map(len, _parser(script).parse(text)))
    starts = {at for at in guessed if _LETTER.match(text, at)}
    starts |= {found.start() for found in _CERTAIN.finditer(text)}
    return sorted(at for at in starts if at < len(text) and " " not in text[at - 1 : at + 1])


@functools.cache
def _parser(script: str) -> budoux.Parser:
    return {
        "thai": budoux.load_default_thai_parser,
        "kana": budoux.load_default_japanese_parser,
        "han": budoux.load_default_simplified_chinese_parser,
    }[script]()
