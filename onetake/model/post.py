"""One video's way to one destination."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

from onetake.model.metadata import Limits
from onetake.model.names import PostRef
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
    claimed_at: datetime | None = None
    """Set once a request that must not repeat may have left. From then on it is only looked for."""

    @property
    def unconfirmed(self) -> bool:
        return self.state == "failed" and self.claimed_at is not None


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
    cancel_requested: bool = False
    """It was cancelled while a send was in doubt."""
    by_hand: bool = False
    """Its receipt is a person's word, which they can take back."""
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
    watched: bool = False
    """A watched folder asks for it, and no person has."""
    limits: Limits = Limits(
        title_characters=100, description_bytes=5000, tag_characters=500, forbidden="<>"
    )
    """The default is for routes stored by 0.1.0, which held every destination to these."""


class Origin(Value):
    """What tells a pipeline that was renamed from one that was deleted."""

    source: str
    """A digest of its source's settings."""
    beside: tuple[str, ...]
    """The pipelines that there were then. None of them is its new name."""


class Route(Value):
    targets: tuple[Target, ...]
    expire_after: timedelta | None = None
    origin: Origin | None = None

    @property
    def limits(self) -> Limits:
        return Limits.strictest(target.limits for target in self.targets)


class Stage(StrEnum):
    """How far a post has come, by the ledger's record."""

    UNSENT = "unsent"
    """Nothing is on the platform, or a look has shown that the same upload can be continued."""
    IN_DOUBT = "in doubt"
    UPLOADED = "uploaded"
    """Stored on the platform, and not yet visible."""
    SIDE_STEPS = "side steps"
    CANCELLED_LATE = "cancelled late"
    """Cancelled after a request had left, which may still take effect."""
    DONE = "done"


Wait = timedelta | Literal["until woken"]


class PostStatus(Value):
    state: PostState
    reason: str | None = None
    until: datetime | None = None
    url: str | None = None
    sleeps_until: datetime | None = None
    """Set by the post's workflow while it waits. The year 9999 means until it is woken."""


class Turn(Value):
    """Whether a post may go on now."""

    status: PostStatus
    stage: Stage
    wait: Wait | None = None
    """None if it may. Otherwise, how long to wait before asking again."""
    side_step: str = ""
    in_doubt: bool = False

    def allows(self, stage: Stage) -> bool:
        return self.stage is stage and self.wait is None


class Outcome(Value):
    """How a step on the platform ended."""

    kind: Literal[
        # Sending and releasing
        "posted", "released", "processing", "embargoed", "deferred", "needs person", "refused",
        "not sent", "unknown",
        # Looking
        "not seen", "resumable", "absent", "no answer",
        # The ledger no longer allowed the step
        "superseded",
    ]  # fmt: skip
    reason: str = ""
    until: datetime | None = None
    receipt: Receipt | None = None
    follow_ups: tuple[str, ...] = ()
    wait: timedelta = timedelta(0)
    """How long the platform asked for, while it processes the video."""
    command: Literal["auth", "resume"] | None = None
    """Where a person is needed, the `onetake` command that reopens the destination."""
    advice: str = ""
    """The part of `reason` that tells that person what to do."""
    send_id: int | None = None
    """The claim that it is about, if any."""
    unrecorded: bool = False
    """The ledger was unavailable, so the workflow must record this."""


class PublishMemory(BaseModel):
    """What a Publish workflow carries over when it continues as new. Losing it does no harm."""

    looking_since: datetime | None = None
    processing: timedelta = timedelta(0)
    """How long the platform has kept the post waiting."""
    outages: int = 0
    report_end: bool = False


class PublishInput(PostRef):
    memory: PublishMemory = PublishMemory()


class Superseded(Exception):
    """The ledger no longer allows this step: the run was cancelled, say, or another did it."""
