"""Restarts the parts of `onetake up` when they fail, and tracks their health."""

import asyncio
import logging
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from temporalio.service import RPCError

from onetake.ledger import Ledger
from onetake.model.errors import InputError, OnetakeError, PermanentError, TransientError
from onetake.model.redaction import Redactor

log = logging.getLogger(__name__)

Component = Callable[[], Coroutine[Any, Any, object]]
"""Runs until it is cancelled."""


@dataclass(frozen=True, kw_only=True)
class RestartPolicy:
    """In seconds."""

    first_pause: float = 1
    longest_pause: float = 15
    steady_after: float = 120
    failures_before_alert: int = 3


class Supervisor:
    def __init__(
        self, ledger: Ledger, redact: Redactor, policy: RestartPolicy | None = None
    ) -> None:
        self._ledger = ledger
        self._redact = redact
        self._policy = policy or RestartPolicy()
        self._alive: dict[str, bool] = {}
        self._working: dict[str, bool] = {}

    def health(self) -> dict[str, bool]:
        alive, working = dict(self._alive), dict(self._working)
        return {name: alive.get(name, True) and working.get(name, True) for name in alive | working}

    def report(self, name: str, *, working: bool) -> None:
        """For a part that can be running without working, such as one that is connecting."""
        self._working[name] = working

    async def run(self, parts: Mapping[str, Component], *, essential: Collection[str] = ()) -> None:
        """Run the parts until cancelled.

        Raises if an `essential` part's first start fails in a way that needs a person.
        """
        await run_together(
            self._supervise(name, part, name in essential) for name, part in parts.items()
        )

    async def _supervise(self, name: str, part: Component, essential: bool) -> None:
        policy = self._policy
        alert = self._ledger.service_alert(f"part {name}")
        failures, last_cause = 0, None

        async def reset_once_steady() -> None:
            nonlocal failures, last_cause, essential
            await asyncio.sleep(policy.steady_after)
            failures, last_cause, essential = 0, None, False
            await asyncio.to_thread(alert.close)
            await asyncio.Event().wait()

        while True:
            self._alive[name] = True
            try:
                await run_together([part(), reset_once_steady()])
            except Exception as error:
                if essential and not failures and isinstance(error, InputError | PermanentError):
                    raise
                expected = isinstance(error, OnetakeError | RPCError | OSError)
                cause = self._redact(str(error) if expected else type(error).__name__)
                if cause != last_cause:
                    trace = None if expected else error
                    log.error("%s stopped, and starts again: %s", name, cause, exc_info=trace)
            finally:
                # A part that is cancelled may have left the configuration.
                del self._alive[name]
            self._alive[name] = False
            pause = min(policy.first_pause * 2 ** min(failures, 10), policy.longest_pause)
            failures, last_cause = failures + 1, cause
            if failures >= policy.failures_before_alert:
                text = f'The part "{name}" keeps stopping, and is started again each time. {cause}'
                await asyncio.to_thread(alert.open, text, "onetake doctor")
            await asyncio.sleep(pause)


async def run_together(coroutines: Iterable[Coroutine[Any, Any, object]]) -> NoReturn:
    """Run until one ends, which is a failure. The others have stopped by the time it is raised."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    first = ended.pop()
    raise (not first.cancelled() and first.exception()) or TransientError("It ended by itself.")
