"""The console's actions. Each makes the same ledger transaction as its command."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from onetake.console.pages import known_run
from onetake.console.rendering import root_of
from onetake.console.report import report
from onetake.ledger import Ledger
from onetake.media.store import MediaStore
from onetake.publishing.sender import Sender

_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")

# Browsers send every line break as CRLF.
FormText = Annotated[
    str, Field(pattern=r"^[^\x00]*$"), AfterValidator(lambda text: text.replace("\r\n", "\n"))
]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Approval(Fields):
    attempt: int | None = None
    title: FormText | None = None
    description: FormText | None = None


class Rejection(Fields):
    attempt: int | None = None
    note: FormText = Field(default="", max_length=2000)


class Retry(Fields):
    attempts: int = Field(default=0, ge=0, le=20)


class Resolution(Fields):
    destination: str
    posted: FormText = ""
    not_posted: bool = False

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if bool(self.posted) == self.not_posted:
            raise ValueError("give either posted=REMOTE_ID or not_posted=true")
        return self


class Scope(Fields):
    destination: str | None = Field(default=None, min_length=1)


def actions(
    ledger: Ledger,
    media: MediaStore,
    require_destination: Callable[[str], object],
    sender_for: Callable[[str], Sender],
) -> APIRouter:
    router = APIRouter()

    def existing(run_id: str) -> str:
        return known_run(ledger, run_id).id

    RunId = Annotated[str, Depends(existing)]

    def done(request: Request, message: str, run_id: str | None = None) -> Response:
        if wants_page(request):
            return RedirectResponse(root_of(request) + (f"runs/{run_id}" if run_id else ""), 303)
        run = report(ledger, media, ledger.runs.get(run_id)) if run_id else {}
        return JSONResponse({"message": message} | run)

    @router.post("/runs/{run_id}/approve")
    def approve(
        request: Request, run: RunId, form: Annotated[Approval, _form(Approval)]
    ) -> Response:
        ledger.runs.approve(run, **form.model_dump())
        return done(request, "Approved.", run)

    @router.post("/runs/{run_id}/reject")
    def reject(
        request: Request, run: RunId, form: Annotated[Rejection, _form(Rejection)]
    ) -> Response:
        ledger.runs.reject(run, attempt=form.attempt, note=form.note)
        return done(request, "Rejected.", run)

    @router.post("/runs/{run_id}/retry")
    def retry(request: Request, run: RunId, form: Annotated[Retry, _form(Retry)]) -> Response:
        resumed = ledger.runs.retry(run, attempts=form.attempts).has_work
        return done(request, "Resumed." if resumed else "There is nothing to retry.", run)

    @router.post("/runs/{run_id}/cancel")
    def cancel(request: Request, run: RunId) -> Response:
        posts = ledger.runs.cancel(run, "Cancelled by a person.").posts.values()
        begun = [
            f"A send to {post.destination} had already begun, and cannot be called back."
            for post in posts
            if post.in_doubt_since and not post.state.ended
        ]
        return done(request, " ".join(begun) or "Nothing more will be sent.", run)

    @router.post("/runs/{run_id}/resolve")
    def resolve(
        request: Request, run: RunId, form: Annotated[Resolution, _form(Resolution)]
    ) -> Response:
        sender = sender_for(form.destination)
        if form.posted:
            sender.resolve_posted(run, form.posted)
            return done(request, "Recorded as posted.", run)
        if found := sender.resolve_not_posted(run):
            return done(request, f"It was posted after all, as {found.remote_id}.", run)
        return done(request, "A last look found nothing, so it will be sent.", run)

    def named(scope: Scope) -> str:
        if not scope.destination:
            return "everywhere"
        require_destination(scope.destination)
        return f"to {scope.destination}"

    @router.post("/pause")
    def pause(request: Request, form: Annotated[Scope, _form(Scope)]) -> Response:
        where = named(form)
        ledger.destinations.pause(form.destination)
        return done(request, f"Publishing {where} is paused.")

    @router.post("/resume")
    def resume(request: Request, form: Annotated[Scope, _form(Scope)]) -> Response:
        where = named(form)
        ledger.destinations.resume(form.destination)
        return done(request, f"Publishing {where} is resumed.")

    @router.post("/alerts/{alert_id}/dismiss")
    def dismiss(request: Request, alert_id: Annotated[int, Path(ge=0, lt=2**31)]) -> Response:
        ledger.overview.dismiss(alert_id)
        return done(request, "Dismissed.")

    return router


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _form(shape: type[Fields]) -> Any:
    """Refuses fields that it cannot read: an ignored `attempt` could approve the wrong video.

    FastAPI's own `Form` takes an empty field for an absent one.
    """

    async def read(request: Request) -> Fields:
        has_body = int(request.headers.get("content-length", 0))
        is_form = request.headers.get("content-type", "").startswith(_FORMS)
        if request.query_params or (has_body and not is_form):
            raise HTTPException(415, "Send fields as a form, as `curl -d attempt=2` does.")
        try:
            return shape.model_validate(dict(await request.form(max_files=0)))
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None

    return Depends(read)
