"""Claude as the writer."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from onetake.model.errors import NothingNew
from onetake.model.facts import Facts
from onetake.model.prose import plain
from onetake.model.script import Assignment, Draft, DraftScene, SceneKind, Script
from onetake.model.usage import Meter
from onetake.model.verdict import Fault
from onetake.stories.citations import Cited, expand, parse
from onetake.stories.claude.client import Claude, UnusableReply
from onetake.stories.writers.emoji import without_emoji
from onetake.stories.writers.prompt import request_for, system_for

# The service does not guarantee an enum's letter case.
_ANY_CASE = BeforeValidator(lambda kind: str(kind).lower())


class TableScene(BaseModel):
    narration: str
    finding: str
    kind: Annotated[SceneKind, _ANY_CASE]
    headline: str
    emphasis: str
    keywords: list[str]


class ProseScene(BaseModel):
    narration: str
    kind: Annotated[Literal["text", "number", "closing"], _ANY_CASE]
    headline: str
    emphasis: str
    figure: str
    item: int
    keywords: list[str]


class TableReply(BaseModel):
    scenes: list[TableScene] = Field(min_length=1)
    title: str
    description: str
    tags: list[str]


class ProseReply(BaseModel):
    scenes: list[ProseScene] = Field(min_length=1)
    title: str
    description: str
    tags: list[str]


class ClaudeWriter:
    def __init__(self, claude: Claude) -> None:
        self._claude = claude

    def write(self, assignment: Assignment, meter: Meter) -> Script:
        facts = assignment.facts
        told = any(each.has(Fault.ALREADY_TOLD) for each in assignment.rejected[-1:])
        # Claude can choose another subject only when the material is a topic.
        if told and facts.kind != "topic":
            raise NothingNew("A recent video had the same subject, and no rewrite changes that.")
        reply = self._claude.ask(
            reply_shape(facts),
            purpose="script",
            system=system_for(assignment),
            content=[request_for(assignment)],
            meter=meter,
        )
        assert isinstance(reply, TableReply | ProseReply)
        return script_from(reply, facts)


def reply_shape(facts: Facts) -> type[TableReply] | type[ProseReply]:
    return TableReply if facts.findings else ProseReply


def script_from(reply: TableReply | ProseReply, facts: Facts) -> Script:
    scenes = (_scene(scene, facts) for scene in reply.scenes)
    spoken = tuple(scene for scene in scenes if scene.narration)
    if not spoken:
        raise UnusableReply("Claude's script had nothing to say aloud.")
    draft = Draft(
        scenes=spoken,
        title=_line(reply.title),
        description=plain(reply.description),
        tags=_terms(reply.tags),
    )
    return expand(draft, facts).model_copy(update={"by_claude": True})


def _scene(reply: TableScene | ProseScene, facts: Facts) -> DraftScene:
    fields = {
        name: without_emoji(_line(value)) if isinstance(value, str) else value
        for name, value in reply
    }
    scene = DraftScene.model_validate(fields | {"keywords": _terms(reply.keywords)})
    return _drawable(scene, facts) if facts.findings else scene


def _drawable(scene: DraftScene, facts: Facts) -> DraftScene:
    """A chart that the finding lacks becomes the finding's best, which saves a paid rewrite."""
    if scene.kind in ("text", "closing"):
        return scene.model_copy(update={"finding": ""})
    cited = (part.finding for part in parse(scene.narration, facts) if isinstance(part, Cited))
    finding = facts.finding(scene.finding.strip("{}")) or next(cited, None)
    if not finding or not finding.charts:
        return scene.model_copy(update={"kind": "text", "finding": ""})
    chart = finding.chart(scene.kind) or finding.charts[0]
    return scene.model_copy(update={"kind": chart.kind, "finding": finding.id})


def _line(text: str) -> str:
    return " ".join(plain(text).split())


def _terms(terms: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (_line(term.lstrip("#")) for term in terms))))
