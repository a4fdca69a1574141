"""YouTube's steps in the claim protocol. The irreversible request is an upload's last chunk."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from onetake.model.errors import InputError, TransientError
from onetake.model.publishing import (
    NeedsSignIn,
    NotYet,
    OutcomeUnknown,
    Payload,
    Publisher,
    Receipt,
    Refused,
    Sighting,
    Ticket,
)
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.errors import MISSING_SCOPE
from onetake.publishing.platforms.youtube.release import release
from onetake.publishing.platforms.youtube.resource import (
    age_of,
    final_privacy,
    is_released,
    language_of,
    poll_wait,
)
from onetake.publishing.platforms.youtube.search import find_matches, new_label
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from onetake.publishing.platforms.youtube.side_steps import side_steps
from onetake.publishing.platforms.youtube.tokens import ANALYTICS, MANAGE, MANAGE_WITH_CAPTIONS
from onetake.publishing.platforms.youtube.upload import (
    Complete,
    Gone,
    Open,
    Refusing,
    Session,
    Upload,
    start_session,
)

_MAX_BYTES = 256 * 1024**3
_PROCESSING_WAIT = timedelta(hours=1)
"""How long to wait for an earlier upload of the same video to finish processing."""


class YouTubePublisher(Publisher):
    def __init__(self, section: YouTubeSection) -> None:
        self._section = section
        self._api = Api(section)

    def check(self, payload: Payload) -> None:
        metadata = payload.metadata
        problems = self._section.limits.violations(
            metadata.title, metadata.description, metadata.tags
        )
        if metadata.localizations and not language_of(metadata, self._section):
            problems.append("localizations need a language for the main title")
        if not 0 < payload.video.stat().st_size <= _MAX_BYTES:
            problems.append("the file is empty or over 256 GiB")
        if problems:
            raise Refused(f"YouTube cannot take this video: {'; '.join(problems)}.")

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket | Receipt:
        file = {"sha256": payload.sha256, "size": payload.video.stat().st_size}
        upload = Upload.model_validate(ticket or {"label": new_label(payload.marker), **file})
        state = Session(self._api, upload).query()
        if isinstance(state, Complete):
            return self._receipt(payload, state.video_id)
        if isinstance(state, Refusing) and not upload.doubted:
            # The refusal may be temporary, and an older attempt may still finish. So ask twice.
            keep(upload.model_copy(update={"doubted": True}).model_dump())
            raise NotYet(str(state.error), wait=self._section.request_timeout)

        if not isinstance(state, Open) or upload.sha256 != payload.sha256:
            if video_id := self._earlier_upload(payload, upload):
                return self._receipt(payload, video_id)
            # Store the label first, to recognise the placeholder if the next reply is lost.
            keep(upload.model_dump())
            url = start_session(self._api, payload, upload.label, payload.video.stat().st_size)
            upload, state = upload.model_copy(update={"url": url, **file}), Open(0)

        ready = upload.model_copy(update={"doubted": False}).model_dump()
        keep(ready)
        match Session(self._api, upload).send_all_but_last(
            payload.video, state, lambda: keep(ready)
        ):
            case Complete(video_id):
                return self._receipt(payload, video_id)
            case Refusing(error):
                raise error
            case Gone():
                raise TransientError("The upload expired. The next try starts another.")
        return ready

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        session = Session(self._api, Upload.model_validate(ticket))
        try:
            state = session.send_all_but_last(payload.video, session.query(), lambda: None)
            if isinstance(state, Open):
                state = session.send_chunk(payload.video, state.stored)
            match state:
                case Complete(video_id):
                    return self._receipt(payload, video_id)
                case Refusing(error):
                    raise error
                case Gone():
                    raise OutcomeUnknown("The upload expired, perhaps after it made a video.")
            raise OutcomeUnknown("YouTube did not confirm the end of the upload.")
        except (TransientError, NotYet) as error:
            raise OutcomeUnknown(str(error)) from None

    def look_up(self, payload: Payload, ticket: Ticket, since: datetime) -> Receipt | Sighting:
        upload = Upload.model_validate(ticket)
        try:
            match Session(self._api, upload).query():
                case Complete(video_id):
                    return self._receipt(payload, video_id)
                case Open():
                    return Sighting.RESUMABLE
        except (TransientError, NotYet):
            pass  # The session did not answer, so search the channel's uploads.
        for found in find_matches(self._api, payload.marker, upload):
            if found.finished:
                return self._receipt(payload, found.video["id"])
        return Sighting.NOT_SEEN

    def identify(self, remote_id: str) -> Receipt:
        address = r"https?://(?:\w+\.)?(?:youtu\.be/|youtube\.com/(?:shorts/|watch\?v=))"
        found = re.fullmatch(rf"(?:{address})?([\w-]{{11}})(?:[?&]\S*)?", remote_id.strip(), re.A)
        if not found:
            raise InputError(
                "That is not a YouTube video. Give its address, or its 11-character ID."
            )
        return Receipt(
            remote_id=found[1], url=_watch_url(found[1]), public=self._section.privacy == "public"
        )

    def release(self, payload: Payload, receipt: Receipt) -> Receipt:
        release(self._api, receipt.remote_id, payload.metadata)
        return self._receipt(payload, receipt.remote_id)

    def is_released(self, payload: Payload, receipt: Receipt) -> bool:
        videos = self._api.videos([receipt.remote_id], part="status")
        return any(map(is_released, videos))

    def follow_ups(self, payload: Payload) -> Sequence[str]:
        return list(side_steps(self._api, payload))

    def follow_up(self, name: str, payload: Payload, receipt: Receipt) -> None:
        step = side_steps(self._api, payload).get(name)
        if step is None:
            raise Refused(f"The destination no longer asks for {name}.")
        step(receipt.remote_id)

    def diagnose(self) -> str:
        scopes = self._api.tokens.refresh().scopes
        if not scopes & {MANAGE, MANAGE_WITH_CAPTIONS}:
            raise NeedsSignIn(MISSING_SCOPE)
        channel = self._api.channel()
        optional = {"captions": MANAGE_WITH_CAPTIONS, "Analytics": ANALYTICS}
        lacking = " or ".join(name for name, scope in optional.items() if scope not in scopes)
        account = f"channel {channel['snippet']['title']} ({channel['id']})"
        return f"{account}, with no permission for {lacking}" if lacking else account

    def _earlier_upload(self, payload: Payload, upload: Upload) -> str | None:
        """The ID of a video to adopt, or None if it is safe to start a new upload."""
        matches = find_matches(self._api, payload.marker, upload)
        for found in matches:
            if found.finished:
                return str(found.video["id"])
        for found in matches:
            if found.ours and upload.url is None:
                continue  # No session of this ticket was ever sent a byte.
            video_id = found.video["id"]
            if age_of(found.video) < _PROCESSING_WAIT:
                raise NotYet(
                    f"YouTube may be processing an earlier upload of this video ({video_id}).",
                    wait=poll_wait(found.video, self._section),
                )
            # The ledger shows that our own upload never finished. Any other might still.
            if not found.ours:
                raise Refused(
                    f"The channel has an unfinished upload of this video ({video_id}). In YouTube "
                    "Studio, let it finish or delete it, then run "
                    f"`onetake retry {payload.run_id}`."
                )
        return None

    def _receipt(self, payload: Payload, video_id: str) -> Receipt:
        public = final_privacy(payload.metadata, self._section) == "public"
        return Receipt(remote_id=video_id, url=_watch_url(video_id), public=public)


def _watch_url(video_id: str) -> str:
    return f"https://www.youtube.com/watch?v={video_id}"
