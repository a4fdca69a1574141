"""The errors and phrases that every platform uses."""

from datetime import UTC, datetime, timedelta

from onetake.model.publishing import NeedsPerson, TryLater

_MAX_QUOTED = 300


def answered(platform: str, status: object, detail: object = "") -> str:
    """A sentence such as "X answered 403 (Forbidden)."."""
    quote = str(detail)[:_MAX_QUOTED].rstrip(".")
    return f"{platform} answered {status} ({quote})." if quote else f"{platform} answered {status}."


def stopped(cause: str, remedy: str) -> NeedsPerson:
    """`remedy` is an instruction, with no full stop."""
    return NeedsPerson(f"{remedy}, then run `onetake resume {{destination}}`.", cause=cause)


def closed_for(wait: timedelta, reason: str) -> TryLater:
    return TryLater(reason, until=datetime.now(UTC) + wait)


def rate_limited(platform: str, wait: timedelta) -> TryLater:
    return closed_for(wait, f"{platform}'s rate limit is reached.")
