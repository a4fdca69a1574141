"""What a request may hold, as a form or as JSON. Both refuse fields that they cannot read.

An ignored `attempt` could approve the wrong video.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from fastapi import Body, Depends, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")

# Browsers send every line break as CRLF.
Text = Annotated[
    str, Field(pattern=r"^[^\x00]*$"), AfterValidator(lambda text: text.replace("\r\n", "\n"))
]
AttemptNumber = Annotated[
    int | None, Field(description="Apply only if this attempt is the one that waits.")
]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Approval(Fields):
    attempt: AttemptNumber = None
    title: Text | None = None
    description: Text | None = None


class Rejection(Fields):
    attempt: AttemptNumber = None
    note: Text = Field(default="", max_length=2000, description="What the writer should change.")


class Retry(Fields):
    attempts: int = Field(default=0, ge=0, le=20, description="More attempts, for a rejected run.")


class Resolution(Fields):
    destination: str
    posted: Text = Field(default="", description="It is there, under this ID.")
    not_posted: bool = False
    undo: bool = Field(default=False, description="Take back `posted`, and hold the post again.")

    @model_validator(mode="after")
    def _is_one_of_three(self) -> Self:
        if bool(self.posted) + self.not_posted + self.undo != 1:
            raise ValueError("give one of posted=REMOTE_ID, not_posted=true and undo=true")
        return self


class Scope(Fields):
    destination: str | None = Field(default=None, min_length=1, description="Default: all.")


class Intake(Fields):
    existing: Literal["publish", "skip"]


Reader = Callable[[type[Fields]], Any]
"""Tells FastAPI how a route gets its fields."""


def as_form(shape: type[Fields]) -> Any:
    """FastAPI's own `Form` takes an empty field for an absent one."""

    async def read(request: Request) -> Fields:
        _require(request, _FORMS, "Send fields as a form, as `curl -d attempt=2` does.")
        form = await request.form(max_files=0)
        # A repeated field becomes a list, which is refused where one value is expected.
        given = {key: form.getlist(key) if form.getlist(key)[1:] else form[key] for key in form}
        try:
            return shape.model_validate(given)
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None

    return Depends(read)


def as_json(shape: type[Fields]) -> Any:
    is_optional = not any(field.is_required() for field in shape.model_fields.values())
    body = Body(default_factory=shape) if is_optional else Body()

    def check(request: Request) -> None:
        _require(request, ("application/json",), "Send fields as JSON, as `curl --json` does.")

    def read(_: Annotated[None, Depends(check)], fields: Annotated[shape, body]) -> Any:  # type: ignore[valid-type]
        return fields

    return Depends(read)


def _require(request: Request, types: tuple[str, ...], advice: str) -> None:
    has_body = int(request.headers.get("content-length", 0))
    is_readable = request.headers.get("content-type", "").startswith(types)
    if request.query_params or (has_body and not is_readable):
        raise HTTPException(415, advice)
