"""What findings say for each measure and cadence, and what they must not."""

import datetime as dt
import math
import re
from dataclasses import replace

import numpy as np
import pytest

from onetake.model.measure import Cadence, Format
from onetake.stories.findings.english import is_plural
from onetake.stories.findings.figures import fold, percent
from tests.stories.findings.tables import MONDAY, dates_to, facts_of, random_table, said, table_of

CELSIUS = Format(suffix=" °C", decimals=1)
POINTS = Format(suffix=" points")


def kinds(table):
    return {finding.kind for finding in facts_of(table).findings}


@pytest.mark.parametrize(
    ("values", "measure", "format", "expected"),
    [
        ([120.89, 121.79], "price", None, "rose 0.74% on Monday, to $121.79"),
        ([4.479, 4.533], "yield", Format(suffix="%", decimals=3), "rose 5.4 basis points on"),
        ([4.4, 4.5], "rate", None, "rose from 4.4% to 4.5% on Monday"),
        ([2e6, 2.5e6], "amount", None, "grew 25% on Monday, to 2.5 million"),
        ([100, 310], "amount", None, "more than tripled"),
        ([2.8, -0.5], "level", CELSIUS, "fell 3.3 °C on Monday, to −0.5 °C"),
        ([18.27, -37.63], "price", None, "fell $55.90 on Monday, to −$37.63"),
        ([5, 5], "price", None, "held steady on Monday"),
    ],
)
def test_each_measure_is_told_its_own_way(values, measure, format, expected):
    table = table_of(values, measure, **({"format": format} if format else {}))
    assert expected in said(table, "alder.move")


@pytest.mark.parametrize(
    ("cadence", "stride", "expected"),
    [
        ("week", 1, "this week"),
        ("month", 1, "in November"),
        ("quarter", 1, "in the fourth quarter"),
        ("year", 1, "in 2026"),
        ("year", 5, "between 2021 and 2026"),
    ],
)
def test_each_cadence_has_its_own_words(cadence, stride, expected):
    table = table_of([90, 100, 102], "price", cadence, stride=stride)
    assert said(table, "alder.move", "verb") == f"rose 2% {expected}"


def test_a_holiday_or_a_stray_row_is_no_gap_but_a_hole_is():
    after_holiday = ["2026-01-14", "2026-01-15", "2026-01-16", "2026-01-20"]
    assert "on Tuesday" in said(table_of([99, 99, 100, 101], dates=after_holiday), "alder.move")
    stray = [*dates_to("2025-12-26", 4), "2025-12-28", *dates_to("2026-01-05", 6)]
    assert "on Monday" in said(table_of([100] * 10 + [101], dates=stray), "alder.move")
    hole = table_of([99, 100, 101], dates=["2026-01-05", "2026-01-06", "2026-01-20"])
    assert "between January 6 and Tuesday" in said(hole, "alder.move")
    missing = table_of({"Alder": [99, 100, None, 101], "Birch": [50, 51, 52, 53]})
    assert "between Thursday and Monday" in said(missing, "alder.move")


def test_a_streak_needs_a_known_start():
    assert "four days in a row" in said(table_of([99, 100, 99, 98, 97, 96]), "alder.streak")
    assert said(table_of([100, 99, 98, 97, 96]), "alder.streak") is None
    assert said(table_of([99, 100, 99, 98, 98, 97, 96]), "alder.streak") is None


def test_no_claim_reaches_beyond_the_data():
    for seed in range(60):
        for finding in facts_of(random_table(seed)).findings:
            for words in (finding.headline, *finding.forms.values()):
                assert not re.search(r"all-time|\bever\b|on record|nan|\binf\b|None", words)
                assert not re.search(r"first time(?! since| in )", words)
    falling = table_of([200 - day + day % 2 * 2 for day in range(41)])
    assert "drawdown" not in kinds(falling), "the first row is no peak"
    assert said(falling, "alder.record", "") == "its lowest in eight weeks of data"


def test_a_tie_is_a_tie():
    values = [100 + day % 3 for day in range(30)]
    tied = table_of([*values[:25], 110, *values[:4], 110])
    assert "joint highest" in said(tied, "alder.record")
    league = {"Alder": [0, 3, 6], "Birch": [3, 3, 6], "Cedar": [1, 4, 5]}
    table = table_of(league, "level", "week", format=POINTS)
    assert "went joint top" in said(table, "alder.rank")
    assert said(table, "alder.rank", "gap") == "level with Birch"


def test_points_that_only_add_up_set_no_record():
    league = {
        name: [gain * week for week in range(1, 31)]
        for name, gain in zip("ABC", (3, 2, 1), strict=True)
    }
    table = table_of(league, "level", "week", format=POINTS)
    assert not kinds(table) & {"record", "streak", "rarity", "share", "drawdown"}


def test_weather_is_compared_with_its_season():
    dates = dates_to(dt.date(2026, 1, 20), 1500, "every day").tolist()
    highs = [round(15 - 10 * math.cos(d.timetuple().tm_yday / 58.1) + d.day % 3, 1) for d in dates]
    table = table_of([*highs[:-1], 14], "level", "every day", dates=dates, format=CELSIUS)
    assert "the warmest for any January day in four years of data" in said(table, "alder.record")
    assert "above the January average" in said(table, "alder.rarity")
    assert not kinds(table) & {"drawdown", "milestone"}


def test_what_is_zero_most_days_has_spells_and_no_percentages():
    rain = table_of([0, 0, 3, 0, 1, 4, *[0] * 12], "amount", "every day")
    assert "12th day in a row" in said(rain, "alder.streak")
    wet = facts_of(table_of([0, 0, 0, 0, 30, 0, 25, 60], "amount", "every day"))
    assert not any("%" in words for each in wet.findings for words in each.forms.values())


def test_a_weekly_cycle_is_compared_with_the_same_weekday():
    visits = [(400 if day % 7 in (4, 5) else 1000) + day for day in range(63)]
    assert "on Monday from a week earlier" in said(
        table_of(visits, "amount", "every day"), "alder.move"
    )


def test_a_total_takes_no_share_and_no_place():
    parts = {"Alder": [10, 30], "Birch": [30, 50], "Cedar": [5, 20], "Sum": [45, 100]}
    table = table_of(parts, "amount", "year")
    assert "made up 30% of the total" in said(table, "alder.share")
    assert said(table, "sum.rank") is None


def test_some_of_the_subjects_are_not_called_the_whole():
    parts = {"Alder": [10, 30], "Birch": [30, 70]}
    table = table_of(parts, "amount", "year", name="Iowa's timber")
    assert said(table, "alder.share", "") == "30% of Iowa's timber among the two in the table"


def test_a_low_that_came_with_a_rise_is_no_fall():
    table = table_of([20, 21, 22] * 10 + [15, 16], "level", "year")
    assert "stood at 16 in 2026, its second-lowest" in said(table, "alder.record")


def test_a_tied_record_names_the_last_time_that_it_was_matched():
    table = table_of([20, 25, 21, 20, 25, 21, 20, 21, 25], "level", "year")
    assert said(table, "alder.record", "detail") == "It was last matched in 2022."


def test_a_total_that_falls_back_passes_no_milestone():
    table = table_of([*range(1001, 1201), 998], "amount", "month")
    assert said(table, "alder.milestone") is None


def test_a_pass_is_not_dated_where_the_rival_has_a_gap():
    columns = {"Alder": list(range(101, 171, 10)), "Birch": [135] * 4 + [None, None, 135]}
    table = table_of(columns, "amount", "year")
    assert said(table, "alder.overtake") == "By 2026, Alder had passed Birch."


def test_a_whole_month_is_compared_with_all_of_that_month_a_year_earlier():
    last = dt.date(2025, 2, 28)
    dates = dates_to(last, 400, "every day")
    rain = [30 if str(date) == "2024-02-29" else day % 4 // 3 for day, date in enumerate(dates)]
    table = table_of(rain, "amount", "every day", last=last)
    assert said(table, "alder.month", "detail") == "That's 30 less than a year earlier."
    # With its last days missing, that month has no total.
    kept = (dates < np.datetime64("2024-02-27")) | (dates > np.datetime64("2024-02-29"))
    holed = replace(table, dates=dates[kept], values=table.values[kept])
    assert "year" not in said(holed, "alder.month", "detail")


def test_rounding_never_crosses_a_mark():
    assert [percent(each) for each in (0.456, 33.92, 19.97, 20.04, 0.001)] == [
        "0.46%",
        "33.9%",
        "almost 20%",
        "20%",
        "less than 0.01%",
    ]
    assert [fold(each) for each in (15.26, 4.6, 4.9)] == [
        "15-fold",
        "more than fourfold",
        "almost fivefold",
    ]
    close = table_of([3000 + day % 3 for day in range(30)] + [3002.3])
    assert "$3,002.3" in said(close, "alder.record")
    halves = table_of({"Alder": [10, 499], "Birch": [10, 501]}, "amount", "year")
    assert "just under 50%" in said(halves, "alder.share")


@pytest.mark.parametrize("name", ["Renewables", "fossil fuels", "sales of coffee", "Wolves"])
def test_plural_names(name):
    assert is_plural(name)


@pytest.mark.parametrize(
    "name", ["the euro", "the United States", "Barbados", "gas", "the price of eggs", "Paris"]
)
def test_singular_names(name):
    assert not is_plural(name)


def test_another_language_gets_signed_figures_and_no_english():
    move = facts_of(table_of([1000, 995.4]), language="de").finding("alder.move")
    assert move.forms[""] == "−0,46\xa0%" and move.forms["value"] == "$995,40"
    stake = facts_of(table_of([100] * 30 + [110]), language="de").finding("alder.stake")
    assert (stake.forms["stake"], stake.forms["worth"]) == ("$1.000", "$1.100")
    assert stake.forms["date"] == "23. November"
    for seed in range(40):
        for finding in facts_of(random_table(seed), language="ja").findings:
            shown = finding.model_dump(include={"forms", "headline", "subtitle", "charts"})
            words = set(re.findall(r"[A-Za-z]{2,}", " ".join(texts_in(shown))))
            assert words <= {"Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "bp", "pp"}


def texts_in(value):
    if isinstance(value, dict):
        value = [v for k, v in value.items() if k not in ("kind", "cadence", "cue", "diverging")]
    if isinstance(value, list | tuple):
        return [text for each in value for text in texts_in(each)]
    return [value] if isinstance(value, str) else []


def test_a_recap_is_of_the_period_that_has_just_ended():
    week = replace(table_of([100] * 6 + [104, 103, 102, 96, 95, 99]), period=Cadence.WEEK)
    friday = MONDAY - dt.timedelta(days=3)
    assert facts_of(week, friday).findings[0].text == "Alder fell 5% on the week."
    monday = facts_of(week, MONDAY)
    assert monday.findings[0].text == "Alder fell 5% last week."
    assert monday.key == f"market:{friday}"
