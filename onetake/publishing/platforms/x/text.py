"""A title, a description and tags, as the text of one post."""

import bisect
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from onetake.model.metadata import Metadata
from onetake.publishing.platforms.x.counting import (
    DOMAIN_DOT,
    MAX_WEIGHT,
    find_links,
    weighted_length,
)

_LOOKALIKE_DOT = "\N{ONE DOT LEADER}"
_CHARACTERS_READ = 5000
"""Far more than a post can hold. Reading no further bounds the time that a long text takes."""
_FEWEST_WORDS = 3
"""Fewer words than this make no sense alone, and are left out."""

_FORBIDDEN = regex.compile(r"(?!\s)[\p{Cc}\u202a-\u202e\ufeff\ufffe\uffff]")
# Unlike a bare domain, which may be a company's name, these are never part of the prose.
_ADDRESS = regex.compile(
    r"(?:https?://|(?<![a-z])www\."
    r"|(?<![\w.-])[\w.-]++(?<=\w\.(?:com|org|net|be|ly|gg|io|co|me|tv))/)"
    r"[^\s\u3000-\u303f\uff00-\uff20]+(?<![.,;:!?)\]>])",
    regex.IGNORECASE,
)
# In brackets, after punctuation, or at the end of a line such as "Source: ECB https://…".
_ADDRESS_ASIDE = regex.compile(
    rf" ?[(\[<]{_ADDRESS.pattern}[)\]>]"
    rf"|(?: ?[:,|–—→-] ?|(?<=[.!?]|^\w+(?: \w+)?: .+) ){_ADDRESS.pattern}(?=,|\.?$)",
    regex.IGNORECASE,
)
_SENTENCE_GAP = regex.compile(r"(?<=[.!?])(?<!\b\p{Lu}\p{Ll}?\.) (?=\p{Lu})|(?<=[。！？])")
_SIGILS = regex.compile(r"(?:(?<![A-Za-z0-9_])|(?<=\b[Rr][Tt]))[@＠$]+(?=(?P<next>[A-Za-z0-9_]))")
_WORD_END = regex.compile(r"\S(?=\s)|(?=[\p{Han}\p{Hiragana}\p{Katakana}])\X")
_CHARACTER = regex.compile(r"\X")


def compose(metadata: Metadata, *, links: bool, hashtags: int) -> str:
    """Room goes first to the title, then to a link, then to hashtags, then to the description."""
    title = " ".join(_lines(metadata.title))
    description = _lines(metadata.description)
    if not links:
        title = " ".join(_ADDRESS.sub("", _ADDRESS_ASIDE.sub("", title)).split())
        description = [kept for line in description if (kept := _without_addresses(line))]
    description = [line for line in description if line.casefold() != title.casefold()]
    tags = _hashtags(metadata.tags, beside=" ".join([title, *description]))[:hashtags]
    post = _Post(links).filled(title, description, tags)
    address = _ADDRESS.search("\n".join(description))
    if links and address and address[0] not in post:
        with_link = _Post(links, closing=address[0])
        if with_link.fits(title):
            return with_link.filled(title, description, tags)
    return post


@dataclass(frozen=True)
class _Post:
    links: bool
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
        return weighted_length(self._text(*paragraphs)) <= MAX_WEIGHT

    def _cut(self, text: str, unit: regex.Pattern[str], before: str = "", after: str = "") -> str:
        """The longest start of the text that ends with a unit and fits, or nothing."""
        ends = [match.end() for match in unit.finditer(text)][:MAX_WEIGHT]
        starts = [text[:end].rstrip(" .,;:–—-") + "…" for end in ends]
        fitting = bisect.bisect(starts, False, key=lambda it: not self.fits(before, it, after))
        return starts[fitting - 1] if fitting else ""

    def _text(self, *paragraphs: str) -> str:
        text = unicodedata.normalize("NFC", "\n\n".join(filter(None, (*paragraphs, self.closing))))
        if self.links:
            return _without_sigils(text, spare=[range(*link.span()) for link in find_links(text)])
        # "Amazon.com rose" has to keep its meaning without becoming a link.
        return DOMAIN_DOT.sub(_LOOKALIKE_DOT, _without_sigils(text, spare=[]))


def _lines(text: str) -> list[str]:
    text = _FORBIDDEN.sub("", text[:_CHARACTERS_READ])
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


def _without_addresses(line: str) -> str:
    """Remove addresses, and any sentence that makes no sense without its address."""
    if not _ADDRESS.search(line):
        return line
    kept = []
    for sentence in _SENTENCE_GAP.split(line):
        rest = _ADDRESS_ASIDE.sub("", sentence)
        says_something = rest == sentence or ": " in rest or len(rest.split()) >= _FEWEST_WORDS
        if says_something and not _ADDRESS.search(rest):
            kept.append(rest)
    return " ".join(kept).strip()


def _without_sigils(text: str, *, spare: list[range]) -> str:
    """Mentions become plain names, as do cashtags after the first."""
    has_cashtag = False

    def replacement(sigils: regex.Match[str]) -> str:
        nonlocal has_cashtag
        if any(sigils.start() in span for span in spare):
            return sigils[0]
        if not sigils[0].endswith("$"):
            return ""
        if sigils["next"].isalpha():
            if has_cashtag:
                return ""
            has_cashtag = True
        return "$"

    return _SIGILS.sub(replacement, text)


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
