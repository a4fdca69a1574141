"""The text of a post on X."""

import regex

from onetake.model.metadata import Metadata
from onetake.publishing.platforms.text import TextRules, fit_text
from onetake.publishing.platforms.x.counting import (
    DOMAIN_DOT,
    MAX_WEIGHT,
    find_links,
    weighted_length,
)

_LOOKALIKE_DOT = "\N{ONE DOT LEADER}"
_SIGILS = regex.compile(r"(?:(?<![A-Za-z0-9_])|(?<=\b[Rr][Tt]))[@＠$]+(?=(?P<next>[A-Za-z0-9_]))")


def compose(metadata: Metadata, *, links: bool, hashtags: int) -> str:
    def finish(text: str) -> str:
        if links:
            return _without_sigils(text, spare=[range(*link.span()) for link in find_links(text)])
        # "Amazon.com rose" has to keep its meaning without becoming a link.
        return DOMAIN_DOT.sub(_LOOKALIKE_DOT, _without_sigils(text, spare=[]))

    def fits(text: str) -> bool:
        return weighted_length(text) <= MAX_WEIGHT

    return fit_text(metadata, TextRules(fits=fits, finish=finish, links=links, hashtags=hashtags))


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
