"""X's error replies, as onetake's error types."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta

import requests

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import NeedsPerson, OutcomeUnknown, Refused, TryLater
from onetake.publishing.platforms.http import json_object

_LIMIT_FAMILIES = ("x-rate-limit", "x-app-limit-24hour", "x-user-limit-24hour")
_WINDOW = timedelta(minutes=15)
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=1), timedelta(hours=25)
_BILLING_STOPS = (
    "/credits-depleted",
    "/spend-cap-reached",
    "/usage-capped",
    "CreditsDepleted",
    "SpendCapReached",
    "UsageCapExceeded",
)
_RESUME = "run `onetake resume {destination}`."
_NEW_KEYS = f"restart onetake with the new keys, and {_RESUME}"
GRANT_WRITING = f"Give the app read and write permission, regenerate its access token, {_NEW_KEYS}"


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
    said = f"X answered {status} ({reason[:300]})." if reason else f"X answered {status}."
    reason = reason.lower()
    kinds = (str(problem.get("type")), str(problem.get("title")))

    if status == 402 or (status in (403, 429) and any(k.endswith(_BILLING_STOPS) for k in kinds)):
        return NeedsPerson(f"{said} Add credit or raise the cap in X's console, then {_RESUME}")
    if status == 429:
        return TryLater("X's rate limit is reached.", until=_reset(reply.headers))
    if status == 401:
        return NeedsPerson(
            f"{said} Check this machine's clock and the four keys. Regenerate them in X's "
            f"console if need be, {_NEW_KEYS}"
        )
    if status == 403 and "suspended" in reason:
        return NeedsPerson(f"{said} Sign in to X to restore the account, then {_RESUME}")
    if status == 403 and ("cashtag" in reason or "video longer" in reason):
        return Refused(said)
    if repeatable:
        if status == 403:
            return NeedsPerson(f"{said} {GRANT_WRITING}")
        if status in (400, 404) and reply.request.path_url.startswith("/2/media/upload"):
            return MediaGone(said)
        return TransientError(said)
    if status == 400:
        return MediaGone(said) if "media" in reason else Refused(said)
    # This includes "duplicate content", which means that something was posted.
    return OutcomeUnknown(said)


def _reason(problem: Mapping[str, object]) -> str:
    errors = problem.get("errors")
    details = [*(errors if isinstance(errors, list) else ()), problem]
    texts = (
        each.get("message") or each.get("detail") or each.get("title")
        for each in details
        if isinstance(each, dict)
    )
    return " ".join(" ".join(str(text) for text in texts if text).split()).rstrip(".")


def _reset(headers: Mapping[str, str]) -> datetime:
    """The latest reset among the limits that are used up."""
    now = datetime.now(UTC)
    resets = [
        int(reset)
        for family in _LIMIT_FAMILIES
        if headers.get(f"{family}-remaining", "0") == "0"
        and (reset := headers.get(f"{family}-reset", "")).isdecimal()
    ]
    if not resets:
        return now + _WINDOW
    latest = datetime.fromtimestamp(min(max(resets), (now + _LONGEST_WAIT).timestamp()), UTC)
    return max(latest, now + _SHORTEST_WAIT)
