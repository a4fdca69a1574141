"""Finds the tips in plain text or Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from onetake.sources.markup import markdown_text
from onetake.sources.options import MAX_TEXT
from onetake.sources.prose import tidy

# Word's bullets are characters of its Symbol and Wingdings fonts, or an "o" before a tab.
_BULLET = re.compile(
    r"(?:[-*+–—]\s|[•◦▪▫■□●○‣⁃·➢➤►▶✓✔\uf020-\uf0ff]|o\t|\(?\d{1,4}[.)]\s|[a-z][.)]\t|[a-z]\)\s)"
    r"\s*(?:\[[ xX]\]\s+)?"
)
_HEADING = re.compile(r"(#{1,6})\s+(\S.*)|\*\*([^*]+)(?<![.!?])\*\*:?")
_NUMBERED = re.compile(r"(?:tip\s*#?\d{1,4}\s*[.):–—-]?|#?\d{1,4}[.):])\s+", re.I)
ASIDE = re.compile(r"#(?!\d)|```|[\W_]*$")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ \t].*\n)+---\n")
_FULL_STOP = re.compile(r"[.!?…。！？:;][^\w.!?…。！？:;]*$")
_TITLE_WORDS = 6
_BOLD = 7
"""A line in bold ranks below the six levels of heading."""


class Tip(NamedTuple):
    line: int
    text: str
    headline: str = ""


class _Line(NamedTuple):
    number: int
    text: str
    indent: int
    is_bullet: bool
    heading: int
    """Its level, or 0."""


@dataclass
class _Item:
    """A paragraph, a bullet with those under it, or a heading."""

    first: _Line
    parts: list[str] = field(default_factory=list)


def tips_in(text: str, *, is_markdown: bool) -> list[Tip]:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines = (_line(number, raw, is_markdown) for number, raw in enumerate(text.split("\n"), 1))
    items = _under_titles(list(_items(lines)))
    tips = [Tip(item.first.number, _sentences(item.parts)) for item in items]
    return tips[1:] if _opens_with_a_title(tips) else tips


def _line(number: int, raw: str, is_markdown: bool) -> _Line:
    text = raw.strip().removeprefix("> " if is_markdown else "")
    indent = len(raw[: len(raw) - len(raw.lstrip())].expandtabs(4))
    heading = _HEADING.fullmatch(text)
    # Outside Markdown, a single # starts a comment.
    if heading and (is_markdown or heading[1] != "#"):
        words = markdown_text((heading[2] or heading[3]).rstrip("# "))
        return _Line(number, tidy(words), 0, False, len(heading[1] or "") or _BOLD)
    bullet = _BULLET.match(text)
    words = tidy(markdown_text(text[bullet.end() :] if bullet else text))
    is_aside = not any(map(str.isalnum, words)) or (not bullet and ASIDE.match(tidy(text)))
    # Word marks a lower level by its bullet, and may not indent it.
    indent += 4 * text.startswith(("o\t", "\uf0a7"))
    return _Line(number, "" if is_aside else words, indent, bool(bullet), 0)


def _items(lines: Iterator[_Line]) -> Iterator[_Item]:
    runs = groupby(lines, key=lambda line: line.number if line.heading else -bool(line.text))
    blocks = [list(run) for key, run in runs if key]
    in_paragraphs = _is_in_paragraphs([block for block in blocks if not block[0].heading])
    item: _Item | None = None
    for block in blocks:
        for line in block:
            in_bullet = item is not None and item.first.is_bullet
            if (
                item
                and line is not block[0]
                and not line.is_bullet
                and (in_paragraphs or in_bullet)
            ):
                # Past the limit it will be refused, so the rest need not be copied.
                item.parts.append(f"{item.parts.pop()} {line.text}"[: MAX_TEXT + 1])
            elif item and in_bullet and line.indent >= item.first.indent + 2:
                item.parts.append(line.text)
            else:
                yield (item := _Item(line, [line.text]))


def _is_in_paragraphs(blocks: list[list[_Line]]) -> bool:
    """Whether blank lines separate the tips. Otherwise each line is a tip."""
    breaks = [
        bool(_FULL_STOP.search(line.text) or not _FULL_STOP.search(block[-1].text))
        for block in blocks
        for line in block[:-1]
    ]
    between_tips, mid_sentence = breaks.count(True), breaks.count(False)
    return len(blocks) > 1 and len(blocks) - 1 + mid_sentence > between_tips


def _under_titles(items: list[_Item]) -> list[_Item]:
    """Headings are either the titles of tips, and open them, or the names of groups, and go."""
    sections: list[list[_Item]] = []
    for item in items:
        if item.first.heading or not sections:
            sections.append([])
        sections[-1].append(item)
    for level in sorted({item.first.heading for item in items} - {0}, reverse=True):
        titled = [each for each in sections if each[0].first.heading == level]
        is_alone = len(titled) == 1 and not _NUMBERED.match(titled[0][0].parts[0])
        if not is_alone and 2 * sum(map(_is_one_tip, titled)) > len(titled):
            return [
                _Item(title.first, [_unnumbered(title), *(p for item in body for p in item.parts)])
                for title, *body in titled
            ]
    return [item for item in items if not item.first.heading]


def _is_one_tip(section: list[_Item]) -> bool:
    title, *body = section
    if _NUMBERED.match(title.parts[0]):
        return True
    is_prose = not any(item.first.is_bullet for item in body)
    return is_prose and (len(body) == 1 or (len(body) <= 3 and len(title.parts[0].split()) > 2))


def _unnumbered(title: _Item) -> str:
    number = _NUMBERED.match(title.parts[0])
    return title.parts[0][number.end() if number else 0 :]


def _sentences(parts: list[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    return " ".join(part if _FULL_STOP.search(part) else f"{part}." for part in parts)


def _opens_with_a_title(tips: list[Tip]) -> bool:
    if len(tips) < 2 or tips[0].text.endswith(":"):
        return len(tips) > 1
    is_short = len(tips[0].text.split()) <= _TITLE_WORDS and not _FULL_STOP.search(tips[0].text)
    return is_short and all(_FULL_STOP.search(tip.text) for tip in tips[1:])
