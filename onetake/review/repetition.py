"""Vetoes for saying the same thing again.

Similar wording about new figures is allowed. Material that is repeated on purpose, such as a weekly
promo or a tip list's next round, needs new wording unless it is read as written. A story or tip
that a recent video already covered under another title is vetoed.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from onetake.model.facts import Facts
from onetake.model.prose import plain, sentences
from onetake.model.script import Assignment, PastScript, Script
from onetake.model.verdict import Fault, Remark
from onetake.stories.writers.retelling import is_same_material, last_tellings

_SAME_WORDING = 0.75
_SAME_SUBJECT = 0.65
# Each CJK character counts as a word, as those scripts have no spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|\d[\d.,]*\d|[^\W\u3040-\u9fff]+")


def repetition_faults(script: Script, assignment: Assignment) -> Iterator[Remark]:
    facts = assignment.facts
    if any(_everything(script) == _everything(each.script) for each in assignment.rejected):
        yield Remark(text="This script was already rejected. Change what the remarks ask for.")
    for earlier in last_tellings(assignment):
        if _same_telling(script, earlier, facts):
            yield Remark(
                text=f'The script is too close to "{earlier.title}", made from the same facts. '
                "Use a new hook and new wording."
            )
            return
    for past in assignment.recent:
        if _told_again(script, facts, past):
            yield Remark(
                text=f'This was already told in "{past.script.title}". Tell something else.',
                fault=Fault.ALREADY_TOLD,
            )
            return


def _same_telling(script: Script, earlier: Script, facts: Facts) -> bool:
    """Alike, and in the writer's words. Reading the owner's text again is what the owner asked."""
    alike = likeness(script.narration, earlier.narration) >= _SAME_WORDING
    said = " ".join(scene.narration for scene in script.scenes if scene.kind != "closing")
    return alike and not is_quoted(said, facts)


def is_quoted(text: str, facts: Facts) -> bool:
    """Whether the text is in the material's own words, but for an address read as "the link"."""
    source = " ".join(words_in(plain(f"{facts.headline}\n\n{facts.text}")))
    parts = (part for line in sentences(text) for part in line.split("the link"))
    return bool(source) and all(" ".join(words_in(part)) in source for part in parts)


def _told_again(script: Script, facts: Facts, past: PastScript) -> bool:
    if facts.kind == "topic":
        return _same_subject(script.narration, past.script.narration)
    # A tip's key starts with its round. Tips are expected to repeat in a later round.
    same_round = facts.key.rpartition(":")[0] == past.facts.key.rpartition(":")[0]
    twin_tip = facts.kind == "tip" and same_round and not is_same_material(facts, past.facts)
    if facts.kind == "story" or twin_tip:
        return _same_subject(
            f"{facts.headline} {facts.text}", f"{past.facts.headline} {past.facts.text}"
        )
    return False


def _same_subject(one: str, other: str) -> bool:
    # Short words are mostly grammar, unless they are all there is.
    ours, theirs = (
        long if len(long := {word for word in words if len(word) > 3}) >= 8 else words
        for words in (set(words_in(one)), set(words_in(other)))
    )
    return len(ours & theirs) > _SAME_SUBJECT * len(ours | theirs)


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in the same order, from 0 to 1."""
    return SequenceMatcher(None, words_in(one), words_in(other), autojunk=False).ratio()


def _everything(script: Script) -> object:
    return script.as_shown.model_dump_json().casefold().split()


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
