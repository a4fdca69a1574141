"""Reading "Part 2 of 3" from a title or a file name."""

import re
import unicodedata

from onetake.model.value import Value

_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_SPELLED = {
    word: number for words in (_WORDS, _ROMAN) for number, word in enumerate(words.split(), 1)
}

_DIGITS = r"0?\d{1,2}(?!\d|[.,]\d)"
_NUMBER = rf"{_DIGITS}|(?<![^\W\d])(?:{'|'.join(_SPELLED)})(?![\w'’])"
_GAP = r"[\s.#-]*"
_OF = rf"{_GAP}(?:out of|of|von|van|sur|de|di|[/⁄∕]){_GAP}"
_PART = r"(?<![^\W\d])(?:part|pt|parte|partie|teil|deel)"
_MARKERS = [
    re.compile(pattern)
    for pattern in (
        rf"{_PART}{_GAP}(?P<number>{_NUMBER}){_OF}(?P<total>{_NUMBER})",
        # Without "part", match only forms that cannot be "2 of 3 doctors" or "24/7".
        rf"[(\[]\s*(?P<number>{_DIGITS}){_OF}(?P<total>{_DIGITS})\s*[)\]]",
        rf"(?<!\d)(?P<number>{_DIGITS})(?:of|{_GAP}of{_GAP}(?=\d+\W*$))(?P<total>{_DIGITS})",
        # "Part I love" is not a first part.
        rf"{_PART}{_GAP}(?!(?:i|one) \w)(?P<number>{_NUMBER})(?![^\W\d]|%)",
    )
]


class Part(Value):
    name: str
    """The words before the number, which all parts share."""
    subtitle: str
    number: int
    total: int | None


def find_part(*texts: str) -> Part | None:
    """Reads the first of the texts that has a part number."""
    for text in texts:
        spaced = re.sub(r"(?<=[a-z])(?=Part|Pt)|_", " ", unicodedata.normalize("NFKC", text))
        plain = " ".join(spaced.casefold().split())
        for found in filter(None, (marker.search(plain) for marker in _MARKERS)):
            number, total = _value(found["number"]), _value(found.groupdict().get("total"))
            if number and (total is None or number <= total):
                name, subtitle = _words(plain[: found.start()]), _words(plain[found.end() :])
                return Part(name=name, subtitle=subtitle, number=number, total=total)
    return None


def _value(number: str | None) -> int | None:
    return None if number is None else _SPELLED.get(number) or int(number)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))
