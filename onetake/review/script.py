"""Vetoes that need only the script, checked before any time is spent on a render."""

import re
from collections.abc import Iterator

from onetake.model.facts import Facts
from onetake.model.script import Assignment, Brief, Scene, Script
from onetake.model.verdict import Fault, Remark
from onetake.model.video import MAX_SECONDS
from onetake.review.repetition import repetition_faults
from onetake.review.truth.cited import cited_faults
from onetake.review.truth.quoted import quoted_faults

MIN_SECONDS = 2
MAX_SCENES = 40
_MAX_CHARACTERS = 20_000
_MAX_HEADLINE_CHARACTERS = 120
_CREDIT_BYTES = 2000
_MARKER_TAG = "x" * 30
_MAX_VETOES = 12
_REFERENCE = re.compile(
    r"(?i:https?://|www\.)[^\s<>\"]+"
    r"|(?<![\w.@-])(?:[\w.+-]+@)?(?:[A-Za-z0-9-]+\.)+(?!js\b)(?:[a-z]{2,24}|COM|NET|ORG)\b(?:/\S*)?"
    r"|(?<!\w)@\w+"
)


def check_script(script: Script, assignment: Assignment) -> tuple[Remark, ...]:
    """Each veto is a sentence that the writer can act on."""
    facts = assignment.facts
    vetoes = list(_length_faults(script, assignment.brief))
    if is_too_large(script):
        return (*vetoes, Remark(text="The script is far too large. Write a much shorter one."))
    faults = list(form_faults(script, assignment))
    if facts.findings:
        faults += cited_faults(script.draft, assignment)
    else:
        faults += quoted_faults(script, assignment)
    faults += _reference_faults(script, assignment)
    vetoes += (Remark(text=fault) for fault in faults)
    vetoes += repetition_faults(script, assignment)
    return tuple(dict.fromkeys(vetoes))[:_MAX_VETOES]


def is_too_large(script: Script) -> bool:
    """Too large to check any further."""
    return len(script.draft.model_dump_json(exclude_defaults=True)) > _MAX_CHARACTERS


def form_faults(script: Script, assignment: Assignment) -> Iterator[str]:
    """What a destination would refuse, or the studio could not draw."""
    yield from _limit_faults(script, assignment)
    for number, scene in enumerate(script.scenes, 1):
        yield from (f"Scene {number} {fault}" for fault in _scene_faults(scene, assignment.facts))


def _length_faults(script: Script, brief: Brief) -> Iterator[Remark]:
    seconds = script.seconds
    against = f"about {seconds:.0f} seconds aloud, for a target of {brief.seconds}"
    if seconds > min(MAX_SECONDS, max(brief.seconds * 2, brief.seconds + 20)):
        share = 1 - min(brief.seconds, MAX_SECONDS * 0.9) / seconds
        yield Remark(
            text=f"The narration is too long: {against}. Cut {share:.0%} of it.",
            fault=Fault.TOO_LONG,
        )
    if seconds < MIN_SECONDS:
        yield Remark(
            text=f"The narration is too short: {against}. Say more.", fault=Fault.TOO_SHORT
        )
    if len(script.scenes) > MAX_SCENES:
        yield Remark(text=f"There are {len(script.scenes)} scenes. Use at most {MAX_SCENES}.")


def _limit_faults(script: Script, assignment: Assignment) -> Iterator[str]:
    limits = assignment.brief.limits
    for violation in limits.violations(script.title, script.description, script.tags):
        yield f"A destination would refuse this: {violation}."
    if limits.violations("title", "", (*script.tags, _MARKER_TAG)):
        yield "Use at most eight short, plain tags."
    facts = assignment.facts
    appended = assignment.brief.disclaimer + facts.credit + facts.link
    room = max(1000, limits.description_bytes - _CREDIT_BYTES - len(appended.encode()))
    if len(script.description.encode()) > room:
        yield f"Cut the description to {room} bytes, to leave room for credits and disclaimer."


def _scene_faults(scene: Scene, facts: Facts) -> Iterator[str]:
    if not any(map(str.isalnum, scene.narration)):
        yield "has no narration. Give it some, or remove it."
    if len(scene.headline) > _MAX_HEADLINE_CHARACTERS:
        yield "has a headline that cannot fit on screen. Keep to six words."
    if scene.figure and facts.findings:
        yield "has a figure of its own. Remove it, and draw a finding."
    if scene.kind in ("text", "closing"):
        return
    if not facts.findings:
        if scene.kind != "number":
            yield f"is a {scene.kind}, but the facts have no findings. Make it a text scene."
        elif not scene.figure:
            yield "is a number with nothing to show. Give it a figure from the facts."
    elif not (finding := facts.finding(scene.finding)):
        yield f"is a {scene.kind}, and needs a finding to draw, such as {facts.findings[0].id}."
    elif not finding.chart(scene.kind):
        kinds = ", ".join(chart.kind for chart in finding.charts) or "text"
        yield f"cannot draw {finding.id} as a {scene.kind}. Use one of: {kinds}."


def _reference_faults(script: Script, assignment: Assignment) -> Iterator[str]:
    facts, brief = assignment.facts, assignment.brief
    given = [brief.label, brief.instructions, brief.disclaimer, brief.call_to_action]
    given += [facts.link, facts.credit, facts.call_to_action]
    subjects = (each.subject for each in facts.latest)
    given += [facts.name, *(f"{each.key} {each.label} {each.name}" for each in subjects)]
    quoted = _references(f"{facts.headline} {facts.text}")
    if facts.kind == "story":
        # Strangers write feeds. A story may name a site, but not plant a link to a page.
        quoted = {each for each in quoted if "/" not in each}
    allowed = _references(" ".join(given)) | quoted
    allowed |= {each.partition("/")[0] for each in allowed}
    texts = [script.title, script.description, *script.tags]
    texts += [f"{scene.narration} {scene.headline} {scene.figure}" for scene in script.scenes]
    for reference in sorted(_references(" ".join(texts)) - allowed):
        yield f'Remove "{reference[:80]}": links and mentions must come from the facts or brief.'


def _references(text: str) -> set[str]:
    found = (each.casefold().rstrip(".,;:!?)/'’”…") for each in _REFERENCE.findall(text))
    return {re.sub(r"^(https?://)?(www\.)?", "", each) for each in found}
