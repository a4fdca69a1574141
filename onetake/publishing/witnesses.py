"""Asks the accounts who they are and what was lately posted. They outlive the ledger.

A post's own account is asked before every send. Those that list markers are also asked as a process
starts, since a marker on one is the only sign that a run has already reached another.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from onetake.ledger.accounts import Accounts
from onetake.ledger.evidence import Evidence
from onetake.model.errors import OnetakeError, TransientError
from onetake.model.post import Superseded
from onetake.model.publishing import NeedsPerson, NotYet, Publisher, TryLater

log = logging.getLogger(__name__)

_PATIENCE = timedelta(seconds=10)
"""How long posts wait for that first answer. An account that takes longer holds only itself."""
_CHECK_AGAIN = timedelta(seconds=0.2)


class Witnesses:
    def __init__(
        self,
        *,
        publishers: Mapping[str, Callable[[], Publisher]],
        with_markers: Collection[str],
        accounts: Accounts,
        evidence: Evidence,
        now: Callable[[], datetime],
        fresh_for: timedelta,
        outdated: Callable[[], bool],
    ) -> None:
        """`publishers` has every destination. An answer is not asked for again for `fresh_for`."""
        self._publishers = publishers
        self._with_markers = with_markers
        self._accounts = accounts
        self._evidence = evidence
        self._now = now
        self._fresh_for = fresh_for
        self._outdated = outdated
        self.identified: set[str] = set()

    def identify_at_start(self, served: Collection[str], patience: timedelta) -> None:
        """Finds changed and renamed destinations, even those whose posts the gate keeps back."""
        names = {*served, *self._accounts.unidentified(self._publishers.keys())}
        _wait_for(_in_threads(self.identify, names & self._publishers.keys()), patience)

    def ask_ahead(self) -> None:
        """Ask now, so that no send has to. Call it again later, for those that did not answer."""
        names = self._with_markers
        self._evidence.begin_asking(names, in_run=names, patience=_PATIENCE)
        unheard = (name for name in names if not self._evidence.standing(name).heard_at)
        _in_threads(self._ask, unheard)

    def hear(self, name: str, publisher: Publisher, in_run: Collection[str]) -> None:
        """Bring the ledger's evidence up to date. Raises if the post cannot go without it."""
        due = self._evidence.begin_asking(self._with_markers, in_run=in_run, patience=_PATIENCE)
        others = _in_threads(self._ask, (other for other in due if other != name))
        standing = self._evidence.standing(name)
        fresh = standing.heard_at and standing.heard_at > self._now() - self._fresh_for
        try:
            if name in due or not (fresh and standing.vouched):
                self._ask(name, publisher)
        except OnetakeError as error:
            if publisher.must_list or not standing.vouched:
                raise _unanswered(name, error, can_waive=not publisher.must_list) from None
        _wait_for(others, _PATIENCE)
        if busy := self._evidence.being_asked({*self._with_markers} - {name}):
            raise NotYet(f"Asking {busy[0]} what was lately posted.", wait=_CHECK_AGAIN)

    def identify(self, name: str, publisher: Publisher | None = None) -> None:
        """Ask whose keys these are. It must come before any work under this name."""
        account = (publisher or self._publishers[name]()).account()
        if self._outdated():
            # Old names and keys would undo a rename, or a change of account.
            raise Superseded
        if account:
            self._accounts.identify(name, account, self._publishers.keys())
        self.identified.add(name)

    def _ask(self, name: str, publisher: Publisher | None = None) -> None:
        try:
            publisher = publisher or self._publishers[name]()
            # A new sign-in can change the account while a process runs.
            self.identify(name, publisher)
            listed = publisher.recent_posts(self._evidence.standing(name).ask_from)
            self._evidence.record_listing(name, listed, self._publishers.keys())
        except Exception:
            with suppress(TransientError):
                self._evidence.record_silence(name)
            raise


def _unanswered(name: str, error: OnetakeError, *, can_waive: bool) -> OnetakeError:
    if isinstance(error, TryLater | NeedsPerson):
        return error
    text = f"{name} must say what was lately posted, and did not. {error}"
    return TransientError(
        f"{text} `onetake resume {name}` sends without that." if can_waive else text
    )


def _in_threads(job: Callable[[str], None], names: Iterable[str]) -> list[threading.Thread]:
    def attempt(name: str) -> None:
        try:
            job(name)
        except Exception as error:
            # That destination's own posts report it.
            log.debug("%s did not answer (%s).", name, type(error).__name__)

    # Daemons, so that an account which hangs does not keep a command from ending.
    threads = [threading.Thread(target=attempt, args=(name,), daemon=True) for name in names]
    for thread in threads:
        thread.start()
    return threads


def _wait_for(threads: Iterable[threading.Thread], patience: timedelta) -> None:
    deadline = time.monotonic() + patience.total_seconds()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
