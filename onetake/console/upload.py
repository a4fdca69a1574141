"""A finished video that arrives over HTTP. It is written to disk as it comes."""

import os
import shutil
import tempfile
from collections.abc import AsyncIterable
from pathlib import Path

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from onetake.config.channel import Channel
from onetake.console.fields import Fields, Text
from onetake.model.errors import DiskFull, InputError
from onetake.model.metadata import Privacy
from onetake.model.run import Run

_LONGEST_NAME_BYTES = 250


class Upload(Fields):
    to: list[str] = Field(min_length=1, description="A destination. May repeat.")
    title: Text = Field(default="", description="Default: the file's name.")
    description: Text = ""
    privacy: Privacy | None = Field(default=None, serialization_alias="privacyStatus")


async def publish_upload(
    channel: Channel, name: str, chunks: AsyncIterable[bytes], size: int, details: Upload
) -> Run:
    """`size` is the stated length, which the guard has limited and the server holds the body to."""
    if Path(name).name != name or "\0" in name or len(name.encode()) > _LONGEST_NAME_BYTES:
        raise InputError("Give the file a plain, short name, such as clip.mp4.")
    intake, scratch = channel.intake(details.to), channel.config.scratch_dir
    scratch.mkdir(exist_ok=True)
    # The media store takes a copy.
    if shutil.disk_usage(scratch).free < 2 * size:
        raise DiskFull
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        video = Path(folder, "video", name.lstrip(".") or "video")
        video.parent.mkdir()
        try:
            with video.open("wb") as file:  # noqa: ASYNC230
                async for chunk in chunks:
                    await run_in_threadpool(file.write, chunk)
        except ClientDisconnect:
            raise InputError(f"{name}: the upload was cut short. Send it again.") from None
        meta = None
        if details.title or details.description or details.privacy:
            text = details.model_dump_json(exclude={"to"}, exclude_defaults=True, by_alias=True)
            (meta := Path(folder, "metadata")).write_bytes(text.encode())
        try:
            return await run_in_threadpool(intake.accept, video, meta)
        except InputError as error:
            # The person knows the file by its name, and not by where it is kept here.
            message = str(error).replace(f"{video.parent}{os.sep}", "")
            raise InputError(message.replace(f"{folder}{os.sep}", "")) from None
