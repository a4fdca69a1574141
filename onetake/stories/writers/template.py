"""The writer that needs no key."""

from onetake.model.errors import InputError
from onetake.model.script import Assignment, Script
from onetake.model.usage import Meter
from onetake.stories.writers.passage import passage_script
from onetake.stories.writers.table import table_script


class TemplateWriter:
    def write(self, assignment: Assignment, meter: Meter) -> Script:
        return template_script(assignment)


def template_script(assignment: Assignment) -> Script:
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
    return table_script(assignment) if assignment.facts.findings else passage_script(assignment)
