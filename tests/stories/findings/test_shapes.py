"""Tables that would be told falsely if they were taken for a plain series."""

import datetime as dt
import re
from dataclasses import replace

import pytest

from onetake.model.errors import InputError
from onetake.model.facts import SourceHistory
from onetake.model.measure import Cadence, Format
from onetake.review.script import check_script
from onetake.sources.registry import open_source
from onetake.sources.table import TableSource
from onetake.stories.writers.table import table_script
from tests.stories.findings.tables import (
    MONDAY,
    assignment_of,
    dates_to,
    facts_of,
    random_table,
    said,
    table_of,
)

POINTS = Format(suffix=" points")


def narration(table, day=None):
    assignment = assignment_of(facts_of(table, day))
    script = table_script(assignment)
    assert check_script(script, assignment) == ()
    return script.narration


def test_in_a_ranking_first_is_best():
    places = {"Alder": [3] * 6 + [1], "Birch": [1] * 6 + [2], "Cedar": [2] * 6 + [3]}
    table = table_of(places, "level", "week", is_ranking=True)
    facts = facts_of(table)
    assert {each.kind for each in facts.findings} == {"rank"} and not facts.doubts
    assert "Alder climbed from third to first" in narration(table)
    assert "best place for Alder in seven weeks of data" in narration(table)
    assert said(table, "birch.rank", "payoff") == "First place went to Alder."
    rows = facts.findings[0].chart("table").rows
    assert [(row.rank, row.previous_rank) for row in rows] == [(1, 3), (2, 1), (3, 2)]
    assert "Alder climbed" in narration(replace(table, tell="history"))


def test_a_high_rate_is_not_called_first_or_ahead():
    rates = {"Alder": [4, 4, 4, 4, 9], "Birch": [5] * 5, "Cedar": [3] * 5}
    table = table_of(rates, "rate", "month")
    assert "was the highest" in said(table, "alder.rank")
    assert "was the lowest" in said(table, "cedar.rank")
    assert said(table, "alder.rank", "gap") == "4 percentage points above Birch"


ROUNDS = {"Alder": [72, 141, 212, 279], "Birch": [68, 138, 209, 281], "Cedar": [70, 143, 215, 290]}


@pytest.mark.parametrize("measure", ["level", "amount"])
@pytest.mark.parametrize(
    "fields", [{"better": "lower"}, {"format": Format(suffix=" strokes")}], ids=["set", "golf"]
)
def test_the_lowest_total_can_lead(measure, fields):
    table = table_of(ROUNDS, measure, "every day", **fields)
    assert "Alder went top" in said(table, "alder.rank") and "clear of Birch" in narration(table)
    assert said(table, "cedar.rank", "gap").endswith("behind Alder")
    rank = facts_of(table).finding("alder.rank")
    assert [row.subject for row in rank.chart("table").rows] == ["Alder", "Birch", "Cedar"]
    assert not rank.chart("race"), "the longest bar would lead it"


def test_a_sources_better_is_used_or_refused(tmp_path):
    (file := tmp_path / "times.csv").write_text("date,Ann,Bo,Cy\n2026-11-23,61.5,60.25,64\n")

    def read(**settings):
        source = TableSource(kind="table", file=str(file), better="lower", **settings)
        return open_source(source).gather(MONDAY, SourceHistory())

    runners = ["Ann", "Bo", "Cy"]
    assert "Bo stood top" in said(read(measure="level", value=runners), "bo.rank")
    for settings in {"measure": "price", "value": runners}, {"measure": "level", "value": "Bo"}:
        with pytest.raises(InputError, match="`better`"):
            read(**settings)


def test_nobody_leads_unless_the_table_shows_which_end_is_better():
    tables = [table_of(ROUNDS, "level", "week", name=name) for name in ("", "penalty points")]
    tables += (random_table(seed, subjects=3) for seed in range(60))
    for table in tables:
        for finding in facts_of(table).findings:
            words = " ".join((finding.headline, *finding.forms.values()))
            assert not re.search(r"\b(lead\w*|wins|ahead|behind|top|clear|ranked first)\b", words)
    assert "Still top: Cedar" in narration(table_of(ROUNDS, "level", "week", better="higher"))


def test_points_are_not_compared_across_seasons():
    points = {
        "Alder": [25, 50, 75, 100, 125, 10, 22],
        "Birch": [18, 36, 54, 72, 90, 25, 50],
        "Cedar": [15, 30, 45, 60, 75, None, None],
        "Elm": [None] * 5 + [18, 36],
    }
    facts = facts_of(table_of(points, "level", "week", format=POINTS))
    assert facts.findings[0].text == "Birch stayed top this week on 50 points."
    assert {each.kind for each in facts.findings} <= {"rank", "move", "milestone"}
    assert facts.notes == ("Left out the rows before 2026-11-16, when the totals started again.",)


@pytest.mark.parametrize("closed", [6, 2], ids=["Sunday", "Wednesday"])
def test_a_shop_that_closes_one_day_is_compared_with_a_week_earlier(closed):
    days = [day for day in dates_to(MONDAY, 70, "every day").tolist() if day.weekday() != closed]
    sales = [(200 if day.weekday() == 5 else 100) + day.day % 3 for day in days]
    table = table_of(sales, "amount", "every day", dates=days)
    assert facts_of(table).finding("alder.move").since == MONDAY - dt.timedelta(7)
    week = facts_of(replace(table, period=Cadence.WEEK)).findings[0]
    assert week.text == "Alder averaged 118 a day last week." and "118 a day" in week.headline


@pytest.mark.parametrize("cadence", ["month", "quarter"])
def test_a_year_of_months_or_quarters_has_a_recap(cadence):
    table = table_of([*range(30, 44)], "rate", cadence, period=Cadence.YEAR)
    assert facts_of(table).findings[0].id == "alder.year"


def test_a_missing_month_is_not_stood_in_for():
    dates = dates_to("2026-03-01", 15, "month").tolist()
    dates.remove(dt.date(2025, 3, 1))
    assert said(table_of([*range(30, 44)], "rate", "month", dates=dates), "alder.year_ago") is None


def test_a_change_in_an_amount_is_not_told_as_a_change_in_its_yearly_sum():
    table = table_of([100, 100, 150, 150, 150, 110], "amount", "quarter", period=Cadence.YEAR)
    assert said(table, "alder.year", "verb") == (
        "grew 10% between the fourth quarter of 2025 and the fourth quarter of 2026"
    )


def test_a_month_of_uneven_rows_ends():
    dates = ["2026-04-12", "2026-04-26", "2026-05-03", "2026-05-17", "2026-05-24", "2026-06-07"]
    table = table_of(
        [90, 100, 99, 105, 110, 99], "price", "week", dates=dates, period=Cadence.MONTH
    )
    assert said(table, "alder.month") == "Alder rose 10% in May."


def test_unemployment_wins_nothing_back():
    table = table_of([5, 5.1, 5.2, *(5.1 - n / 10 for n in range(20)), 5.3], "rate", "month")
    assert "reversed a fall" in said(table, "alder.recovery")


def test_no_change_shows_the_value():
    finding = facts_of(table_of([4.25] * 3, "rate", "month")).finding("alder.move")
    assert finding.chart("number").figure.value == 4.25


def test_a_slight_lead_is_not_left_alone():
    turnout = [72, 75, 77, 71, 59.4, 61, 65, 66, 68, 67, 59.7]
    assert narration(table_of(turnout, "rate", "year", stride=4)).count(". ") >= 1
