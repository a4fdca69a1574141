"""X's error replies, as onetake's error types."""

import time
from collections.abc import Iterable, Mapping
from datetime import timedelta

import requests

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import NeedsSignIn, OutcomeUnknown, Refused, TryLater
from onetake.publishing.platforms.errors import answered, rate_limited, stopped
from onetake.publishing.platforms.http import json_object

_LIMIT_FAMILIES = ("x-rate-limit", "x-app-limit-24hour", "x-user-limit-24hour")
_WINDOW = timedelta(minutes=15)
_LONGEST_WAIT = timedelta(hours=25)
_BILLING_STOPS = (
    "/credits-depleted",
    "/spend-cap-reached",
    "/usage-capped",
    "CreditsDepleted",
    "SpendCapReached",
    "UsageCapExceeded",
)
GRANT_WRITING = "Give the app read and write permission in X's console."
OLD_KEYS_END = (
    "X ends them on 2027-03-31, and one of its pages says 2027-01-31. Add client_id and "
    "client_secret from X's console, and run `onetake auth {destination}`."
)


class Unauthorized(NeedsSignIn):
    """X did not accept the token or keys, and did nothing."""


class MediaGone(TransientError):
    """X does not know this upload. A new upload may work."""


def sort_error(
    reply: requests.Response, *, repeatable: bool, secrets: Iterable[str]
) -> OnetakeError:
    """For a request that makes a post, any reply but a known refusal is an unknown outcome."""
    status, problem = reply.status_code, json_object(reply)
    reason = _reason(problem)
    for secret in secrets:
        reason = reason.replace(secret, "…")
    said = answered("X", status, reason)
    reason = reason.lower()
    kinds = (str(problem.get("type")), str(problem.get("title")))

    if status == 402 or (status in (403, 429) and any(k.endswith(_BILLING_STOPS) for k in kinds)):
        return stopped(said, "Add credit or raise the cap in X's console")
    if status == 429:
        return rate_limit(reply.headers)
    if status == 401:
        return Unauthorized(said)
    if status == 403 and "suspended" in reason:
        return stopped(said, "Sign in to X to restore the account")
    if status == 403 and ("cashtag" in reason or "video longer" in reason):
        return Refused(said)
    if status == 403 and "duplicate content" not in reason:
        if problem.get("reason") == "client-not-enrolled" or kinds[0].endswith("/client-forbidden"):
            return stopped(said, "Check the app's project and plan on X")
        if "not permitted" in reason:
            return stopped(said, "Check the account and the app on X")
        if repeatable or kinds[0].endswith("/oauth1-permissions"):
            return NeedsSignIn(f"{said} {GRANT_WRITING}")
    if repeatable:
        if status in (400, 404) and reply.request.path_url.startswith("/2/media/upload"):
            return MediaGone(said)
        return TransientError(said)
    if status == 400:
        return MediaGone(said) if "media" in reason else Refused(said)
    # This includes "duplicate content", which means that something was posted.
    return OutcomeUnknown(said)


def rate_limit(headers: Mapping[str, str]) -> TryLater:
    return rate_limited("X", _wait(headers))


def _reason(problem: Mapping[str, object]) -> str:
    errors = problem.get("errors")
    details = [*(errors if isinstance(errors, list) else ()), problem]
    texts = (
        each.get("message") or each.get("detail") or each.get("title")
        for each in details
        if isinstance(each, dict)
    )
    return " ".join(" ".join(str(text) for text in texts if text).split())


def _wait(headers: Mapping[str, str]) -> timedelta:
    """Until the latest reset among the limits that are used up."""
    resets = [
        int(reset)
        for family in _LIMIT_FAMILIES
        if headers.get(f"{family}-remaining", "0") == "0"
        and (reset := headers.get(f"{family}-reset", "")).isdecimal()
    ]
    if not resets:
        return _WINDOW
    now = time.time()
    return timedelta(seconds=max(min(max(resets), now + _LONGEST_WAIT.total_seconds()) - now, 1))
