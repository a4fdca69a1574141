"""Hides secrets in text that is bound for a log, an error or Temporal history."""

import logging
import re
from collections.abc import Iterable

_HIDDEN = "[hidden]"
_SHORTEST_SECRET = 6
_PATTERNS = (
    r"(?<=://)[^/\s:@]+:[^/\s@]+(?=@)",  # user:password@
    r"(?<=Bearer )[\w./~+=-]+",
)


class Redactor:
    def __init__(self, secrets: Iterable[str], patterns: Iterable[str] = ()) -> None:
        self._patterns = (*patterns, *_PATTERNS)
        self._secrets: set[str] = set()
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        self._secrets.update(each for each in secrets if len(each) >= _SHORTEST_SECRET)
        # Longest first, so that a secret which contains another is hidden whole.
        known = sorted(self._secrets, key=len, reverse=True)
        self._pattern = re.compile("|".join((*map(re.escape, known), *self._patterns)))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(_HIDDEN, text)


class RedactingFormatter(logging.Formatter):
    def __init__(self, redact: Redactor) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))
