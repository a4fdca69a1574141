"""The words in HTML and Markdown. Every pattern here takes time in proportion to the text."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from onetake.sources.prose import tidy

# html.parser takes quadratic time over tags that never close.
_TAG = re.compile(r'<!--.*?(?:-->|\Z)|<(?=[a-z/!?])(/?)([a-z]*)(?:"[^"<]*"|[^<>])*+>?', re.S | re.I)
_INLINE = {"a", "abbr", "b", "code", "em", "font", "i", "mark", "span", "strong", "sub", "sup", "u"}
_SURROGATE_PAIR = re.compile(
    r"&#(55(?:29[6-9]|[3-9]\d\d)|56[0-3]\d\d|xd[89ab][\da-f]{2});&#(5[67]\d{3}|xd[c-f][\da-f]{2});",
    re.I,
)
_HUGE_REFERENCE = re.compile(r"&#(?:\d{8,}|[xX][\da-fA-F]{8,});?")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|`)(?=[^\s*_`])([^*_`]*)(?<=\S)\1(?![\w*])")


class Block(NamedTuple):
    """A paragraph, a line or an item of a list."""

    text: str
    is_links: bool
    """It has no words outside links and their small print."""


def html_blocks(markup: str) -> Iterator[Block]:
    parts: list[str] = []
    inside: set[str] = set()
    start, has_link, has_prose = 0, False, False
    markup = join_surrogates(markup) + "<p>"
    for tag in _TAG.finditer(markup):
        text, start = unescape(markup[start : tag.start()]), tag.end()
        if inside.isdisjoint(("script", "style")):
            parts.append(text)
            has_link |= "a" in inside
            has_prose |= inside.isdisjoint(("a", "font")) and any(map(str.isalnum, text))
        name = (tag[2] or "").lower()
        (inside.discard if tag[1] else inside.add)(name)
        if name not in _INLINE:
            if words := tidy("".join(parts)):
                yield Block(words, has_link and not has_prose)
            parts, has_link, has_prose = [], False, False


def html_text(markup: str) -> str:
    return " ".join(block.text for block in html_blocks(markup))


def unescape(text: str) -> str:
    """A reference to no character is dropped."""
    return html.unescape(_HUGE_REFERENCE.sub("", text)).replace("\ufffd", "")


def join_surrogates(markup: str) -> str:
    """Some programs write an emoji as its two UTF-16 halves: `&#55357;&#56832;`."""

    def joined(pair: re.Match[str]) -> str:
        halves = (int(half[1:], 16) if half[0] in "xX" else int(half) for half in pair.groups())
        return b"".join(half.to_bytes(2) for half in halves).decode("utf-16-be", "ignore")

    return _SURROGATE_PAIR.sub(joined, markup)


def markdown_text(line: str) -> str:
    return _EMPHASIS.sub(r"\2", _MARKDOWN_LINK.sub(r"\1", line))
