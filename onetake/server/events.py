"""Relays the ledger's events to NATS JetStream: in order and at least once. Posts never wait."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import Any

from nats.aio.client import Client
from nats.errors import Error as NatsError
from nats.js import JetStreamContext
from nats.js.errors import NotFoundError, ServiceUnavailableError

from onetake.config.events import EventsSection
from onetake.ledger import Ledger
from onetake.ledger.outbox import OutgoingEvent
from onetake.model.errors import TransientError
from onetake.model.journal import Event

_LEGACY_PIPELINE = "app.youtube.pipeline"
_LEGACY_UPLOAD = "app.youtube.upload.complete"
_TIMEOUT_SECONDS = 3
_KEPT_FOR = timedelta(days=90)
_REPEATS_DROPPED_FOR = timedelta(days=7)
_ALERT_AFTER = timedelta(minutes=10)
_LONGEST_TEXT = 10_000


def subjects(outgoing: OutgoingEvent) -> Iterator[str]:
    event, run = outgoing.event, outgoing.run
    yield f"onetake.{event.kind}"
    if run is None:
        return
    if event.kind == "post.published" and event.destination:
        post = run.posts[event.destination]
        # A published post with a reason was not uploaded: another run had sent the same bytes.
        if not post.announcement and not post.reason:
            yield _LEGACY_UPLOAD
    elif run.pipeline and event.kind == "run.rejected":
        yield f"{_LEGACY_PIPELINE}.rejected"
    elif run.pipeline and event.kind == "run.failed":
        yield f"{_LEGACY_PIPELINE}.{run.pipeline}_failed"
    elif run.pipeline and outgoing.first_success:
        yield f"{_LEGACY_PIPELINE}.{run.pipeline}_uploaded"


def payload(outgoing: OutgoingEvent, platforms: Mapping[str, str]) -> dict[str, Any]:
    event, run = outgoing.event, outgoing.run
    body: dict[str, Any] = {
        "event_id": _unique_id(event),
        "event": event.kind,
        "at": event.at.isoformat(),
        "type": (run.pipeline or "file") if run else None,
        "run_id": event.run_id,
        "destination": event.destination,
        "platform": platforms.get(event.destination or ""),
        "text": event.text[:_LONGEST_TEXT],
    }
    if run:
        post = run.posts.get(event.destination or "")
        body |= run.model_dump(mode="json")
        body |= {"remote_id": post and post.remote_id, "url": post and post.url}
    return body


def _unique_id(event: Event) -> str:
    # A restored or new ledger uses a row's number again, but not in the same microsecond.
    return f"{event.at:%Y%m%dT%H%M%S.%f}-{event.id}"


class Relay:
    def __init__(
        self,
        ledger: Ledger,
        section: EventsSection,
        *,
        pipelines: Collection[str],
        platforms: Mapping[str, str],
        lease: timedelta,
    ) -> None:
        """`platforms` gives each destination's kind."""
        self._clock, self._outbox = ledger.now, ledger.outbox
        self._outage = ledger.service_alert("events")
        self._section = section
        self._subjects = _usual_subjects(pipelines)
        self._platforms = platforms
        self._lease = lease
        self._id = uuid.uuid4().hex
        self._stream_made = False

    async def flush(self) -> None:
        """Raises TransientError, and leaves the rest for the next call, if NATS cannot take it."""
        waiting_since = await asyncio.to_thread(self._outbox.waiting_since)
        if self._stream_made and not waiting_since:
            return
        try:
            # Connect for each burst, since events are hours apart.
            async with _open(self._section) as stream:
                await stream.ensure_subjects(self._subjects)
                self._stream_made = True
                while await self._send_batch(stream):
                    pass
        except Exception as error:
            # No error here may stop the workers that share this process.
            expected = isinstance(error, TransientError)
            cause = str(error) if expected else f"The relay failed with {type(error).__name__}."
            if waiting_since and self._clock() - waiting_since > _ALERT_AFTER:
                text = f"Events wait in the ledger, and publishing goes on. {cause}"
                await asyncio.to_thread(self._outage.open, text, "onetake doctor")
            raise TransientError(cause) from None
        await asyncio.to_thread(self._outage.close)

    async def _send_batch(self, stream: "_Stream") -> bool:
        sent = []
        try:
            for outgoing in await asyncio.to_thread(self._outbox.take, self._id, self._lease):
                body = json.dumps(payload(outgoing, self._platforms)).encode()
                for subject in subjects(outgoing):
                    await stream.publish(subject, body, f"{_unique_id(outgoing.event)}:{subject}")
                sent.append(outgoing.event.id)
        finally:
            await asyncio.to_thread(self._outbox.settle, self._id, sent)
        return bool(sent)


async def check_events(section: EventsSection, pipelines: Collection[str]) -> str:
    """For `onetake doctor`. Creates and publishes nothing."""
    async with _open(section) as stream:
        owners = {await stream.owner(subject) for subject in _usual_subjects(pipelines)}
    names = {name or f"{section.stream} (made on first use)" for name in owners}
    return f"JetStream answers; events go to {', '.join(sorted(names))}"


def _usual_subjects(pipelines: Collection[str]) -> list[str]:
    # No wildcard under app.youtube: it would also capture other programs' requests.
    endings = [f"{name}_{end}" for name in pipelines for end in ("uploaded", "failed")]
    legacy = (f"{_LEGACY_PIPELINE}.{ending}" for ending in ("rejected", *endings))
    return ["onetake.>", _LEGACY_UPLOAD, *legacy]


class _Stream:
    def __init__(self, jetstream: JetStreamContext, name: str) -> None:
        self._jetstream = jetstream
        self._name = name
        self._covered: set[str] = set()

    async def publish(self, subject: str, body: bytes, message_id: str) -> None:
        # With no stream the publish fails, yet plain subscribers would get it at every retry.
        await self.ensure_subjects([subject])
        await self._jetstream.publish(subject, body, headers={"Nats-Msg-Id": message_id})

    async def owner(self, subject: str) -> str | None:
        with suppress(NotFoundError):
            return await self._jetstream.find_stream_name_by_subject(subject)
        return None

    async def ensure_subjects(self, wanted: Collection[str]) -> None:
        """Add to our stream the subjects that no stream has. Other streams are not changed."""
        unknown = [subject for subject in wanted if subject not in self._covered]
        if missing := [subject for subject in unknown if not await self.owner(subject)]:
            try:
                settings = (await self._jetstream.stream_info(self._name)).config
            except NotFoundError:
                await self._jetstream.add_stream(
                    name=self._name,
                    subjects=missing,
                    max_age=_KEPT_FOR.total_seconds(),
                    duplicate_window=_REPEATS_DROPPED_FOR.total_seconds(),
                )
            else:
                grown = sorted({*(settings.subjects or ()), *missing})
                await self._jetstream.update_stream(settings, subjects=grown)
        self._covered.update(unknown)


@asynccontextmanager
async def _open(section: EventsSection) -> AsyncIterator[_Stream]:
    async def quietly(_: Exception) -> None:
        """The default callback would log a traceback for each error that is also raised."""

    client = Client()
    try:
        await client.connect(
            section.nats_url.get_secret_value(),
            name="onetake",
            allow_reconnect=False,
            # The fewest that it allows. By default a first connection is tried for two minutes.
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            connect_timeout=_TIMEOUT_SECONDS,
            error_cb=quietly,
        )
        yield _Stream(client.jetstream(timeout=_TIMEOUT_SECONDS), section.stream)
    except ServiceUnavailableError as error:
        cause = error.description or "Start it with -js"
        raise TransientError(f"NATS answers, but JetStream does not. {cause}.") from None
    except (NatsError, OSError) as error:
        cause = str(error) or "no answer in time"
        raise TransientError(
            f"NATS cannot be used ({cause}). Start it, or check events.nats_url."
        ) from None
    finally:
        with suppress(NatsError, OSError):
            await client.close()
