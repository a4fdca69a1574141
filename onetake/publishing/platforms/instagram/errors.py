"""What the Graph API's errors mean. A subcode says more than a code, so it is read first."""

from datetime import timedelta

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import OutcomeUnknown, Refused, TryLater
from onetake.publishing.platforms.errors import answered, closed_for, rate_limited, stopped
from onetake.publishing.platforms.http import Json

REFUSALS = {
    2207026: "Instagram does not take this video's format. Export it again as MP4.",
    2207010: "Instagram finds the caption too long. Shorten the description.",
    2207040: "The caption mentions too many accounts. Shorten the description.",
    2207057: "Instagram could not take a cover from the video. Export it again.",
}

_LIMIT_WAIT = timedelta(hours=1)
_BAD_TOKEN, _NO_PERMISSION, _BAD_PARAMETER = 190, 10, 100
_RATE_LIMITS = (4, 17, 32, 613, 80002)
_DAILY_CAP, _NOT_READY, _RESTRICTED, _SPAM, _NO_OBJECT = 2207042, 2207027, 2207050, 2207051, 33
_CONTAINER_GONE = (2207020, 2207032, 2207053, 2207008)


class NotFound(TransientError):
    """Meta does not show this object. It has said so of objects that exist."""


def daily_cap() -> TryLater:
    return closed_for(_LIMIT_WAIT, "Instagram takes no more posts today.")


def error_of(status: int, error: Json, *, publishing: bool) -> OnetakeError:
    code, subcode = error.get("code"), error.get("error_subcode")
    numbers = "/".join(str(each) for each in (code, subcode) if isinstance(each, int))
    message = error.get("error_user_msg") or error.get("message") or ""
    said = answered("Instagram", f"{status}, code {numbers}" if numbers else status, message)
    if status < 500 and subcode == _DAILY_CAP:
        return daily_cap()
    if status < 500 and subcode == _NOT_READY:
        return TransientError(said)
    if status < 500 and code == _BAD_TOKEN:
        return stopped(said, "Put a new token in access_token")
    if publishing:
        # Any other error can come with a live post.
        return OutcomeUnknown(said)
    if subcode in REFUSALS:
        return Refused(f"{said} {REFUSALS[subcode]}")
    if subcode in (_RESTRICTED, _SPAM):
        return stopped(said, "Open Instagram's app and do what it asks")
    if subcode == _NO_OBJECT or subcode in _CONTAINER_GONE:
        return NotFound(said)
    if code in _RATE_LIMITS or status == 429:
        return rate_limited("Instagram", _LIMIT_WAIT)
    if code == _NO_PERMISSION or code in range(200, 300):
        return stopped(said, "Make a token with the permissions in docs/instagram.md")
    if code == _BAD_PARAMETER and not error.get("is_transient"):
        return Refused(said)
    return TransientError(said)
