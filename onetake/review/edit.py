"""The check of a person's own script. It stops only what cannot be made or posted."""

import re
from collections.abc import Collection, Iterator

from onetake.model.script import Assignment, Script
from onetake.model.value import Value
from onetake.model.video import MAX_SECONDS
from onetake.review.script import MAX_SCENES, MIN_SECONDS, form_faults, is_too_large
from onetake.review.truth.cited import borrowed_figures, own_claims
from onetake.review.truth.quoted import unquoted_figures
from onetake.stories.citations import unknown_citation

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


class EditCheck(Value):
    seconds: int
    """About how long it takes to say."""
    faults: tuple[str, ...] = ()
    """Each stops the edit."""
    figures: dict[str, str] = {}
    """Those that match nothing in the facts, each with its place. The person must confirm them."""
    advice: tuple[str, ...] = ()

    def problems(self, confirmed: Collection[str]) -> list[str]:
        doubts = (
            f"In {place}, “{figure}” matches nothing in the facts. Correct it, or confirm it."
            for figure, place in self.figures.items()
            if figure not in confirmed
        )
        return [*self.faults, *doubts]


def check_edit(script: Script, assignment: Assignment) -> EditCheck:
    seconds = round(script.seconds)
    if is_too_large(script) or len(script.scenes) > MAX_SCENES:
        fault = f"The script is too large. Shorten it, and use at most {MAX_SCENES} scenes."
        return EditCheck(seconds=seconds, faults=(fault,))
    figures: dict[str, str] = {}
    for place, figure in unquoted_figures(script, assignment):
        figures.setdefault(figure, place)
    return EditCheck(
        seconds=seconds,
        faults=tuple(_faults(script, assignment)),
        figures=figures,
        advice=tuple(dict.fromkeys(_advice(script, assignment))),
    )


def _advice(script: Script, assignment: Assignment) -> Iterator[str]:
    if not assignment.facts.findings:
        return
    for number, scene in enumerate(script.scenes, 1):
        for figure, finding in borrowed_figures(scene.narration, assignment):
            yield f"In scene {number}, “{figure}” seems to be about something else: {finding.text}"
    for number, words in own_claims(script.draft, assignment):
        yield f"Scene {number} says “{words}”, and its findings do not. Make sure that it is true."


def _faults(script: Script, assignment: Assignment) -> Iterator[str]:
    if not MIN_SECONDS <= script.seconds <= MAX_SECONDS:
        yield (
            f"It takes about {script.seconds:.0f} seconds to say. "
            f"A video lasts from {MIN_SECONDS} to {MAX_SECONDS}."
        )
    yield from form_faults(script, assignment)
    headlines = (scene.headline for scene in script.scenes)
    text = " ".join((script.title, script.description, script.narration, *headlines))
    if _CONTROL.search(text):
        yield "It holds a control character. Type that part again."
    if assignment.facts.findings and (fault := unknown_citation(text, assignment.facts)):
        yield fault
