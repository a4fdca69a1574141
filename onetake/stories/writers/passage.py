"""The keyless writer of prose. The words are the source's own, paced into scenes."""

import re
import textwrap
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from onetake.model.errors import InputError, NothingNew
from onetake.model.metadata import MAX_TITLE_CHARACTERS
from onetake.model.pace import usual_seconds
from onetake.model.prose import LIST_ITEM, plain, sentences
from onetake.model.script import Assignment, Draft, DraftScene, RejectedScript, Script
from onetake.model.verdict import Fault
from onetake.model.video import MAX_SECONDS
from onetake.stories.citations import expand
from onetake.stories.writers.emoji import without_emoji
from onetake.stories.writers.headlines import FIGURE, emphasis, headline, keywords, shortened
from onetake.stories.writers.retelling import last_tellings

_LEAST_SECONDS = 2.2
_SCENE_SECONDS = 5
_LONG_HEADLINE = 80
_MAX_SENTENCES = 60
_MAX_SENTENCE_CHARACTERS = 400
_DESCRIPTION_CHARACTERS = 400
_ADDRESS = re.compile(r"(?:https?://|www\.)\S*[^\s.,;:!?)]", re.I)
_GUILLEMETS = str.maketrans("<>", "‹›")
_STEP = re.compile(r"(First|Second|Third|Fourth|Fifth|Finally)(?:ly)?, ")
# A sentence that builds up to a figure, as "after ten years, you have | $34,600" does.
_PUNCHLINE = re.compile(rf"(?P<lead>.{{8,}}?) (?P<figure>{FIGURE})[.!]")
_NEEDS_CONTEXT = re.compile(
    r"(And|But|So|Or|Then|That|Those|This|These|It|They|He|She|After|Instead|Also|Now|Even)\b"
)


class _Line(NamedTuple):
    text: str
    item: int = 0
    """Its place in a list, from 1."""


def passage_script(assignment: Assignment) -> Script:
    """The script that fits, with the opening used longest ago. After a rejection, a new one."""
    facts = assignment.facts
    tellings = [[expand(draft, facts) for draft in drafts] for drafts in _drafts(assignment)]
    limit = min(assignment.brief.most_seconds, MAX_SECONDS * 0.8)
    fitting = [
        next((each for each in reversed(scripts) if each.seconds <= limit), scripts[0])
        for scripts in tellings
    ]
    hooks = [script.hook for script in reversed(last_tellings(assignment))]
    last_used = {hook: place for place, hook in enumerate(hooks)}
    fitting.sort(key=lambda each: (each.seconds > limit, last_used.get(each.hook, -1)))
    tried = {each.script.narration for each in assignment.rejected}
    options = fitting[:1]
    if assignment.rejected:
        options += _revisions(assignment.rejected[-1], fitting, tellings[0])
    if script := next((each for each in options if each.narration not in tried), None):
        return script
    raise NothingNew(
        "The template writer has no other way to tell this. Change the material, or use "
        'writer = "claude".'
    )


def _revisions(last: RejectedScript, openings: list[Script], lengths: list[Script]) -> list[Script]:
    """Only the length and the opening can change, so other faults get no further attempt."""
    seconds = last.script.seconds
    shorter = [each for each in reversed(lengths) if each.seconds < seconds]
    shorter.sort(key=lambda each: each.seconds > seconds * 0.8)
    longer = [each for each in lengths if each.seconds > seconds]
    longer.sort(key=lambda each: each.seconds < seconds * 1.2)
    if last.has(Fault.TOO_LONG):
        return shorter
    if last.has(Fault.OWNER_REJECTED):
        return openings + shorter
    return longer if last.has(Fault.TOO_SHORT) else []


def _drafts(assignment: Assignment) -> list[list[Draft]]:
    """Each way to open, plainest first, at every length that it can have, shortest first.

    Only a story is ever cut. The owner's own text may end on its point, its price or its caveat.
    """
    facts = assignment.facts
    topic = _clean(facts.headline) if _sentences(facts.headline) else ""
    topic = topic.capitalize() if topic.islower() else topic
    body = _lines(facts.text)
    if not topic and not body:
        raise InputError("The source gave the template writer no text to read. Check the source.")
    is_repeated = body and body[0].text.casefold().startswith(topic.casefold())
    spoken_topic = [] if is_repeated else [_Line(each) for each in _sentences(topic)]
    openings = [spoken_topic, *([[]] if spoken_topic and body else []), *_teasers(body)]
    counts = range(min(len(body), _MAX_SENTENCES) + 1) if facts.kind == "story" else [len(body)]
    return [
        [
            _draft([*opening, *body[:count]], topic or body[0].text, body, assignment)
            for count in counts
            if count or (opening and opening is spoken_topic)
        ]
        for opening in openings
    ]


def _teasers(body: list[_Line]) -> Iterator[list[_Line]]:
    """A later sentence with a figure in it can open the video, if it stands by itself."""
    for line in body[2:_MAX_SENTENCES]:
        stands_alone = not line.item and not _NEEDS_CONTEXT.match(line.text)
        if stands_alone and re.search(FIGURE, line.text) and usual_seconds(line.text) < 6:
            yield [line]
            return


def _draft(lines: list[_Line], topic: str, body: list[_Line], assignment: Assignment) -> Draft:
    facts, brief = assignment.facts, assignment.brief
    stressed = re.findall(r"\*\*([^*\n]{1,40})\*\*", facts.text)
    hook, *rest = lines
    scenes = [_scene(line, stressed) for line in (hook, *_grouped(rest))]
    if not hook.item and (not scenes[0].headline or (facts.headline and not scenes[0].figure)):
        title = headline(topic) or shortened(sentences(topic)[0].rstrip("."), _LONG_HEADLINE)
        scenes[0] = scenes[0].model_copy(
            update={"headline": title, "emphasis": emphasis(title, stressed)}
        )
    if ending := _ending(lines, assignment):
        # The studio draws the call to action itself.
        scenes.append(DraftScene(kind="closing", narration=ending, headline=headline(topic)))
    label = " ".join(re.findall(r"\w+", brief.label.lower()))
    return Draft(
        scenes=tuple(scenes),
        # Some platforms refuse angle brackets.
        title=shortened(topic.rstrip("."), MAX_TITLE_CHARACTERS).translate(_GUILLEMETS),
        description=_summary([line.text for line in body or lines]).translate(_GUILLEMETS),
        tags=(label,) if label else (),
    )


def _ending(lines: list[_Line], assignment: Assignment) -> str:
    """Nothing, so that the video ends on the text's own point, unless more must be said."""
    facts, brief = assignment.facts, assignment.brief
    said = [f"That's via {_clean(facts.credit)}."] if facts.kind == "story" and facts.credit else []
    said += filter(None, [_clean(facts.call_to_action or brief.call_to_action)])
    if usual_seconds(" ".join([*(line.text for line in lines), *said])) < _LEAST_SECONDS:
        said.append(f"Follow {_clean(brief.label)} for more like this.")
    return " ".join(said)


def _lines(text: str) -> list[_Line]:
    """The text's sentences, and the items of its lists."""
    lines: list[_Line] = []
    for place, part in enumerate(LIST_ITEM.split(text)):
        is_item = place % 2 == 1
        said = _sentences(part)
        for sentence in [" ".join(said)] if is_item and said else said:
            previous = lines[-1].item if lines else 0
            step = _STEP.match(sentence)
            is_step = step and (step[1] == "First") == (previous == 0)
            lines.append(_Line(sentence, previous + 1 if is_item or is_step else 0))
    # One item is no list.
    return lines if any(line.item > 1 for line in lines) else [_Line(each.text) for each in lines]


def _clean(text: str) -> str:
    """As it is spoken. A web address is not read aloud."""
    return _ADDRESS.sub("the link", without_emoji(plain(text))).strip()


def _sentences(text: str) -> list[str]:
    parts = (
        part
        for sentence in sentences(_clean(text))
        for part in textwrap.wrap(sentence, _MAX_SENTENCE_CHARACTERS, break_on_hyphens=False)
        if any(map(str.isalnum, part))
    )
    return [part + "." if part[-1].isalnum() or part[-1] == "%" else part for part in parts]


def _summary(lines: list[str]) -> str:
    ends = accumulate(len(line) + 1 for line in lines)
    return " ".join(lines[: max(1, sum(end <= _DESCRIPTION_CHARACTERS for end in ends))])


def _grouped(lines: list[_Line]) -> list[_Line]:
    """Short sentences share a scene. An item, a punchline and the last one stand alone."""
    groups: list[_Line] = []
    for place, line in enumerate(lines, 1):
        pair = (*groups[-1:], line)
        joined = " ".join(each.text for each in pair)
        is_apart = place == len(lines) or any(
            each.item or _PUNCHLINE.fullmatch(each.text) for each in pair
        )
        if groups and not is_apart and usual_seconds(joined) <= _SCENE_SECONDS:
            groups[-1] = _Line(joined)
        else:
            groups.append(line)
    return groups


def _scene(line: _Line, stressed: list[str]) -> DraftScene:
    scene = DraftScene(narration=line.text, item=line.item, keywords=keywords(line.text))
    if not line.item and (punchline := _PUNCHLINE.fullmatch(line.text)):
        lead = headline(punchline["lead"], from_end=True)
        shown = {"kind": "number", "headline": lead, "figure": punchline["figure"]}
        return scene.model_copy(update=shown)
    words = _STEP.sub("", line.text, count=1) if line.item else line.text
    title = headline(words) or (shortened(words, _LONG_HEADLINE) if line.item else "")
    return scene.model_copy(update={"headline": title, "emphasis": emphasis(title, stressed)})
