"""The contract between the claim protocol and a platform's adapter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from enum import Enum
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

from onetake.model.errors import OnetakeError
from onetake.model.metadata import Metadata
from onetake.model.value import Value

Ticket = dict[str, Any]
"""An adapter's notes on an upload, as JSON. Kept in the ledger alone, so it may hold secrets."""


class Payload(Value):
    """One video on its way to one destination."""

    run_id: str
    marker: str
    """Short ASCII derived from the run's ID alone, so it survives the loss of the ledger."""
    video: Path
    """A private copy that matches `sha256` and does not change."""
    sha256: str
    metadata: Metadata
    thumbnail: Path | None = None
    captions: Path | None = None
    captions_language: str = ""
    links: dict[str, str] = {}
    """For an announcement: where the video is live, by destination."""


class Receipt(Value):
    remote_id: str
    url: str | None = None
    public: bool = True
    """Whether anyone can see it, once any embargo has passed. Only such posts are announced."""
    earlier: bool = False
    """It was there before this post's turn. It is neither changed nor announced."""
    needs_proof: bool = False
    """It is released only if the platform shows that it never was. Else it counts as hidden."""


class RecentPost(Value):
    """A post that an account lists. It may be anyone's work."""

    remote_id: str
    url: str | None = None
    posted_at: datetime | None = None
    text: str = ""
    """To compare with `Publisher.wording`. Links, HTML escapes and spacing are ignored."""
    marker: str | None = None
    """The `Payload.marker` that it carries, if any."""
    label: str | None = None
    """What the ticket that made it holds under "label", if it is listed before `commit`."""
    digest: str | None = None
    """The start of its file's SHA-256, if it carries that, is whole, and can be seen."""


class Sighting(Enum):
    RESUMABLE = "resumable"
    """The platform itself ensures that `commit` with this ticket makes at most one post in all."""
    NOT_SEEN = "not seen"
    """The post was not found, but it may still appear."""
    ABSENT = "absent"
    """The platform says that this ticket made no post, and that it never can."""


class Refused(OnetakeError):
    """The call had no effect, and repeating it will not help. The post fails."""


class TryLater(OnetakeError):
    """The call had no effect: a quota or rate limit. The destination closes until then."""

    def __init__(self, message: str, *, until: datetime) -> None:
        super().__init__(message)
        self.until = until


class NeedsPerson(OnetakeError):
    """The call had no effect: a dead token or a billing stop. The destination closes.

    `advice` says what to do, with the command if there is one. See `name_destination`. It is
    fixed text, whereas `cause` may quote the platform.
    """

    command: ClassVar[Literal["auth", "resume"]] = "resume"
    """The `onetake` command that reopens the destination."""

    def __init__(self, advice: str, *, cause: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.advice = advice


class NeedsSignIn(NeedsPerson):
    """The owner must give consent again."""

    command = "auth"

    def __init__(self, cause: str) -> None:
        super().__init__("Run `onetake auth {destination}`.", cause=cause)


class NotYet(OnetakeError):
    """The platform is still at work on this post. Only this post waits."""

    def __init__(self, message: str, *, wait: timedelta) -> None:
        super().__init__(message)
        self.wait = wait


class OutcomeUnknown(OnetakeError):
    """The call may have taken effect."""


def name_destination(message: str, destination: str) -> str:
    """An adapter does not know its destination's name, so its errors say `{destination}`."""
    return message.replace("{destination}", destination)


class Publisher(ABC):
    """A platform's steps. An adapter never retries, sleeps or keeps state about a post.

    Any step may run beside an older attempt at the same step, on another host. Any may raise
    Refused, TryLater, NeedsPerson or TransientError, and each of those promises that the call made
    no post. Anything else out of `commit` counts as OutcomeUnknown; out of the other steps, which
    are repeatable, it is retried.

    The defaults suit a platform where a post is visible and complete as soon as it is made.
    """

    must_list: ClassVar[bool] = False
    """Nothing is ever sent unless `recent_posts` answers. Otherwise only a new ledger insists."""

    can_delete: ClassVar[bool] = False
    """It has `delete`. Otherwise a test post stops before `commit`."""

    def account(self) -> str | None:
        """A lasting ID of the account, such as `x:123`. No secret. None if it cannot be told."""
        return None

    def recent_posts(self, since: datetime) -> Sequence[RecentPost]:
        """The account's posts since then, hidden ones too, up to a few hundred. Changes nothing."""
        return ()

    def wording(self, payload: Payload) -> str:
        """The text that this post would have. Offline."""
        return ""

    def check(self, payload: Payload) -> None:  # noqa: B027
        """Raise Refused, naming the field, if the platform could never take this. Offline."""

    @abstractmethod
    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket | Receipt:
        """Do all that can be done without making a post, continuing from `ticket`.

        `keep` stores a ticket by compare-and-set, and raises if this attempt must stop; let that
        through. Call it before using a new upload, and between chunks. Returns the ticket for
        `commit`, or a receipt if the platform already has the post. May raise NotYet.
        """

    @abstractmethod
    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        """Make the one irreversible request. Called only under a claim."""

    def look_up(self, payload: Payload, ticket: Ticket, since: datetime) -> Receipt | Sighting:
        """Find out what became of a `commit` that began at `since`. Changes nothing."""
        return Sighting.NOT_SEEN

    @abstractmethod
    def identify(self, remote_id: str) -> Receipt:
        """The receipt for an ID that a person gave. Offline. Raises InputError if malformed."""

    def confirm(self, receipt: Receipt, ticket: Ticket | None) -> Receipt | None:
        """Check what `identify` gave. None if the account has no such post. Changes nothing."""
        return receipt

    def release(
        self, payload: Payload, receipt: Receipt, keep: Callable[[Receipt], None]
    ) -> Receipt:
        """Make a stored post visible and read it back, where that is a step of its own.

        `keep` stores a changed receipt, as `prepare`'s stores a ticket. May raise NotYet.
        """
        return receipt

    def is_released(self, payload: Payload, receipt: Receipt) -> bool:
        """Whether a `release` has taken effect. Changes nothing."""
        return True

    def follow_ups(self, payload: Payload) -> Sequence[str]:
        """Names of the side steps that follow this post. Offline."""
        return ()

    def is_followed_up(self, name: str, payload: Payload, receipt: Receipt) -> bool | None:
        """Whether a side step that must not repeat has been done. None if it can be repeated."""
        return None

    def follow_up(self, name: str, payload: Payload, receipt: Receipt) -> None:
        """Do a side step. Its failure never touches the post.

        One that must not repeat is called under a claim, and its errors mean what `commit`'s do.
        """
        raise Refused(f"This destination has no side step {name}.")

    def delete(self, receipt: Receipt) -> None:
        """Remove a test post. One that is gone already is no error."""
        raise Refused("This destination cannot delete a post.")

    def address_of(self, receipt: Receipt) -> str:
        """Where a person finds the post. Never raises."""
        return receipt.url or receipt.remote_id

    @abstractmethod
    def diagnose(self) -> str:
        """Check keys and scopes without posting, and say whose account this is."""


class Alerter(Protocol):
    def alert(self, *, incident: str, text: str, remedy: str, link: str | None) -> None:
        """Tell a person. May be repeated, so the message shows the incident's ID."""
