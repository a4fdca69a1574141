"""What to say for each written word."""

from collections.abc import Sequence


def spoken_forms(words: Sequence[str], language: str) -> list[str]:
    return [word.replace("[", "").replace("]", "") for word in words]
