"""Views, likes and the share watched. Nothing here changes a run, a post or a destination."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import contains_eager

from onetake.ledger.database import Database
from onetake.ledger.journal import raise_alert, resolve_alerts
from onetake.ledger.tables import PostRow, ResultRow, RunRow
from onetake.model.journal import NO_RESULTS, RESULTS_LATE
from onetake.model.post import PostState
from onetake.model.results import RECENT, Performance, Results


class PostResults:
    def __init__(self, database: Database) -> None:
        self._database = database

    def watchable(self, destination: str, limit: int) -> dict[str, str]:
        """Remote IDs by run, for the newest posts that the public can see."""
        with self._database.read() as tx:
            posts = (
                select(PostRow)
                .filter_by(destination=destination, state=PostState.PUBLISHED)
                .join(PostRow.run)
                .options(contains_eager(PostRow.run).load_only(RunRow.details))
                .where(PostRow.updated_at > tx.now - RECENT)
                .order_by(PostRow.updated_at.desc())
            )
            visible = [
                (post.run_id, post.receipt.remote_id)
                for post in tx.scalars(posts)
                if post.receipt and post.receipt.public and _published_at(post) <= tx.now
            ]
            return dict(visible[:limit])

    def record(self, destination: str, by_run: Mapping[str, Results]) -> None:
        """A figure that is missing now leaves the last known one in place."""
        with self._database.write() as tx:
            resolve_alerts(tx, destination=destination, kinds=(NO_RESULTS, RESULTS_LATE))
            for run_id, results in by_run.items():
                known = results.model_dump(exclude_none=True)
                if known or not tx.get(ResultRow, (run_id, destination)):
                    key = {"run_id": run_id, "destination": destination}
                    tx.merge(ResultRow(**key, **known, collected_at=tx.now))

    def record_failure(self, destination: str, reason: str, *, needs_person: bool) -> None:
        kind, other = (NO_RESULTS, RESULTS_LATE) if needs_person else (RESULTS_LATE, NO_RESULTS)
        text = f"Results were not collected from {destination}. {reason} It is tried again daily."
        with self._database.write() as tx:
            resolve_alerts(tx, destination=destination, kinds=[other])
            alert = raise_alert(tx, kind, text, "onetake doctor", destination=destination)
            alert.text = text  # An open one gives the latest cause.

    def of_run(self, run_id: str) -> dict[str, Results]:
        with self._database.read() as tx:
            return {
                row.destination: Results.model_validate(row, from_attributes=True)
                for row in tx.scalars(select(ResultRow).filter_by(run_id=run_id))
            }

    def recent(self, pipeline: str | None = None) -> list[Performance]:
        """Newest first."""
        same_post = (ResultRow.run_id == PostRow.run_id) & (
            ResultRow.destination == PostRow.destination
        )
        query = (
            select(PostRow, ResultRow)
            .join(ResultRow, same_post)
            .join(PostRow.run)
            .options(contains_eager(PostRow.run).defer(RunRow.facts).selectinload(RunRow.attempts))
            .order_by(PostRow.updated_at.desc())
        )
        if pipeline:
            query = query.where(RunRow.pipeline == pipeline)
        with self._database.read() as tx:
            rows = tx.execute(query.where(PostRow.updated_at > tx.now - RECENT))
            return [_performance(post, result) for post, result in rows]


def _published_at(post: PostRow) -> datetime:
    embargo = post.run.details.publish_at if post.run.details else None
    return max(post.updated_at, embargo or post.updated_at)


def _performance(post: PostRow, result: ResultRow) -> Performance:
    run = post.run
    assert run.details
    attempt = run.attempts[-1] if run.attempts else None
    return Performance(
        run_id=run.id,
        destination=post.destination,
        pipeline=run.pipeline,
        title=run.details.title,
        url=post.receipt.url if post.receipt else None,
        lead=attempt.script.covered[0].kind if attempt and attempt.script.covered else None,
        hook=attempt.script.hook if attempt else None,
        score=attempt.verdict.score if attempt else None,
        published_at=_published_at(post),
        collected_at=result.collected_at,
        views=result.views,
        likes=result.likes,
        percent_watched=result.percent_watched,
    )
