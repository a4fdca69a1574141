"""A person's decisions, served both as forms and as the API. Docstrings describe the API."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request, Response

from onetake import decisions
from onetake.config.adapters import build_publisher
from onetake.config.channel import Channel
from onetake.console.answers import Done, DoneToRun, answer, known_run
from onetake.console.fields import Approval, Intake, Reader, Rejection, Resolution, Retry, Scope
from onetake.model.errors import InputError, OnetakeError
from onetake.model.publishing import NeedsPerson, name_destination
from onetake.publishing.inbox.listing import existing_videos


def run_decisions(channel: Channel, read: Reader) -> APIRouter:
    router, runs = APIRouter(prefix="/runs/{run_id}"), channel.ledger.runs

    def existing(run_id: str) -> str:
        return known_run(channel.ledger, run_id)

    RunId = Annotated[str, Depends(existing)]

    @router.post("/approve", response_model=DoneToRun)
    def approve(
        request: Request, run: RunId, fields: Annotated[Approval, read(Approval)]
    ) -> Response:
        """Let a video that awaits approval go out."""
        runs.approve(run, **fields.model_dump())
        return answer(request, channel, "Approved.", run)

    @router.post("/reject", response_model=DoneToRun)
    def reject(
        request: Request, run: RunId, fields: Annotated[Rejection, read(Rejection)]
    ) -> Response:
        """Send a video that awaits approval back to the writer. A file is just not published."""
        from onetake.activities.editor import reject_run

        reject_run(channel, run, attempt=fields.attempt, note=fields.note)
        return answer(request, channel, "Rejected.", run)

    @router.post("/retry", response_model=DoneToRun)
    def retry(request: Request, run: RunId, fields: Annotated[Retry, read(Retry)]) -> Response:
        """Resume whatever the run did not finish. What is published stays as it is."""
        resumed = runs.retry(run, attempts=fields.attempts).has_work
        return answer(request, channel, "Resumed." if resumed else "Nothing is left to retry.", run)

    @router.post("/cancel", response_model=DoneToRun)
    def cancel(request: Request, run: RunId) -> Response:
        """Stop the run and its unsent posts."""
        return answer(request, channel, decisions.cancel(channel, run), run)

    @router.post("/resolve", response_model=DoneToRun)
    def resolve(
        request: Request, run: RunId, fields: Annotated[Resolution, read(Resolution)]
    ) -> Response:
        """Settle a held post, after you have looked at the platform."""
        message = decisions.resolve(
            channel, run, fields.destination, posted=fields.posted, undo=fields.undo
        )
        return answer(request, channel, message, run)

    @router.post("/release", response_model=DoneToRun)
    def release(request: Request, run: RunId) -> Response:
        """Make public a video that stayed private because its publishAt had passed."""
        runs.release(run)
        return answer(request, channel, "It will be made public.", run)

    return router


def channel_decisions(channel: Channel, read: Reader) -> APIRouter:
    router, ledger = APIRouter(), channel.ledger

    @router.post("/pause", response_model=Done)
    def pause(request: Request, scope: Annotated[Scope, read(Scope)]) -> Response:
        """Stop publishing before the next send. Videos are still made, and wait."""
        return answer(request, channel, decisions.pause(channel, scope.destination))

    @router.post("/resume", response_model=Done)
    def resume(request: Request, scope: Annotated[Scope, read(Scope)]) -> Response:
        """Restart publishing. A closed destination is tried first, and stays shut if it refuses."""
        name, heard = scope.destination, None
        if name and not (now := ledger.destinations.condition(name)).paused and now.closed_reason:
            heard = _try_closed(channel, name, now.backlog)
        resumed = decisions.resume(channel, name)
        return answer(request, channel, heard or resumed)

    @router.post("/alerts/{alert_id}/dismiss", response_model=Done)
    def dismiss(request: Request, alert_id: Annotated[int, Path(ge=0, lt=2**31)]) -> Response:
        """Close an alert, and leave things as they are."""
        ledger.overview.dismiss(alert_id)
        return answer(request, channel, "Dismissed.")

    @router.post("/watch/{watch}/intake", response_model=Done)
    def intake(request: Request, watch: str, fields: Annotated[Intake, read(Intake)]) -> Response:
        """Decide about the videos that a watched folder held when it was first seen."""
        folder = channel.config.watched_folder(watch)
        count = ledger.known_folder(folder).register(existing_videos(folder.path), fields.existing)
        verb = "published, spaced out" if fields.existing == "publish" else "skipped"
        message = f"{count} video{'s' * (count > 1)} will be {verb}."
        return answer(request, channel, message if count else "No video waits for a decision.")

    return router


def _try_closed(channel: Channel, name: str, backlog: int) -> str:
    """Checks the keys. Only a post can show that a quota or a bill allows it again."""

    def explain(error: OnetakeError) -> str:
        return channel.redact(name_destination(str(error), name))

    try:
        heard = f"{name} answers: {build_publisher(channel, name).diagnose()}."
    except NeedsPerson as refusal:
        raise InputError(f"{name} still refuses. {explain(refusal)}") from None
    except OnetakeError as error:
        heard = f"{name} could not be checked. {explain(error)}"
    following = "A waiting post is tried now." if backlog else "The next post will be tried."
    return f"{heard} {following}"
