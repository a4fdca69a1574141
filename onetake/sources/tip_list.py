"""Reads a list of tips from text or CSV."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from onetake.media.files import MEGABYTE
from onetake.model.errors import InputError
from onetake.sources.document import SEPARATORS, Row, load, raw_rows, trimmed
from onetake.sources.options import MAX_TEXT
from onetake.sources.prose import tidy
from onetake.sources.tip_text import ASIDE, Tip, tips_in

_TEXT_HEADINGS = ("tip", "tips", "text", "tip text", "body", "content", "advice")
_TITLE_HEADINGS = ("title", "headline", "heading")


def read_tips(path: Path, encoding: str | None, language: str) -> list[Tip]:
    text = load(path, limit=2 * MEGABYTE, encoding=encoding, language=language).decoded().text
    is_table = path.suffix.lower() in (".csv", ".tsv")
    is_markdown = path.suffix.lower() in (".md", ".markdown")
    tips = list(
        _from_table(text, name=str(path)) if is_table else tips_in(text, is_markdown=is_markdown)
    )
    if not tips:
        raise InputError(f"{path}: holds no tips. Write one on each line.")
    for tip in tips:
        if len(tip.headline + tip.text) > MAX_TEXT:
            raise InputError(
                f"{path}, line {tip.line}: a tip of over {MAX_TEXT} characters. "
                "Shorten it, or put a blank line between tips."
            )
    return tips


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
                if row.cells != header.cells and not ASIDE.match(tip := tidy(row.cell(column))):
                    yield Tip(row.line, tip, "" if title is None else tidy(row.cell(title)))
            return
    raise InputError(f"{name}: no column named tip or text. Add that heading above the tips.")
