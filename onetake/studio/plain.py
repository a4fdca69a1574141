"""A plain-text or Markdown file as a script."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from onetake.media.files import MEGABYTE, read_text
from onetake.model.errors import InputError
from onetake.model.prose import LIST_ITEM, plain, sentences
from onetake.model.script import Scene, Script
from onetake.model.video import MAX_SECONDS

MAX_BYTES = MEGABYTE // 4
MAX_CHARACTERS = 4000

# In characters, of which a voice says about 15 a second.
_SHORT_SCENE = 25
_LONG_SCENE = 85
_HEADLINE = 60
_TITLE = 100
_KEYWORDS = 6

_FRONT_MATTER = re.compile(r"\A\s*---\n(?:[a-z_]+:.*\n(?:[ -] .*\n)*)+---\n")
_HEADING = re.compile(r"^ {0,3}#{1,6} .*$", re.MULTILINE)
_UNINDENTED_PARAGRAPH = re.compile(r"\n\n\S|\n#")
_BARE_LINE = re.compile(
    r"^.{0,45}[\w%](?<!\bthe)(?<!\band)(?<!\bfor)(?<!\b[a-z]{2})(?<!\ba)\n(?=[A-Z])", re.MULTILINE
)
"""A short line with no full stop, as in a script typed a thought to a line."""
_CLAUSE_END = re.compile(r"(?<=[^\W\d][,;:]) |(?<=[%\d][,;:]) (?!\d)|(?<= [—–]) |(?<=[，；、])")
_COMMON = frozenset(
    """about after again all also and any are been before but can could did does each even every
    for from get give had has have her here his how into its just like made make many more most much
    not now off one only other our out over put should some than that the their them then there
    these they this those too two very was way were what when where which while who why will with
    would you your""".split()  # noqa: SIM905
)


def read_script(path: Path, language: str = "en") -> Script:
    text = _FRONT_MATTER.sub("", read_text(path, limit=MAX_BYTES, language=language))
    if text.startswith(r"{\rtf"):
        raise InputError(f"{path}: is rich text. Save it as plain text.")
    items = _items(text)
    # A heading or a list item is a sentence, with or without a full stop.
    text = plain(LIST_ITEM.sub("\n\\g<0>", _HEADING.sub("\n\\g<0>\n", text)))
    if not any(character.isalnum() for character in text):
        raise InputError(f"{path}: has no words to speak. Write the narration in it.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: has {len(text):,} characters to speak, over the limit of {MAX_CHARACTERS:,}. "
            f"Shorten it: a Short lasts at most {MAX_SECONDS} seconds."
        )
    paragraphs = [sentences(each) for each in _BARE_LINE.sub("\\g<0>\n", text).split("\n\n")]
    hook = paragraphs[0][0].removesuffix(".")
    scenes: list[Scene] = []
    for lines in paragraphs:
        begun = (words for words in items if " ".join(lines).startswith(words))
        item = items.get(max(begun, key=len, default=""), 0) if len(items) > 1 else 0
        shown = lines[0].removesuffix(".")
        for passage in _passages(lines):
            headline = _shortened(shown, _HEADLINE) if item or not scenes else ""
            scenes.append(
                Scene(narration=passage, headline=headline, item=item, keywords=_keywords(passage))
            )
    return Script(scenes=tuple(scenes), title=_shortened(hook, _TITLE))


def _items(text: str) -> dict[str, int]:
    """Each list item's words and number. Typed numbers are kept, so a list may count down."""
    items: dict[str, int] = {}
    number, last_typed, end = 0, 0, 0
    for found in LIST_ITEM.finditer(text):
        marker = found[0].split()[0][:-1]
        typed = int(marker) if marker else 0
        if _UNINDENTED_PARAGRAPH.search(text, end, found.start()):
            number = 0
        number = typed if typed and (typed != last_typed or not number) else number + 1
        if words := " ".join(plain(found[1]).split()):
            items[words] = number
        last_typed, end = typed, found.end()
    return items


def _passages(lines: list[str]) -> list[str]:
    """Short sentences share a scene, so that the picture does not flicker."""
    passages: list[str] = []
    for part in (part for line in lines for part in _parts(line)):
        last = passages[-1] if passages else ""
        brief = min(len(last), len(part)) < _SHORT_SCENE and len(last + part) < _LONG_SCENE
        if brief and last.endswith((".", "!", "?")):
            passages[-1] += " " + part
        else:
            passages.append(part)
    return passages


def _parts(sentence: str) -> Iterator[str]:
    """A long sentence is cut at the pause nearest its middle."""
    cuts = [
        pause.end()
        for pause in _CLAUSE_END.finditer(sentence)
        if _SHORT_SCENE <= pause.end() <= len(sentence) - _SHORT_SCENE
    ]
    if len(sentence) <= _LONG_SCENE or not cuts:
        yield sentence.strip()
        return
    cut = min(cuts, key=lambda at: abs(at - len(sentence) / 2))
    yield from _parts(sentence[:cut])
    yield from _parts(sentence[cut:])


def _shortened(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    return textwrap.wrap(text, width - 1, break_on_hyphens=False)[0].rstrip(",;:") + "…"


def _keywords(passage: str) -> tuple[str, ...]:
    words = dict.fromkeys(re.findall(r"\b[^\W\d_]{3,}\b(?!['’]t)", passage.lower()))
    telling = [word for word in words if word not in _COMMON]
    return tuple(sorted(telling, key=len, reverse=True)[:_KEYWORDS])
