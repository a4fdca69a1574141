"""Data for a prompt, fenced so that it cannot pass for an instruction."""

import json

from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.stories.citations import cite, offered_forms, subject_name

_MAX_TEXT_CHARACTERS = 20_000


def fenced(tag: str, data: object) -> str:
    """JSON between tags. No `<` survives inside, so no text can close the fence."""
    body = json.dumps(data, ensure_ascii=False, indent=1).replace("<", "\\u003c")
    return f"<{tag}>\n{body}\n</{tag}>"


def fenced_facts(facts: Facts) -> str:
    """The facts with every figure written out, so that Claude has no arithmetic to do."""
    sheet = {
        "kind": facts.kind,
        "date": str(facts.date) if facts.findings else f"{facts.date:%A}, {facts.date}",
        "each_row_is_a": facts.cadence,
        "measured": facts.name,
        "headline": facts.headline,
        "text": facts.text[:_MAX_TEXT_CHARACTERS],
        "findings": [_written_out(finding, facts) for finding in facts.findings],
        "credit": facts.credit,
        "link": facts.link,
        "call_to_action": facts.call_to_action,
        "owner_pictures": len(facts.media),
    }
    return fenced("facts", {name: value for name, value in sheet.items() if value})


def _written_out(finding: Finding, facts: Facts) -> dict[str, object]:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "about": subject_name(finding, facts),
        "weight": round(finding.weight, 2),
        "can_lead": finding.can_lead,
        "fact": finding.text,
        "citations": {cite(finding, form): words for form, words in offered_forms(finding).items()},
        "scenes": [chart.kind for chart in finding.charts],
    }
