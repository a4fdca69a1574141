"""What the workflows share."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, FailureError

with workflow.unsafe.imports_passed_through():
    from onetake.model.post import Wait

T = TypeVar("T")

WAKE = "wake"
"""The signal that tells a workflow to read the ledger again. It is always safe to send."""

_LONGEST_HISTORY = 500
_LONGEST_SUMMARY = 120
_NEVER = datetime.max.replace(tzinfo=UTC)


class Wakeable:
    def __init__(self) -> None:
        self.woken = False
        """The ledger may have changed since it was last read."""
        self.wakes = 0
        self._timer_ends: datetime | None = None

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        self.woken = True
        self.wakes += 1

    @property
    def sleeps_until(self) -> datetime | None:
        return None if self.woken else self._timer_ends

    async def sleep(self, wait: Wait, reason: str) -> None:
        """A durable timer that a wake-up cuts short, or no timer if only a wake-up can help."""
        stop_if_cancelled()
        if wait and not self.woken:
            timeout = wait if isinstance(wait, timedelta) else None
            self._timer_ends = workflow.now() + timeout if timeout else _NEVER
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    lambda: self.woken, timeout=timeout, timeout_summary=reason[:_LONGEST_SUMMARY]
                )
            self._timer_ends = None


async def bookkeep(method: Callable[..., T], *arguments: Any) -> T:
    """Run a quick ledger activity, for as long as it takes the ledger to answer.

    These are local activities, so they never queue behind an upload or a render.
    """
    result: T = await workflow.execute_local_activity_method(
        method,
        args=arguments,
        start_to_close_timeout=timedelta(minutes=1),
        retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=30)),
        local_retry_threshold=timedelta(seconds=2),
    )
    return result


def require_id(expected: str) -> None:
    """The derived ID is what stops two executions from running at once."""
    if workflow.info().workflow_id != expected:
        raise ApplicationError(f"Start this with the workflow ID {expected}", non_retryable=True)


def stop_if_cancelled() -> None:
    """A step that ends just as a cancellation arrives can swallow it."""
    if workflow.cancellation_reason() is not None:
        raise asyncio.CancelledError


def history_is_long() -> bool:
    return workflow.info().get_current_history_length() > _LONGEST_HISTORY


def reason_of(error: FailureError) -> str:
    if cause := _application_error(error):
        return cause.message
    step = f"The step {error.activity_type}" if isinstance(error, ActivityError) else "A step"
    return f"{step} kept timing out or losing its worker."


def raised(error: FailureError, kind: str) -> bool:
    return (cause := _application_error(error)) is not None and cause.type == kind


def _application_error(error: FailureError) -> ApplicationError | None:
    # A local activity's error comes without a wrapper.
    return next((each for each in (error, error.cause) if isinstance(each, ApplicationError)), None)


def doubled(first: timedelta, times: int, longest: timedelta) -> timedelta:
    return min(first * (1 << min(times, 16)), longest)
