"""A slot or a finished file, from its first step to its last post."""

import datetime as dt
from collections.abc import Collection
from enum import StrEnum
from typing import Literal

from onetake.model.errors import InputError
from onetake.model.facts import Facts
from onetake.model.metadata import Metadata
from onetake.model.names import Slot, digest_of
from onetake.model.post import Post, PostState, Route
from onetake.model.script import Brief, Script
from onetake.model.value import Value
from onetake.model.verdict import Verdict
from onetake.model.video import Video


class RunState(StrEnum):
    MAKING = "making"
    AWAITING_APPROVAL = "awaiting_approval"
    PUBLISHING = "publishing"
    PUBLISHED = "published"
    PARTIAL = "partial"
    REJECTED = "rejected"
    SKIPPED = "skipped"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self not in UNFINISHED


UNMADE = (RunState.MAKING, RunState.AWAITING_APPROVAL)
"""A slot's states on the way to its posts."""
UNFINISHED = (*UNMADE, RunState.PUBLISHING)


class Attempt(Value):
    number: int
    script: Script
    video: Video | None
    verdict: Verdict
    """Grows as reviewers answer."""
    outcome: Literal["passed", "rejected", "replaced"] | None
    """It is `replaced` by an edit, or because its material was corrected before it passed."""
    edited: bool = False
    """A person gave its script."""


class Outline(Value):
    """A run without its facts and attempts, which are large."""

    id: str
    pipeline: str | None
    date: dt.date | None
    state: RunState
    reason: str | None
    bad_input: bool
    """It failed on the user's configuration or data, so any start resumes it."""
    video: Video | None
    metadata: Metadata | None
    approve_by: dt.datetime | None
    posts: dict[str, Post]
    created_at: dt.datetime
    updated_at: dt.datetime

    @property
    def slot(self) -> Slot | None:
        return Slot(pipeline=self.pipeline, date=self.date) if self.pipeline and self.date else None

    @property
    def links(self) -> dict[str, str]:
        return {name: post.link for name, post in self.posts.items() if post.link}

    @property
    def due(self) -> tuple[str, ...]:
        """The destinations whose workflows have something to do."""
        return tuple(name for name, post in self.posts.items() if post.due)

    @property
    def has_work(self) -> bool:
        return self.state in UNMADE or bool(self.due)

    @property
    def is_editable(self) -> bool:
        return self.pipeline is not None and not self.posts

    def require_editable(self) -> None:
        if not self.is_editable:
            why = "has gone to its destinations" if self.pipeline else "is a finished file"
            raise InputError(f"{self.id} {why}, so it cannot be edited.")


class Run(Outline):
    facts: Facts | None
    attempts: tuple[Attempt, ...]
    granted_after: int
    """How many attempts had been used when a person last granted more."""
    allowed_attempts: int | None
    """Set by that grant, in place of the pipeline's limit."""
    free_attempts: int = 0
    """Those that use no retry: edits, and scripts whose material was corrected under them."""
    resumed: bool = False
    """A person has reopened it, and its material has not been read since."""
    route: Route | None = None
    """Where its video is to go, once one has passed."""

    def attempts_left(self, max_retries: int) -> int:
        allowed = self.allowed_attempts or max_retries + 1 + self.free_attempts
        return max(0, allowed - len(self.attempts))

    @property
    def in_hand(self) -> Attempt | None:
        """The attempt that is still being made."""
        return self.attempts[-1] if self.attempts and not self.attempts[-1].outcome else None

    @property
    def score(self) -> float | None:
        return self.attempts[-1].verdict.score if self.attempts else None

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was left out of the video, and why."""
        return (
            *((*self.facts.doubts, *self.facts.notes) if self.facts else ()),
            *(self.video.warnings if self.video else ()),
            *filter(None, [self.metadata.warning if self.metadata else None]),
        )


def state_of_posts(states: Collection[PostState]) -> RunState:
    """A run's state once it has posts. Announcements are not among them."""
    if not all(state.ended for state in states):
        return RunState.PUBLISHING
    if all(state is PostState.PUBLISHED for state in states):
        return RunState.PUBLISHED
    if PostState.PUBLISHED in states:
        return RunState.PARTIAL
    if all(state is PostState.CANCELLED for state in states):
        return RunState.CANCELLED
    return RunState.FAILED


def material_of(facts: Facts, brief: Brief) -> str | None:
    """The same for two pipelines whose writers were given the same work, whatever words they chose.

    A topic is only where a writer starts, so it has none.
    """
    if facts.kind == "topic":
        return None
    fields = {"kind", "headline", "text", "media", "latest"}
    if facts.kind not in ("tip", "story", "custom"):
        # The key has the day or period. A tip's has its round, which a new pipeline starts anew.
        fields.add("key")
    return digest_of(
        facts.model_dump_json(include=fields) + brief.model_dump_json(exclude={"label"})
    )


def describe(script: Script, facts: Facts, brief: Brief, video: Video) -> Metadata:
    """The writer's text, followed by what every description must carry."""
    credit = f"Source: {facts.credit}" if facts.credit and brief.is_english else facts.credit
    source = " ".join(filter(None, (credit, facts.link)))
    notices = [line for line in (source, *video.credits, brief.disclaimer) if line]
    # Credits come from outside, and some platforms refuse angle brackets.
    footer = "\n".join(notices).replace("<", "‹").replace(">", "›")
    return Metadata(
        title=script.title,
        description=f"{script.description}\n\n{footer}".strip(),
        tags=script.tags,
        language=brief.language,
    )
