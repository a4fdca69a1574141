"""A test post, for `onetake doctor --post`. It takes a real post's steps, and is then deleted.

It has no run, and is not in the ledger. Its marker is of another form than a run's, and its text is
unique, so one that stays is taken neither for a run's post nor for a sign of a lost ledger.
"""

import secrets
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from onetake.media.colour import H264_BT709
from onetake.media.process import run
from onetake.media.store import sha256_of
from onetake.model.errors import OnetakeError, TransientError
from onetake.model.metadata import Metadata
from onetake.model.publishing import NotYet, OutcomeUnknown, Payload, Publisher, Receipt, Ticket

T = TypeVar("T")

_PATIENCE = timedelta(minutes=10)
_TRIES = 3


class Trial:
    def __init__(self, publisher: Publisher, *, private: bool, retry_interval: timedelta) -> None:
        self._publisher = publisher
        self._private = private
        self._retry_interval = retry_interval
        self._ticket: Ticket | None = None

    def run(self) -> str:
        """Says what was proved. An error names any post that may be left."""
        with tempfile.TemporaryDirectory(prefix="onetake-test-") as folder:
            payload = _payload(Path(folder))
            self._publisher.check(payload)
            ready = self._repeat(lambda: self._publisher.prepare(payload, self._ticket, self._keep))
            if not self._publisher.can_delete:
                return (
                    "a test video was uploaded and processed. It was not published, since this "
                    "platform has no private post and onetake cannot delete one"
                )
            receipt = ready if isinstance(ready, Receipt) else self._commit(payload, ready)
        try:
            self._repeat(lambda: self._publisher.delete(receipt))
        except (OnetakeError, KeyboardInterrupt) as error:
            raise OnetakeError(
                "The test post was made, but not deleted. Delete it yourself: "
                f"{self._publisher.address_of(receipt)} {error}"
            ) from None
        return f"a {'private ' if self._private else ''}test post was made, and deleted"

    def _commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        """Sent once, like any post."""
        since = datetime.now(UTC)
        try:
            return self._publisher.commit(payload, ticket)
        except OutcomeUnknown as error:
            cause = str(error)
        for _ in range(_TRIES):
            time.sleep(self._retry_interval.total_seconds())
            with suppress(OnetakeError):
                if isinstance(found := self._publisher.look_up(payload, ticket, since), Receipt):
                    return found
        raise OnetakeError(
            f'{cause} The test post may have been made. If you find "{payload.metadata.title}" '
            "there, delete it."
        )

    def _keep(self, ticket: Ticket) -> None:
        self._ticket = ticket

    def _repeat(self, step: Callable[[], T]) -> T:
        """A person is watching and Temporal may be down, so this waits by itself."""
        give_up, failures = datetime.now(UTC) + _PATIENCE, 0
        while True:
            try:
                return step()
            except NotYet as busy:
                if datetime.now(UTC) + busy.wait > give_up:
                    raise
                wait = busy.wait
            except TransientError:
                if (failures := failures + 1) == _TRIES:
                    raise
                wait = self._retry_interval
            time.sleep(wait.total_seconds())


def _payload(folder: Path) -> Payload:
    """Four seconds of one colour, which every platform takes."""
    code, video = secrets.token_hex(4), folder / "test.mp4"
    sources = f"-f lavfi -i color=0x{code[:6]}:s=540x960:r=24 -f lavfi -i anullsrc=r=48000"
    options = f"-v error {sources} -t 4 {H264_BT709} -c:a aac -movflags +faststart"
    run(["ffmpeg", *options.split(), f"file:{video}"], timeout=timedelta(minutes=2))
    return Payload(
        # The dot hides it from whatever reads a folder destination.
        run_id=f".test-{code}",
        marker=f"test{code}",
        video=video,
        sha256=sha256_of(video),
        metadata=Metadata(title=f"Test post {code}", privacy="private"),
    )
