"""The keyless writer of table stories: a lead, what it compares with, and a payoff.

Every sentence is a form of a finding. This chooses them, orders them and gives each a chart.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from onetake.model.errors import InputError, NothingNew
from onetake.model.facts import HISTORY, Facts
from onetake.model.finding import Finding, FindingKind
from onetake.model.pace import usual_seconds
from onetake.model.script import Assignment, Draft, DraftScene, SceneKind, Script
from onetake.model.verdict import Fault
from onetake.stories.citations import cite, expand, expand_text

# A story goes from the latest change to the longest stretch of time.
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
# They say what it all adds up to, so they end a story.
_TOTALS = ("stake", "recap")
# The form "rest" opens with a "that", which means a finding of this kind.
_RESTS_ON = {"rarity": "move", "streak": "move", "rank": "overtake"}
_WORTH_SAYING = 0.24
_WORTH_RECALLING = 0.36
_TURNING_POINT = 0.55
_OTHER_MOVES = 2
# A script may run this far over its target, so that a short target still allows some context.
_LEEWAY = 1.25
_DATE = re.compile(
    r"\b[A-Z][a-z]+day\b|\b[A-Z][a-z]+ \d\d?\b(?![.,]?\d|%)|(?<![\d,.])[12]\d{3}\b|\bthis week\b"
)
# A small number is the same figure only with the same unit.
_FIGURE = re.compile(
    r"\d[\d,]*[.,]\d+|\d{3,}|\d+ ?[^\s\d.,:]+|\btwice\b|"
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten) (?:session|week|month|year|times)"
)


def table_script(assignment: Assignment, lead: str = "") -> Script:
    """The best story not yet rejected, or the one that the finding with this ID leads."""
    facts, rejected = assignment.facts, assignment.rejected
    if lead and not facts.finding(lead):
        ids = ", ".join(finding.id for finding in facts.findings)
        raise InputError(f"There is no finding {lead!r}. Choose from: {ids}.")
    tried = {each.script.narration for each in rejected}
    limit, least = assignment.brief.seconds * _LEEWAY, 0.0
    # A lead whose figures have since been corrected may lead again.
    stand = (each.script for each in rejected if expand(each.script.draft, facts) == each.script)
    spent = {script.told[0] for script in stand if script.told}
    if rejected and (last := rejected[-1]).script.told:
        # A fault of length is mended in the same story. Any other gets another lead.
        if last.has(Fault.TOO_LONG):
            limit = min(limit, _seconds(last.script) * 0.85)
        elif last.has(Fault.TOO_SHORT):
            least, limit = _seconds(last.script), float("inf")
        if last.has(Fault.TOO_LONG) or last.has(Fault.TOO_SHORT):
            spent.discard(last.script.told[0])
    leads = [f for f in facts.findings if f.role not in ("context", "sequel") and f.id not in spent]
    for finding in [f for f in facts.findings if f.id == lead] or leads:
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
    most = (1 if lead.role == "quiet" else 3) + (2 if is_fuller else 0)
    endings = [_ending(past.script) for past in assignment.recent[:3]]
    stale = {told.key for past in assignment.recent[:2] for told in past.script.covered}
    for count in range(most, -1, -1):
        story = _Story(facts, lead, stale)
        story.open(_opener(assignment, lead))
        story.go_on(count, endings)
        yield story.draft(facts.call_to_action or assignment.brief.call_to_action)


def _ending(script: Script) -> str:
    """The ID of the finding in its last chart."""
    return next((scene.finding for scene in reversed(script.scenes) if scene.finding), "")


def _opener(assignment: Assignment, lead: Finding) -> str:
    """The form that opens. It starts otherwise than the last video did, if one can."""
    forms = [form for form in ("hook", "lead") if form in lead.forms]
    if assignment.facts.cadence == "day" and not assignment.facts.rows % 2:
        forms.reverse()  # Even drafts with no past to go by then differ from day to day.
    last = [past.script.hook.split()[:2] for past in assignment.recent[:1]]
    return min(forms, key=lambda form: lead.forms[form].split()[:2] in last)


@dataclass
class _Story:
    facts: Facts
    lead: Finding
    stale: set[str]
    """The keys of what the last two videos told."""
    scenes: list[DraftScene] = field(default_factory=list)
    told: list[Finding] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    """Each sentence so far, without the names of subjects, which may hold digits."""
    subject: str = ""
    """The key of the subject that "it" would mean."""

    def open(self, form: str) -> None:
        lead = self.lead
        sentences = self._say(lead, form)
        if self._name(lead) not in lead.forms[form].casefold():
            sentences += self._say(lead, "level")
        # A rarity says better how large a move was.
        if lead.kind != "move" or not any("rest" in each.forms for each in self._own("rarity")):
            sentences += self._say(lead, "detail")
        self._show(lead, sentences + self._say(lead, "payoff"))

    def go_on(self, count: int, last_endings: Sequence[str]) -> None:
        """Adds up to `count` scenes. The last is a payoff, other than the last video's."""
        if not count:
            return
        has_board = count > 2 and bool(self._other_moves())
        for finding in self._context(count - 1 - has_board):
            self._add(finding)
        if has_board:
            self._add_board()
        least = _WORTH_RECALLING if self.facts.cadence == "year" else 0
        totals = [each for each in self._untold() if each.kind in _TOTALS and each.weight >= least]
        others = [
            each for each in totals if each.id not in last_endings[:1] or len(self.scenes) < 2
        ]
        totals = [each for each in totals if each.role == "sequel"] or others
        endings = [
            each
            for each in self.told
            if "ending" in each.forms
            and (each is self.lead or each.kind == "drawdown")
            and each.id not in last_endings
        ]
        if endings and (endings[0] is self.lead or not self.facts.rows % 3):
            self._add_ending(endings[0])
        elif totals:
            # Close contenders take turns.
            close = [each for each in totals[:3] if each.weight >= 0.7 * totals[0].weight]
            self._add(close[self.facts.rows % len(close)], *totals)
        elif len(self.scenes) < 3:
            self._add(*self._context(1))
        if len(self.scenes) < 2 and self.lead.role != "quiet":
            # Even a slight finding is better than a video of one sentence.
            self._add(*(each for each in self._untold() if each.kind != "overtake"))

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

    def _name(self, finding: Finding) -> str:
        subject = next(e.subject for e in self.facts.latest if e.subject.key == finding.subjects[0])
        return subject.name.casefold().removeprefix("the ")

    def _own(self, *kinds: FindingKind) -> list[Finding]:
        """The findings of these kinds about the lead's subject, best first."""
        own = (each for each in self.facts.findings if each.subjects[0] == self.lead.subjects[0])
        return [each for each in own if each.kind in kinds and each.role != "quiet"]

    def _untold(self) -> list[Finding]:
        return [each for each in self._own(*_ORDER) if _adds_to(each, self.told)]

    def _context(self, count: int) -> list[Finding]:
        """What has just happened, then the weightiest comparisons, from the nearest outwards."""
        # A lead with an ending of its own leaves the long run free.
        spare = ("recap",) if "ending" in self.lead.forms and self.facts.cadence == "year" else ()
        options = [f for f in self._untold() if f.kind not in _TOTALS or f.kind in spare]
        options = [each for each in options if each.role != "sequel"]
        is_long_view = self.facts.cadence == "year" or self.facts.key.startswith(HISTORY)
        first = sorted((f for f in options if f.role == "news"), key=lambda f: f.kind == "move")
        if self.lead.kind == "overtake":
            first += [each for each in options if each.kind == "rank"]
        rest = [each for each in options if each.kind != "move"]
        rest = [f for f in rest if f.key not in self.stale or f.weight >= _WORTH_RECALLING]
        # Whom it passed is a detour, unless that was a turning point.
        rest = [f for f in rest if f.kind != "overtake" or f.weight >= _TURNING_POINT]
        least = _WORTH_RECALLING if is_long_view else _WORTH_SAYING
        weighty = [each for each in rest if each.weight >= least]
        rest = weighty if weighty or is_long_view else rest[:1]
        picked: list[Finding] = []
        for finding in (*first, *rest):
            if len(picked) < count and _adds_to(finding, picked):
                picked.append(finding)
        return sorted(picked, key=lambda each: _ORDER.index(each.kind))

    def _add(self, *options: Finding) -> None:
        """A scene for the first of these that has a sentence to add."""
        for finding in options:
            forms = ["lead", "named_again"]
            if finding.subjects[0] == self.subject or finding.kind in _AMONG_SUBJECTS:
                forms = ["follow", "again", "change", "change_again"]
            last = self.told[-1]
            if last.subjects[0] == finding.subjects[0] and last.kind == _RESTS_ON.get(finding.kind):
                forms.insert(0, "rest")
            if sentences := self._say(finding, *forms):
                # Only the lead looks back at length.
                is_standing = finding.kind == "rank" and finding.role == "news"
                if is_standing or (finding.kind == "recap" and self.facts.cadence != "year"):
                    sentences += self._say(finding, "detail")
                self._show(finding, sentences)
                return

    def _add_ending(self, finding: Finding) -> None:
        for sentence in self._say(finding, "ending"):
            self.scenes.append(_scene(finding.charts[-1].kind, finding, [sentence], "ending"))

    def _other_moves(self) -> list[Finding]:
        """On a board of prices or yields, where no ranks set the subjects side by side."""
        if any(each.kind in ("rank", "share") for each in self.facts.findings):
            return []
        subject = self.lead.subjects[0]
        moves = [f for f in self.facts.findings if f.chart("board") and f.subjects[0] != subject]
        return moves[:_OTHER_MOVES]

    def _add_board(self) -> None:
        sentences: list[str] = []
        moves: list[Finding] = []
        for move in self._other_moves():
            forms = ["aside" if moves else "lead_aside"]
            if moves and self._name(moves[-1]) == self._name(move):
                forms.insert(0, "same_aside")
            if said := self._say(move, *forms):
                sentences += said
                moves.append(move)
        if moves:
            self.scenes.append(_scene("board", moves[0], sentences, "board"))
            self.told += moves
            self.subject = ""

    def _say(self, finding: Finding, *forms: str) -> list[str]:
        """One of these forms, or nothing. It repeats no figure, and if it can, no date."""
        options = {
            form: self._unnamed(finding.forms[form]) for form in forms if form in finding.forms
        }
        so_far = " ".join(self.said)
        figures, dates = _figures(so_far), set(_DATE.findall(so_far))
        # The latest change keeps its date, however the sentence starts.
        starts = [_start(each) for each in self.said[-1:] if finding.kind not in ("move", "rarity")]

        def repeats(form: str) -> tuple[bool, bool]:
            return bool(dates & set(_DATE.findall(options[form]))), _start(options[form]) in starts

        fresh = [form for form, words in options.items() if not _figures(words) & figures]
        if not fresh:
            return []
        form = min(fresh, key=repeats)
        self.said.append(options[form])
        return [cite(finding, form)]

    def _unnamed(self, words: str) -> str:
        for latest in self.facts.latest:
            name = re.escape(latest.subject.name.removeprefix("the "))
            words = re.sub(rf"(?i)(?<![\w.,]){name}(?!\w)", "X", words)
        return words

    def _show(self, finding: Finding, sentences: Sequence[str]) -> None:
        """With its best chart of a kind that the story has not used."""
        used = [scene.kind for scene in self.scenes]
        kinds = [chart.kind for chart in finding.charts if chart.kind != "board"]
        # Nothing but its first chart proves a record, a milestone or a streak.
        choices = kinds[:1] if finding.kind in ("record", "milestone", "streak") else kinds[:2]

        def dullness(kind: str) -> tuple[bool, bool, bool]:
            # One line zooms into the next, which beats a bare number unless it is the third.
            is_bare = kind == "number" != kinds[0]
            return used[-2:] == [kind, kind], is_bare, kind in used

        kind = min(choices, key=dullness)
        self.scenes.append(_scene(kind, finding, sentences, kind))
        self.told.append(finding)
        words = expand_text(" ".join(sentences), self.facts)[0].casefold()
        is_named = self._name(finding) in words or self.subject == finding.subjects[0]
        self.subject = (
            finding.subjects[0] if is_named and finding.kind not in _AMONG_SUBJECTS else ""
        )


def _scene(kind: SceneKind, finding: Finding, sentences: Sequence[str], use: str) -> DraftScene:
    """Under the finding's headline for this use, if it has one, and otherwise its usual one."""
    headline, emphasis = (
        cite(finding, form) if form in finding.forms else ""
        for form in (f"{use}_headline", f"{use}_emphasis")
    )
    return DraftScene(
        kind=kind,
        finding=finding.id,
        narration=" ".join(sentences),
        headline=headline,
        emphasis=emphasis,
    )


def _figures(words: str) -> set[str]:
    return set(_FIGURE.findall(_DATE.sub("", words).lower()))


def _start(words: str) -> str:
    return re.split(r"\W", words, maxsplit=1)[0]


def _adds_to(finding: Finding, others: Sequence[Finding]) -> bool:
    """Whether it is neither their like nor about much the same stretch of time."""
    return not any(
        each.subjects[0] == finding.subjects[0] and _overlap(finding, each) for each in others
    )


def _overlap(one: Finding, other: Finding) -> bool:
    if one.id == other.id or "sequel" in (one.role, other.role):
        return one.id == other.id
    kinds = {_ALIKE.get(each.kind, each.kind) for each in (one, other)}
    if len(kinds) == 1 and kinds != {"drawdown"}:
        # A large move that leads can still be given its place among the others.
        return not (one.kind == "rarity" and other.kind == "move" and "rest" in one.forms)
    # A record names a date, but tells no change since then.
    if not one.since or not other.since or "record" in kinds:
        return False
    spans = sorted(
        (each.date - since).days for each, since in ((one, one.since), (other, other.since))
    )
    return spans[0] >= 0.75 * spans[1]
