"""Text as it is read aloud and shown: free of markup, in sentences."""

import html
import re
import unicodedata

_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Joiners stay: Persian and emoji need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_ASIDE = r"(?: ?\([^()\n]{0,40}\))?"
_SPEAKER = rf"(?:voice[- ]?over|v\.?o\.?|narrator|narration|(?:speaker|scene) ?\d{{1,2}}){_ASIDE}"
_SECTION = rf"(?:HOOK|INTRO|OUTRO|BODY|CTA|HOST|SPEAKER|SCRIPT){_ASIDE}"
_CUE = r"(?:sfx|b-roll|visuals?|on[- ]screen(?: text)?|text on screen|(?-i:MUSIC|CUT TO))"
_DIRECTION = (
    r"(?:(?:upbeat|dramatic|soft|calm|background|intro|outro|short|long) )*"
    r"(?:music(?: (?:plays|fades|swells|starts|stops)(?: in| out)?)?|pauses?|beat|laughs|chuckles"
    r"|sighs|whispers|applause|drum ?roll|sound effects?)"
)
_FIGURES = r"[-\d.]+, [-\d., ]+|[$€£][\d.,]+|[-\d.]+%"
"""In square brackets, these are content. Anything else is a direction or a footnote."""

_MARKUP = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"(?s)<!--.{0,2000}?-->", ""),
        (r"(?i)<br ?/?>", "\n"),
        (r"(?i)</?(?:a|b|i|u|p|em|strong|span|div|speak|break)(?: \w+=[^<>\n]{0,300})?/?>", ""),
        (r"^(?:```|~~~)[\w-]*$|^\[[^\[\]\n]{1,200}\]: https?://.*$", ""),
        (r"^(?:[-*_=—] ?){3,}$|^\|[-:| ]+\|$", ""),
        (r"^\| ?(.*?) ?\|$", lambda row: re.sub(r" ?\| ?", ", ", row[1])),
        # `> 5%` compares, and `- 0.5%` may be a fall.
        (r"^(?:> ?)+(?![ $€£]*\d)|^[-+] (?![$€£]?\d[\d,]*[.%]\d*)|^[*•] |^\d{1,2}[.)] ", ""),
        (rf"(?i)^(?:#{{1,6}} |\*\*)(?:{_SPEAKER}|{_SECTION}):?(?:\*\*)?$", ""),
        (r"^#{1,6}(?: (.*?)(?: #+)?)?$", r"\1"),
        (r"!\[[^\[\]\n]{0,300}\]\([^()\n]{0,2000}\)", ""),
        (r"\[([^\[\]\n]{1,300})\]\((?:[^()\s]|\([^()\s]{0,200}\)){1,2000}\)", r"\1"),
        (r"<(https?://[^<>\s]{1,2000})>", r"\1"),
        (rf"(?i)(?<!\S)(?:\({_DIRECTION}\)|\*{_DIRECTION}\*)", ""),
        (r"(?<![\w*\\])(\*{1,3})(?![\s*])((?:.|\n(?!\n)){1,500}?)(?<![\s*\\])\1(?![\w*])", r"\2"),
        (r"(?<![\w\\/@])(_{1,3})(?![\s_])(.{1,500}?)(?<![\s_\\])\1(?!\w)", r"\2"),
        (r"~~(?=\S).{1,500}?~~", ""),
        (r"`{1,3}([^`\n]{1,500})`{1,3}", r"\1"),
        (r"(?<![\w*])\*{2,}(?=\w)", ""),
        (r"(?<=[\w.!?:%])\*{2,}(?![\w*])|(?<=[a-z])\*(?![\w*])", ""),
        (rf"(?<![\w\[])\[(?!(?:{_FIGURES})\])[^\[\]\n]{{1,300}}\](?!\])", ""),
        (rf"(?i)^{_CUE}{_ASIDE}:.*$", ""),
        (rf"(?:^|(?<=[.!?] ))(?:(?i:{_SPEAKER})|{_SECTION}) ?:(?!\d)", ""),
        (r"(?<!\S)-{3,}(?!\S)", ""),
        (r"\\([*_#`$.!-])", r"\1"),
        (r"&(?:amp|lt|gt|quot|apos|nbsp|#39);", lambda entity: html.unescape(entity[0])),
    )
]
_MAX_NESTING = 6

_SENTENCE_END = re.compile(r"(?<=[.!?…؟।])[\"'”’»)]* |[。！？]+[”」』）]*")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\"“-])(?:(?:[A-Za-z]\.){2,}|[A-Z]\.|(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Sen|Gov|Rep|Gen|Jr|Sr"
    r"|Inc|Corp|Co|Ltd|vs|etc|approx|Ph\.D|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.)$"
)
_OPENER = re.compile(r"(?:The|This|That|These|It|But|And|So|We|You|They|Here|What|Why|Then)\b")


def plain(text: str) -> str:
    """The text without Markdown, speaker labels, stage directions or control characters.

    Lines and paragraphs stay.
    """
    text = "\n".join(_ESCAPE.sub("", text).splitlines())
    text = _tidy(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    for _ in range(_MAX_NESTING):
        before = text
        for pattern, replacement in _MARKUP:
            text, changes = pattern.subn(replacement, text)
            if changes:
                text = _tidy(re.sub(r"(?<=\w) {1,3}(?=[.,](?:\s|$))", "", text))
        if text == before:
            break
    return text


def _tidy(text: str) -> str:
    lines = (re.sub(r"[ \t]+", " ", line).strip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def sentences(text: str) -> list[str]:
    """Every word, in order. A blank line ends a sentence; a mere line break does not."""
    found = []
    for block in re.split(r"\n\s*\n", text):
        paragraph, start = " ".join(block.split()), 0
        for mark in _SENTENCE_END.finditer(paragraph):
            end = mark.end()
            if _ends_sentence(paragraph[max(start, end - 20) : end], paragraph[end : end + 20]):
                found.append(paragraph[start:end].strip())
                start = end
        found.append(paragraph[start:].strip())
    return [sentence for sentence in found if sentence]


def _ends_sentence(before: str, after: str) -> bool:
    if not before.endswith(". "):
        return not (before.endswith(" ") and after[:1].islower())
    if _ABBREVIATION.search(before.rstrip()):
        return bool(_OPENER.match(after))
    if before.endswith("No. ") and after[:1].isdigit():
        return False
    return not (before.endswith(".. ") and after[:1].islower())
