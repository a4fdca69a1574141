"""Material that comes round again: a recurring promo, or a tip in its list's next round."""

from onetake.model.script import Assignment, Script

_REMEMBERED = 3


def last_tellings(assignment: Assignment) -> list[Script]:
    """The latest scripts made from this same material, which a new one must not resemble."""
    material = {"headline", "text", "findings"}
    today = assignment.facts.model_dump(include=material)
    same = (past for past in assignment.recent if past.facts.model_dump(include=material) == today)
    return [past.script for past in same][:_REMEMBERED]
