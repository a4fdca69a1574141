"""What Claude costs."""

from typing import Protocol

from onetake.model.value import Value


class Usage(Value):
    model: str
    purpose: str
    """`script`, or a reviewer's name."""
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    dollars: float


class Meter(Protocol):
    def check(self) -> None:
        """Called before each request. Raises PermanentError once the day's limit is spent."""

    def record(self, usage: Usage) -> None:
        """Called for each reply, usable or not."""
