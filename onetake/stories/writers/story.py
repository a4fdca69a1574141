"""A lead, what it compares with, and a payoff.

Every sentence is a form of a finding. This chooses them, orders them and gives each a chart.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from onetake.model.facts import HISTORY, Facts
from onetake.model.finding import Finding, FindingKind
from onetake.model.script import Draft, DraftScene, SceneKind
from onetake.stories.citations import cite, expand_text, subject_name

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
# Their `detail` is about another time, so the next sentence must say when it means.
_LOOKS_BACK = ("record", "rarity", "milestone", "overtake", "share")
_WORTH_SAYING = 0.24
_WORTH_RECALLING = 0.36
_TURNING_POINT = 0.55
_OTHER_MOVES = 2
_DATE = re.compile(
    r"\b[A-Z][a-z]+day\b|\b[A-Z][a-z]+ \d\d?\b(?![.,]?\d|%)|(?<![\d,.])[12]\d{3}\b|\bthis week\b"
)
# A small number is the same figure only with the same unit.
_FIGURE = re.compile(
    r"\d[\d,]*[.,]\d+|\d{3,}|\d+ ?[^\s\d.,:]+|\btwice\b|"
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten) (?:session|week|month|year|times)"
)


@dataclass
class Story:
    facts: Facts
    lead: Finding
    stale: set[str]
    """The keys of what the last two videos told."""
    last_endings: Sequence[str]
    """The keys of what the last three ended on, newest first."""
    scenes: list[DraftScene] = field(default_factory=list)
    told: list[Finding] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    """Each sentence so far, without the names of subjects, which may hold digits."""
    subject: str = ""
    """The key of the subject that "it" would mean."""
    has_looked_back: bool = False
    """The last sentence was about another time than the story's."""

    def open(self, form: str) -> None:
        lead = self.lead
        sentences = self._say(lead, form)
        if self._name(lead) not in lead.forms[form].casefold():
            sentences += self._say(lead, "level")
        # A rarity says better how large a move was.
        rarities = [each for each in self._own("rarity") if each.since and each.role != "quiet"]
        more = [] if lead.kind == "move" and rarities else self._say(lead, "detail")
        payoff = self._say(lead, "payoff")
        if payoff and "payoff_headline" in lead.forms:
            self._show(lead, sentences + more)
            self.scenes.append(_scene(lead.charts[-1].kind, lead, payoff, "payoff"))
        else:
            self._show(lead, sentences + more + payoff)
        self.has_looked_back = bool(more) and lead.kind in _LOOKS_BACK

    def go_on(self, count: int, spare: int) -> None:
        """Adds up to `count` scenes, the last a payoff, and `spare` more of slighter findings."""
        if not count:
            return
        has_board = count > 2 and bool(self._other_moves())
        picked = self._context(count - 1 - has_board)
        ending = self._ending(picked)
        payoffs = [] if ending else self._payoffs(picked, is_needed=spare > 1)
        if not ending and not payoffs and len(picked) < 2:
            picked = self._context(len(picked) + 1)
        for finding in sorted(self._untold(), key=lambda each: each.kind == "move"):
            if (
                spare
                and not self._is_detour(finding)
                and _adds_to(finding, [*picked, *payoffs[:1]])
            ):
                picked.append(finding)
                spare -= 1
        for finding in sorted(picked, key=lambda f: (f.role == "sequel", _ORDER.index(f.kind))):
            self._add(finding)
        if has_board:
            self._add_board()
        if ending:
            for sentence in self._say(ending, "ending"):
                self.scenes.append(_scene(ending.charts[-1].kind, ending, [sentence], "ending"))
        else:
            self._add(*(each for each in payoffs if each not in picked))
        for other in self._other_places()[: count > 2]:
            if sentences := self._say(other, "aside"):
                self.scenes.append(_scene("table", other, sentences, "table"))
                self.told.append(other)

    def _is_detour(self, finding: Finding) -> bool:
        """An overtaking is a detour unless the lead is news. So is a recap in a yearly table."""
        if finding.kind == "overtake":
            return self.lead.role != "news"
        return finding.kind == "recap" and finding.role != "sequel" and self.facts.cadence == "year"

    def _ending(self, picked: Sequence[Finding]) -> Finding | None:
        """The finding whose `ending` closes the story: the lead, or every third row a drawdown."""
        falls = [each for each in picked if each.kind == "drawdown" and not self.facts.rows % 3]
        endings = (each for each in (self.lead, *falls) if "ending" in each.forms)
        return next((each for each in endings if each.key not in self.last_endings), None)

    def _payoffs(self, picked: Sequence[Finding], *, is_needed: bool) -> list[Finding]:
        """Totals to end on, best first. A recent video's ending is reused only if `is_needed`."""
        least = _WORTH_RECALLING if self.facts.cadence == "year" else 0
        totals = [each for each in self._untold() if each.kind in _TOTALS and each.weight >= least]
        totals = [each for each in totals if _adds_to(each, picked)]
        if sequels := [each for each in totals if each.role == "sequel"]:
            return sequels
        fresh = [each for each in totals if each.key not in self.last_endings[:2]]
        fresh = [each for each in fresh if each.key not in self.stale] or fresh
        if not fresh:
            oldest_first = sorted(totals, key=lambda each: each.key in self.last_endings[:1])
            return oldest_first if is_needed else []
        # Close contenders take turns.
        close = [each for each in fresh[:3] if each.weight >= 0.7 * fresh[0].weight]
        return [close[self.facts.rows % len(close)], *fresh]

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
        return subject_name(finding, self.facts).casefold().removeprefix("the ")

    def _own(self, *kinds: FindingKind) -> list[Finding]:
        """The findings of these kinds about the lead's subject, best first."""
        own = (each for each in self.facts.findings if each.subjects[0] == self.lead.subjects[0])
        return [each for each in own if each.kind in kinds]

    def _untold(self) -> list[Finding]:
        """A quiet finding is among them only if it can follow another."""
        own = (each for each in self._own(*_ORDER) if each.role != "quiet" or "rest" in each.forms)
        return [each for each in own if _adds_to(each, self.told)]

    def _context(self, count: int) -> list[Finding]:
        """What has just happened, then the weightiest comparisons."""
        # If the lead has an ending of its own, a yearly recap need not be kept for the end.
        free = ("recap",) if "ending" in self.lead.forms and self.facts.cadence == "year" else ()
        options = [f for f in self._untold() if f.kind not in _TOTALS or f.kind in free]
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
        return picked

    def _add(self, *options: Finding) -> None:
        """A scene for the first of these that has a sentence to add."""
        for finding in options:
            forms = ["lead", "named_again"]
            if finding.subjects[0] == self.subject or finding.kind in _AMONG_SUBJECTS:
                forms = ["follow", "again", "change", "change_again"]
            last = self.told[-1]
            if self.has_looked_back and finding.subjects[0] == self.subject:
                forms.insert(0, "dated")
            elif not self.has_looked_back and _rests_on(finding, last):
                forms.insert(0, "rest")
            if sentences := self._say(finding, *forms):
                # After the lead, only a new rank and a recap get their `detail`.
                is_standing = finding.kind == "rank" and finding.role == "news"
                if is_standing or (finding.kind == "recap" and self.facts.cadence != "year"):
                    sentences += self._say(finding, "detail")
                self._show(finding, sentences)
                return

    def _other_moves(self) -> list[Finding]:
        """On a board of prices or yields, where no ranks set the subjects side by side."""
        if any(each.kind in ("rank", "share") for each in self.facts.findings):
            return []
        subject = self.lead.subjects[0]
        moves = [f for f in self.facts.findings if f.chart("board") and f.subjects[0] != subject]
        return moves[:_OTHER_MOVES]

    def _other_places(self) -> list[Finding]:
        """In a contest, those who changed places, other than the lead's subject and its rivals."""
        ranks = (f for f in self.facts.findings if f.kind == "rank" and "aside" in f.forms)
        return [each for each in ranks if each.subjects[0] not in self.lead.subjects]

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
        """One of these forms, or nothing. It repeats no figure, and no date that is not needed."""
        options = {
            form: self._unnamed(finding.forms[form]) for form in forms if form in finding.forms
        }
        so_far = " ".join(self.said)
        figures, dates = _figures(so_far), set(_DATE.findall(so_far))
        # The latest change keeps its date, however the sentence starts.
        starts = [_start(each) for each in self.said[-1:] if finding.kind not in ("move", "rarity")]

        def clumsiness(form: str) -> tuple[bool, bool]:
            its_dates = set(_DATE.findall(options[form]))
            has_wrong_dates = not its_dates if self.has_looked_back else bool(dates & its_dates)
            return has_wrong_dates, _start(options[form]) in starts

        fresh = [form for form, words in options.items() if not _figures(words) & figures]
        if not fresh:
            return []
        form = min(fresh, key=clumsiness)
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
        # Only its first chart shows that it is a record, a milestone or a streak.
        choices = kinds[:1] if finding.kind in ("record", "milestone", "streak") else kinds[:2]

        def dullness(kind: str) -> tuple[bool, bool, bool]:
            # One line zooms into the next, which beats a bare number unless it is the third.
            is_bare = kind == "number" != kinds[0]
            return used[-2:] == [kind, kind], is_bare, kind in used

        kind = min(choices, key=dullness)
        self.scenes.append(_scene(kind, finding, sentences, kind))
        self.told.append(finding)
        self.has_looked_back = False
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


def _rests_on(finding: Finding, last: Finding) -> bool:
    return last.subjects[0] == finding.subjects[0] and last.kind == _RESTS_ON.get(finding.kind)


def _adds_to(finding: Finding, others: Sequence[Finding]) -> bool:
    """Whether none of the others says much the same about the same subject."""
    return not any(
        each.subjects[0] == finding.subjects[0] and _overlap(finding, each) for each in others
    )


def _overlap(one: Finding, other: Finding) -> bool:
    if one.id == other.id or "sequel" in (one.role, other.role):
        return one.id == other.id
    kinds = {_ALIKE.get(each.kind, each.kind) for each in (one, other)}
    if {one.kind, other.kind} == {"move", "rarity"}:
        rarity = one if one.kind == "rarity" else other
        # A move can still be given its place among the others. A rarity with no earlier row is
        # about the value, and not about the move.
        return bool(rarity.since) and not (rarity is one and "rest" in one.forms)
    if len(kinds) == 1 and kinds != {"drawdown"}:
        return True
    if "streak" in kinds and "quiet" in (one.role, other.role):
        # "Close to the average" would jar with "above average for a fourth day".
        return not (one.since and other.since)
    # A record names a date, but tells no change since then.
    if not one.since or not other.since or "record" in kinds:
        return False
    spans = sorted(
        (each.date - since).days for each, since in ((one, one.since), (other, other.since))
    )
    return spans[0] >= 0.75 * spans[1]
