"""Output: results on standard output, everything else on standard error."""

import json
import re
from enum import IntEnum

from rich.console import Console
from rich.text import Text


class Exit(IntEnum):
    PUBLISHED = 0
    UNPUBLISHED = 1
    BAD_INPUT = 2
    WAITING = 3


# No markup and no wrapping: text from outside stays text, and a path stays on one line.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def text(content: object, style: str = "") -> Text:
    """Without control characters, with which a title could drive the terminal."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(content)), style)


def say(content: object, style: str = "") -> None:
    out.print(text(content, style))


def note(content: object) -> None:
    err.print(text(content, "dim"))


def complain(content: str) -> None:
    err.print(text("error: ", "bold red") + text(content))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
