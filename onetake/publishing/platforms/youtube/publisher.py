"""YouTube's steps in the claim protocol. The irreversible request is an upload's last chunk."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from onetake.media.process import carry_on
from onetake.model.errors import InputError, TransientError
from onetake.model.publishing import (
    NeedsSignIn,
    NotYet,
    OutcomeUnknown,
    Payload,
    Publisher,
    Receipt,
    RecentPost,
    Refused,
    Sighting,
    Ticket,
)
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.errors import MISSING_SCOPE
from onetake.publishing.platforms.youtube.release import release
from onetake.publishing.platforms.youtube.resource import (
    age_of,
    final_privacy,
    is_marked,
    is_released,
    language_of,
    poll_wait,
    watch_url,
)
from onetake.publishing.platforms.youtube.search import (
    PARTS,
    has_label,
    is_finished,
    is_from_first_release,
    labelled_uploads,
    new_label,
    own_uploads,
)
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from onetake.publishing.platforms.youtube.side_steps import SideStep, side_steps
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

_EXPIRED = "The upload expired. The next try starts another."
_MAX_BYTES = 256 * 1024**3
_PROCESSING_WAIT = timedelta(hours=1)
"""How long to wait for an earlier upload of the same video to finish processing."""


class YouTubePublisher(Publisher):
    must_list = True
    can_delete = True

    def __init__(self, section: YouTubeSection) -> None:
        self._section = section
        self._api = Api(section)
        self._not_found: set[str] = set()

    def account(self) -> str:
        return f"youtube:{self._api.channel()['id']}"

    def recent_posts(self, since: datetime) -> Sequence[RecentPost]:
        """Older ones too: YouTube lists by number, and they cost nothing more."""
        return list(labelled_uploads(self._api))

    def wording(self, payload: Payload) -> str:
        return f"{payload.metadata.title}\n{payload.metadata.description}"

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
        if not ticket or ticket["sha256"] != payload.sha256:
            ticket = {"label": new_label(payload), **file}
        upload = Upload.model_validate(ticket)
        state = Session(self._api, upload).query()
        if isinstance(state, Complete):
            return self._completed(payload, state)
        if isinstance(state, Refusing) and not upload.doubted:
            # The refusal may be temporary, and an older attempt may still finish. So ask twice.
            keep(upload.model_copy(update={"doubted": True}).model_dump())
            raise NotYet(str(state.error), wait=self._section.request_timeout)

        if not isinstance(state, Open):
            # Only a session whose address was stored can have been sent any bytes.
            if upload.url and (made := self._made_by(upload)):
                return self._found(payload, made, upload)
            # Store the label first, to recognise the placeholder if the next reply is lost.
            keep(upload.model_dump())
            url = start_session(self._api, payload, upload.label, upload.size)
            upload, state = upload.model_copy(update={"url": url}), Open(0)

        ready = upload.model_copy(update={"doubted": False}).model_dump()
        keep(ready)
        match Session(self._api, upload).send_all_but_last(
            payload.video, state, lambda: keep(ready)
        ):
            case Complete() as video:
                return self._completed(payload, video)
            case Refusing(error):
                raise error
            case Gone():
                raise TransientError(_EXPIRED)
        return ready

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        session = Session(self._api, Upload.model_validate(ticket))
        # Until the last chunk is sent, this call has made no video, however it fails.
        try:
            state = session.send_all_but_last(payload.video, session.query(), carry_on)
        except NotYet as pause:
            raise TransientError(str(pause), retry_after=pause.wait) from None
        if isinstance(state, Gone):
            raise TransientError(_EXPIRED)
        try:
            if isinstance(state, Open):
                state = session.send_chunk(payload.video, state.stored)
            match state:
                case Complete() as video:
                    return self._completed(payload, video)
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
                case Complete() as video:
                    return self._completed(payload, video)
                case Open():
                    return Sighting.RESUMABLE
        except (TransientError, NotYet):
            pass  # The session did not answer, so search the channel's uploads.
        for found in filter(is_finished, own_uploads(self._api, upload)):
            return self._found(payload, found, upload)
        return Sighting.NOT_SEEN

    def identify(self, remote_id: str) -> Receipt:
        address = r"https?://(?:\w+\.)?(?:youtu\.be/|youtube\.com/(?:shorts/|watch\?v=))"
        found = re.fullmatch(rf"(?:{address})?([\w-]{{11}})(?:[?&]\S*)?", remote_id.strip(), re.A)
        if not found:
            raise InputError(
                "That is not a YouTube video. Give its address, or its 11-character ID."
            )
        return Receipt(
            remote_id=found[1], url=watch_url(found[1]), public=self._section.privacy == "public"
        )

    def confirm(self, receipt: Receipt, ticket: Ticket | None) -> Receipt | None:
        video = next(self._api.videos([receipt.remote_id], part=PARTS), None)
        channel = self._api.channel()["id"]
        if video is None or video["snippet"].get("channelId", channel) != channel:
            return None
        if ticket and has_label(video, ticket["label"]):
            return receipt.model_copy(
                update={"needs_proof": not is_from_first_release(ticket["label"])}
            )
        public = video["status"]["privacyStatus"] == "public"
        return receipt.model_copy(update={"earlier": True, "public": public})

    def release(
        self, payload: Payload, receipt: Receipt, keep: Callable[[Receipt], None]
    ) -> Receipt:
        release(self._api, receipt, payload.metadata, keep)
        return self._receipt(payload, receipt.remote_id, needs_proof=False)

    def is_released(self, payload: Payload, receipt: Receipt) -> bool:
        videos = self._api.videos([receipt.remote_id], part="status")
        return any(map(is_released, videos))

    def follow_ups(self, payload: Payload) -> Sequence[str]:
        return list(side_steps(self._api, payload))

    def is_followed_up(self, name: str, payload: Payload, receipt: Receipt) -> bool | None:
        is_done = self._side_step(name, payload).is_done
        return is_done(receipt.remote_id) if is_done else None

    def follow_up(self, name: str, payload: Payload, receipt: Receipt) -> None:
        self._side_step(name, payload).do(receipt.remote_id)

    def delete(self, receipt: Receipt) -> None:
        request = self._api.data("videos").delete(id=receipt.remote_id)
        deleted = self._api.execute(request, tolerate="videoNotFound").ok
        # YouTube also says "not found" of a video that it has only just received. So ask twice.
        if not deleted and receipt.remote_id not in self._not_found:
            self._not_found.add(receipt.remote_id)
            raise NotYet("YouTube does not know the video.", wait=self._section.poll_interval)

    def diagnose(self) -> str:
        scopes = self._api.tokens.refresh().scopes
        if not scopes & {MANAGE, MANAGE_WITH_CAPTIONS}:
            raise NeedsSignIn(MISSING_SCOPE)
        channel = self._api.channel()
        optional = {"captions": MANAGE_WITH_CAPTIONS, "Analytics": ANALYTICS}
        lacking = " or ".join(name for name, scope in optional.items() if scope not in scopes)
        account = f"channel {channel['snippet']['title']} ({channel['id']})"
        return f"{account}, with no permission for {lacking}" if lacking else account

    def _side_step(self, name: str, payload: Payload) -> SideStep:
        if step := side_steps(self._api, payload).get(name):
            return step
        raise Refused(f"The destination no longer asks for {name}.")

    def _made_by(self, upload: Upload) -> Json | None:
        """The video that a dead session made, or None if it is safe to start another."""
        own = own_uploads(self._api, upload)
        for video in filter(is_finished, own):
            return video
        for video in own:
            if age_of(video) < _PROCESSING_WAIT:
                raise NotYet(
                    f"YouTube may be processing an earlier upload of this video ({video['id']}).",
                    wait=poll_wait(video, self._section),
                )
        return None

    def _completed(self, payload: Payload, video: Complete) -> Receipt:
        return self._receipt(payload, video.video_id, is_marked(video.status, payload.metadata))

    def _found(self, payload: Payload, video: Json, upload: Upload) -> Receipt:
        return self._receipt(payload, video["id"], not is_from_first_release(upload.label))

    def _receipt(self, payload: Payload, video_id: str, needs_proof: bool) -> Receipt:
        return Receipt(
            remote_id=video_id,
            url=watch_url(video_id),
            public=final_privacy(payload.metadata, self._section) == "public",
            needs_proof=needs_proof,
        )
