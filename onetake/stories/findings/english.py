"""Small pieces of English grammar."""

import re
from collections.abc import Sequence

from babel import Locale

_NUMBERS = "zero one two three four five six seven eight nine ten"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
_PLURAL = re.compile(r"[^\W\d][^\Wsuiao]s$|(?<![A-Z])people$|\bchildren$")
_SINGULAR = {"series", "news", "united states", "netherlands", "philippines", "economics"}
_GROUPS = """
    airline app artist author brand category channel city club company country county department
    driver game industry language nation party platform player product province region school sector
    site source state station store team town
"""


def only(condition: object, text: str) -> str:
    return text if condition else ""


def number(count: int) -> str:
    return _NUMBERS.split()[count] if count <= 10 else f"{count:,}"


def ordinal(place: int) -> str:
    if place <= 10:
        return _ORDINALS.split()[place]
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place:,}{ending}"


def ranked(place: int, superlative: str) -> str:
    """`worst`, `third-worst`."""
    return superlative if place == 1 else f"{ordinal(place)}-{superlative}"


def comparative(superlative: str) -> str:
    """`warmer` for `warmest`, or nothing for a word that has no such form."""
    return only(re.fullmatch(r"[a-z]{3,}est", superlative), superlative[:-3] + "er")


def counted(count: int, noun: str) -> str:
    return f"{number(count)} {noun}{only(count != 1, 's')}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def article(words: str) -> str:
    """The words after `a` or `an`."""
    return ("an " if re.match(r"(?i)[aeiou]|8|1[18](?!\d)", words) else "a ") + words


def capital(text: str) -> str:
    """Leaves a name such as `iShares` alone."""
    first = re.split(r"[\s'’-]", text, maxsplit=1)[0]
    return text[:1].upper() + text[1:] if first.islower() else text


def sentence(text: str) -> str:
    return capital(text) + ("" if text.endswith((".", "?")) else ".")


def group(heading: str) -> str:
    """`countries` for a column headed `Country`, or nothing for a heading such as `code`."""
    noun = heading.casefold().replace("_", " ").removesuffix(" name")
    return only(noun in _GROUPS.split(), noun[:-1] + "ies" if noun.endswith("y") else noun + "s")


def possessive(name: str) -> str:
    return name + ("'" if name.endswith("s") else "'s")


def without_article(name: str) -> str:
    return name.removeprefix("the ").removeprefix("The ")


def is_plural(name: str) -> bool:
    """Judged by the last word before any preposition: `sales of coffee`, `the price of eggs`."""
    head = re.split(r" (?:of|in|at|for|from|per|on|to|by) |[(,]", name)[0].strip()
    head = without_article(head)
    if head.casefold() in _SINGULAR or head in Locale("en").territories.values():
        return False
    return bool(_PLURAL.search(head))


def was(name: str) -> str:
    return "were" if is_plural(name) else "was"
