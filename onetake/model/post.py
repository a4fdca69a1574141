"""One video's way to one destination."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from pydantic import Field

from onetake.model.metadata import Limits
from onetake.model.publishing import Receipt, Ticket
from onetake.model.value import Value


class PostState(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    DEFERRED = "deferred"
    HELD = "held"
    PUBLISHED = "published"
    FAILED = "failed"
    EXPIRED = "expired"
    CANCELLED = "cancelled"

    @property
    def abandoned(self) -> bool:
        """It ended unpublished, and only a person reopens it."""
        return self in (PostState.FAILED, PostState.EXPIRED, PostState.CANCELLED)

    @property
    def ended(self) -> bool:
        return self is PostState.PUBLISHED or self.abandoned


class FollowUp(Value):
    state: Literal["pending", "done", "failed"] = "pending"
    reason: str | None = None
    until: datetime | None = None


class Post(Value):
    run_id: str
    destination: str
    announcement: bool
    state: PostState
    reason: str | None
    until: datetime | None
    due: bool
    """Whether its workflow has anything left to do."""
    receipt: Receipt | None
    follow_ups: dict[str, FollowUp]
    in_doubt_since: datetime | None
    """When the oldest send of unknown outcome was claimed."""
    last_send: int | None
    resumable: bool
    """A look has shown that the same upload can safely be continued."""
    ticket: Ticket | None = Field(repr=False, exclude=True)
    updated_at: datetime

    @property
    def live(self) -> bool:
        published = self.state is PostState.PUBLISHED and not self.announcement
        return published and self.receipt is not None and self.receipt.public

    @property
    def link(self) -> str | None:
        """Where the public can watch it."""
        url = self.receipt.url if self.live and self.receipt else None
        return url if url and url.startswith(("https://", "http://")) else None


class Target(Value):
    """A destination that a video is meant for."""

    name: str
    announces: bool = False
    always_public: bool = False
    limits: Limits = Limits(
        title_characters=100, description_bytes=5000, tag_characters=500, forbidden="<>"
    )
    """The default is for routes stored by 0.1.0, which held every destination to these."""


class Route(Value):
    targets: tuple[Target, ...]
    expire_after: timedelta | None = None

    @property
    def limits(self) -> Limits:
        return Limits.strictest(target.limits for target in self.targets)


class Action(StrEnum):
    WAIT = "wait"
    SEND = "send"
    LOOK = "look"
    RELEASE = "release"
    FOLLOW_UP = "follow up"
    FINISH = "finish"


class Step(Value):
    """What the ledger says a post needs next."""

    action: Action
    state: PostState
    reason: str | None = None
    wait: timedelta = timedelta(0)
    follow_up: str = ""


class Outcome(Value):
    """How a step on the platform ended."""

    kind: Literal["posted", "refused", "try later", "needs person", "not sent", "unknown"]
    send_id: int | None = None
    """The claim under which it happened, if any."""
    receipt: Receipt | None = None
    follow_ups: tuple[str, ...] = ()
    reason: str = ""
    until: datetime | None = None


class Superseded(Exception):
    """The ledger has moved on, so this attempt stops and its workflow asks what is next."""
