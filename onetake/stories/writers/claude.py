"""Claude as the writer."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from onetake.model.errors import NothingNew
from onetake.model.prose import plain
from onetake.model.script import Assignment, Scene, SceneKind, Script
from onetake.model.usage import Meter
from onetake.model.verdict import Fault
from onetake.stories.claude.client import Claude, UnusableReply
from onetake.stories.writers.emoji import without_emoji
from onetake.stories.writers.prompt import SYSTEM, request_for


class DraftScene(BaseModel):
    # The service does not guarantee an enum's letter case.
    kind: Annotated[SceneKind, BeforeValidator(lambda kind: str(kind).lower())]
    narration: str
    headline: str
    series: str
    figure: str
    keywords: list[str]


class Draft(BaseModel):
    scenes: list[DraftScene] = Field(min_length=1)
    title: str
    description: str
    tags: list[str]


class ClaudeWriter:
    def __init__(self, claude: Claude) -> None:
        self._claude = claude

    def write(self, assignment: Assignment, meter: Meter) -> Script:
        told = any(each.has(Fault.ALREADY_TOLD) for each in assignment.rejected[-1:])
        # Claude can choose another subject only when the material is a topic.
        if told and assignment.facts.kind != "topic":
            raise NothingNew("A recent video had the same subject, and no rewrite changes that.")
        draft = self._claude.ask(
            Draft, purpose="script", system=SYSTEM, content=[request_for(assignment)], meter=meter
        )
        scenes = tuple(scene for scene in map(_scene, draft.scenes) if scene.narration)
        if not scenes:
            raise UnusableReply("Claude's script had nothing to say aloud.")
        return Script(
            scenes=scenes,
            title=_line(draft.title),
            description=plain(draft.description),
            tags=_terms(draft.tags),
        )


def _scene(draft: DraftScene) -> Scene:
    return Scene(
        kind=draft.kind,
        narration=without_emoji(_line(draft.narration)),
        headline=without_emoji(_line(draft.headline)),
        series=draft.series.strip(),
        figure=without_emoji(_line(draft.figure)),
        keywords=_terms(draft.keywords),
    )


def _line(text: str) -> str:
    return " ".join(plain(text).split())


def _terms(terms: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (_line(term.lstrip("#")) for term in terms))))
