"""A run as JSON."""

from typing import Any

from pydantic_core import to_jsonable_python

from onetake.ledger import Ledger
from onetake.media.store import MediaStore
from onetake.model.post import Post
from onetake.model.run import Run
from onetake.model.video import MediaRef


def report(ledger: Ledger, media: MediaStore, run: Run) -> dict[str, Any]:
    def path(ref: MediaRef | None) -> str | None:
        return str(media.path(ref)) if ref else None

    usage = ledger.spending.of_run(run.id)
    script = run.attempts[-1].script if run.attempts else None
    titled, video = run.metadata or script, run.video
    document: dict[str, Any] = to_jsonable_python(
        {
            "id": run.id,
            "state": run.state,
            "reason": run.reason,
            "attempts": len(run.attempts),
            "score": run.score,
            "findings": run.attempts[-1].verdict.messages if run.attempts else (),
            "title": titled and titled.title,
            "narration": script and script.narration,
            "video": video and path(video.file),
            "thumbnail": video and path(video.thumbnail),
            "captions": video and path(video.captions),
            "warnings": run.warnings,
            "posts": {name: _post(post) for name, post in run.posts.items()},
            "alerts": [
                {"id": alert.id, "text": alert.text, "remedy": alert.remedy}
                for alert in ledger.journal.open_alerts(run.id)
            ],
            "cost": {
                "dollars": round(sum(each.dollars for each in usage), 6),
                "input_tokens": sum(each.input_tokens for each in usage),
                "output_tokens": sum(each.output_tokens for each in usage),
            },
            "updated_at": run.updated_at,
        }
    )
    return document


def _post(post: Post) -> dict[str, Any]:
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
    return {name: value for name, value in fields.items() if value}
