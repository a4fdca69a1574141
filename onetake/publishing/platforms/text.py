"""A title, a description and tags, as the text of one post."""

import bisect
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from onetake.model.metadata import Metadata

_CHARACTERS_READ = 5000
"""Far more than a post can hold. Reading no further bounds the time that a long text takes."""
_FEWEST_WORDS = 3
"""Fewer words than this make no sense alone, and are left out."""

_FORBIDDEN = regex.compile(r"(?!\s)[\p{Cc}\u202a-\u202e\ufeff\ufffe\uffff]")
# Unlike a bare domain, which may be a company's name, these are never part of the prose.
ADDRESS = regex.compile(
    r"(?:https?://|(?<![a-z])www\."
    r"|(?<![\w.-])[\w.-]++(?<=\w\.(?:com|org|net|be|ly|gg|io|co|me|tv))/)"
    r"[^\s\u3000-\u303f\uff00-\uff20]+(?<![.,;:!?)\]>])",
    regex.IGNORECASE,
)
# In brackets, after punctuation, or at the end of a line such as "Source: ECB https://…".
_ADDRESS_ASIDE = regex.compile(
    rf" ?[(\[<]{ADDRESS.pattern}[)\]>]"
    rf"|(?: ?[:,|–—→-] ?|(?<=[.!?]|^\w+(?: \w+)?: .+) ){ADDRESS.pattern}(?=,|\.?$)",
    regex.IGNORECASE,
)
_SENTENCE_GAP = regex.compile(r"(?<=[.!?])(?<!\b\p{Lu}\p{Ll}?\.) (?=\p{Lu})|(?<=[。！？])")
_WORD_END = regex.compile(r"\S(?=\s)|(?=[\p{Han}\p{Hiragana}\p{Katakana}])\X")
_CHARACTER = regex.compile(r"\X")


@dataclass(frozen=True, kw_only=True)
class TextRules:
    fits: Callable[[str], bool]
    finish: Callable[[str], str] = str
    """Rewrites what the platform would misread, such as a mention. `fits` sees the result."""
    links: bool = True
    """Whether web addresses stay in the text."""
    hashtags: int
    """The most tags to add as hashtags."""


def fit_text(metadata: Metadata, rules: TextRules) -> str:
    """Room goes first to the title, then to a link, then to hashtags, then to the description."""
    title = " ".join(_lines(metadata.title))
    description = _lines(metadata.description)
    if not rules.links:
        title = " ".join(ADDRESS.sub("", _ADDRESS_ASIDE.sub("", title)).split())
        description = [kept for line in description if (kept := _without_addresses(line))]
    description = [line for line in description if line.casefold() != title.casefold()]
    tags = _hashtags(metadata.tags, beside=" ".join([title, *description]))[: rules.hashtags]
    post = _Post(rules).filled(title, description, tags)
    address = ADDRESS.search("\n".join(description))
    if rules.links and address and address[0] not in post:
        with_link = _Post(rules, closing=address[0])
        if with_link.fits(title):
            return with_link.filled(title, description, tags)
    return post


def utf16_length(text: str) -> int:
    """The strictest way that a platform might count characters."""
    return len(text.encode("utf-16-le")) // 2


@dataclass(frozen=True)
class _Post:
    rules: TextRules
    closing: str = ""

    def filled(self, title: str, description: list[str], tags: list[str]) -> str:
        if not self.fits(title):
            return self._text(self._cut(title, _WORD_END) or self._cut(title, _CHARACTER))
        while not self.fits(title, " ".join(tags)):
            tags = tags[:-1]
        footer, body = " ".join(tags), ""
        for line in description:
            longer = f"{body}\n{line}".strip()
            if not self.fits(title, longer, footer):
                if not body:
                    stump = self._cut(line, _WORD_END, before=title, after=footer)
                    body = stump if len(_WORD_END.findall(stump + " ")) >= _FEWEST_WORDS else ""
                break
            body = longer
        return self._text(title, body, footer)

    def fits(self, *paragraphs: str) -> bool:
        return self.rules.fits(self._text(*paragraphs))

    def _cut(self, text: str, unit: regex.Pattern[str], before: str = "", after: str = "") -> str:
        """The longest start of the text that ends with a unit and fits, or nothing."""

        def start(end: int) -> str:
            return text[:end].rstrip(" .,;:–—-") + "…"

        ends = [match.end() for match in unit.finditer(text)]
        fitting = bisect.bisect(ends, False, key=lambda it: not self.fits(before, start(it), after))
        return start(ends[fitting - 1]) if fitting else ""

    def _text(self, *paragraphs: str) -> str:
        text = unicodedata.normalize("NFC", "\n\n".join(filter(None, (*paragraphs, self.closing))))
        return self.rules.finish(text)


def _lines(text: str) -> list[str]:
    text = _FORBIDDEN.sub("", text[:_CHARACTERS_READ])
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


def _without_addresses(line: str) -> str:
    """Remove addresses, and any sentence that makes no sense without its address."""
    if not ADDRESS.search(line):
        return line
    kept = []
    for sentence in _SENTENCE_GAP.split(line):
        rest = _ADDRESS_ASIDE.sub("", sentence)
        says_something = rest == sentence or ": " in rest or len(rest.split()) >= _FEWEST_WORDS
        if says_something and not ADDRESS.search(rest):
            kept.append(rest)
    return " ".join(kept).strip()


def _hashtags(tags: Sequence[str], *, beside: str) -> list[str]:
    seen = {each.casefold() for each in regex.findall(r"#(\w+)", beside)}
    found = []
    for tag in tags:
        words = regex.findall(r"\w+", regex.sub(r"['’]", "", tag))
        name = "".join(word[0].upper() + word[1:] if len(words) > 1 else word for word in words)
        if len(name) > 1 and regex.search(r"\p{L}", name) and name.casefold() not in seen:
            seen.add(name.casefold())
            found.append(f"#{name}")
    return found
