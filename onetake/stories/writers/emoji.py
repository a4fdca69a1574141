"""Emoji are not spoken, and most systems have no font that the studio can draw them with."""

import regex

_EMOJI = regex.compile(r"(?=\p{Emoji_Presentation}|\p{Emoji}\uFE0F)\X")


def without_emoji(text: str) -> str:
    if not _EMOJI.search(text):
        return text
    return regex.sub(r" +(?=[ .,;:!?]|$)", "", _EMOJI.sub(" ", text)).strip()
