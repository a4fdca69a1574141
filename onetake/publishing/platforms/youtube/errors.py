"""YouTube's errors, as onetake's error types."""

import re
from datetime import UTC, datetime, time, timedelta

import requests

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import NeedsPerson, NeedsSignIn, NotYet, Refused, TryLater
from onetake.publishing.platforms.errors import answered, closed_for, rate_limited
from onetake.publishing.platforms.http import Json, json_object, wait_of
from onetake.publishing.platforms.youtube.settings import QUOTA

NO_CHANNEL = "This Google account has no YouTube channel. Create one, or use another."
MISSING_SCOPE = "The YouTube token lacks a permission that onetake needs."

_NEEDS_SIGN_IN = {"insufficientPermissions": MISSING_SCOPE, "youtubeSignupRequired": NO_CHANNEL}
_CLOSED = "The YouTube account or channel is suspended or closed. See YouTube Studio."
_NEEDS_PERSON = {
    "authenticatedUserAccountSuspended": _CLOSED,
    "authenticatedUserAccountClosed": _CLOSED,
    "channelSuspended": _CLOSED,
    "channelClosed": _CLOSED,
    "accessNotConfigured": "The API is not enabled. Enable it in the Google Cloud console.",
}
_REFUSED = {
    "invalidTitle": "Correct the title.",
    "invalidDescription": "Correct the description.",
    "invalidTags": "Correct the tags.",
    "invalidCategoryId": "Choose another categoryId.",
    "invalidPublishAt": "Correct publishAt: only a video that was never public can be scheduled.",
    "invalidFilename": "Rename the file.",
    "invalidVideoMetadata": "Correct the metadata.",
    "invalidRecordingDetails": "Correct recordingDate.",
    "invalidVideoGameRating": "Correct the game rating.",
    "defaultLanguageNotSet": "Set the language.",
    "mediaBodyRequired": "Check that the file is a video.",
    "forbidden": "Check in YouTube Studio that the channel is verified and may do this.",
    "forbiddenPrivacySetting": "Choose a privacy that this channel may use.",
    "forbiddenLicenseSetting": "Choose a license that this channel may use.",
    "invalidImage": "Use a JPEG or PNG thumbnail.",
    "uploadTooLarge": "Use a smaller file.",
    "playlistNotFound": "Check the playlist's ID.",
    "playlistItemsNotAccessible": "Check that the playlist belongs to this channel.",
}


class UnknownError(TransientError):
    """A server error, or a refusal that is not known to be final."""

    def __init__(self, reply: requests.Response) -> None:
        super().__init__(_said(reply), retry_after=retry_after(reply))
        self.status = reply.status_code


def error_for(reply: requests.Response) -> OnetakeError:
    status, now = reply.status_code, datetime.now(UTC)
    if not 400 <= status < 500:
        return UnknownError(reply)
    reason, message = explanation(reply)
    if reason in ("quotaExceeded", "dailyLimitExceeded") or (
        status == 429 and "per day" in message
    ):
        return TryLater("The project's daily YouTube quota is used up.", until=quota_reset(now))
    if reason == "uploadLimitExceeded":
        return closed_for(timedelta(hours=24), "The channel has reached YouTube's upload limit.")
    if reason == "uploadRateLimitExceeded":
        return NotYet("The channel has set too many thumbnails.", wait=timedelta(hours=1))
    if status == 429 or reason in ("rateLimitExceeded", "userRateLimitExceeded"):
        return rate_limited("YouTube", retry_after(reply) or timedelta(minutes=1))
    if reason in _NEEDS_SIGN_IN:
        return NeedsSignIn(_NEEDS_SIGN_IN[reason])
    if reason in _NEEDS_PERSON:
        return NeedsPerson(_NEEDS_PERSON[reason])
    if reason in _REFUSED:
        return Refused(f"{_said(reply)} {_REFUSED[reason]}")
    return UnknownError(reply)


def explanation(reply: requests.Response) -> tuple[str, str]:
    """The reason's code, and Google's message, which is never shown: it may quote the request."""
    try:
        error = reply.json()["error"]
        reason = error.get("errors", [{}])[0].get("reason", "")
        return reason if re.fullmatch(r"[A-Za-z]{1,60}", reason) else "", str(error.get("message"))
    except (ValueError, LookupError, TypeError, AttributeError):
        return "", ""


def json_of(reply: requests.Response) -> Json:
    if content := json_object(reply):
        return content
    raise TransientError("Google sent a reply that could not be read.")


def retry_after(reply: requests.Response) -> timedelta | None:
    return wait_of(reply.headers.get("Retry-After"))


def quota_reset(now: datetime) -> datetime:
    tomorrow = now.astimezone(QUOTA.zone).date() + timedelta(days=1)
    return datetime.combine(tomorrow, time(), QUOTA.zone).astimezone(UTC)


def _said(reply: requests.Response) -> str:
    return answered("YouTube", reply.status_code, explanation(reply)[0])
