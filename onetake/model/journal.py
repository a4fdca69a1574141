"""Events and alerts."""

from datetime import datetime

from onetake.model.value import Value


class Event(Value):
    id: int
    at: datetime
    kind: str
    """A subject and a verb, such as `run.<state>`, `post.claimed` or `attempt.passed`."""
    run_id: str | None
    destination: str | None
    text: str


class Alert(Value):
    """It stays open until its cause ends."""

    id: int
    kind: str
    run_id: str | None
    destination: str | None
    text: str
    remedy: str
    raised_at: datetime
    delivered_at: datetime | None
    delivery_error: str | None
    resolved_at: datetime | None
