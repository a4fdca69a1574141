"""The text of announcements and alerts."""

import re
from collections.abc import Callable
from urllib.parse import quote

from onetake.model.publishing import Payload
from onetake.publishing.platforms.text import utf16_length

_MAX_CONTENT = 2000
_MAX_TITLE, _MAX_REMEDY, _MAX_LINK, _MAX_NAME = 600, 600, 400, 200

_MARKUP = re.compile(
    r"""[\\`*_~|\[\]<]
    | ^[>\#+-] | (?<=^\d)\. | (?<=^\d\d)\.  # quotes, headings and lists
    | :(?=//) | \.(?=[a-z]+/)               # links, and invitations such as discord.gg/name
    """,
    re.VERBOSE | re.IGNORECASE,
)


def announcement(payload: Payload) -> str:
    """The title, and then a line for each link."""
    content = f"**{_literal(payload.metadata.title, _MAX_TITLE) or 'New video'}**"
    for name, link in sorted(payload.links.items()):
        if address := _address(link):
            longer = f"{content}\n{_literal(name, _MAX_NAME)}: {address}"
            content = longer if utf16_length(longer) <= _MAX_CONTENT else content
    return content


def alert_text(*, incident: str, text: str, remedy: str, link: str | None) -> str:
    lines = []
    if remedy:
        lines.append(f"```\n{_code(remedy, _MAX_REMEDY)}\n```")
    if link and (address := _address(link)):
        lines.append(address)
    lines.append(f"Incident `{_code(incident, _MAX_NAME)}`")
    footer = "\n".join(lines)
    return f"{_literal(text, _MAX_CONTENT - utf16_length(footer) - 1)}\n{footer}"


def _address(link: str) -> str | None:
    """The link, if it is a web address. A folder's path is private, and is never shown."""
    address = quote(link, safe=":/?#@!$&+,;=%")
    return address if re.match(r"https?://", address) and len(address) <= _MAX_LINK else None


def _literal(text: str, limit: int) -> str:
    """One line that Discord shows as it is written."""
    return _fitted(text, limit, lambda line: _MARKUP.sub(r"\\\g<0>", line))


def _code(text: str, limit: int) -> str:
    """Text for a code block, where a backtick cannot be escaped."""
    return _fitted(text, limit, lambda line: line.replace("`", "'"))


def _fitted(text: str, limit: int, escape: Callable[[str], str]) -> str:
    """Cuts before escaping and measures after, so that no cut splits an escape."""
    line = " ".join(text.split())
    while (excess := utf16_length(escaped := escape(line)) - limit) > 0:
        line = line[: len(line) - 1 - max(1, excess // 2)] + "…"
    return escaped
