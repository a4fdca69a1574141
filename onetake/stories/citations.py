"""Citations: `{usd.move}` or `{usd.move.verb}` in a draft becomes that finding's own words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from onetake.model.facts import Facts
from onetake.model.finding import Finding, Told
from onetake.model.script import Citation, Draft, DraftScene, Scene, Script

HEADLINE = "headline"
"""A form that every finding has, for titles and headlines."""

_TEMPLATE_ONLY = re.compile(
    r"\w+_(?:headline|emphasis|hook)|\w*aside|\w*again|rest|level|title|change|dated"
)
_BRACES = re.compile(r"\{([^{}]*)\}")
_SENTENCE_START = re.compile(r"(?:^|[.!?] )[\"“‘]?$")


class Cited(NamedTuple):
    finding: Finding
    form: str

    @property
    def words(self) -> str:
        return forms_of(self.finding)[self.form]

    @property
    def is_sequel(self) -> bool:
        """It goes on from its finding's last words, as "That took three months" does."""
        return self.form == "detail" or (self.form == "payoff" and self.words.startswith("That"))

    @property
    def is_sentence(self) -> bool:
        return self.words.endswith((".", "!", "?")) and not self.words[0].islower()


def cite(finding: Finding, form: str = "") -> str:
    return f"{{{finding.id}.{form}}}" if form else f"{{{finding.id}}}"


def forms_of(finding: Finding) -> dict[str, str]:
    return finding.forms | {HEADLINE: finding.forms.get(HEADLINE, finding.headline)}


def offered_forms(finding: Finding) -> dict[str, str]:
    """The forms that read well anywhere, each wording once. The rest need the template's order."""
    forms = forms_of(finding).items()
    kept = {words: form for form, words in reversed(forms) if not _TEMPLATE_ONLY.fullmatch(form)}
    return {form: words for words, form in reversed(kept.items())}


def subject_name(finding: Finding, facts: Facts) -> str:
    """Whom the finding is about."""
    key = finding.subjects[0]
    return next((each.subject.name for each in facts.latest if each.subject.key == key), key)


def parse(text: str, facts: Facts) -> Iterator[str | Cited]:
    """The writer's own words and the citations, in order. An unknown citation stays as text."""
    done = 0
    for braces in _BRACES.finditer(text):
        if cited := _resolve(braces[1].strip().lower(), facts):
            yield text[done : braces.start()]
            yield cited
            done = braces.end()
    yield text[done:]


def unknown_citation(text: str, facts: Facts) -> str:
    """What is wrong with the first braces that cite nothing, and what to write. Empty if none."""
    own = "".join(part for part in parse(text, facts) if isinstance(part, str))
    if not (braces := re.search(r"\{[^{}]*\}?|\}", own)):
        return ""
    if meant := facts.finding(braces[0].strip("{ }").rpartition(".")[0]):
        offer = f"Use one of {', '.join(cite(meant, form) for form in offered_forms(meant))}."
    else:
        offer = f"The findings are {', '.join(each.id for each in facts.findings)}."
    return f"{braces[0][:60]} is not a citation. {offer}"


def expand(draft: Draft, facts: Facts) -> Script:
    """Never fails. The script's checks veto what cannot be expanded."""
    script = Script(
        scenes=tuple(_scene(scene, facts) for scene in draft.scenes),
        title=_label(draft.title, facts),
        description=expand_text(draft.description, facts)[0],
        tags=draft.tags,
    )
    covered = tuple(Told(key=each.key, kind=each.kind) for each in script.findings(facts))
    source = None if script.as_shown == draft else draft
    return script.model_copy(update={"source": source, "covered": covered})


def expand_text(text: str, facts: Facts) -> tuple[str, tuple[Citation, ...]]:
    """The text with its citations expanded, and where each now stands."""
    parts = list(parse(text, facts))
    written, citations = "", []
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        if isinstance(part, str):
            written += part
            continue
        words = part.words
        if part.is_sentence and str(following).startswith(tuple(".,;:!?")):
            words = words[:-1]
        # A name such as "eBay" keeps its case.
        if _SENTENCE_START.search(written[-3:]) and words.partition(" ")[0].islower():
            words = words[0].upper() + words[1:]
        start, end = len(written), len(written) + len(words)
        citations.append(Citation(finding=part.finding.id, form=part.form, start=start, end=end))
        written += words
    return written, tuple(citations)


def _resolve(name: str, facts: Facts) -> Cited | None:
    id, _, form = name.rpartition(".")
    for finding, wanted in ((facts.finding(name), ""), (facts.finding(id), form)):
        if finding and forms_of(finding).get(wanted):
            return Cited(finding, wanted)
    return None


def _scene(draft: DraftScene, facts: Facts) -> Scene:
    narration, citations = expand_text(draft.narration, facts)
    headline = _label(draft.headline, facts)
    emphasis = re.search(re.escape(_label(draft.emphasis, facts)), headline, re.IGNORECASE)
    written = {
        "narration": narration,
        "citations": citations,
        "headline": headline,
        "emphasis": emphasis[0] if emphasis else "",
    }
    return Scene.model_validate(dict(draft) | written)


def _label(text: str, facts: Facts) -> str:
    """A title or a headline, which does not end in a cited sentence's full stop."""
    written, citations = expand_text(text, facts)
    ends_in_citation = citations and citations[-1].end == len(written)
    return written.removesuffix(".") if ends_in_citation else written
