"""The script editor: its page, the check that it asks for while a person types, and the edit."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Self

from fastapi import APIRouter, Request, Response
from pydantic import BeforeValidator, Field, model_validator

from onetake.config.channel import Channel
from onetake.console.answers import DoneToRun, answer, known_run
from onetake.console.fields import Fields, Reader, Text
from onetake.console.rendering import Renderer
from onetake.model.run import Run
from onetake.model.script import Draft, DraftScene

if TYPE_CHECKING:
    from onetake.activities.editor import Editor


_ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class Edit(Fields):
    script: Text | None = Field(
        default=None, description="Text, as `onetake draft --out` writes it."
    )
    draft: Draft | None = Field(default=None, description="The same as scenes.")
    lead: str | None = Field(
        default=None, description="A finding's ID, for the story that it leads."
    )
    attempt: int | None = Field(
        default=None, description="Apply only if this is the run's last attempt."
    )
    confirm: Annotated[list[str], _ONE_OR_MORE] = Field(
        default=[], description="Figures to keep, though the facts lack them."
    )

    @model_validator(mode="after")
    def _has_one_script(self) -> Self:
        if sum(map(bool, (self.script, self.draft, self.lead))) != 1:
            raise ValueError("give one of script, draft and lead")
        return self


def editing(channel: Channel, read: Reader) -> APIRouter:
    router = APIRouter()

    @router.post("/runs/{run_id}/edit", response_model=DoneToRun)
    def edit(request: Request, run_id: str, fields: Annotated[Edit, read(Edit)]) -> Response:
        """Give a run that is not yet publishing a new script. Its video will await approval."""
        from onetake.stories.editable import read_draft

        editor = _open(channel, run_id)
        if fields.script:
            draft = read_draft(fields.script, editor.facts)
        else:
            draft = fields.draft or editor.draft(fields.lead or "")
        editor.submit(draft, attempt=fields.attempt, confirmed=fields.confirm)
        return answer(request, channel, "Edited. The new video will await approval.", run_id)

    return router


def editor_page(channel: Channel, renderer: Renderer) -> APIRouter:
    router = APIRouter()
    # A source may be slow, or charge for each request, so it is not read at every keystroke.
    opened = functools.lru_cache(maxsize=4)(functools.partial(_open, channel))

    @router.get("/runs/{run_id}/edit")
    def show(request: Request, run_id: str, lead: str = "") -> Response:
        opened.cache_clear()
        editor = opened(run_id)
        draft = editor.draft(lead)
        return renderer.page(
            request,
            "edit",
            editor=editor,
            run=editor.run,
            draft=draft,
            lead=lead,
            blank=DraftScene(narration=""),
        )

    @router.post("/runs/{run_id}/edit/check")
    def check(run_id: str, draft: Draft, afresh: bool = False) -> dict[str, object]:
        if afresh:
            opened.cache_clear()
        editor = opened(run_id)
        return editor.check(draft).model_dump() | {"attempt": len(editor.run.attempts)}

    return router


def out_of_stories_check(channel: Channel) -> Callable[[Run], bool]:
    """Tells if the writer has no other script to offer. Cached, as a run's page asks often."""

    @functools.lru_cache(maxsize=32)
    def check(run_id: str, changed_at: object) -> bool:
        from onetake.activities.editor import is_out_of_stories

        return is_out_of_stories(channel, channel.ledger.runs.get(run_id))

    return lambda run: check(run.id, run.updated_at)


def _open(channel: Channel, run_id: str) -> "Editor":
    # Imported on first use, since the findings' libraries are slow to load.
    from onetake.activities.editor import open_editor

    return open_editor(channel, known_run(channel.ledger, run_id))
