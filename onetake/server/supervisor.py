"""Starts a part again when it dies, and knows which parts work."""

import asyncio
import logging
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from temporalio.service import RPCError

from onetake.config.channel import Channel
from onetake.model.errors import InputError, OnetakeError, PermanentError, TransientError

log = logging.getLogger(__name__)

Part = Callable[[], Coroutine[Any, Any, object]]
"""Runs until it is cancelled."""


@dataclass(frozen=True, kw_only=True)
class Patience:
    """In seconds."""

    first_pause: float = 1
    longest_pause: float = 15
    steady_after: float = 120
    deaths_before_alert: int = 3


class Supervisor:
    def __init__(self, channel: Channel, patience: Patience | None = None) -> None:
        self._channel = channel
        self._patience = patience or Patience()
        self._alive: dict[str, bool] = {}
        self._answers: dict[str, bool] = {}

    def health(self) -> dict[str, bool]:
        alive, answers = dict(self._alive), dict(self._answers)
        return {name: alive.get(name, True) and answers.get(name, True) for name in alive | answers}

    def report(self, name: str, *, working: bool) -> None:
        """For a part that can be alive and not yet, or no longer, of use."""
        self._answers[name] = working

    async def keep(self, parts: Mapping[str, Part], *, vital: Collection[str] = ()) -> None:
        """Run the parts until cancelled.

        Raises if a `vital` part's first start fails on something that only a person can mend.
        """
        await together(self._keep(name, part, name in vital) for name, part in parts.items())

    async def _keep(self, name: str, part: Part, vital: bool) -> None:
        patience = self._patience
        incident = self._channel.ledger.service_alert(f"part {name}")
        deaths, last_cause = 0, None

        async def forgive() -> None:
            nonlocal deaths, last_cause, vital
            await asyncio.sleep(patience.steady_after)
            deaths, last_cause, vital = 0, None, False
            await asyncio.to_thread(incident.close)
            await asyncio.Event().wait()

        while True:
            self._alive[name] = True
            try:
                await together([part(), forgive()])
            except Exception as error:
                if vital and not deaths and isinstance(error, InputError | PermanentError):
                    raise
                foreseen = isinstance(error, OnetakeError | RPCError | OSError)
                cause = self._channel.redact(str(error) if foreseen else type(error).__name__)
                if cause != last_cause:
                    trace = None if foreseen else error
                    log.error("%s stopped, and starts again: %s", name, cause, exc_info=trace)
            finally:
                self._alive[name] = False
            pause = min(patience.first_pause * 2 ** min(deaths, 10), patience.longest_pause)
            deaths, last_cause = deaths + 1, cause
            if deaths >= patience.deaths_before_alert:
                text = f'The part "{name}" keeps stopping, and is started again each time. {cause}'
                await asyncio.to_thread(incident.open, text, "onetake doctor")
            await asyncio.sleep(pause)


async def together(coroutines: Iterable[Coroutine[Any, Any, object]]) -> NoReturn:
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
