"""What a writer is asked for, and what it hands back."""

from typing import Literal

from pydantic import Field

from onetake.model.facts import Facts
from onetake.model.finding import Finding, Told
from onetake.model.language import is_english
from onetake.model.metadata import Limits
from onetake.model.pace import usual_seconds
from onetake.model.value import Value
from onetake.model.verdict import Fault, Remark

SceneKind = Literal[
    "number",
    "line",
    "lines",
    "columns",
    "swarm",
    "race",
    "table",
    "grid",
    "bars",
    "board",
    "text",
    "closing",
]


class Citation(Value):
    """Where a narration gives a finding, which is when the scene shows it."""

    finding: str
    form: str = ""
    start: int
    end: int
    """Both count characters of the scene's narration."""


class DraftScene(Value):
    kind: SceneKind = "text"
    narration: str
    """In written form (`0.46%`). Captions keep it; the voice works out how to say it."""
    finding: str = ""
    """The finding whose chart of this kind is drawn."""
    headline: str = ""
    """A few words on screen. Without one, a chart shows its finding's."""
    emphasis: str = ""
    """The part of the headline that takes the accent colour."""
    figure: str = ""
    """For a number with no finding, a figure quoted from the facts' text: `$244,000`."""
    item: int = 0
    """Its place in a list, from 1. Consecutive items build up as one list on screen."""
    keywords: tuple[str, ...] = ()
    """What footage would suit, in English."""


class Draft(Value):
    """A script as it is written, with citations such as `{usd.move}` in its text."""

    scenes: tuple[DraftScene, ...] = Field(min_length=1)
    title: str
    description: str = ""
    tags: tuple[str, ...] = ()


class Scene(DraftScene):
    citations: tuple[Citation, ...] = ()


class Script(Value):
    """A draft with its citations expanded, as `onetake.stories.citations.expand` makes it."""

    scenes: tuple[Scene, ...] = Field(min_length=1)
    """The first is the hook."""
    title: str
    description: str = ""
    tags: tuple[str, ...] = ()
    source: Draft | None = None
    """The draft, if it differs from this text."""
    covered: tuple[Told, ...] = ()
    """What later videos need to know of its findings, the lead first."""
    by_claude: bool = False
    """Claude wrote it, so it passes only with an editor's or a fact checker's review."""

    @property
    def draft(self) -> Draft:
        return self.source or self.as_shown

    @property
    def as_shown(self) -> Draft:
        """Only what the viewer sees and hears."""
        return Draft.model_validate(self.model_dump())

    @property
    def hook(self) -> str:
        return self.scenes[0].narration

    @property
    def narration(self) -> str:
        return " ".join(scene.narration for scene in self.scenes)

    @property
    def seconds(self) -> float:
        """About how long it takes to say."""
        return usual_seconds(self.narration)

    @property
    def told(self) -> tuple[str, ...]:
        """The IDs of the findings that it cites or draws, in order. The first is the lead."""
        ids = (
            id
            for scene in self.scenes
            for id in (*(citation.finding for citation in scene.citations), scene.finding)
        )
        return tuple(dict.fromkeys(filter(None, ids)))

    def findings(self, facts: Facts) -> list[Finding]:
        """Those that it tells, the lead first."""
        return [finding for id in self.told if (finding := facts.finding(id))]


class Brief(Value):
    """What a pipeline's owner wants of every video."""

    label: str
    """The show's name, at the top of the screen."""
    instructions: str = ""
    tone: str = ""
    seconds: int = 30
    """The length to aim for."""
    language: str = "en"
    disclaimer: str = ""
    call_to_action: str = ""
    """The last words of every video, unless the material has its own."""
    limits: Limits = Field(default=Limits(), exclude=True)
    """The strictest of the pipeline's destinations."""

    @property
    def is_english(self) -> bool:
        return is_english(self.language)

    @property
    def most_seconds(self) -> float:
        """A video may run this far over its target, so that a short one still has some context."""
        return self.seconds * 1.25


class RejectedScript(Value):
    script: Script
    remarks: tuple[Remark, ...]

    def has(self, fault: Fault) -> bool:
        return any(remark.fault is fault for remark in self.remarks)


class PastScript(Value):
    """A script that the pipeline approved for another slot."""

    script: Script
    facts: Facts


class Assignment(Value):
    brief: Brief
    facts: Facts
    rejected: tuple[RejectedScript, ...] = ()
    """This slot's earlier attempts, oldest first."""
    recent: tuple[PastScript, ...] = ()
    """Newest first."""
    best_hooks: tuple[str, ...] = ()
    worst_hooks: tuple[str, ...] = ()
    """By audience results. Both are empty until there are enough to mean something."""
