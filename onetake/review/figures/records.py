"""Claims about the past: "its lowest since June", "a third fall in a row", "an all-time high"."""

import re

from onetake.review.figures.clauses import Clause
from onetake.review.figures.directions import find_directions
from onetake.review.figures.history import History
from onetake.review.figures.numbers import DAYS_IN

_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_PLACE_OF = {word: place for place, word in enumerate(_ORDINALS.split(), 2)}
_STREAK = re.compile(r"\b(?:in a row|straight|consecutive|streak|(?<=day )running)\b", re.I)
_RECORD = re.compile(
    r"\b(?:(?P<high>highest|strongest|(?:month|week|day|year|new|fresh|time|record) high)"
    r"|(?P<low>lowest|weakest|(?:month|week|day|year|new|fresh|time|record) low)"
    r"|(?P<move>biggest|largest|sharpest|steepest|worst|best))\b",
    re.I,
)
_EVER = re.compile(r"\b(?:all[ -]time|ever|record|in history|in (?:a )?decades?|in years)\b", re.I)
_MEASURED_FROM = re.compile(r"\b(?:from|off|below|above|under)\b", re.I)


def claims_record(clause: Clause) -> bool:
    found = _RECORD.search(clause.text)
    return bool(found and not _MEASURED_FROM.search(clause.text, 0, found.start()))


def record_holds(clause: Clause, history: History) -> bool:
    found = _RECORD.search(clause.text)
    if not found or not claims_record(clause):
        return True
    if _EVER.search(clause.text):
        return False
    starts = _starts(clause, history)
    if starts is None:
        return True
    if found["move"]:
        words = find_directions(clause.text[found.end() :])
        way = {"worst": -1, "best": 1}.get(found[0].lower()) or (words[0][1] if words else 0)
        moves = [history.move((max(0, place - 1), place)) for place in range(history.last + 1)]
        scores = [move * way if way else abs(move) for move in moves]
    else:
        scores = [value if found["high"] else -value for value in history.values]
    return any(scores[-1] >= max(scores[start + 1 :], default=scores[-1]) for start in starts)


def _starts(clause: Clause, history: History) -> list[int] | None:
    """The points after which the record must be unbeaten, or None if no period is named."""
    durations = [each for each in clause.figures if each.unit in DAYS_IN]
    # In "its biggest one-day fall" the day is not the period.
    if durations := [each for each in durations if each.value != 1 or each.unit != "day"]:
        return [start for duration in durations for start in history.starts(duration)]
    if clause.dates and re.search(r"(?i)\bsince\b", clause.text):
        return history.places(max(clause.dates, key=lambda date: date.start))
    return None


def streak_holds(clause: Clause, history: History) -> bool:
    if not _STREAK.search(clause.text) or re.search(r"(?i)\b(end|snap|br[eo]a?k)", clause.text):
        return True
    claimed = [_PLACE_OF[word] for word in re.findall(r"\w+", clause.text) if word in _PLACE_OF]
    claimed += [int(each.value) for each in clause.figures if each.unit in ("", "day", "ordinal")]
    return not claimed or history.streak() in claimed
