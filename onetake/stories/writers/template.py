"""The writer that needs no key."""

from onetake.model.errors import InputError, NothingNew
from onetake.model.pace import usual_seconds
from onetake.model.script import Assignment, Script
from onetake.model.usage import Meter
from onetake.model.verdict import Fault
from onetake.model.video import MAX_SECONDS
from onetake.stories.writers.market import market_scripts
from onetake.stories.writers.passage import passage_scripts

# A script may run this far over its target, so that a short target still allows some context.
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
    """An untried script of another length. Rewording alone would waste an attempt."""
    last = assignment.rejected[-1]
    seconds = _seconds(last.script)
    options = []
    if last.has(Fault.TOO_LONG):
        options = [each for each in reversed(scripts) if _seconds(each) < seconds]
        options.sort(key=lambda each: _seconds(each) > seconds * 0.8)
    elif last.has(Fault.TOO_SHORT):
        options = [each for each in scripts if _seconds(each) > seconds]
        options.sort(key=lambda each: _seconds(each) < seconds * 1.2)
    elif last.has(Fault.OWNER_REJECTED):
        options = sorted(scripts, key=lambda each: abs(_seconds(each) - seconds * 0.8))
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
