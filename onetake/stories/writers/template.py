"""The writer that needs no key."""

import re

from onetake.model.errors import InputError, NothingNew
from onetake.model.pace import usual_seconds
from onetake.model.script import Assignment, Script
from onetake.model.usage import Meter
from onetake.model.video import MAX_SECONDS
from onetake.stories.writers.market import market_scripts
from onetake.stories.writers.passage import passage_scripts

_WANTS_SHORTER = re.compile(r"\b(video|script|narration|it) (is|runs|feels) too long", re.I)
_WANTS_LONGER = re.compile(r"\b(video|script|narration|it) (is|runs|feels) too short", re.I)
# Better a little over than a story without its second sentence.
_LEEWAY = 1.25
_LONGEST = MAX_SECONDS * 0.8


class TemplateWriter:
    def write(self, assignment: Assignment, meter: Meter) -> Script:
        _require_supported(assignment)
        draft = market_scripts if assignment.facts.series else passage_scripts
        scripts = draft(assignment)  # Shortest first.
        if assignment.rejected:
            return _revised(scripts, assignment)
        limit = min(assignment.brief.seconds * _LEEWAY, _LONGEST)
        return next((each for each in reversed(scripts) if _seconds(each) <= limit), scripts[0])


def _require_supported(assignment: Assignment) -> None:
    language = assignment.brief.language
    if not assignment.brief.is_english:
        raise InputError(
            f'The template writer knows only English, not "{language}". Use writer = "claude".'
        )
    if assignment.facts.kind == "topic":
        raise InputError(
            'The template writer cannot think up a tip from a topic. Use writer = "claude", '
            "or give the source a file of tips."
        )


def _revised(scripts: list[Script], assignment: Assignment) -> Script:
    """Length is all that a template can really change. New synonyms would only spend attempts."""
    last = assignment.rejected[-1]
    findings, seconds = " ".join(last.findings), _seconds(last.script)
    options = []
    if _WANTS_SHORTER.search(findings):
        options = [each for each in reversed(scripts) if _seconds(each) < seconds]
        options.sort(key=lambda each: _seconds(each) > seconds * 0.8)
    elif _WANTS_LONGER.search(findings):
        options = [each for each in scripts if _seconds(each) > seconds]
        options.sort(key=lambda each: _seconds(each) < seconds * 1.2)
    tried = {each.script.narration for each in assignment.rejected}
    for option in options:
        if option.narration not in tried:
            return option
    raise NothingNew(
        "The template writer has no other way to tell this. Change the material, or use "
        'writer = "claude".'
    )


def _seconds(script: Script) -> float:
    return usual_seconds(script.narration)
