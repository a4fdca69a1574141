"""The keyless writer of table stories: a lead, what it compares with, and a payoff.

Every sentence is a form of a finding. This chooses them, orders them and gives each a chart.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from onetake.model.errors import InputError, NothingNew
from onetake.model.facts import Facts
from onetake.model.finding import Finding, FindingKind
from onetake.model.pace import usual_seconds
from onetake.model.script import Assignment, Draft, DraftScene, Script
from onetake.model.verdict import Fault
from onetake.stories.citations import cite, expand

# A story widens from the latest change to the longest view.
_ORDER: tuple[FindingKind, ...] = (
    "move",
    "rarity",
    "streak",
    "milestone",
    "record",
    "drawdown",
    "overtake",
    "rank",
    "share",
    "recap",
    "stake",
)
# Kinds that would say the same thing in other words.
_ALIKE = {"rarity": "move", "milestone": "record"}
# Their sentences name the subject, and may name a rival, so "it" cannot follow them.
_AMONG_SUBJECTS = ("overtake", "rank", "share")
_ENDINGS = ("stake", "recap")
_WORTH_SAYING = 0.24
_OTHER_MOVES = 2
# A script may run this far over its target, so that a short target still allows some context.
_LEEWAY = 1.25
_FIGURE = re.compile(r"(?<![\d.,])(?!(?:1[5-9]|20)\d\d\b)\d[\d,]*(?:\.\d+)?(?:%|\b)")


def table_script(assignment: Assignment, lead: str = "") -> Script:
    """The best story not yet rejected, or the one that the finding with this ID leads."""
    facts, rejected = assignment.facts, assignment.rejected
    if lead and not facts.finding(lead):
        ids = ", ".join(finding.id for finding in facts.findings)
        raise InputError(f"There is no finding {lead!r}. Choose from: {ids}.")
    tried = {each.script.narration for each in rejected}
    limit, least = assignment.brief.seconds * _LEEWAY, 0.0
    spent = {each.script.told[0] for each in rejected if each.script.told}
    if rejected and (last := rejected[-1]).script.told:
        # A fault of length is mended in the same story. Any other gets another lead.
        if last.has(Fault.TOO_LONG):
            limit = min(limit, _seconds(last.script) * 0.85)
        elif last.has(Fault.TOO_SHORT):
            least, limit = _seconds(last.script), float("inf")
        if last.has(Fault.TOO_LONG) or last.has(Fault.TOO_SHORT):
            spent.discard(last.script.told[0])
    leads = [each for each in facts.findings if (each.id == lead if lead else each.id not in spent)]
    for finding in leads:
        scripts = (expand(draft, facts) for draft in _drafts(assignment, finding, bool(least)))
        fresh = [s for s in scripts if (lead or s.narration not in tried) and _seconds(s) > least]
        if fresh:
            return next((each for each in fresh if _seconds(each) <= limit), fresh[-1])
    raise NothingNew(
        "The template writer has told every story in these figures. Edit the script, or use "
        'writer = "claude".'
    )


def _seconds(script: Script) -> float:
    return usual_seconds(script.narration)


def _drafts(assignment: Assignment, lead: Finding, is_fuller: bool) -> Iterator[Draft]:
    """The story at each length, longest first."""
    facts = assignment.facts
    most = (1 if _is_quiet(lead) else 3) + 2 * is_fuller
    for count in range(most, -1, -1):
        story = _Story(facts, lead)
        story.open(_openers(assignment, lead))
        story.go_on(count, _turn(facts))
        yield story.draft(facts.call_to_action or assignment.brief.call_to_action)


def _is_quiet(finding: Finding) -> bool:
    return finding.id.endswith(".quiet")


def _turn(facts: Facts) -> int:
    """Goes up by one from each weekday to the next, so that days running differ."""
    weeks, weekday = divmod(facts.date.toordinal() - 1, 7)
    return weeks * 5 + weekday


def _openers(assignment: Assignment, lead: Finding) -> list[str]:
    """The forms that can open, with one that starts as the last video did at the end."""
    forms = [form for form in ("lead", "hook") if form in lead.forms]
    if _turn(assignment.facts) % 2:
        forms.reverse()
    last = [past.script.hook.split()[:2] for past in assignment.recent[:1]]
    return sorted(forms, key=lambda form: lead.forms[form].split()[:2] in last)


@dataclass
class _Story:
    facts: Facts
    lead: Finding
    scenes: list[DraftScene] = field(default_factory=list)
    told: list[Finding] = field(default_factory=list)
    figures: set[str] = field(default_factory=set)
    subject: str = ""
    """The key of the subject that "it" would mean."""

    def open(self, forms: Sequence[str]) -> None:
        lead = self.lead
        sentences = self._say(lead, forms[0])
        if forms[0] == "hook":
            sentences += self._say(lead, "level") if lead.kind == "record" else []
        sentences += self._say(lead, "detail")
        if "payoff_headline" not in lead.forms:
            sentences += self._say(lead, "payoff")
        self._show(lead, sentences)

    def go_on(self, count: int, turn: int) -> None:
        """Adds up to `count` scenes, of which the last is the payoff."""
        if not count:
            return
        has_payoff = "payoff_headline" in self.lead.forms
        ending = None if has_payoff else self._ending(turn)
        has_board = count > 2 and bool(self._other_moves())
        for finding in self._context(count - has_board - bool(has_payoff or ending), ending):
            self._add(finding)
        if has_board:
            self._add_board()
        if ending:
            self._add(ending)
        elif has_payoff and (sentences := self._say(self.lead, "payoff")):
            self.scenes.append(
                DraftScene(
                    kind=self.lead.charts[-1].kind,
                    finding=self.lead.id,
                    narration=sentences[0],
                    headline=cite(self.lead, "payoff_headline"),
                )
            )

    def draft(self, call_to_action: str) -> Draft:
        closing = [DraftScene(kind="closing", narration=call_to_action)] if call_to_action else []
        keys = {key for finding in self.told for key in finding.subjects}
        labels = [each.subject.label for each in self.facts.latest if each.subject.key in keys]
        return Draft(
            scenes=(*self.scenes, *closing),
            title=cite(self.lead, "title"),
            description="\n".join(cite(finding, "lead") for finding in self.told),
            tags=tuple(dict.fromkeys(tag[:40] for tag in [*labels[:6], self.facts.name] if tag)),
        )

    def _own(self) -> list[Finding]:
        """The other findings about the lead's subject, best first."""
        subject = self.lead.subjects[0]
        return [f for f in self.facts.findings if f.subjects[0] == subject and f is not self.lead]

    def _ending(self, turn: int) -> Finding | None:
        """What came next, or else what it all adds up to. Close contenders take turns."""
        options = [f for f in self._own() if f.kind in _ENDINGS and _adds_to(f, [self.lead])]
        if after := [each for each in options if each.id.endswith(".after")]:
            return after[0]
        close = [each for each in options[:3] if each.weight >= 0.65 * options[0].weight]
        return close[turn % len(close)] if close else None

    def _context(self, count: int, ending: Finding | None) -> list[Finding]:
        options = [each for each in self._own() if each.kind != "stake"]
        options = [each for each in options if not each.id.endswith(".after")]
        # Daily and weekly news must say what has just happened.
        news = [each for each in options if each.kind in ("move", "rarity") and not _is_quiet(each)]
        is_news = self.facts.cadence in ("day", "week") and self.lead.kind not in _AMONG_SUBJECTS
        first = sorted(news, key=lambda each: each.kind != "rarity") if is_news else []
        worthy = [each for each in options if each.weight >= _WORTH_SAYING and not _is_quiet(each)]
        picked: list[Finding] = []
        for finding in (*first, *worthy):
            others = [self.lead, *picked, *filter(None, [ending])]
            if len(picked) < count and _adds_to(finding, others):
                picked.append(finding)
        return sorted(picked, key=lambda each: _ORDER.index(each.kind))

    def _add(self, finding: Finding) -> None:
        forms = ["lead"]
        if finding.subjects[0] == self.subject or finding.kind in _AMONG_SUBJECTS:
            forms = ["follow", "rest"]
        if sentences := self._say(finding, *forms):
            if finding.kind in ("recap", "share", "overtake") and finding is not self.lead:
                sentences += self._say(finding, "detail")
            self._show(finding, sentences)

    def _other_moves(self) -> list[Finding]:
        if self.lead.kind in _AMONG_SUBJECTS or self.facts.cadence not in ("day", "week"):
            return []
        subject = self.lead.subjects[0]
        moves = [f for f in self.facts.findings if f.chart("board") and f.subjects[0] != subject]
        return moves[:_OTHER_MOVES]

    def _add_board(self) -> None:
        first, *rest = self._other_moves()
        sentences = self._say(first, "lead_aside")
        sentences += [each for finding in rest for each in self._say(finding, "aside")]
        if sentences:
            headline = cite(first, "board_headline")
            narration = " ".join(sentences)
            self.scenes.append(
                DraftScene(kind="board", finding=first.id, narration=narration, headline=headline)
            )
            self.told += [first, *rest]
            self.subject = ""

    def _say(self, finding: Finding, *forms: str) -> list[str]:
        """The first of these forms that it has and that repeats no figure, or nothing."""
        for form in forms:
            if (words := finding.forms.get(form)) is None:
                continue
            for latest in self.facts.latest:
                words = words.replace(latest.subject.name.removeprefix("the "), "")
            figures = set(_FIGURE.findall(words))
            if not figures & self.figures:
                self.figures |= figures
                return [cite(finding, form)]
        return []

    def _show(self, finding: Finding, sentences: Sequence[str]) -> None:
        """With its best chart of a kind that the story has not used."""
        used = [scene.kind for scene in self.scenes]
        kinds = [chart.kind for chart in finding.charts if chart.kind != "board"]
        kind = min(kinds[:2], key=lambda each: (each in used[-1:], each in used))
        self.scenes.append(DraftScene(kind=kind, finding=finding.id, narration=" ".join(sentences)))
        self.told.append(finding)
        self.subject = "" if finding.kind in _AMONG_SUBJECTS else finding.subjects[0]


def _adds_to(finding: Finding, others: Sequence[Finding]) -> bool:
    """Whether it is neither their like nor about the same stretch of time."""

    def sort(each: Finding) -> str:
        return each.id if each.kind == "drawdown" else _ALIKE.get(each.kind, each.kind)

    is_after = finding.id.endswith(".after")
    return not any(
        (sort(other) == sort(finding) and not is_after and not other.id.endswith(".after"))
        or (finding.since and other.since == finding.since)
        for other in others
    )
