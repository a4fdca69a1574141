"""From a private upload to its final privacy, without showing again what its owner has hidden.

A private video may be one that was never released, or one that was released and then hidden. An
upload's mark tells them apart. One without a mark gets a single request, recorded beforehand.
"""

import math
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.metadata import Metadata
from onetake.model.publishing import NotYet, OutcomeUnknown, Receipt, Refused
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.errors import json_of
from onetake.publishing.platforms.youtube.resource import (
    final_privacy,
    is_marked,
    poll_wait,
    status_part,
)


def release(
    api: Api, receipt: Receipt, metadata: Metadata, keep: Callable[[Receipt], None]
) -> None:
    video_id = receipt.remote_id
    status = processed_video(api, video_id)["status"]
    wanted = _wanted_status(api, metadata)
    marked = receipt.needs_proof and is_marked(status, metadata)
    if _audience(status) == _audience(wanted) and not marked:
        return
    if receipt.needs_proof and not marked and was_hidden(status, wanted):
        raise Refused(
            f"Video {video_id} is {status['privacyStatus']}, and stays so, since you may have "
            "hidden it. If you did not, publish it in YouTube Studio, and retry the run."
        )
    echoed = _update(api, receipt, wanted, keep)
    status = processed_video(api, video_id)["status"]
    if _audience(status) == _audience(wanted):
        return
    kept = f"YouTube keeps video {video_id} {status['privacyStatus']}. See why in YouTube Studio."
    # If the update itself reported the change, the read may only be lagging.
    raise TransientError(kept) if _audience(echoed) == _audience(wanted) else Refused(kept)


def was_hidden(status: Json, wanted: Json) -> bool:
    """Fewer people can see it than a release would let, or they can only see it later."""
    (_, scheduled), (_, due) = _audience(status), _audience(wanted)
    postponed = scheduled and scheduled > (due or datetime.now(UTC))
    return _reach(status) < _reach(wanted) or bool(postponed and _reach(wanted))


def _update(api: Api, receipt: Receipt, status: Json, keep: Callable[[Receipt], None]) -> Json:
    """Returns the status that YouTube reports back."""
    body = {"id": receipt.remote_id, "status": status}
    request = api.data("videos").update(part="status", body=body)
    keep(receipt.model_copy(update={"needs_proof": True}))
    try:
        reply = api.execute(request, repeatable=False)
    except OutcomeUnknown as error:
        raise TransientError(str(error)) from None
    except OnetakeError:
        keep(receipt)  # The request had no effect.
        raise
    return dict(json_of(reply)["status"])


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
