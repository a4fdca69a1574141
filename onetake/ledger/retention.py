"""Which media the ledger's runs still need."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import selectinload

from onetake.ledger.database import Database
from onetake.ledger.journal import record
from onetake.ledger.tables import EventRow, PostRow, RunRow
from onetake.model.run import UNFINISHED, RunState
from onetake.model.video import MediaRef, Video

_REMOVED = "media.removed"
_PAGE = 200
_CLOCK_SKEW = timedelta(hours=1)
_WITH_MEDIA = select(RunRow).options(
    selectinload(RunRow.attempts), selectinload(RunRow.posts).lazyload(PostRow.sends)
)


class Retention:
    """`cutoff` is the time before which a finished run counts as old."""

    def __init__(self, database: Database, cutoff: datetime) -> None:
        self._database = database
        self._cutoff = cutoff
        self._began = database.clock()

    def needed(self) -> set[str]:
        """The hashes of the files to keep. Two runs may share a file."""
        paged = _WITH_MEDIA.execution_options(yield_per=_PAGE)
        unpublished = RunRow.state != RunState.PUBLISHED
        with self._database.read() as tx:
            hashes = {
                ref.sha256
                for run in tx.scalars(paged.where(self._current()))
                for ref in _all_files(run)
            }
            for run in tx.scalars(paged.where(~self._current(), unpublished)):
                hashes.update(ref.sha256 for ref in _files([_video_for_a_retry(run)]))
        return hashes

    def old_runs(self, after: str) -> dict[str, set[MediaRef]]:
        """The next page of old runs whose media was not removed since they last changed."""
        removed = exists().where(
            EventRow.run_id == RunRow.id,
            EventRow.kind == _REMOVED,
            EventRow.at >= RunRow.updated_at,
        )
        page = _WITH_MEDIA.where(RunRow.id > after, ~self._current(), ~removed)
        with self._database.read() as tx:
            runs = tx.scalars(page.order_by(RunRow.id).limit(_PAGE))
            return {run.id: _all_files(run) for run in runs}

    def needed_again(self, ref: MediaRef) -> bool:
        """Whether a run has taken the file up since `needed` was asked."""
        changed = _WITH_MEDIA.where(RunRow.updated_at >= self._began - _CLOCK_SKEW)
        with self._database.read() as tx:
            return any(ref in _all_files(run) for run in tx.scalars(changed.where(self._current())))

    def mark_removed(self, run_id: str) -> None:
        with self._database.write() as tx:
            record(tx, _REMOVED, "Its old media was removed.", run_id=run_id)

    def _current(self) -> ColumnElement[bool]:
        has_work = RunRow.id.in_(select(PostRow.run_id).filter_by(due=True))
        return (RunRow.updated_at >= self._cutoff) | RunRow.state.in_(UNFINISHED) | has_work


def _video_for_a_retry(run: RunRow) -> Video | None:
    if run.posts:
        videos = (post for post in run.posts.values() if not post.announcement)
        reopens = any(post.state.abandoned and not post.withheld for post in videos)
        return run.video if reopens else None
    if run.pipeline is None:
        return None if run.state is RunState.REJECTED else run.video
    last = run.attempts[-1] if run.attempts else None
    return last.video if last and last.outcome != "rejected" else None


def _all_files(run: RunRow) -> set[MediaRef]:
    return _files([run.video, *(attempt.video for attempt in run.attempts)])


def _files(videos: Iterable[Video | None]) -> set[MediaRef]:
    parts = ((each.file, each.thumbnail, each.captions) for each in videos if each)
    return {ref for refs in parts for ref in refs if ref}
