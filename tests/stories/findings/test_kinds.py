"""Each kind of finding, against a slow and plain calculation on seeded random tables."""

import datetime as dt
import functools
import math
import random
from fractions import Fraction
from itertools import accumulate, pairwise

import pytest

from onetake.model.measure import Format
from onetake.stories.findings import (
    drawdown,
    milestone,
    move,
    overtake,
    rank,
    rarity,
    recap,
    record,
    share,
    stake,
    streak,
    totals,
)
from onetake.stories.findings.analysis import views_of
from onetake.stories.findings.english import number, ordinal
from tests.stories.findings.tables import MONDAY, random_table, table_of

SEEDS = range(500)


class Plain:
    """One subject of a table, as exact fractions in plain lists."""

    def __init__(self, table, view):
        self.view, self.measure, self.cadence = view, view.subject.measure, table.cadence
        self.rows = {
            date: {
                s.key: Fraction(str(v)) for s, v in zip(table.subjects, row, strict=True) if v == v
            }
            for date, row in zip(table.dates.tolist(), table.values.tolist(), strict=True)
        }
        self.key = view.subject.key
        self.at = {date: row[self.key] for date, row in self.rows.items() if self.key in row}
        self.dates, self.values = list(self.at), list(self.at.values())
        self.today, self.value = self.dates[-1], self.values[-1]
        self.in_percent = self.measure == "price" or (
            self.measure == "amount" and min(self.values) > 0
        )

    def after(self, date):
        return [value for each, value in self.at.items() if each > date]

    def on_or_before(self, date):
        return max(each for each in self.dates if each <= date)

    def change(self, before, after):
        return (after / before - 1) * 100 if self.in_percent else after - before

    def is_figure(self, figure, before, after):
        """Whether it is this change, in a unit that the measure allows."""
        units = {"%": (after / before - 1) * 100} if before else {}
        units |= {" bp": (after - before) * 100, " pp": after - before, "": after - before}
        allowed = {"price": ["%"], "yield": [" bp"], "rate": [" pp"], "amount": ["%", ""]}
        suffix = figure.format.suffix
        return suffix in allowed.get(self.measure, [""]) and figure.value == pytest.approx(
            float(units[suffix])
        )

    def steps(self, longest_closure=5):
        """Each change, or None over a gap."""
        series = self.view.series
        longest = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}[self.cadence]
        longest = longest_closure if series.rests_at_weekends else longest * series.stride
        skipped = [date for date in self.rows if date not in self.at and date.weekday() < 5]
        skipped = skipped if series.rests_at_weekends and longest_closure == 5 else []
        return [
            self.change(self.at[a], self.at[b])
            if (b - a).days <= longest and not any(a < date < b for date in skipped)
            else None
            for a, b in pairwise(self.dates)
        ]

    def rank_on(self, date):
        row = self.rows[date]
        return 1 + sum(value > row[self.key] for value in row.values())


@functools.cache
def subjects():
    found = []
    for seed in SEEDS:
        table = random_table(seed)
        today = table.dates[-1].item()
        views, _ = views_of(table, today, "en")
        plain = [Plain(table, view) for view in views[:3] if view.series.date() == today]
        # The rest had a value taken for a split, which test_doubts covers.
        found += [each for each in plain if len(each.values) == len(each.view.series)]
    return found


def findings(kind, least):
    found = [(plain, each) for plain in subjects() for each in kind.find(plain.view)]
    assert len(found) >= least, "too few to prove anything"
    return found


def test_move():
    for plain, found in findings(move, 700):
        if len(plain.values) == 1 or plain.view.series.is_sparse:
            assert found.figure.value == float(plain.value)
            continue
        before = plain.at[found.since]
        assert found.since == plain.dates[-2] or plain.view.series.has_weekly_cycle
        assert plain.is_figure(found.figure, before, plain.value)
        way = "up" if plain.value > before else "down" if plain.value < before else "unchanged"
        assert found.phrase.startswith(way)
        if plain.steps()[-1] is None:
            assert "between" in found.phrase or " weeks" in found.phrase


def test_record():
    for plain, found in findings(record, 100):
        sign = 1 if "highest" in found.phrase else -1
        *earlier, last = [sign * value for value in plain.values]
        if found.since:
            assert sign * plain.at[found.since] >= last
            assert all(sign * value < last for value in plain.after(found.since)[:-1])
        elif "for any" in found.phrase:
            same = [v for date, v in plain.at.items() if date.month == plain.today.month][:-1]
            assert all(sign * value < last for value in same)
        else:
            above = sum(value > last for value in earlier)
            assert above == ("second-" in found.phrase) + 2 * ("third-" in found.phrase)
            assert ("joint" in found.phrase) == (last in earlier)


def test_no_clear_record_is_missed():
    for plain in subjects():
        *earlier, last = plain.values
        if len(earlier) > 20 and last > max(earlier) and not plain.view.series.is_cumulative:
            assert list(record.find(plain.view))


def test_rarity():
    for plain, found in findings(rarity, 100):
        if plain.view.series.is_sparse:
            more = sum(value > plain.value for value in plain.values)
            assert found.headline.startswith(f"{more} of {len(plain.values)} ")
        if plain.view.series.is_seasonal or plain.view.series.is_sparse:
            continue
        steps = plain.steps(longest_closure=7)
        known, last = [each for each in steps if each is not None], steps[-1]
        if found.role == "quiet":
            tenths = min(9, 10 * sum(abs(each) > abs(last) for each in known) // len(known))
            assert found.sentences["detail"].startswith(number(tenths))
            continue
        sign = 1 if last > 0 else -1
        at = rarity.standing(plain.view)
        assert at.count == len(known)
        assert at.place == 1 + sum(sign * each > sign * last for each in known)
        assert at.ties == known.count(last) - 1
        as_large = [
            n for n, s in enumerate(steps[:-1], 1) if s is not None and sign * s >= abs(last)
        ]
        assert at.matched == max(as_large, default=None)
        if "of data" in found.phrase:
            assert ("joint" in found.phrase) == bool(at.ties)
            assert (f"{ordinal(at.place)}-" in found.phrase) == (at.place > 1)


def test_streak():
    for plain, found in findings(streak, 60):
        series = plain.view.series
        if series.is_seasonal or found.name == "calm":
            continue
        has_ended = found.phrase.startswith("ending")
        steps = plain.steps()[: -1 if has_ended else None]
        values = plain.values[: -1 if has_ended else None]
        if series.is_sparse:
            states = [value > 0 for value in values]
        else:
            states = [None if step is None else (step > 0) - (step < 0) for step in steps]
        length = next(n for n, state in enumerate(reversed(states)) if state != states[-1])
        assert None not in steps[-length - (not series.is_sparse) :], "it may have begun in a gap"
        assert f" {number(length) if has_ended else ordinal(length)} " in found.phrase
        assert series.is_sparse or ("rise" if states[-1] > 0 else "fall") in found.phrase


def daily(seed, count, value, measure, cadence, **fields):
    draw = random.Random(seed)
    last = MONDAY - dt.timedelta(draw.randrange(365))
    table = table_of(value(draw, count), measure, cadence, last=last, **fields)
    return Plain(table, views_of(table, last, "en")[0][0])


@functools.cache
def temperatures():
    def weather(draw, count):
        spells = accumulate(range(count), lambda last, _: 0.85 * last + draw.gauss(0, 2))
        return [round(10 * math.sin(day / 58) + spell) for day, spell in enumerate(spells)]

    celsius = Format(suffix=" °C", decimals=1)
    return [daily(seed, 800, weather, "level", "every day", format=celsius) for seed in range(40)]


def month_of(plain, date):
    return [value for each, value in plain.at.items() if each.month == date.month]


def test_rarity_for_the_season():
    details = 0
    for plain in temperatures():
        (found,), same = rarity.find(plain.view), month_of(plain, plain.today)
        gap = plain.value - sum(same) / len(same)
        assert found.figure.value == pytest.approx(float(gap))
        as_far = [v for v in same if (v >= plain.value if gap > 0 else v <= plain.value)]
        assert (found.role == "quiet") == (3 * len(as_far) > len(same))
        assert found.role == "quiet" or ("above" if gap > 0 else "below") in found.phrase
        if detail := found.sentences["detail"]:
            further, details = len(as_far) - same.count(plain.value), details + 1
            few = f"only {number(further)}" if further else "none"
            assert detail.startswith(f"{few} of the {len(same)} {plain.today:%B} days")
    assert details >= 5


def test_streak_for_the_season():
    found = [(plain, each) for plain in temperatures() for each in streak.find(plain.view)]
    assert len(found) >= 10
    for plain, each in found:
        means = {d.month: month_of(plain, d) for d in plain.dates[-366::28]}
        means = {month: sum(values) / len(values) for month, values in means.items()}
        sign = 1 if "above" in each.phrase else -1
        sides = [sign * (plain.at[date] - means[date.month]) > 0 for date in plain.dates[::-1]]
        has_ended = each.phrase.startswith("ending")
        assert sides[0] != has_ended
        assert each.figure.value == sides[has_ended:].index(False)


def test_calm_streak():
    def prices(draw, count):
        steps = (draw.gauss(0, 0.008 if day < count - 60 else 0.004) for day in range(count))
        return [round(100 * math.exp(each), 2) for each in accumulate(steps)]

    every = [daily(seed, 400, prices, "price", "day") for seed in range(30)]
    found = [(p, each) for p in every for each in streak.find(p.view) if each.name == "calm"]
    assert len(found) >= 10
    for plain, each in found:
        falls = [step <= -1 for step in plain.steps()]
        length = falls[::-1].index(True)
        assert each.phrase == f"{length} sessions without a fall of 1% or more"
        every_so_many = number(round(len(plain.values) / sum(falls)))
        assert each.sentences["detail"].endswith(f" {every_so_many} sessions")


def test_milestone():
    for plain, found in findings(milestone, 15):
        level = Fraction(str(found.figure.value))
        sign = 1 if plain.value > level else -1
        assert len(str(abs(level * 1000)).strip("0")) <= 2
        assert plain.value != level and ("below" in found.phrase) == (sign < 0)
        past = [date for date, value in plain.at.items() if sign * value > sign * level]
        assert found.since == max(past[:-1], default=None) != plain.dates[-2]


def test_drawdown():
    for plain, found in findings(drawdown, 150):
        anchor, later = plain.at[found.since], plain.after(found.since)
        assert found.since not in plain.dates[:2]
        if found.name == "rebound":
            assert all(value > anchor for value in later)
        elif found.name == "recovery":
            assert max(plain.values[:-1]) == anchor <= plain.value
            assert all(value < anchor for value in later[:-1])
            anchor = min(later)
        else:
            assert all(value < anchor for value in later)
            year = plain.after(plain.today - dt.timedelta(days=365))
            assert anchor == max(plain.values if "peak" in found.phrase else year)
        assert plain.is_figure(found.figure, anchor, plain.value)


def test_overtake():
    for plain, found in findings(overtake, 20):
        rival, date = found.rivals[0], dt.date.fromisoformat(found.about[-10:])
        leads = {
            each: row[plain.key] - row[rival]
            for each, row in plain.rows.items()
            if plain.key in row and rival in row
        }
        assert leads[date] > 0 and leads[plain.today] > 0
        assert all(lead >= 0 for each, lead in leads.items() if each > date)
        assert [lead for each, lead in leads.items() if each < date and lead][-1] < 0


def test_rank():
    for plain, found in findings(rank, 150):
        row, place = plain.rows[plain.today], rank.place_of(plain.view)
        assert plain.measure in ("rate", "amount", "level")
        assert found.figure.value == plain.rank_on(plain.today)
        assert place.count == len(row)
        assert ("joint" in found.phrase) == (list(row.values()).count(plain.value) > 1)
        before = list(plain.rows)[0 if plain.cadence == "year" else -min(2, len(plain.rows))]
        is_comparable = plain.rows[before].keys() == row.keys()
        assert place.before == plain.rank_on(before if is_comparable else plain.today)


def test_share():
    for plain, found in findings(share, 40):
        assert plain.measure == "amount"
        total = sum(plain.rows[plain.today].values())
        assert found.figure.value == pytest.approx(float(100 * plain.value / total))
        if earlier := found.charts()[0].earlier:
            year_ago = plain.today - dt.timedelta(days=364)
            date = plain.dates[0] if plain.cadence == "year" else plain.on_or_before(year_ago)
            row = plain.rows[date]
            assert earlier.value == pytest.approx(float(100 * row[plain.key] / sum(row.values())))


def test_totals():
    every = [(p, each) for p in (*subjects(), *temperatures()) for each in totals.find(p.view)]
    assert len(every) >= 20
    for plain, found in every:
        first = plain.today.replace(day=1, month=1 if found.name == "year" else plain.today.month)
        values = plain.after(first - dt.timedelta(days=1))
        total = sum(values) / (len(values) if "average" in found.phrase else 1)
        assert found.figure.value == pytest.approx(float(total))


def test_recap():
    for plain, found in findings(recap, 600):
        today, day = plain.today, dt.timedelta(days=1)
        anchors = {
            "week": today - day * (today.weekday() + 1),
            "month": today.replace(day=1) - day,
            "year": dt.date(today.year - 1, 12, 31),
            "year_ago": today.replace(year=today.year - 1),
        }
        if found.name in anchors:
            assert found.since == plain.on_or_before(anchors[found.name])
        assert plain.is_figure(found.figure, plain.at[found.since], plain.value)


def test_stake():
    for plain, found in findings(stake, 80):
        worth = 1000 * plain.value / plain.at[found.since]
        assert plain.measure == "price"
        assert abs(found.charts()[0].after.value - worth) <= 0.5
        assert f"${found.charts()[0].after.value:,.0f}" in found.sentences["lead"]
        if "a year ago" in found.phrase:
            assert found.since == plain.on_or_before(plain.today.replace(year=plain.today.year - 1))
