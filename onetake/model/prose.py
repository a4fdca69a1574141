"""Text as it is read aloud and shown: free of markup, in sentences."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import sentencex
from markdown_it import MarkdownIt
from markdown_it.token import Token

_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Joiners stay: Persian and emoji need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)

_MARKDOWN = MarkdownIt("js-default").disable("code")
_NOT_MARKDOWN = re.compile(
    r"^[-+](?= [$€£]?\d[\d,]*[.%])"  # - 0.5%
    r"|^>(?=[ $€£]*\d)"  # > 5%
    r"|(?<=\d{3})[.)](?= )"  # 2020. What a year.
    r"|(?<=\d)\*(?=\*?\d)|(?<=\d\*)\*(?=\d)"  # 2*3*4
    r"|(?<=[/@])_",  # example.com/_a_
    re.MULTILINE,
)
_HTML = re.compile(
    r"<!--.{0,2000}?-->|</?(?:a|b|i|u|p|em|strong|span|div|speak|break)(?: \w+=[^<>\n]{0,300})?/?>",
    re.IGNORECASE | re.DOTALL,
)

_ASIDE = r"(?: ?\([^()\n]{0,40}\))?"
_TIMING = r" ?[(\[]\d[\d:.]* ?s? ?[-–] ?\d[\d:.]* ?(?:s|secs?|seconds)?[)\]]"
_NUMBERED = r"(?:speaker|scene|segment|shot) ?\d{1,2}"
_SPEAKER = rf"(?:voice[- ]?over|v\.?o\.?|narrator|narration|{_NUMBERED}){_ASIDE}"
_SECTION = rf"(?:HOOK|INTRO|OUTRO|BODY|CTA|CALL TO ACTION|HOST|SPEAKER|SCRIPT){_ASIDE}"
_CUE = r"(?:sfx|b-roll|visuals?|on[- ]screen(?: text)?|text on screen|(?-i:MUSIC|CUT TO))"
_SOUND = (
    r"(?:(?:upbeat|dramatic|soft|calm|background|intro|outro|short|long) )*"
    r"(?:music(?: (?:plays|fades|swells|starts|stops)(?: in| out)?)?|pauses?|beat|laughs|chuckles"
    r"|sighs|whispers|applause|drum ?roll|sound effects?)"
)
# In square brackets, these are content. Anything else is a direction or a footnote.
_FIGURES = r"[-\d.]+, [-\d., ]+|[$€£][\d.,]+|[-\d.]+%"
_DIRECTIONS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # A heading or a bold line that names a part of the script.
        rf"(?i)^(?:#{{1,6}} |\*\*)(?:{_SPEAKER}|{_SECTION}):?(?:\*\*)?:?$",
        rf"(?i)^(?:#{{1,6}} {_NUMBERED}\b.*|\*\*{_NUMBERED}{_ASIDE} ?[-–—:] [^*\n]+\*\*)$",
        rf"(?i)^{_NUMBERED} ?[-–—:] {_SECTION}$",
        # A label before the words to be spoken.
        rf"(?i)^\*\*{_SECTION}(?::\*\*|\*\*:)|^(?:\w+ ?){{1,3}}{_TIMING}:",
        rf"(?:^|(?<=[.!?] ))(?:(?i:{_SPEAKER})|{_SECTION}) ?:(?![\d*])",
        rf"(?i)^{_CUE}{_ASIDE}:.*$",
        rf"(?i)(?<!\S)(?:\({_SOUND}\)|\*{_SOUND}\*)",
    )
]
# What is left once the Markdown is read: brackets, bullets, rules and unpaired asterisks.
_LEFTOVERS = re.compile(
    rf"(?<![\w\[])\[(?!(?:{_FIGURES})\])[^\[\]\n]{{1,300}}\](?!\])|^• |(?<!\S)[-—]{{3,}}(?!\S)"
    r"|(?<![\w*])\*{2,}(?=\w)|(?<=[\w.!?:%])\*{2,}(?![\w*])|(?<=[a-z])\*(?![\w*])",
    re.MULTILINE,
)
_MAX_PASSES = 6

LIST_ITEM = re.compile(r"^[ \t]*(?:[*•]|[-+](?! [$€£]?\d[\d,]*[.%])|\d{1,2}[.)]) +(.*)", re.M)
"""A line of a bulleted or numbered list, with its words as the group."""


def plain(text: str) -> str:
    """The text without Markdown, speaker labels, stage directions or control characters.

    Lines and paragraphs stay.
    """
    text = "\n".join(_ESCAPE.sub("", text).splitlines())
    text = _tidy(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    # Removing one thing can uncover another, as in `**VOICEOVER:**`.
    for _ in range(_MAX_PASSES):
        before = text
        text = re.sub(r"(?i)<br ?/?>", "\n", text)
        for pattern in (_HTML, *_DIRECTIONS):
            text = _without(pattern, text)
        text = _without(_LEFTOVERS, _tidy(_unmarked(text)))
        if text == before:
            break
    return text


def sentences(text: str) -> list[str]:
    """Every word, in order. A blank line ends a sentence; a mere line break does not."""
    paragraphs = (" ".join(block.split()) for block in re.split(r"\n\s*\n", text))
    found = (each.strip() for block in paragraphs for each in sentencex.segment("en", block))
    return [sentence for sentence in found if sentence]


def _unmarked(markdown: str) -> str:
    source = _NOT_MARKDOWN.sub(r"\\\g<0>", markdown)
    # Each block's words go on the line where it began, so that blank lines stay where they were.
    lines: list[list[str] | None] = [[] for _ in source.split("\n")]
    for token in _MARKDOWN.parse(source):
        if token.map and token.type in ("inline", "fence"):
            first, end = token.map
            words = "".join(_words(token.children)) if token.children else token.content
            lines[first:end] = [[*(lines[first] or ()), words], *[None] * (end - first - 1)]
    # Only a table's row has several blocks on one line.
    return "\n".join(", ".join(cells) for cells in lines if cells is not None)


def _words(tokens: Sequence[Token]) -> Iterator[str]:
    struck = 0
    for token in tokens:
        if token.tag == "s":
            struck += token.nesting
        elif token.tag == "br":
            yield "\n"
        elif token.type != "image" and not struck:
            yield token.content


def _without(pattern: re.Pattern[str], text: str) -> str:
    text, changes = pattern.subn("", text)
    return _tidy(re.sub(r"(?<=\w) {1,3}(?=[.,](?:\s|$))", "", text) if changes else text)


def _tidy(text: str) -> str:
    lines = (re.sub(r"[ \t]+", " ", line).strip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
