"""Whether each clause of an English sentence is true of the series it is about."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial

from onetake.model.facts import Facts, Series
from onetake.review.figures.clauses import Clause
from onetake.review.figures.directions import attached_direction, direction_of, find_directions
from onetake.review.figures.history import History, Span
from onetake.review.figures.names import View
from onetake.review.figures.numbers import DAYS_IN, Figure
from onetake.review.figures.records import claims_record, record_holds, streak_holds

_LEVEL_REACH = Decimal("0.05")
_FLAT_PERCENT, _FLAT_BASIS_POINTS = Decimal("0.1"), 1
_ELLIPSIS = re.compile(
    r"(?:\W|\b(?:and|the|by|it|against|versus|just|only|another|followed|with|too|respectively"
    r"|that's|or)\b)*",
    re.I,
)
_EARLIER_LEVEL = re.compile(
    r"\b(?:from|was|were|previous\w*|earlier|ago|start\w*|open\w*|began|between|versus|compared"
    r"|into|bought|got|stood|traded|sat|cost|peak\w*|highs?|lows?|top\w*|bottom\w*)\b|[→➜]|->",
    re.I,
)
# A subject with its verb close behind, as in "the euro also fell".
_SUBJECT = re.compile(
    r"(?:§|\b(?:it|stocks|shares|markets?|yields?|prices?|index))(?:'s)?"
    r"(?: (?:yields?|prices?|is|are|was|were|has|have|also|just|still|now|all|both|then|\w+ly"
    r"|closed|ended|finished|edged|inched|ticked|went|moved|held|stayed|shot|crept))* $",
    re.I,
)
_UNASSERTED = re.compile(
    r"\b(?:if|when\w*|whether|unless|after|before|until|had|not|never|will|would|could|might|may"
    r"|can|should|usually|often|means?|lately|recently|earlier|first|long[ -]\w+)\b|n't",
    re.I,
)
# With no known word of direction in it, as in "gold zoomed 2%", a verb could mean either way.
_VAGUE_VERB = re.compile(
    r"(?:§|\bit)(?: (?:yields?|prices?|was|has|also|just))* "
    r"(?!(?:mov|chang|shift|clos|end|finish|yield|hit|reach|touch|[hw]as|is|at|to|near))"
    r"[a-z]+(?: (?:on|off|away|ahead|back|north|south))?(?: by)? $"
)
_NAMED_MOVER = re.compile(
    r"\W*(?:(?:and|but|while|as) )?(?:the )?(?P<name>[\w&-]+(?: [\w&-]+)?) "
    r"(?:rose|fell|lost|slid|sank|\w{3,}ed) ",
    re.I,
)
_NAMED_RIVAL = re.compile(r"\b(?:against|versus) the (?P<name>[a-z]+)\b(?! §)")
_NO_NAME = re.compile(
    r"(?:(?:it|its|that|this|they|which|we|you|one|both|all|each|the|and|but|then|also|just|still"
    r"|now|has|have|had|is|was|\w+ly|us|stocks?|shares?|equities|markets?|prices?|yields?|rates?"
    r"|index|benchmark|wall|street|single|currency|pair|metal|coin|crypto|value|investors|rest"
    r"|others?|same|move|drop|fall|rise|gain|loss|day|session|greenback)\b ?)+",
    re.I,
)
_FACTORS = {"doubled": 2, "tripled": 3, "halved": 0.5}
_MULTIPLE = re.compile("|".join(_FACTORS))
_SPREAD = re.compile(r"\b(?:gap|spread|curve|difference|apart|than|above|below)\b", re.I)


class Claims:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._histories = {
            View(series.key, inverse): History(series, facts.date, inverse=inverse)
            for series in facts.series
            for inverse in ({False, True} if series.against else {False})
        }

    def faults(
        self, clauses: list[Clause], quoted: Callable[[Figure, Clause], bool], *, question: bool
    ) -> Iterator[str]:
        """`quoted` tells which figures come from the facts' text, and so need no series."""
        way = 0
        for place, clause in enumerate(clauses):
            earlier = clauses[:place]
            asserted = not (question or _UNASSERTED.search(clause.text))
            checks: list[tuple[str, Callable[[History], bool]]] = []
            borrows_verb = _is_elliptic(clause)
            for figure in clause.figures:
                way = direction_of(figure, clause.text) or (way if borrows_verb else 0)
                if not (quoted(figure, clause) or self._is_general(figure, clause, earlier)):
                    check = partial(_figure_holds, figure, way, clause, earlier)
                    checks.append((f'"{figure.text}" does not follow from the facts', check))
                    yield from _unclear(figure, way, clause)
            for word, sign in find_directions(clause.text):
                way = way if clause.figures and way else sign
                if asserted and _SUBJECT.search(clause.text[: word.start()]):
                    check = partial(_direction_holds, sign, clause, earlier)
                    checks.append((f'"{word[0]}" is not the way it moved', check))
            multiple = _MULTIPLE.search(clause.text)
            if multiple and asserted and _SUBJECT.search(clause.text[: multiple.start()]):
                check = partial(_multiple_holds, _FACTORS[multiple[0]], clause, earlier)
                checks.append((f'it has not "{multiple[0]}"', check))
            checks.append(("the data shows no such record", partial(record_holds, clause)))
            checks.append(("the data shows no such streak", partial(streak_holds, clause)))
            yield from self._first_failure(checks, clause)

    def _first_failure(
        self, checks: list[tuple[str, Callable[[History], bool]]], clause: Clause
    ) -> Iterator[str]:
        for views in clause.about:
            standing = [self._histories[view] for view in sorted(views)]
            for complaint, check in checks:
                passing = [history for history in standing if check(history)]
                if not passing:
                    truths = "; ".join(_truth(history.series) for history in standing[:4])
                    yield f"{complaint}: {truths}"
                    return
                # "Gold beat silver by rising 2%" has room for two; "it" has room for one.
                standing = standing if len(clause.subjects) > 1 else passing

    def _is_general(self, figure: Figure, clause: Clause, earlier: list[Clause]) -> bool:
        """A figure that belongs to no one series: a count, a time, or a gap between yields."""
        if figure.unit in ("clock", "ordinal"):
            return True
        board = self._facts.series
        is_whole = not (figure.unit or figure.currency) and figure.step >= 1
        # "Eased three" is a move, and "lost to three rivals" a count.
        counts = re.match(r" (?!against|to\b|on\b)\w", clause.text[figure.end :]) or not (
            attached_direction(figure, clause.text) or _role(figure, clause) in ("to", "at", "by")
        )
        if counts and (figure.is_count or (is_whole and figure.value <= len(board))):
            return True
        if figure.text.isdigit() and any(figure.text in each.name.split() for each in board):
            return bool(counts)
        yields = [Decimal(str(series.value)) for series in board if series.kind == "yield"]
        scale = {"bp": 100, "pp": 1, "points": 1}.get(figure.unit)
        is_spread = any(_SPREAD.search(each.text) for each in [*earlier, clause])
        return bool(scale and is_spread and not attached_direction(figure, clause.text)) and any(
            figure.fits((long - short) * (scale or 1))
            for long in yields
            for short in yields
            if long > short
        )


def _unclear(figure: Figure, way: int, clause: Clause) -> Iterator[str]:
    """A right figure proves nothing under a name or a verb that the check does not know."""
    mover = None if clause.subjects else _NAMED_MOVER.match(clause.text)
    for found in (mover, _NAMED_RIVAL.search(clause.text)):
        if found and not _NO_NAME.fullmatch(found["name"]):
            yield f'"{found["name"]}" is not in the facts. Call each series by its name there'
    is_move = figure.unit in ("%", "bp") and not (way or figure.sign)
    if is_move and _VAGUE_VERB.search(clause.text[: figure.start]):
        yield f'say plainly whether it rose or fell by "{figure.text}"'


def _is_elliptic(clause: Clause) -> bool:
    """Whether it borrows its verb, as the second half of "gold rose 1% and silver 2%" does."""
    rest = clause.text
    for figure in clause.figures:
        rest = rest.replace(figure.text, "", 1)
    return bool(_ELLIPSIS.fullmatch(rest))


def _spans(clause: Clause, earlier: list[Clause], history: History) -> set[Span]:
    if claims_record(clause):
        return {history.latest}
    if (own := history.spans(clause)) is not None:
        return own
    for before in reversed(earlier):
        if not claims_record(before) and (carried := history.spans(before)) is not None:
            # "Since June, it is down 5%" sets the period. A clause with its own claim may not.
            sets_period = before.says_nothing or all(f.unit in DAYS_IN for f in before.figures)
            sets_period &= not find_directions(before.text)
            return carried if sets_period else carried | {history.latest}
    return {history.latest}


def _role(figure: Figure, clause: Clause) -> str:
    """The word that leads up to the figure. "From Friday's close of" counts as "from"."""
    before = clause.text[: figure.start].lower()
    return "from" if re.search(r"\bfrom [^\d]* of $", before) else "".join(before.split()[-1:])


def _figure_holds(
    figure: Figure, way: int, clause: Clause, earlier: list[Clause], history: History
) -> bool:
    series, role = history.series, _role(figure, clause)
    if figure.unit in DAYS_IN:
        return bool(history.starts(figure)) or not re.search("(?i)[lp]ast", figure.text + role)

    if figure.currency and series.prefix and figure.currency not in series.prefix:
        return False
    spans = _spans(clause, earlier, history)
    if role not in ("to", "from"):
        for span in spans:
            for change in history.changes(span, figure.unit):
                if figure.fits(change) and change * way >= 0 and change * figure.sign >= 0:
                    return True
    is_bound = figure.hedge in ("over", "under", "past")
    if role == "by" or (attached_direction(figure, clause.text) and not is_bound):
        return False
    in_percent = series.kind == "yield" or series.suffix == "%"
    if figure.unit not in ("", "%" if in_percent else "points"):
        return False
    places = set() if role == "from" else {end for _, end in spans}
    if role != "to" and _EARLIER_LEVEL.search(clause.text):
        places |= {start for start, _ in spans}
    if (role == "to" and spans != {history.latest}) or not (spans or clause.dates):
        places |= {history.last}
    return any(
        figure.fits(level, reach=_LEVEL_REACH) and (level < 0) == (figure.sign < 0)
        for place in places
        for level in (history.values[place], history.quoted[place])
    )


def _direction_holds(way: int, clause: Clause, earlier: list[Clause], history: History) -> bool:
    spans = _spans(clause, earlier, history)
    # In "it gave up Friday's gain" the date is not when it moved.
    moves = [history.move(span) for span in [*spans, *[history.latest] * ("¤'s" in clause.text)]]
    flat = _FLAT_BASIS_POINTS if history.series.kind == "yield" else _FLAT_PERCENT
    return any(move * way > 0 if way else abs(move) <= flat for move in moves)


def _multiple_holds(factor: float, clause: Clause, earlier: list[Clause], history: History) -> bool:
    ratios = (
        1 + history.change(span) / history.values[span[0]]
        for span in _spans(clause, earlier, history)
        if history.values[span[0]]
    )
    return any(0.85 <= float(ratio) / factor <= 1.3 for ratio in ratios)


def _truth(series: Series) -> str:
    moved = ("was unchanged", f"rose {series.move_text}", f"fell {series.move_text}")
    against = f" against {series.against}" if series.against else ""
    return (
        f"{series.name} {moved[series.direction]}{against} on {series.history[-1].date}, "
        f"from {series.level_text(series.previous)} to {series.level_text(series.value)}"
    )
