"""A table's story: every figure is a citation, and the words around it leave it true."""

import re
from collections.abc import Iterable, Iterator, Sequence

import regex

from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.model.measure import Cadence
from onetake.model.prose import sentences
from onetake.model.script import Assignment, Draft, DraftScene
from onetake.review.truth.names import Name, Names
from onetake.review.truth.quoted import LINK
from onetake.stories.citations import Cited, cite, forms_of, parse, subject_name, unknown_citation
from onetake.stories.reserved import (
    CLAIMS,
    DATE_OR_COUNT,
    NEGATION,
    OPPOSITES,
    PERIOD,
    SPECULATION,
    SPELLED_FIGURE,
    Claim,
)

Part = str | Name | Cited
"""A sentence is a sequence of these: the writer's own words, names and citations."""

_DIGITS = regex.compile(r"[$€£¥]?\p{N}(?:[\p{N}.,:]*\p{N})?(?: ?%)?")
_COMPARED = re.compile(
    r"\b(?:against|versus|vs\.?|than|behind|past|unlike|ahead of)(?: the)? $", re.I
)
_RUNNER_UP = re.compile(r"\b(?:second|third|fourth|fifth|\d+(?:st|nd|rd|th))[ -](?:\w+est|worst)\b")
_IDIOM = re.compile(
    r"^\W*ever\b|\b(?:ever since|at best|best not|for the record|think twice|half the story)\b",
    re.I,
)
_SPECULATION = re.compile(rf"\b(?:{SPECULATION})\b", re.I)
_RELATIVE = re.compile(r",? (?:who|which)\b")
# Private-use characters, which stand for names and citations.
_FIRST_MARKER = 0xF0000
_MARKER = "[\U000f0000-\U000fffff]"


def cited_faults(draft: Draft, assignment: Assignment) -> Iterator[str]:
    facts = assignment.facts
    reader = _Reader(assignment)
    drawn = [facts.finding(scene.finding) for scene in draft.scenes]
    in_scene = [_scene_findings(scene, facts) for scene in draft.scenes]
    in_script = [finding for findings in in_scene for finding in findings]
    # The narration is one text to the listener, so "it" may refer to an earlier scene.
    for number, scene in enumerate(draft.scenes):
        nearby = in_scene[number] or in_script
        yield from reader.faults(f"scene {number + 1}'s narration", scene.narration, nearby)
    for number, scene in enumerate(draft.scenes):
        reader.start_at(drawn[number])
        nearby = in_scene[number] or in_script
        yield from reader.faults(f"scene {number + 1}'s headline", scene.headline, nearby)
    for place, text in (("the title", draft.title), ("the description", draft.description)):
        reader.start_at(None)
        yield from reader.faults(place, text, in_script)


def own_claims(draft: Draft, assignment: Assignment) -> Iterator[tuple[int, str]]:
    """Each record, direction or period that a scene's findings lack, after the scene's number."""
    reader = _Reader(assignment)
    in_scene = [_scene_findings(scene, assignment.facts) for scene in draft.scenes]
    in_script = [finding for findings in in_scene for finding in findings]
    for number, scene in enumerate(draft.scenes if assignment.brief.is_english else ()):
        for text in (scene.narration, scene.headline):
            claims = reader.claims(text, in_scene[number] or in_script)
            yield from ((number + 1, words) for words in claims)


def borrowed_figures(text: str, assignment: Assignment) -> Iterator[tuple[str, Finding]]:
    """Figures that the findings give only for subjects which their sentence does not name.

    `text` is as it is heard. Each figure comes with a finding that has it.
    """
    facts, names = assignment.facts, Names(assignment.facts, assignment.brief)
    figures_of = [
        (each, _DIGITS.findall(" ".join((each.text, *forms_of(each).values()))))
        for each in facts.findings
    ]
    for sentence in sentences(text):
        named = names.within(sentence)
        # "The euro" means every rate of the euro, and the other currency says which.
        named = [name for name in named if name.is_counterpart] or named
        meant = {key for name in named for key in name.subjects}
        # A bare whole number is mostly a year or a count, which belongs to no subject.
        for figure in (each for each in _DIGITS.findall(sentence) if not each.isdigit()):
            owners = [finding for finding, figures in figures_of if figure in figures]
            if meant and owners and all(meant.isdisjoint(each.subjects) for each in owners):
                yield figure, owners[0]


def _scene_findings(scene: DraftScene, facts: Facts) -> list[Finding]:
    drawn = facts.finding(scene.finding)
    cited = _findings(parse(f"{scene.narration} {scene.headline}", facts))
    return [*cited, drawn] if drawn else cited


class _Reader:
    """Reads sentences in order, and remembers which subject is being spoken of."""

    def __init__(self, assignment: Assignment) -> None:
        self._facts, self._brief = assignment.facts, assignment.brief
        self._names = Names(self._facts, self._brief)
        self._brief_figures = set(_DIGITS.findall(self._brief.instructions))
        self._topic: Name | None = None
        self._rate: Name | None = None
        """The last subject meant, where several share the topic's name."""
        self._last_cited: Finding | None = None

    def start_at(self, finding: Finding | None) -> None:
        self._topic = self._name_of(finding) if finding else None
        self._rate, self._last_cited = None, finding

    def faults(self, place: str, text: str, nearby: Sequence[Finding]) -> Iterator[str]:
        """`nearby` are the findings that a sentence with no citation of its own may echo."""
        if unknown := unknown_citation(text, self._facts):
            yield f"In {place}, {unknown}"
            return
        for sentence in self._sentences(LINK.sub("", text)):
            faults = [*self._figure_faults(sentence), *self._naming_faults(sentence)]
            if self._brief.is_english:
                faults += self._topic_faults(sentence)
                faults += self._sequence_faults(sentence)
                faults += _negation_faults(sentence)
                faults += self._speculation_faults(sentence)
                faults += (
                    f'no finding cited here says "{words}". Cite one that does, or leave it out.'
                    for words in self._added_claims(sentence, nearby)
                )
            written = "".join(map(_written, sentence))[:160]
            yield from (f'In {place}, "{written}": {fault}' for fault in faults[:2])

    def claims(self, text: str, nearby: Sequence[Finding]) -> Iterator[str]:
        for sentence in self._sentences(LINK.sub("", text)):
            yield from self._added_claims(sentence, nearby)

    def _sentences(self, text: str) -> Iterator[list[Part]]:
        """Names and citations are hidden while the text is split, so "1. FC Köln" stays whole."""
        hidden: dict[str, Part] = {}
        masked = ""
        for piece in parse(text, self._facts):
            for part in self._names.split(piece) if isinstance(piece, str) else [piece]:
                if isinstance(part, str):
                    masked += part
                    continue
                hidden[marker := chr(_FIRST_MARKER + len(hidden))] = part
                masked += marker + ("\n\n" if isinstance(part, Cited) and part.is_sentence else "")
        for sentence in sentences(re.sub(rf"(?<=[.!?]) (?={_MARKER})", "\n\n", masked)):
            yield [hidden.get(piece, piece) for piece in re.split(f"({_MARKER})", sentence)]

    def _figure_faults(self, sentence: list[Part]) -> Iterator[str]:
        own = _IDIOM.sub("", _own_words(sentence))
        figures = [each for each in _DIGITS.findall(own) if each not in self._brief_figures]
        if self._brief.is_english:
            figures += SPELLED_FIGURE.findall(own)
        for figure in figures:
            yield f'"{figure[:40]}" is a figure of your own. Cite a finding, or leave it out.'

    def _speculation_faults(self, sentence: list[Part]) -> Iterator[str]:
        """The owner's brief may supply a cause or a plan. The editor then judges it."""
        for words in _SPECULATION.findall(_own_words(sentence)):
            if words.lower() not in self._brief.instructions.lower():
                yield f'"{words}" brings in a cause, a forecast or advice. The findings have none.'

    def _naming_faults(self, sentence: list[Part]) -> Iterator[str]:
        """In any language: a sentence that cites one subject and names only another."""
        named = [part for part in sentence if isinstance(part, Name) and part.subjects]
        for cited in (part for part in sentence if isinstance(part, Cited)):
            subjects = set(cited.finding.subjects)
            others = [name for name in named if not name.subjects & subjects]
            # A name that the other subject shares, as "the euro" is shared, settles nothing.
            if others and not any(
                name.subjects & subjects and not name.subjects & others[0].subjects
                for name in (*named, *self._names.within(cited.words))
            ):
                yield self._misattributed(cited, others[0])

    def _topic_faults(self, sentence: list[Part]) -> Iterator[str]:
        """A citation that names nobody is heard as being about the last subject named."""
        named_here = False
        for place, part in enumerate(sentence):
            if isinstance(part, Name) and part.subjects:
                after = "".join(map(str, sentence[place + 1 : place + 2]))
                if _RELATIVE.match(after) or not _COMPARED.search(str(sentence[place - 1])):
                    self._topic, named_here = part, True
            elif isinstance(part, Cited):
                later = () if named_here else sentence[place + 1 :]
                says_whose = (*self._names.within(part.words), *later)
                is_clear = any(_means(name, part.finding) for name in (self._topic, *says_whose))
                if self._topic and not is_clear and not self._names_both_currencies(part):
                    yield self._misattributed(part, self._topic)
                self._topic, named_here = self._name_of(part.finding), True

    def _names_both_currencies(self, cited: Cited) -> bool:
        """As "€1,000 now buys £12 less" does, which no earlier name can change."""
        key = cited.finding.subjects[0]
        rates = (each.subject for each in self._facts.latest if each.subject.against)
        base = next((rate.base_sign for rate in rates if rate.key == key), "")
        has_base = cited.is_sentence and bool(base) and base in cited.words
        return has_base and self._names.is_identified(key, cited.words)

    def _sequence_faults(self, sentence: list[Part]) -> Iterator[str]:
        """Some forms refer to what came before: "That took a month", "It fell 1%"."""
        for part in sentence:
            if isinstance(part, Name) and part.is_counterpart:
                self._rate = part
            elif isinstance(part, Cited):
                finding, key = part.finding, part.finding.subjects[0]
                rates = self._names.namesakes(key)
                if part.is_sequel and self._last_cited is not finding:
                    yield f"{_written(part)} continues {finding.id}. Cite that just before it."
                elif (
                    self._rate
                    and key not in self._rate.subjects
                    and self._rate.subjects < rates
                    and not self._names.is_identified(key, part.words)
                ):
                    yield f"{_written(part)} does not say which rate it means. Use {cite(finding)}."
                self._last_cited = finding
                self._rate = Name(key, frozenset({key}), is_counterpart=True)

    def _added_claims(self, sentence: list[Part], nearby: Sequence[Finding]) -> list[str]:
        """The writer's words may echo a finding's record, direction or period, and add none."""
        cited = _findings(sentence)
        findings = cited or [each for each in nearby if self._may_echo(sentence, each)]
        said = " ".join(
            " ".join((each.text, *forms_of(each).values())) for each in findings
        ).lower()
        said = self._names.removed(said)
        own = _IDIOM.sub("", _own_words(sentence))

        known = f"{said} {_when(self._facts)}".replace("-", " ")
        added = [
            each
            for each in DATE_OR_COUNT.findall(own)
            if each.lower().replace("-", " ") not in known
        ]
        # "The second worst day" does not support "the worst day".
        own, unranked = DATE_OR_COUNT.sub("", own), _RUNNER_UP.sub("", said)
        claims = [(each, re.search(rf"(?i)\b(?:{each.words})\b", own)) for each in CLAIMS]
        for claim, used in claims:
            if used and (not claim.is_in(unranked) or self._contradicts(claim, findings)):
                added.append(used[0])
        if cited or any(used for _, used in claims):
            periods = PERIOD.finditer(own)
            added += (period[0] for period in periods if period[1].lower() not in known)
        return added

    def _may_echo(self, sentence: list[Part], finding: Finding) -> bool:
        """Whether the sentence names nobody, the finding's subject, or that and then its rival."""
        names = [part for part in sentence if isinstance(part, Name) and part.subjects]
        topic = next((name for name in names if name is self._topic), None)
        if topic and finding.subjects[1:] and all(n.subjects & {*finding.subjects} for n in names):
            topic = names[0]
        return not topic or _means(topic, finding)

    def _contradicts(self, claim: Claim, findings: Sequence[Finding]) -> bool:
        """Whether each finding goes the other way, whatever its further forms mention."""
        opposite = OPPOSITES.get(claim)
        texts = [self._names.removed(each.text.lower()) for each in findings]
        return bool(opposite and all(opposite.is_in(t) and not claim.is_in(t) for t in texts))

    def _name_of(self, finding: Finding) -> Name:
        namesakes = self._names.namesakes(finding.subjects[0])
        return Name(subject_name(finding, self._facts), namesakes, is_counterpart=False)

    def _misattributed(self, cited: Cited, heard: Name) -> str:
        subject = self._name_of(cited.finding).text
        return (
            f'{_written(cited)} is about {subject}, but follows "{heard.text}". '
            f"Name {subject} just before it."
        )


def _negation_faults(sentence: list[Part]) -> Iterator[str]:
    for place, part in enumerate(sentence):
        if isinstance(part, Cited) and (found := NEGATION.search(_own_words(sentence[:place]))):
            words = found[0].partition("_")[0].strip()
            yield f'"{words}" changes what {_written(part)} says. State a citation as it is.'


def _means(name: Part | None, finding: Finding) -> bool:
    return (
        isinstance(name, Name) and not name.is_counterpart and finding.subjects[0] in name.subjects
    )


def _when(facts: Facts) -> str:
    """Words for the latest row, which need no finding."""
    spelled = {Cadence.DAY: "%A %B", Cadence.WEEK: "%B", Cadence.MONTH: "%B"}
    cadence = facts.cadence or Cadence.DAY
    return f"{cadence} {facts.date:{spelled.get(cadence, '%Y')}}".lower()


def _findings(parts: Iterable[Part]) -> list[Finding]:
    return [part.finding for part in parts if isinstance(part, Cited)]


def _own_words(parts: Sequence[Part]) -> str:
    return "".join(part if isinstance(part, str) else "_" for part in parts)


def _written(part: Part) -> str:
    if isinstance(part, Cited):
        return cite(part.finding, part.form)
    return part if isinstance(part, str) else part.text
