"""Turns whatever an activity raises into a failure that is safe to keep in history."""

import asyncio
import errno
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError, CancelledError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from onetake.ledger.service_alert import ServiceAlert
from onetake.model.errors import (
    DiskFull,
    InputError,
    OnetakeError,
    PermanentError,
    TransientError,
)

log = logging.getLogger(__name__)

_TRIES_BEFORE_ALERT = 3


@dataclass(frozen=True)
class SortFailures(Interceptor):
    redact: Callable[[str], str]
    service_alert: Callable[[str], ServiceAlert]

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Sorter(next, self)


class _Sorter(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, parts: SortFailures) -> None:
        super().__init__(next)
        self._redact = parts.redact
        self._service_alert = parts.service_alert

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        try:
            return await self.next.execute_activity(input)
        except CancelledError:
            raise
        except Exception as error:
            failure = self._sort(error)
            foreseen = isinstance(error, OnetakeError)
        info = activity.info()
        if info.is_local and info.attempt == _TRIES_BEFORE_ALERT and not foreseen:
            # Bookkeeping is retried without end, so nothing else would tell of this.
            text = f"{info.workflow_id} is stuck in {info.activity_type}. {failure.message}"
            stuck = self._service_alert(f"stuck:{info.activity_type}")
            await asyncio.to_thread(stuck.open, text, "onetake doctor  # and read the log")
        # Raised outside the handler, so that the original is not attached as its cause.
        raise failure

    def _sort(self, error: Exception) -> ApplicationError:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            error = DiskFull()
        kind, text = type(error).__name__, self._redact(str(error))
        if isinstance(error, InputError):
            kind = InputError.__name__
        if isinstance(error, OnetakeError):
            log.info("%s", text)
        else:
            log.error("An activity failed", exc_info=error)
            text = f"{kind}: {text}"
        return ApplicationError(
            text,
            type=kind,
            non_retryable=isinstance(error, InputError | PermanentError),
            next_retry_delay=error.retry_after if isinstance(error, TransientError) else None,
        )
