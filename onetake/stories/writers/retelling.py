"""Material that comes round again: a recurring promo, or a tip in its list's next round."""

from onetake.model.facts import Facts
from onetake.model.script import Assignment, Script

_REMEMBERED = 3


def last_tellings(assignment: Assignment) -> list[Script]:
    """The latest scripts made from this same material, newest first."""
    same = (past for past in assignment.recent if is_same_material(past.facts, assignment.facts))
    return [past.script for past in same][:_REMEMBERED]


def is_same_material(one: Facts, other: Facts) -> bool:
    ours, theirs = (
        (facts.headline, facts.text, *(finding.text for finding in facts.findings))
        for facts in (one, other)
    )
    return ours == theirs
