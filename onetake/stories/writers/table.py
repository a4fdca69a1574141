"""The keyless writer of table stories. This picks the lead, the opening and the length."""

from onetake.model.errors import InputError, NothingNew
from onetake.model.finding import Finding
from onetake.model.script import Assignment, PastScript, Script
from onetake.model.verdict import Fault
from onetake.stories.citations import expand
from onetake.stories.writers.story import Story

# A script that is under this share of its target takes in slighter findings too.
_LEAST_SHARE = 0.5
_MOST_SPARE = 3


def table_script(assignment: Assignment, lead: str = "") -> Script:
    """The best story not yet rejected, or the one that the finding with this ID leads."""
    facts, rejected = assignment.facts, assignment.rejected
    if lead and not facts.finding(lead):
        ids = ", ".join(finding.id for finding in facts.findings)
        raise InputError(f"There is no finding {lead!r}. Choose from: {ids}.")
    tried = {each.script.narration for each in rejected}
    limit, least = assignment.brief.most_seconds, 0.0
    # A lead may lead again if its figures have since been corrected, or if Claude told it.
    stand = (each.script for each in rejected if expand(each.script.draft, facts) == each.script)
    spent = {script.told[0] for script in stand if script.told}
    if rejected and (last := rejected[-1]).script.told:
        # A fault of length is mended in the same story. Any other gets another lead.
        if last.has(Fault.TOO_LONG):
            limit = min(limit, last.script.seconds * 0.85)
        elif last.has(Fault.TOO_SHORT):
            least, limit = last.script.seconds, float("inf")
        if last.has(Fault.TOO_LONG) or last.has(Fault.TOO_SHORT):
            spent.discard(last.script.told[0])
    leads = [f for f in facts.findings if f.can_lead and f.id not in spent]
    for finding in [f for f in facts.findings if f.id == lead] or leads:
        scripts = _tellings(assignment, finding, least)
        fresh = [s for s in scripts if (lead or s.narration not in tried) and s.seconds > least]
        if fresh:
            return next((each for each in fresh if each.seconds <= limit), fresh[-1])
    raise NothingNew(
        "The template writer has told every story in these figures. Edit the script, or use "
        'writer = "claude".'
    )


def _tellings(assignment: Assignment, lead: Finding, least: float) -> list[Script]:
    """The story at each length, from the first that is long enough down to the lead alone."""
    facts, recent = assignment.facts, assignment.recent
    endings = [_ending(past) for past in recent[:3]]
    stale = {told.key for past in recent[:2] for told in past.script.covered}

    def tell(count: int, spare: int = 0) -> Script:
        story = Story(facts, lead, stale, endings)
        story.open(_opener(assignment, lead))
        story.go_on(count, spare)
        return expand(story.draft(facts.call_to_action or assignment.brief.call_to_action), facts)

    usual = 1 if lead.role == "quiet" else 3
    scripts = [tell(count) for count in range(usual, -1, -1)]
    for spare in range(1, _MOST_SPARE + 1):
        if scripts[0].seconds <= max(least, assignment.brief.seconds * _LEAST_SHARE):
            scripts.insert(0, tell(usual, spare))
    return scripts


def _ending(past: PastScript) -> str:
    """The key of the finding in its last chart."""
    drawn = (past.facts.finding(scene.finding) for scene in reversed(past.script.scenes))
    return next((finding.key for finding in drawn if finding), "")


def _opener(assignment: Assignment, lead: Finding) -> str:
    """The form that opens. It starts otherwise than the last video did, if one can."""
    forms = [form for form in ("hook", "other_hook", "lead") if form in lead.forms]
    if assignment.facts.cadence == "day" and not assignment.facts.rows % 2:
        forms.reverse()  # Even drafts with no past to go by then differ from day to day.
    last = [past.script.hook.split()[:2] for past in assignment.recent[:1]]
    return min(forms, key=lambda form: lead.forms[form].split()[:2] in last)
