"""The template for prose. The words are the source's own, paced into scenes and framed."""

import re
import textwrap
from collections.abc import Sequence
from itertools import accumulate

from onetake.model.errors import InputError
from onetake.model.metadata import MAX_TITLE_CHARACTERS
from onetake.model.pace import usual_seconds
from onetake.model.prose import plain, sentences
from onetake.model.script import Assignment, Scene, Script
from onetake.stories.writers.emoji import without_emoji
from onetake.stories.writers.retelling import last_tellings

_LEAST_SECONDS = 2.2
_HOOK_SECONDS = 6
_SCENE_SECONDS = 6
_MAX_SENTENCES = 60
_MAX_SENTENCE_CHARACTERS = 400
_HEADLINE_CHARACTERS = 60
_DESCRIPTION_CHARACTERS = 400
_ADDRESS = re.compile(r"(?:https?://|www\.)\S*[^\s.,;:!?)]", re.I)
# A sentence that builds up to a figure, as "after ten years, you have | $34,600" does.
_PUNCHLINE = re.compile(
    r"(?:.*, )??(?P<lead>.{8,60}) "
    r"(?P<figure>[$€£¥]\d[\d,.]*?(?:[KMB]|bn| [mb]illion| trillion)?|\d[\d.]*%)[.!]"
)
_OPENERS = (
    "This one is worth a moment.",
    "Here's something to remember.",
    "Don't scroll past just yet.",
    "You may want to save this.",
    "Quick, before you go on.",
)
_CLOSINGS = {
    "tip": (
        "Follow for the next tip.",
        "Save this for when you need it.",
        "Send it to someone who could use it.",
        "Keep that one in mind.",
        "More tips are on the way.",
    ),
    "story": (
        "Follow for the next story.",
        "What do you make of that?",
        "Stay with us for more news.",
        "Share it with someone who'd care.",
        "Tell us your take in the comments.",
    ),
}
_OTHER_CLOSINGS = (
    "Follow for more like this.",
    "Pass it on to a friend.",
    "Save this one for later.",
    "Questions? Ask in the comments.",
    "There's more on the channel.",
)
_COMMON = re.compile(
    r"about|after|again|because|before|being|could|every|first|their|there|these|thing|those"
    r"|today|where|which|while|would|should|never|always|really|still|other|until|without"
)


def passage_scripts(assignment: Assignment) -> list[Script]:
    """The script at every length it can have, shortest first.

    Only a story is ever cut. The owner's own text may end on its point, its price or its caveat.
    """
    facts = assignment.facts
    headline = _clean(facts.headline)
    headline = _capital(headline) if headline.islower() else headline
    lines = body = _sentences(facts.text)
    if headline and not (lines and lines[0].casefold().startswith(headline.casefold())):
        lines = _sentences(headline) + lines
    if not lines:
        raise InputError("The source gave the template writer no text to read. Check the source.")
    told = " ".join(script.narration for script in last_tellings(assignment))
    turn = facts.date.toordinal()
    topic = headline or lines[0]
    action = _clean(facts.call_to_action)
    via = f"That's via {_clean(facts.credit)}. " if facts.kind == "story" and facts.credit else ""
    closing = Scene(
        kind="closing",
        # The studio draws the call to action itself.
        headline=_headline(topic) if action else "Follow for more",
        narration=action or via + _fresh(_CLOSINGS.get(facts.kind, _OTHER_CLOSINGS), turn, told),
        keywords=_keywords(topic),
    )
    too_brief = usual_seconds(" ".join([*lines, closing.narration])) < _LEAST_SECONDS
    needs_opener = told or too_brief or usual_seconds(lines[0]) > _HOOK_SECONDS
    opener = [_fresh(_OPENERS, turn, told)] if needs_opener else []
    label = " ".join(re.findall(r"\w+", assignment.brief.label.lower()))

    def script(kept: list[str]) -> Script:
        hook, *rest = [*opener, *kept]
        first = _scene(hook, topic, _headline(topic) if opener else "")
        return Script(
            scenes=(first, *(_scene(group, topic) for group in _grouped(rest)), closing),
            title=_short(topic.rstrip("."), MAX_TITLE_CHARACTERS),
            description=_summary(body or lines),
            tags=(label,) if label else (),
        )

    if facts.kind != "story":
        return [script(lines)]
    return [script(lines[:count]) for count in range(1, min(len(lines), _MAX_SENTENCES) + 1)]


def _clean(text: str) -> str:
    """Some platforms refuse angle brackets, and a web address should not be read aloud."""
    text = _ADDRESS.sub("the link", without_emoji(plain(text)))
    return text.replace("<", "‹").replace(">", "›").strip()


def _sentences(text: str) -> list[str]:
    parts = (
        part
        for sentence in sentences(_clean(text))
        for part in textwrap.wrap(sentence, _MAX_SENTENCE_CHARACTERS, break_on_hyphens=False)
    )
    return [part + "." if part[-1].isalnum() or part[-1] == "%" else part for part in parts]


def _summary(lines: list[str]) -> str:
    ends = accumulate(len(line) + 1 for line in lines)
    return " ".join(lines[: max(1, sum(end <= _DESCRIPTION_CHARACTERS for end in ends))])


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _grouped(lines: list[str]) -> list[str]:
    """Short sentences share a scene. A punchline keeps one to itself."""
    groups: list[str] = []
    for line in lines:
        fits = groups and usual_seconds(f"{groups[-1]} {line}") <= _SCENE_SECONDS
        if fits and not any(map(_PUNCHLINE.fullmatch, (groups[-1], line))):
            groups[-1] += f" {line}"
        else:
            groups.append(line)
    return groups


def _scene(narration: str, topic: str, headline: str = "") -> Scene:
    scene = Scene(
        narration=narration,
        headline=headline or _headline(narration),
        keywords=_keywords(narration) or _keywords(topic),
    )
    if not headline and (punchline := _PUNCHLINE.fullmatch(narration)):
        lead = _capital(re.sub("^(?:and|but|so) ", "", punchline["lead"]))
        shown = {"kind": "number", "headline": lead, "figure": punchline["figure"]}
        return scene.model_copy(update=shown)
    return scene


def _headline(text: str) -> str:
    """The first sentence if it fits, else as many of its clauses as do."""
    first = sentences(text)[0].rstrip(".")
    if len(first) <= _HEADLINE_CHARACTERS:
        return first
    clauses = re.match(rf"(.{{12,{_HEADLINE_CHARACTERS}}})(?:[,;:]| [–—-]) ", first)
    return clauses[1] if clauses else _short(first, _HEADLINE_CHARACTERS)


def _keywords(text: str) -> tuple[str, ...]:
    words = dict.fromkeys(re.findall(r"\b[a-z]{5,20}\b", text.lower()))
    return tuple(word for word in words if not _COMMON.fullmatch(word))[:3]


def _short(text: str, width: int) -> str:
    """Cuts between words, and never between a figure and the word that gives its size."""
    text = " ".join(text.split())
    if len(text) <= width:
        return text
    kept = text[:width].rpartition(" ")[0] or text[: width - 1]
    return re.sub(r"( \S*\d\S*)+$", "", kept).rstrip(",;:") + "…"


def _fresh(options: Sequence[str], turn: int, told: str) -> str:
    unused = [option for option in options if option not in told] or options
    return unused[turn % len(unused)]
