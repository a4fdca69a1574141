"""Data for a prompt, fenced so that it cannot pass for an instruction."""

import json

from onetake.model.facts import Facts, Series

_MAX_TEXT_CHARACTERS = 20_000
_MAX_POINTS = 60


def fenced(tag: str, data: object) -> str:
    """JSON between tags. No `<` survives inside, so no text can close the fence."""
    body = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")
    return f"<{tag}>\n{body}\n</{tag}>"


def fenced_facts(facts: Facts) -> str:
    """The facts with every figure written out, so that Claude has no arithmetic to do."""
    sheet = {
        "kind": facts.kind,
        "date": f"{facts.date:%A}, {facts.date}",
        "headline": facts.headline,
        "text": facts.text[:_MAX_TEXT_CHARACTERS],
        "series": [_written_out(series) for series in facts.series],
        "credit": facts.credit,
        "link": facts.link,
        "call_to_action": facts.call_to_action,
        "owner_pictures": len(facts.media),
    }
    return fenced("facts", {name: value for name, value in sheet.items() if value})


def _written_out(series: Series) -> dict[str, object]:
    return {
        "key": series.key,
        "label": series.label,
        "name": series.name,
        "against": series.against,
        "direction": ("unchanged", "up", "down")[series.direction],
        "move": series.move_text,
        "level": series.level_text(series.value),
        "previous": series.level_text(series.previous),
        "history": {
            str(point.date): series.level_text(point.value)
            for point in series.history[-_MAX_POINTS:]
        },
    }
