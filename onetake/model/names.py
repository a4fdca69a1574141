"""Workflow IDs and task queues. Users type these, so they are fixed."""

import datetime as dt
import hashlib

from onetake.model.value import Value

CORE, RENDER = "core", "render"
"""The workers that are not a destination's."""
CORE_QUEUE = "onetake"
RENDER_QUEUE = "onetake-render"


def publish_queue(destination: str) -> str:
    return f"onetake-publish-{destination}"


class Slot(Value):
    """A pipeline and a local date: one workflow ID, one video, one post for each destination."""

    pipeline: str
    date: dt.date

    @property
    def id(self) -> str:
        return f"{self.pipeline}-{self.date}"

    @property
    def summary(self) -> str:
        return f"{self.pipeline} for {self.date}"


class PostRef(Value):
    run_id: str
    destination: str

    @property
    def id(self) -> str:
        return f"{self.run_id}:{self.destination}"


class AttemptRef(Value):
    run_id: str
    number: int


def file_run_id(sha256: str) -> str:
    return f"file-{sha256[:16]}"


def marker(run_id: str) -> str:
    return "onetake" + hashlib.sha256(run_id.encode()).hexdigest()[:12]


def digest_of(text: str) -> str:
    """The same for texts that differ only in letter case and spacing."""
    return hashlib.sha256(" ".join(text.casefold().split()).encode(errors="replace")).hexdigest()
