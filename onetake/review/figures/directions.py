"""Which way English says that something moved."""

import re

from onetake.review.figures.numbers import Figure

_UP = (
    r"up(?! to\b| next| first| with)|up(?= to [$€£¥]?\d)|higher|stronger|firmer|upward|rose"
    r"|ris(?:e|es|en|ing)|gr(?:ew|ows?|own)|leapt|rall(?:y|ies|ied|ying)|add(?:s|ed|ing)"
    r"|(?:gain|climb|jump|soar|leap|(?:sky)?rocket|strengthen|firm|rebound|recover)(?:s|ed|ing)?"
    r"|(?:surg|spik|improv|advanc|increas|appreciat|bounc)(?:e|es|ed|ing)|popped|in the green"
    r"|(?:vault|boom|zoom)ed"
)
_DOWN = (
    r"g(?:ave|ives?|iving) (?:up|back)|down|lower|weaker|softer|downward|fell|fall(?:s|en|ing)?"
    r"|lost|los(?:e|es|s|ses|ing)|slid(?:e|es|ing)?|s[au]nk|sink(?:s|ing)?|shr[au]nk|sell-?off"
    r"|(?:drop|slip|dip|shed|sag|skid)(?:s|[pgd]ed|[pgd]ing)?|sold off|wip(?:ed|es|ing) out"
    r"|(?:crash|slump|worsen|plummet|weaken|soften|retreat|tank|crater)(?:s|ed|ing)?|dove"
    r"|(?:plung|tumbl|declin|decreas|depreciat|collaps|(?:nose)?div|eas)(?:e|es|ed|ing)"
    r"|(?:surrender|cool|slash)ed|erased(?= \d)|fewer|in the red|pulled back|off(?= [$€£¥]?\d)"
)
_FLAT = r"flat|unchanged|steady|(?:barely|hardly) (?:moved|budged)"
_DIRECTION = re.compile(
    rf"\b(?:(?:end|wind|wound|sum|wrap)\w* up|(?P<down>{_DOWN})|(?P<up>{_UP})|(?P<flat>{_FLAT}))\b",
    re.I,
)


def find_directions(text: str) -> list[tuple[re.Match[str], int]]:
    signs = {"up": 1, "down": -1, "flat": 0}
    found = _DIRECTION.finditer(text)
    return [(match, signs[match.lastgroup]) for match in found if match.lastgroup]


def attached_direction(figure: Figure, text: str) -> int:
    """From the word right beside the figure: "fell 2%", "a drop of 2%", "2% lower". Else 0."""
    for match, sign in find_directions(text):
        before = text[match.end() : figure.start] if match.end() <= figure.start else "?"
        after = text[figure.end : match.start()] if figure.end <= match.start() else "?"
        if re.fullmatch(r"( (by|of|just|only|another|a further))* ?", before) or after == " ":
            return sign
    return 0


def direction_of(figure: Figure, clause: str) -> int:
    """From the word beside it, else the last before it, else the first after it. Else 0."""
    found = find_directions(clause)
    before = [sign for match, sign in found if match.start() < figure.start]
    signs = before[-1:] or [sign for _, sign in found] or [0]
    return attached_direction(figure, clause) or signs[0]
