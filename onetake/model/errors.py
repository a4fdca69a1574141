"""What can go wrong, sorted by what mends it.

Messages reach terminals, alerts and Temporal history. Each names its cause and the next step, and
holds no key, token or secret URL.
"""

from datetime import timedelta


class OnetakeError(Exception):
    """A foreseen failure, shown as its message and never as a traceback."""


class InputError(OnetakeError):
    """The configuration, a file or an argument is wrong. Mending it costs no slot or attempt."""


class UnfitScript(InputError):
    """The studio cannot make a video of this script. If a writer wrote it, that is a veto."""


class PermanentError(OnetakeError):
    """No retry can mend this."""


class DiskFull(PermanentError):
    def __init__(self) -> None:
        super().__init__("The disk is full. Free some space, then try again.")


class TransientError(OnetakeError):
    """The same call may work later. Temporal retries it."""

    def __init__(self, message: str, *, retry_after: timedelta | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NothingToSay(OnetakeError):
    """A source has nothing new for the day, so the slot is skipped."""


class Stale(NothingToSay):
    """A table's last row is too old. `reading` says how the table was read."""

    def __init__(self, message: str, *, reading: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.reading = reading


class NothingNew(OnetakeError):
    """A writer can only repeat a script that was already rejected."""
