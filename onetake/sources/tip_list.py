"""Reads a list of tips from text or CSV."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from onetake.media.files import MEGABYTE
from onetake.model.errors import InputError
from onetake.sources.document import SEPARATORS, Row, load, raw_rows, trimmed
from onetake.sources.options import MAX_TEXT
from onetake.sources.prose import tidy

_TEXT_HEADINGS = ("tip", "tips", "text", "tip text", "body", "content", "advice")
_TITLE_HEADINGS = ("title", "headline", "heading")
_BULLET = re.compile(r"(?:[-*•–]|\d{1,4}[.)])\s+")
_ASIDE = re.compile(r"#(?!\d)|```|[\W_]*$")
_FULL_STOP = re.compile(r"[.!?…。！？][\W_]*$")
_TITLE_WORDS = 6


class Tip(NamedTuple):
    line: int
    text: str
    headline: str = ""


def read_tips(path: Path, encoding: str | None) -> list[Tip]:
    text = load(path, limit=2 * MEGABYTE, encoding=encoding).text()
    is_table = path.suffix.lower() in (".csv", ".tsv")
    tips = list(_from_table(text, name=str(path)) if is_table else _from_text(text))
    if not tips:
        raise InputError(f"{path}: holds no tips. Write one on each line.")
    for tip in tips:
        if len(tip.headline + tip.text) > MAX_TEXT:
            raise InputError(
                f"{path}, line {tip.line}: a tip of over {MAX_TEXT} characters. "
                "Shorten it, or put a blank line between tips."
            )
    return tips


def _from_text(text: str) -> list[Tip]:
    lines = [Tip(number, tidy(line)) for number, line in enumerate(text.split("\n"), 1)]
    runs = groupby(lines, key=lambda line: bool(_ASIDE.match(line.text)))
    blocks = [list(run) for is_aside, run in runs if not is_aside]
    in_paragraphs = _is_in_paragraphs(blocks)
    tips: list[Tip] = []
    for block in blocks:
        in_bullet = False
        for line in block:
            if bullet := _BULLET.match(line.text):
                tips.append(Tip(line.line, line.text[bullet.end() :]))
                in_bullet = True
            elif line is not block[0] and (in_paragraphs or in_bullet):
                tips[-1] = Tip(tips[-1].line, f"{tips[-1].text} {line.text}")
            else:
                tips.append(line)
    return tips[1:] if _opens_with_a_title(tips) else tips


def _is_in_paragraphs(blocks: list[list[Tip]]) -> bool:
    """Whether blank lines part the tips, or just stray into a list with one on each line."""
    breaks = [
        bool(_FULL_STOP.search(line.text) or not _FULL_STOP.search(block[-1].text))
        for block in blocks
        for line in block[:-1]
    ]
    between_tips, mid_sentence = breaks.count(True), breaks.count(False)
    return len(blocks) > 1 and len(blocks) - 1 + mid_sentence > between_tips


def _opens_with_a_title(tips: list[Tip]) -> bool:
    if len(tips) < 2 or _FULL_STOP.search(tips[0].text):
        return False
    is_short = len(tips[0].text.split()) <= _TITLE_WORDS
    return tips[0].text.endswith(":") or (
        is_short and all(_FULL_STOP.search(tip.text) for tip in tips[1:])
    )


def _from_table(text: str, *, name: str) -> Iterator[Tip]:
    for separator in SEPARATORS:
        raw = raw_rows(text.encode(), separator, name=name)
        rows = (Row(line, trimmed(cells)) for line, cells in raw)
        for header in islice(rows, 20):
            headings = {
                " ".join(cell.casefold().split("_")): i for i, cell in enumerate(header.cells)
            }
            column = next((headings[each] for each in _TEXT_HEADINGS if each in headings), None)
            if column is None:
                continue
            title = next((headings[each] for each in _TITLE_HEADINGS if each in headings), None)
            for row in rows:
                if len(row.cells) > len(header.cells):
                    raise InputError(
                        f"{name}, line {row.line}: more cells than headings. "
                        f"Put quotes round text that holds {separator!r}."
                    )
                if row.cells != header.cells and not _ASIDE.match(tip := tidy(row.cell(column))):
                    yield Tip(row.line, tip, "" if title is None else tidy(row.cell(title)))
            return
    raise InputError(f"{name}: no column named tip or text. Add that heading above the tips.")
