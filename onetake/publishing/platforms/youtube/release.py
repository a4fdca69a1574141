"""From a private upload to its final privacy."""

import math
from datetime import UTC, datetime, timedelta

from onetake.model.errors import TransientError
from onetake.model.metadata import Metadata
from onetake.model.publishing import NotYet, Receipt, Refused
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.resource import (
    final_privacy,
    is_staged,
    poll_wait,
    status_part,
    was_released,
)


def release(api: Api, receipt: Receipt, metadata: Metadata) -> None:
    video_id = receipt.remote_id
    status = processed_video(api, video_id)["status"]
    wanted = _wanted_status(api, metadata)
    still_staged = receipt.staged and is_staged(status) and not is_staged(wanted)
    if _audience(status) == _audience(wanted) and not still_staged:
        return
    if receipt.staged and was_hidden(status, wanted):
        raise Refused(
            f"Video {video_id} was released, and is {status['privacyStatus']} now. It stays so. "
            "If you did not hide it, see YouTube Studio."
        )
    request = api.data("videos").update(part="status", body={"id": video_id, "status": wanted})
    echoed = api.call(request)["status"]
    status = processed_video(api, video_id)["status"]
    if _audience(status) == _audience(wanted):
        return
    kept = f"YouTube keeps video {video_id} {status['privacyStatus']}. See why in YouTube Studio."
    # If the update itself reported the change, the read may only be lagging.
    raise TransientError(kept) if _audience(echoed) == _audience(wanted) else Refused(kept)


def was_hidden(status: Json, wanted: Json) -> bool:
    """An earlier release took effect, and fewer people can see the video now."""
    return was_released(status) and _reach(status) < _reach(wanted)


def processed_video(api: Api, video_id: str) -> Json:
    part = "snippet,status,processingDetails,contentDetails"
    video = next(api.videos([video_id], part=part), None)
    if video is None:
        raise NotYet(
            f"YouTube does not list video {video_id}: it is too new, failed or was deleted.",
            wait=api.section.poll_interval * 3,
        )
    status = video["status"]
    state = status["uploadStatus"]
    if video.get("processingDetails", {}).get("processingStatus") == "failed":
        state = "failed"
    if state in ("failed", "rejected", "deleted"):
        reason = status.get("rejectionReason") or status.get("failureReason") or "no reason given"
        raise Refused(f"YouTube marks video {video_id} as {state} ({reason}). See YouTube Studio.")
    if state != "processed":
        raise NotYet(f"YouTube is processing video {video_id}.", wait=poll_wait(video, api.section))
    return video


def _wanted_status(api: Api, metadata: Metadata) -> Json:
    privacy, now = final_privacy(metadata, api.section), datetime.now(UTC)
    if privacy == "private" or not metadata.publish_at or not metadata.embargoed(now):
        return status_part(metadata, api.section, privacy)
    remaining = metadata.publish_at - now
    # YouTube schedules only public videos, and may refuse a time that is about to pass.
    if privacy == "unlisted" or remaining < timedelta(minutes=1):
        raise NotYet("The video stays private until its embargo ends.", wait=remaining)
    whole_second = datetime.fromtimestamp(math.ceil(metadata.publish_at.timestamp()), UTC)
    return status_part(metadata, api.section, "private") | {"publishAt": whole_second.isoformat()}


def _reach(status: Json) -> int:
    privacy, scheduled = _audience(status)
    return ("private", "unlisted", "public").index("public" if scheduled else privacy)


def _audience(status: Json) -> tuple[str, datetime | None]:
    privacy = status["privacyStatus"]
    scheduled = status.get("publishAt") if privacy == "private" else None
    return privacy, datetime.fromisoformat(scheduled) if scheduled else None
