"""A run as JSON."""

from datetime import datetime
from typing import Any

from pydantic import Field

from onetake.ledger import Ledger
from onetake.media.store import MediaStore
from onetake.model.post import FollowUp, Post, PostState
from onetake.model.run import Run, RunState
from onetake.model.value import Value
from onetake.model.video import MediaRef


class PostReport(Value):
    """A field with nothing to say is left out."""

    state: PostState
    remote_id: str | None = None
    url: str | None = None
    until: datetime | None = None
    reason: str | None = None
    follow_ups: dict[str, FollowUp] = {}


class AlertReport(Value):
    id: int
    text: str
    remedy: str


class Cost(Value):
    dollars: float
    input_tokens: int
    output_tokens: int


class RunReport(Value):
    id: str
    state: RunState
    reason: str | None
    attempts: int
    score: float | None
    findings: tuple[str, ...] = Field(description="What review said of the latest attempt.")
    title: str | None
    narration: str | None
    video: str | None = Field(description="A path on the server, as are the next two.")
    thumbnail: str | None
    captions: str | None
    warnings: tuple[str, ...]
    posts: dict[str, PostReport]
    alerts: list[AlertReport]
    cost: Cost
    updated_at: datetime


def report(ledger: Ledger, media: MediaStore, run: Run) -> dict[str, Any]:
    def path(ref: MediaRef | None) -> str | None:
        return str(media.path(ref)) if ref else None

    usage = ledger.spending.of_run(run.id)
    script = run.attempts[-1].script if run.attempts else None
    titled, video = run.metadata or script, run.video
    return RunReport(
        id=run.id,
        state=run.state,
        reason=run.reason,
        attempts=len(run.attempts),
        score=run.score,
        findings=tuple(run.attempts[-1].verdict.messages) if run.attempts else (),
        title=titled.title if titled else None,
        narration=script.narration if script else None,
        video=path(video.file) if video else None,
        thumbnail=path(video.thumbnail) if video else None,
        captions=path(video.captions) if video else None,
        warnings=run.warnings,
        posts={name: _post(post) for name, post in run.posts.items()},
        alerts=[
            AlertReport.model_validate(alert, from_attributes=True)
            for alert in ledger.journal.open_alerts(run.id)
        ],
        cost=Cost(
            dollars=round(sum(each.dollars for each in usage), 6),
            input_tokens=sum(each.input_tokens for each in usage),
            output_tokens=sum(each.output_tokens for each in usage),
        ),
        updated_at=run.updated_at,
    ).model_dump(mode="json", exclude_unset=True)


def _post(post: Post) -> PostReport:
    fields = {
        "state": post.state,
        "remote_id": post.receipt and post.receipt.remote_id,
        "url": post.receipt and post.receipt.url,
        "until": post.until and post.until.replace(microsecond=0),
        "reason": post.reason,
        "follow_ups": {
            name: each.model_dump(exclude_none=True) for name, each in post.follow_ups.items()
        },
    }
    return PostReport.model_validate({name: value for name, value in fields.items() if value})
