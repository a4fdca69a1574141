"""A draft as text that a person can edit, and back again. docs/editing.md describes the format."""

import re
import textwrap
from collections.abc import Iterator
from typing import get_args

from onetake.model.errors import InputError
from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.model.metadata import MAX_TITLE_CHARACTERS
from onetake.model.prose import sentences
from onetake.model.script import Draft, DraftScene, SceneKind
from onetake.stories.citations import cite, expand_text, offered_forms, unknown_citation

MAX_CHARACTERS = 100_000

_SCRIPT_KEYS = ("title", "description", "tags")
_SCENE_KEYS = ("headline", "emphasis", "figure", "item", "keywords", "say")
_KEYS = (*_SCRIPT_KEYS, *_SCENE_KEYS)
_FIELD = re.compile(rf"([a-z]+(?=:(?!//))|(?i:{'|'.join(_KEYS)})) ?:(.*)")
_HEADER = re.compile(r"\[\s*(\w+)(?:\s+([^\s\]]+))?\s*\]")
_HELP = """\
# A scene starts with its kind in brackets, and its plain lines are spoken.
# It may have a headline:, emphasis:, figure:, item: and keywords:. Lines after # are ignored.\
"""


def write_draft(draft: Draft, facts: Facts) -> str:
    """With every citation that the facts offer listed below it."""
    return _write(draft, facts, _citations(facts))


def write_words(draft: Draft, facts: Facts) -> str:
    """For a draft with no citations. The findings are listed below it as sentences."""
    return _write(draft, facts, _findings(facts))


def _write(draft: Draft, facts: Facts, legend: Iterator[str]) -> str:
    head = [f"title: {draft.title}"]
    head += (f"description: {line}".rstrip() for line in draft.description.splitlines())
    head += [f"tags: {', '.join(draft.tags)}"] if draft.tags else []
    blocks = [[_HELP], head, *(_scene_lines(each, facts) for each in draft.scenes), legend]
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def read_draft(text: str, facts: Facts, name: str = "The script") -> Draft:
    """Raises InputError, with `name` and the line, unless the text is a draft of these facts."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: has over {MAX_CHARACTERS:,} characters. Shorten it.")
    reader = _Reader(facts, name)
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        reader.read(number, line.strip())
    return reader.finish()


def _scene_lines(scene: DraftScene, facts: Facts) -> Iterator[str]:
    yield f"[{scene.kind} {scene.finding}]" if scene.finding else f"[{scene.kind}]"
    fields = scene.model_dump() | {"keywords": ", ".join(scene.keywords)}
    yield from (f"{key}: {fields[key]}" for key in _SCENE_KEYS if fields.get(key))
    looks_like_syntax = scene.narration.startswith(("#", "[")) or _FIELD.match(scene.narration)
    yield f"say: {scene.narration}" if looks_like_syntax else scene.narration
    heard, citations = expand_text(scene.narration, facts)
    if citations:
        yield f"# Heard as: {heard}"


def _citations(facts: Facts) -> Iterator[str]:
    if facts.findings:
        yield "# Figures come only from citations. These are the findings, and their scenes."
    for finding in facts.findings:
        yield from ("#", _scenes_of(finding))
        yield from (
            f"#   {cite(finding, form)}  {words}" for form, words in offered_forms(finding).items()
        )


def _findings(facts: Facts) -> Iterator[str]:
    if facts.findings:
        yield "# These are the findings, and their scenes. Any other figure must be confirmed."
    for finding in facts.findings:
        yield from ("#", _scenes_of(finding), f"#   {finding.text}")


def _scenes_of(finding: Finding) -> str:
    return "# " + " ".join(f"[{chart.kind} {finding.id}]" for chart in finding.charts)


class _Reader:
    def __init__(self, facts: Facts, name: str) -> None:
        self._facts, self._name = facts, name
        self._head: dict[str, list[str]] = {key: [] for key in _SCRIPT_KEYS}
        self._scenes: list[tuple[int, dict[str, str]]] = []
        """Each scene's first line, and its fields."""
        self._after_blank = False

    def read(self, number: int, line: str) -> None:
        if line.startswith("#"):
            return
        if self._facts.findings and (fault := unknown_citation(line, self._facts)):
            raise self._error(number, fault)
        if line.startswith("["):
            self._open_scene(number, line)
        elif field := _FIELD.match(line):
            self._set(number, field[1].lower(), field[2].strip())
        elif line:
            self._set(number, "say", line)
        self._after_blank = not line

    def finish(self) -> Draft:
        scenes = tuple(self._scene(number, fields) for number, fields in self._scenes)
        if not scenes:
            raise InputError(f"{self._name}: has no words to speak. Write the narration in it.")
        opening = sentences(scenes[0].narration)[0].removesuffix(".")
        title = " ".join(self._head["title"])
        return Draft(
            scenes=scenes,
            title=title or textwrap.shorten(opening, MAX_TITLE_CHARACTERS, placeholder="…"),
            description="\n".join(self._head["description"]).strip(),
            tags=_terms(",".join(self._head["tags"])),
        )

    def _open_scene(self, number: int, line: str) -> None:
        header, kinds = _HEADER.fullmatch(line.lower()), get_args(SceneKind)
        if not header or header[1] not in kinds:
            raise self._error(
                number, f"{line[:40]} is not a scene. The kinds are {', '.join(kinds)}."
            )
        if header[2] and not self._facts.finding(header[2]):
            ids = ", ".join(each.id for each in self._facts.findings) or "none"
            raise self._error(
                number, f"There is no finding {header[2][:40]}. The facts have {ids}."
            )
        self._scenes.append((number, {"kind": header[1], "finding": header[2] or ""}))

    def _set(self, number: int, key: str, value: str) -> None:
        if key not in _KEYS:
            raise self._error(
                number,
                f'"{key}:" is not one of {", ".join(_KEYS)}. To have the line spoken, '
                'put "say:" before it.',
            )
        if key in self._head:
            if key == "title" and self._head[key]:
                raise self._error(number, "This is a second title. Keep one.")
            self._head[key].append(value)
            return
        # A new paragraph with no kind of its own is a text scene.
        if not self._scenes or (self._after_blank and "say" in self._scenes[-1][1]):
            self._scenes.append((number, {}))
        fields = self._scenes[-1][1]
        if key == "item" and not re.fullmatch("[0-9]{1,2}", value):
            raise self._error(number, "An item is its place in a list, such as 1.")
        if key != "say" and key in fields:
            raise self._error(number, f'The scene already has "{key}:". Keep one.')
        fields[key] = f"{fields.get(key, '')} {value}".strip()

    def _scene(self, number: int, fields: dict[str, str]) -> DraftScene:
        if not fields.get("say"):
            raise self._error(number, "This scene has no words to speak. Add some, or remove it.")
        keywords = _terms(fields.get("keywords", ""))
        return DraftScene.model_validate(
            {**fields, "narration": fields["say"], "keywords": keywords}
        )

    def _error(self, number: int, fault: str) -> InputError:
        return InputError(f"{self._name}, line {number}: {fault}")


def _terms(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
