"""The ledger's tables. A change here needs a migration."""

import datetime as dt
from typing import Any, ClassVar

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Enum,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    MetaData,
    Text,
    TypeDecorator,
    type_coerce,
)
from sqlalchemy.orm import (
    DeclarativeBase,
    Mapped,
    attribute_keyed_dict,
    mapped_column,
    relationship,
)

from onetake.model.facts import Facts
from onetake.model.metadata import Metadata
from onetake.model.post import FollowUp, PostState, Route
from onetake.model.publishing import Receipt, RecentPost, Ticket
from onetake.model.run import RunState
from onetake.model.script import Script
from onetake.model.tokens import Tokens
from onetake.model.verdict import Verdict
from onetake.model.video import Video
from onetake.model.watching import Existing


class Moment(TypeDecorator[dt.datetime]):
    """Stored as UTC, since SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: dt.datetime | None, dialect: Dialect) -> Any:
        return value and value.astimezone(dt.UTC).replace(tzinfo=None)

    def process_result_value(self, value: Any, dialect: Dialect) -> dt.datetime | None:
        return value.replace(tzinfo=dt.UTC) if value else None


class Document(TypeDecorator[Any]):
    """A value from the model, stored as JSON."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._adapter: TypeAdapter[Any] = TypeAdapter(shape)

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.dump_python(value, mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_python(value)


def _states(states: type[RunState | PostState]) -> Enum:
    return Enum(
        states, native_enum=False, length=20, values_callable=lambda each: [*map(str, each)]
    )


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(referred_table_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        dt.datetime: Moment,
        RunState: _states(RunState),
        PostState: _states(PostState),
        **{
            shape: Document(shape)
            for shape in (Facts, Metadata, Receipt, RecentPost, Route, Script, Verdict, Video)
        },
    }


class RunRow(Base):
    __tablename__ = "runs"
    __table_args__ = (Index(None, "pipeline", "date"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    pipeline: Mapped[str | None]
    date: Mapped[dt.date | None] = mapped_column(index=True)
    state: Mapped[RunState] = mapped_column(index=True)
    reason: Mapped[str | None]
    bad_input: Mapped[bool] = mapped_column(default=False)
    fired_late: Mapped[bool] = mapped_column(default=False)
    """It is skipped because its Schedule's firing came too late."""
    facts: Mapped[Facts | None] = mapped_column(deferred=True)
    facts_key: Mapped[str | None]
    granted_after: Mapped[int] = mapped_column(default=0)
    allowed_attempts: Mapped[int | None]
    free_attempts: Mapped[int] = mapped_column(default=0)
    resumed: Mapped[bool] = mapped_column(default=False)
    video: Mapped[Video | None]
    details: Mapped[Metadata | None]
    route: Mapped[Route | None]
    approve_by: Mapped[dt.datetime | None]
    narration: Mapped[str | None] = mapped_column(index=True)
    material: Mapped[str | None] = mapped_column(index=True)
    """Digests of what the video says, and of what its writer was given."""
    repeats: Mapped[str | None]
    """Another pipeline's run that had already told an account the same."""
    created_at: Mapped[dt.datetime]
    updated_at: Mapped[dt.datetime] = mapped_column(index=True)

    attempts: Mapped[list["AttemptRow"]] = relationship(order_by="AttemptRow.number")
    posts: Mapped[dict[str, "PostRow"]] = relationship(
        collection_class=attribute_keyed_dict("destination"),
        back_populates="run",
        order_by="PostRow.destination",
    )


class AttemptRow(Base):
    __tablename__ = "attempts"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    script: Mapped[Script]
    video: Mapped[Video | None]
    verdict: Mapped[Verdict]
    edited: Mapped[bool] = mapped_column(default=False)
    outcome: Mapped[str | None]


class PostRow(Base):
    __tablename__ = "posts"
    __table_args__ = (Index(None, "destination", "state"), Index(None, "destination", "sha256"))

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    destination: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str]
    announcement: Mapped[bool]
    always_public: Mapped[bool]
    state: Mapped[PostState]
    reason: Mapped[str | None]
    until: Mapped[dt.datetime | None]
    due: Mapped[bool] = mapped_column(default=False, index=True)
    cancel_requested: Mapped[bool] = mapped_column(default=False)
    expires_at: Mapped[dt.datetime | None]
    updated_at: Mapped[dt.datetime]

    ticket: Mapped[Ticket | None] = mapped_column(JSON(none_as_null=True))
    receipt: Mapped[Receipt | None]
    follow_ups: Mapped[dict[str, FollowUp]] = mapped_column(
        Document(dict[str, FollowUp]), default=dict
    )

    admitted_at: Mapped[dt.datetime | None]
    """Set while it is past the gate, where it holds a place under the caps."""
    backlog_seen_at: Mapped[dt.datetime | None]
    """When it joined the backlog, while it is there."""
    backlog_order: Mapped[float]
    spaced: Mapped[bool] = mapped_column(default=False)
    """It came with many other files, so it joins the backlog even if nothing stops it."""
    watched: Mapped[bool] = mapped_column(default=False)
    """Only watched folders asked for it, so it follows their `publish`."""
    looked_enough: Mapped[bool] = mapped_column(default=False)
    """Its workflow has stopped looking for it on the platform."""
    resumable: Mapped[bool] = mapped_column(default=False)
    """A look since the last claim has shown that the same upload can safely be continued."""
    overruled: Mapped[bool] = mapped_column(default=False)
    """A person says that the unknown post which held this one is another video."""
    by_hand: Mapped[bool] = mapped_column(default=False)
    """Its receipt is a person's word, which they can take back."""

    run: Mapped[RunRow] = relationship(back_populates="posts")
    sends: Mapped[list["SendRow"]] = relationship(order_by="SendRow.id", lazy="selectin")

    @property
    def withheld(self) -> bool:
        """The video is private, and the destination cannot keep it so."""
        return self.always_public and self.run.details is not None and self.run.details.restricted

    @property
    def open_sends(self) -> list["SendRow"]:
        return [send for send in self.sends if send.outcome is None]

    @property
    def last_send(self) -> int | None:
        return self.sends[-1].id if self.sends else None

    @property
    def in_doubt_since(self) -> dt.datetime | None:
        return min((send.claimed_at for send in self.open_sends), default=None)


REMOTE_ID = type_coerce(PostRow.receipt, JSON)["remote_id"].as_string()
"""A post's ID on its platform, for queries."""


class SendRow(Base):
    """A claim: the right to make the irreversible request once."""

    __tablename__ = "sends"
    __table_args__ = (
        ForeignKeyConstraint(["run_id", "destination"], ["posts.run_id", "posts.destination"]),
        Index(None, "run_id", "destination"),
        Index(None, "destination", "claimed_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str]
    destination: Mapped[str]
    claimed_at: Mapped[dt.datetime]
    quiet_at: Mapped[dt.datetime]
    """Until then the request may still be under way."""
    outcome: Mapped[str | None]
    """`posted`, `no effect`, `dismissed` by a person, or None while unknown."""
    place: Mapped[str | None]
    """Where the ledger was. A copy holds the claims of its original."""


class DestinationRow(Base):
    __tablename__ = "destinations"

    name: Mapped[str] = mapped_column(primary_key=True)
    paused: Mapped[bool] = mapped_column(default=False)
    closed_until: Mapped[dt.datetime | None]
    closed_reason: Mapped[str | None]
    needs_person: Mapped[bool] = mapped_column(default=False)
    last_turn_at: Mapped[dt.datetime | None]

    account: Mapped[str | None]
    """Whose keys it has, once its platform has said."""
    place: Mapped[str | None]
    """Where the ledger was when the account last listed its posts."""
    heard_at: Mapped[dt.datetime | None]
    asked_at: Mapped[dt.datetime | None]
    asking_until: Mapped[dt.datetime | None]
    """Other destinations' posts wait for its answer until then."""


class UnknownPostRow(Base):
    """A post that an account listed, and that this ledger did not know then."""

    __tablename__ = "unknown_posts"

    account: Mapped[str] = mapped_column(primary_key=True)
    remote_id: Mapped[str] = mapped_column(primary_key=True)
    post: Mapped[RecentPost]
    marker: Mapped[str | None] = mapped_column(index=True)
    gist: Mapped[str | None] = mapped_column(index=True)
    """A digest of its text, which is not kept."""
    reported: Mapped[bool] = mapped_column(default=False)
    """Publishing was paused since it was listed, so it pauses nothing again."""
    holds: Mapped[str | None]
    """The run whose post it last held."""


class GrantRow(Base):
    """An account's consent to an app, with the tokens that came of it."""

    __tablename__ = "grants"

    id: Mapped[int] = mapped_column(primary_key=True)
    app: Mapped[str]
    account: Mapped[str | None]
    destinations: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    tokens: Mapped[Tokens | None] = mapped_column(Document(Tokens))
    """Left out of backups."""
    locked_until: Mapped[dt.datetime | None]
    """Someone is refreshing the tokens."""


class EventRow(Base):
    __tablename__ = "events"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[dt.datetime]
    kind: Mapped[str]
    run_id: Mapped[str | None] = mapped_column(index=True)
    destination: Mapped[str | None]
    text: Mapped[str]
    relayed: Mapped[bool] = mapped_column(default=False, index=True)


class AlertRow(Base):
    __tablename__ = "alerts"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    run_id: Mapped[str | None] = mapped_column(index=True)
    destination: Mapped[str | None]
    text: Mapped[str]
    remedy: Mapped[str]
    raised_at: Mapped[dt.datetime]
    dispatched: Mapped[bool] = mapped_column(default=False, index=True)
    delivered_at: Mapped[dt.datetime | None]
    delivery_error: Mapped[str | None]
    resolved_at: Mapped[dt.datetime | None] = mapped_column(index=True)
    dismissed: Mapped[bool] = mapped_column(default=False)
    """A person has hidden it for as long as its incident lasts."""


class WakeupRow(Base):
    """A run whose workflows must read the ledger again."""

    __tablename__ = "wakeups"
    # Without this SQLite reuses IDs, and a slow dispatcher could clear a newer wake-up.
    __table_args__ = {"sqlite_autoincrement": True}

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str]


class RestartRow(Base):
    """Left by a migration or a restore: Temporal's workflows must start again from the ledger."""

    __tablename__ = "restarts"

    revision: Mapped[str] = mapped_column(primary_key=True)


class UsageRow(Base):
    __tablename__ = "usage"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[dt.datetime] = mapped_column(index=True)
    run_id: Mapped[str | None] = mapped_column(index=True)
    model: Mapped[str]
    purpose: Mapped[str]
    input_tokens: Mapped[int]
    output_tokens: Mapped[int]
    cache_write_tokens: Mapped[int]
    cache_read_tokens: Mapped[int]
    dollars: Mapped[float]


class ResultRow(Base):
    """A post's latest audience figures. None is a figure that the platform has not given."""

    __tablename__ = "results"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    destination: Mapped[str] = mapped_column(primary_key=True)
    collected_at: Mapped[dt.datetime]
    views: Mapped[int | None] = mapped_column(BigInteger)
    likes: Mapped[int | None] = mapped_column(BigInteger)
    percent_watched: Mapped[float | None]


class WorkerRow(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    identity: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[dt.datetime]


class FolderRow(Base):
    """A place where a watched folder has been seen."""

    __tablename__ = "folders"

    name: Mapped[str] = mapped_column(primary_key=True)
    location: Mapped[str] = mapped_column(primary_key=True)


class ExistingRow(Base):
    """A video that a watched folder held when it was first seen."""

    __tablename__ = "existing_files"

    folder: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)
    modified: Mapped[int] = mapped_column(BigInteger)
    sha256: Mapped[str | None] = mapped_column(index=True)
    """Of the first file with its picture and sound. None until it has been read."""
    fate: Mapped[Existing] = mapped_column(Text)


class WatchedFileRow(Base):
    """What was last made of a name in a watched folder, so that it is not read at every start."""

    __tablename__ = "watched_files"

    folder: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    signature: Mapped[str]
    run_id: Mapped[str | None] = mapped_column(ForeignKey("runs.id"), index=True)
    sha256: Mapped[str | None]
    size: Mapped[int | None] = mapped_column(BigInteger)
    """Both of the bytes that became that run."""
    problem: Mapped[str | None]
    holds: Mapped[bool] = mapped_column(default=False)
    """The problem keeps back the run's posts that have not gone out."""
    passed_over: Mapped[bool] = mapped_column(default=False)
    """It is one of the folder's existing videos, and was not to be published."""


class HandledRow(Base):
    """A video that a watched folder has queued, and never queues again."""

    __tablename__ = "handled"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id"))
    sidecar: Mapped[str | None]
    """The hash of the sidecar that the run follows."""


class FingerprintRow(Base):
    """What a file's bytes hold."""

    __tablename__ = "fingerprints"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str | None] = mapped_column(index=True)
    seconds: Mapped[float | None]
    first: Mapped[str]
    """The hash of the first file with the same digest. It names the run."""


class ConversionRow(Base):
    """A vertical copy. Converting twice gives other bytes, so the original is its identity."""

    __tablename__ = "conversions"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    original: Mapped[str]


class PartRow(Base):
    """A run's place in a series."""

    __tablename__ = "parts"

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id"), index=True)
    folder: Mapped[str | None]
    """None for a file given on the command line."""
    series: Mapped[str] = mapped_column(index=True)
    """Tells apart two series of one name."""
    name: Mapped[str] = mapped_column(index=True)
    subtitle: Mapped[str]
    number: Mapped[int]
    total: Mapped[int | None]
    arrived_at: Mapped[dt.datetime]
    late: Mapped[bool]
    """A later part had already finished."""
    waits_on: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    """The destinations where it keeps its turn."""
    patience: Mapped[float]
    """Seconds that it waits for an earlier part which is missing or stuck."""

    run: Mapped[RunRow] = relationship()
