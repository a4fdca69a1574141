"""The euro's exchange rates, as they stood on the video's day."""

import csv
import re
from datetime import date, timedelta
from itertools import pairwise, takewhile

from simulation import plan
from simulation.figures.audit import (
    COUNT,
    HEDGE,
    MONTH,
    NUMBER,
    PLACE,
    TICK,
    WEEKDAY,
    Checker,
    agrees,
    beneath,
    claim,
    count_of,
    is_multiple,
    is_on_axis,
    month_of,
    value_of,
)

_NAMES = {"USD": r"dollar|\$", "GBP": "pound|£", "JPY": "yen|¥", "CHF": "franc"}
_WHEN = rf"({MONTH}(?: \d+\b)?)"
_SPAN = rf"(?:in ((?:almost )?{COUNT}) (month|week|session)s?( of data)?|since {_WHEN})"
_STAKE = 1000


class Rates(Checker):
    def __init__(self, video, audit):
        super().__init__(video, audit)
        rows = csv.DictReader(plan.rates_file(video.day).splitlines())
        self.rows = sorted(rows, key=lambda row: row["Date"])
        self.dates = [date.fromisoformat(row["Date"]) for row in self.rows]
        self.today = self.dates[-1]
        self.choose("USD")

    def choose(self, currency):
        self.values = [float(row[currency]) for row in self.rows]
        self.moves = _changes(self.values)

    def notice(self, sentence):
        for currency, name in _NAMES.items():
            if re.search(f"{currency}|{name}", sentence):
                self.choose(currency)

    def before(self, day):
        """The last row before that day."""
        return sum(each < day for each in self.dates) - 1

    def change_from(self, row):
        return (self.values[-1] / self.values[row] - 1) * 100

    def start(self, words):
        """The row that these words compare today with, or None."""
        today = self.today
        if "peak" in words:
            return self.values.index(max(self.values))
        if re.search(r"(the|this|last) week", words):
            return self.before(today - timedelta(days=today.weekday()))
        if "a month ago" in words.lower():
            month_before = today.replace(day=1) - timedelta(days=1)
            day = month_before.replace(day=min(today.day, month_before.day))
            return self.before(day + timedelta(days=1))
        if month := re.search(rf"\b(?:in|start of) ({MONTH})", words, re.I):
            return self.before(date(today.year, month_of(month[1]), 1))
        if "In all" in words:
            return -1 - _run(self.moves)

    def change(self):
        start = self.start(self.sentence)
        return self.change_from(-2 if start is None else start)

    def is_at(self, row, when):
        month, _, day = when.partition(" ")
        actual = self.dates[row]
        return month_of(month) == actual.month and day in ("", str(actual.day))

    def is_back(self, row, count, unit):
        """A length of time may be rounded or cut short."""
        if unit == "session":
            return abs(len(self.dates) - 1 - row - count_of(count)) <= 1
        length = (self.today - self.dates[row]).days / {"week": 7, "month": 30.44}[unit]
        *almost, count = count.split()
        if almost:
            return 0 < count_of(count) - length < 0.5
        return count_of(count) in (int(length), round(length))

    def holds(self, rivals, count, unit, of_data, when):
        """Whether none of the rival rows lies within the stated span."""
        if when:
            return bool(rivals) and self.is_at(rivals[-1], when)
        return not (of_data and rivals) and self.is_back(max(rivals, default=0), count, unit)

    def larger_moves(self):
        """The earlier rows with a move as large, the same way."""
        return [row for row, move in enumerate(self.moves[:-1], 1) if move / self.moves[-1] >= 1]

    @claim(rf"({WEEKDAY})")
    def weekday(self, name):
        return name == f"{self.today:%A}"

    @claim(r"[|·] (\w+) (\d+), (\d{4})")
    def dateline(self, month, day, year):
        return (int(year), month_of(month), int(day)) == self.today.timetuple()[:3]

    @claim(r"\b(?:(rose|up|jumped)|fell|fallen|down|slipped|tumbled)\b")
    def direction(self, rise):
        if self.scene.kind != "board" or "uro" in self.sentence or "%" in self.sentence:
            return (self.change() > 0) == bool(rise)

    @claim(rf"(?<!biggest was )(?<![\d.])({HEDGE})({NUMBER})%")
    def percentage(self, hedge, size):
        return agrees(size, abs(self.change()), hedge)

    @claim(r"(\d+\.\d+)(?![\d%])")
    def level(self, written):
        return agrees(written, self.values[-1])

    @claim(rf"\b(?:(in)|start of) ({MONTH})")
    def month(self, this, name):
        """The start of an earlier month is borne out by the change since then."""
        return month_of(name) == self.today.month if this else self.start(self.sentence) >= 0

    @claim(rf"(?:{_WHEN} )?peak")
    def peak(self, when):
        return not when or self.is_at(self.start("peak"), when)

    @claim(rf"((?:almost )?{COUNT}) (month|week|session)s? after its peak")
    def since_peak(self, count, unit):
        return self.is_back(self.start("peak"), count, unit)

    @claim(rf"({NUMBER})(?: CHF)? (less|fewer|more)")
    def stake(self, size, way):
        # A headline leaves it to the narration to say since when.
        start = self.start(self.sentence) or self.start(self.scene.narration)
        if start is None:
            return None
        gain = _STAKE * (self.values[-1] - self.values[start])
        return abs(value_of(size)[0] - (gain if way == "more" else -gain)) < 1

    @claim(rf"(?:(low)est|highest|this (?:(low)|high))\b[a-z ]*?(?:Swiss franc )?{_SPAN}")
    def record(self, lowest, low, *span):
        sign, now = -1 if lowest or low else 1, self.values[-1]
        rivals = [row for row, value in enumerate(self.values[:-1]) if sign * (value - now) >= 0]
        return self.holds(rivals, *span)

    @claim(rf"Not since {_WHEN} has the euro been this (?:(low)|high)")
    def record_since(self, when, low):
        return self.record(low, None, None, None, None, when)

    @claim(rf"(?:({PLACE})-)?biggest (rise|fall)\b[a-z ]*?(?:Swiss franc )?{_SPAN}")
    def rarity(self, place, way, *span):
        larger, is_so = self.larger_moves(), (self.moves[-1] > 0) == (way == "rise")
        if place:
            return is_so and count_of(place) == len(larger) + 1 and self.holds([], *span)
        return is_so and self.holds(larger, *span)

    @claim(rf"The biggest was ({NUMBER})%, on {_WHEN}")
    def biggest_move(self, size, when):
        row = max(self.larger_moves(), key=lambda row: abs(self.moves[row - 1]))
        return agrees(size, abs(self.moves[row - 1])) and self.is_at(row, when)

    @claim(rf"({COUNT}) of (\d+) days brought a bigger")
    def bigger_moves(self, count, days):
        return (count_of(count), int(days)) == (len(self.larger_moves()), len(self.moves))

    @claim(rf"({HEDGE})(twice|{COUNT} times) its usual move")
    def against_usual(self, hedge, times):
        *earlier, last = map(abs, self.moves)
        return is_multiple(times, last * len(earlier) / sum(earlier), hedge)

    @claim(rf"trading day since {_WHEN}")
    def first_day(self, when):
        return self.is_at(0, when)

    @claim(rf"({COUNT}) days, ({COUNT}) (fall|rise)s")
    def streak_by_days(self, days, count, way):
        return count_of(days) == count_of(count) and self.streak(None, count, way)

    @claim(rf"(after |end of |ended )?\b({COUNT})(?: days| (fall|rise)s)? in a row")
    def streak(self, ended, count, way):
        moves = self.moves[:-1] if ended else self.moves
        if ended and moves[-1] * self.moves[-1] > 0:
            return False
        return count_of(count) == _run(moves) and way in (None, "rise" if moves[-1] > 0 else "fall")

    @claim(rf"({PLACE}) (week|month)ly (fall|rise) in a row")
    def run_of_periods(self, place, period, way):
        form = "%G %V" if period == "week" else "%Y %m"
        closes = {
            f"{day:{form}}": value for day, value in zip(self.dates, self.values, strict=True)
        }
        moves = _changes(closes.values())
        return count_of(place) == _run(moves) and (moves[-1] > 0) == (way == "rise")

    @claim(rf"\b({COUNT}) (up|down)\b")
    def tally(self, count, way):
        then, now = self.rows[-2:]
        moves = (float(now[currency]) - float(then[currency]) for currency in _NAMES)
        return count_of(count) == sum(move > 0 if way == "up" else move < 0 for move in moves)

    def chart(self, scene, bare):
        readers = {"board": self._board, "bars": self._bars, "number": self._number}
        return readers.get(scene.kind, self._plot)(scene, bare)

    def _row_of(self, written):
        return {f"{day:%b} {day.day}": row for row, day in enumerate(self.dates)}[written]

    def _number(self, scene, bare):
        levels = sorted((each for each in bare if "%" not in each.text), key=lambda each: each.x)
        for level, value in zip(levels, self.values[-len(levels) :], strict=False):
            yield level, agrees(level.text, value)
        for change in {*bare} - {*levels}:
            yield change, agrees(change.text, self.moves[-1])

    def _bars(self, scene, bare):
        """What the stake bought at each time that is named under a bar, and the difference."""
        bought = []
        for level in sorted(bare, key=lambda each: each.x):
            if re.match(r"[$£¥\d]", level.text):
                name = beneath(level, [each for each in scene.labels if each.y > level.y], 1000)
                row = self._row_of(name.text) if name in bare else self.start(name.text)
                bought.append(_STAKE * self.values[-1 if name.text == "Now" else row])
                yield from ((each, agrees(level.text, bought[-1])) for each in (level, name))
        for change in (each for each in bare if each.text[0] in "+−"):
            yield change, abs(value_of(change.text)[0] - (bought[1] - bought[0])) < 1

    def _plot(self, scene, bare):
        """A point has its date beneath it. A streak's columns are counted."""
        dates = [each for each in bare if re.match(MONTH, each.text)]
        rows, placed = [], set()
        for label in {*bare} - {*dates}:
            if under := beneath(label, dates):
                rows.append(row := self._row_of(under.text))
                actual = self.moves[row - 1] if "%" in label.text else self.values[row]
                placed |= {label, under}
                yield from ((each, agrees(label.text, actual)) for each in (label, under))
        counts = [each for each in bare if scene.kind == "columns" and each.text.isdigit()]
        counts = sorted((each for each in counts if each.text != "0"), key=lambda each: each.x)
        for place, label in enumerate(counts, 1):
            is_whole = len(counts) in (_run(self.moves), _run(self.moves[:-1]))
            yield label, is_whole and label.text == str(place)
        start = min(rows, default=-2) if scene.kind == "line" else -1 - max(1, len(counts))
        for label in {*bare} - placed - {*counts}:
            if is_on_axis(label, bare):
                yield label, self._is_in_range(label.text) and TICK
            elif "%" in label.text:
                yield label, agrees(label.text, self.change_from(start))

    def _is_in_range(self, written):
        if re.match(MONTH, written):
            month, day = written.split()
            return self.dates[0] <= date(self.today.year, month_of(month), int(day)) <= self.today
        value = value_of(written)[0]
        if written.endswith("%") or not value:
            return abs(value) <= 1.5 * max(map(abs, self.moves))
        return 0.99 * min(self.values) <= value <= 1.01 * max(self.values)

    def _board(self, scene, bare):
        names = [each for each in scene.labels if re.fullmatch(r"EUR/\w+", each.text)]
        for label in bare:
            self.choose(min(names, key=lambda name: abs(name.y - label.y)).text[4:])
            yield label, agrees(label.text, (self.moves if "%" in label.text else self.values)[-1])


def _changes(values):
    return [(now / then - 1) * 100 for then, now in pairwise(values)]


def _run(moves):
    """How many of the last moves went the same way."""
    return len([*takewhile(lambda move: move * moves[-1] > 0, reversed(moves))])
