"""The last guard against a secret in a log, an error or Temporal history."""

import logging
import re
from collections.abc import Iterable

_HIDDEN = "[hidden]"
_SHORTEST_SECRET = 6
_PATTERNS = (
    r"(?<=://)[^/\s:@]+:[^/\s@]+(?=@)",  # user:password@
    r"(?<=upload_id=)[^\s&'\"]+",
    r"(?<=/webhooks/)\d+/[\w-]+",
    r"(?<=Bearer )[\w./~+=-]+",
)


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        known = sorted((each for each in secrets if len(each) >= _SHORTEST_SECRET), key=len)
        self._pattern = re.compile("|".join((*map(re.escape, reversed(known)), *_PATTERNS)))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(_HIDDEN, text)


class RedactingFormatter(logging.Formatter):
    def __init__(self, redact: Redactor) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))
