"""Starting something from the console: a slot, a preview of its script, or a finished file."""

import datetime as dt
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from onetake.config.channel import Channel
from onetake.console.answers import DoneToRun, answer
from onetake.console.fields import Fields, Reader, as_form
from onetake.console.guard import MAX_UPLOAD_BYTES
from onetake.console.rendering import Renderer
from onetake.console.upload import Upload, publish_upload
from onetake.model.errors import NothingToSay
from onetake.model.names import Slot
from onetake.model.run import Run
from onetake.model.script import Draft

_DAY = dt.timedelta(days=1)


class Day(Fields):
    pipeline: str
    date: dt.date | None = Field(default=None, ge=dt.date(1000, 1, 1), le=dt.date(9000, 1, 1))


class Preview(BaseModel):
    pipeline: str
    date: dt.date
    skipped: str | None = Field(default=None, description="Why the day would have no video.")
    script: Draft | None = None
    vetoes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def start_slot(channel: Channel, day: Day) -> Run:
    slot = Slot(pipeline=day.pipeline, date=day.date or channel.config.today())
    channel.config.require_startable(slot)
    return channel.ledger.slots.request(slot)


def preview_script(channel: Channel, day: Day) -> Preview:
    # Imported on first use, since the findings' libraries are slow to load.
    from onetake.activities.drafter import build_drafter
    from onetake.config.adapters import build_writer
    from onetake.review.script import check_script
    from onetake.stories.spoken import in_words

    slot = Slot(pipeline=day.pipeline, date=day.date or channel.config.today() + _DAY)
    drafter = build_drafter(channel, slot.pipeline)
    try:
        facts = drafter.peek(slot)
    except NothingToSay as reason:
        return Preview(**dict(slot), skipped=str(reason))
    assignment = drafter.assignment(slot, facts)
    script = build_writer(channel.config, slot.pipeline).write(assignment, channel.meter(None))
    return Preview(
        **dict(slot),
        script=in_words(script.draft, facts),
        vetoes=tuple(map(str, check_script(script, assignment))),
        doubts=facts.doubts,
        notes=facts.notes,
    )


def starting(channel: Channel, read: Reader) -> APIRouter:
    router = APIRouter()

    @router.post("/runs", response_model=DoneToRun)
    def start(request: Request, fields: Annotated[Day, read(Day)]) -> Response:
        """Make and publish a day's video, by default today's. Each day has one."""
        run = start_slot(channel, fields)
        message = "Started." if run.has_work else f"It is already {run.state}."
        return answer(request, channel, message, run.id)

    @router.post("/previews")
    def preview(fields: Annotated[Day, read(Day)]) -> Preview:
        """Write a day's script, by default tomorrow's, without using the slot."""
        return preview_script(channel, fields)

    video = {"video/*": {"schema": {"type": "string", "format": "binary"}}}

    @router.put(
        "/files/{name}",
        response_model=DoneToRun,
        openapi_extra={"requestBody": {"required": True, "content": video}},
    )
    async def upload(request: Request, name: str, details: Annotated[Upload, Query()]) -> Response:
        """Publish the finished video that is the request's body. It reaches a destination once."""
        size = int(request.headers.get("content-length", 0))
        run = await publish_upload(channel, name, request.stream(), size, details)
        message = "Accepted." if run.has_work else f"This video is already {run.state}."
        return await run_in_threadpool(answer, request, channel, message, run.id)

    return router


def start_page(channel: Channel, renderer: Renderer) -> APIRouter:
    router = APIRouter()

    def page(request: Request, preview: Preview | None) -> Response:
        today = channel.config.today()
        return renderer.page(
            request,
            "new",
            preview=preview,
            most_bytes=MAX_UPLOAD_BYTES,
            today=today,
            tomorrow=today + _DAY,
        )

    @router.get("/new")
    def show(request: Request) -> Response:
        return page(request, None)

    # A POST, since Claude charges for a script.
    @router.post("/new")
    def show_preview(request: Request, fields: Annotated[Day, as_form(Day)]) -> Response:
        return page(request, preview_script(channel, fields))

    return router
