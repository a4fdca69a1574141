"""The keyless writer of table stories."""

import datetime as dt
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from onetake.model.errors import InputError, NothingNew, NothingToSay
from onetake.model.facts import SourceHistory
from onetake.model.pace import usual_seconds
from onetake.model.script import Draft, DraftScene, RejectedScript
from onetake.model.verdict import Fault, Remark
from onetake.review.script import check_script
from onetake.sources.registry import open_source
from onetake.sources.table import TableSource
from onetake.stories.citations import expand
from onetake.stories.writers.table import table_script
from tests.stories.findings.tables import (
    MONDAY,
    assignment_of,
    facts_of,
    random_table,
    table_of,
    videos,
)
from tests.stories.findings.test_analysis import walk
from tests.stories.material import analysed, rate

FALLING = facts_of(table_of([*walk(300), *(round(80 - day * 2.5, 2) for day in range(5))]))


def rejection(script, fault=Fault.OTHER):
    return RejectedScript(script=script, remarks=(Remark(text="No.", fault=fault),))


def opening(script):
    return re.sub(r"\d[\d,.]*", "0", script.hook).split()[:5]


@pytest.mark.parametrize(
    ("start", "remembers"), [("2008-09-02", True), ("2017-06-01", True), ("2009-05-01", False)]
)
def test_sixty_days_of_one_index_are_varied(sp500, start, remembers):
    days = [day for day in sp500.dates.tolist() if str(day) >= start][:60]
    told = list(videos(sp500, days, remembers=remembers))
    leads = Counter(each.facts.finding(script.told[0]).kind for each, script in told)
    assert len(leads) >= 6 and max(leads.values()) <= 24, leads
    for (_, yesterday), (_, today) in pairwise(told):
        assert opening(yesterday) != opening(today)


def test_every_story_passes_the_checks_and_says_no_figure_twice():
    for seed in range(50):
        table = replace(random_table(seed), tell="history" if seed % 4 == 0 else "latest")
        try:
            assignment = assignment_of(facts_of(table))
        except NothingToSay:
            continue
        for finding in assignment.facts.findings[:3]:
            script = table_script(assignment, finding.id)
            assert script.told[0] == finding.id
            assert check_script(script, assignment) == ()
            figures = re.findall(r"\d+\.\d+", script.narration)
            by_sentence = {
                (n, f)
                for n, s in enumerate(script.narration.split(". "))
                for f in re.findall(r"\d+\.\d+", s)
            }
            assert len(by_sentence) == len(set(figures)), script.narration


def test_a_crash_opens_on_the_stakes(sp500):
    worst, bottom = (
        table_script(assignment_of(facts_of(sp500, dt.date(2020, 3, day)))) for day in (16, 23)
    )
    assert "worst day in 20 years of data" in worst.hook and "5,081 days" in worst.title
    assert [scene.kind for scene in worst.scenes] == ["swarm", "line", "line", "bars"]
    assert bottom.title.startswith("A third of the S&P 500, gone in 23 sessions")
    assert "33.9%" in bottom.hook and bottom.narration.endswith("would have to rise 51%.")


@pytest.mark.parametrize(
    ("file", "settings", "day", "phrases"),
    [
        (
            "iowa-electricity.csv",
            {"by": "source", "measure": "amount", "unit": "GWh"},
            "2018-01-15",
            ["Renewables grew 15-fold", "In 2009, Renewables passed Nuclear", "From 4% to 39%"],
        ),
        (
            "gapminder.json",
            {"by": "country", "value": "pop", "measure": "amount", "name": "population"},
            "2006-01-01",
            ["twice as big as Nigeria's", "By 2005, Nigeria's was bigger", "eighth-largest"],
        ),
        (
            "global-temp.csv",
            {"measure": "level", "unit": "°C"},
            "2024-01-15",
            ["2023 was the warmest year in 144 years", "The ten warmest years are the last ten"],
        ),
        (
            "league-2015.csv",
            {"by": "team", "value": "points", "measure": "level", "unit": "points"},
            "2015-11-23",
            ["Leicester City", "one point clear of Manchester United"],
        ),
    ],
)
def test_real_tables_tell_their_stories(shared, file, settings, day, phrases):
    day = dt.date.fromisoformat(day)
    source = TableSource(kind="table", file=str(shared / "data" / file), **settings)
    facts = facts_of(open_source(source).gather(day, SourceHistory()), day)
    narration = table_script(assignment_of(facts)).narration
    assert [each for each in phrases if each not in narration] == [], narration


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("seattle-weather.csv", {"value": "precipitation", "measure": "amount", "unit": "mm"}),
        ("league-2015.csv", {"by": "team", "value": "points", "measure": "level"}),
    ],
)
def test_a_moment_in_history_goes_on_to_what_followed(shared, file, settings):
    day = dt.date(2016, 2, 15)
    source = TableSource(kind="table", file=str(shared / "data" / file), tell="history", **settings)
    for assignment, script in videos(open_source(source).gather(day, SourceHistory()), [day] * 4):
        assert script.findings(assignment.facts)[-1].role == "sequel"
        assert usual_seconds(script.narration) > 14


def test_after_a_look_back_the_next_sentence_has_its_date(sp500):
    script = table_script(assignment_of(facts_of(replace(sp500, tell="history"))))
    assert "on March 12, 2020. On March 16, 2020, it was at its lowest" in script.narration


def test_a_fall_in_history_ends_on_the_way_back(sp500):
    *_, (assignment, script) = videos(replace(sp500, tell="history"), [MONDAY] * 2)
    assert script.narration.endswith("took over four years to get back to its March 2000 peak.")
    line = assignment.facts.finding(script.scenes[-1].finding).chart("line")
    assert line.dates[-1] == dt.date(2007, 5, 30)


def test_a_quiet_day_is_told_briefly(sp500):
    script = table_script(assignment_of(facts_of(sp500, dt.date(2017, 6, 8))))
    assert "quiet" in script.title and len(script.scenes) <= 2


def test_it_ends_on_the_call_to_action():
    script = table_script(assignment_of(FALLING, call_to_action="Subscribe for more."))
    assert (script.scenes[-1].kind, script.scenes[-1].narration) == (
        "closing",
        "Subscribe for more.",
    )
    assert table_script(assignment_of(FALLING)).scenes[-1].finding


def test_a_short_target_gets_a_shorter_story():
    short, usual = (table_script(assignment_of(FALLING, seconds=each)) for each in (8, 30))
    assert len(short.scenes) < len(usual.scenes) and short.hook == usual.hook


def test_each_rejection_gets_another_lead_until_none_is_left():
    rejected = []
    with pytest.raises(NothingNew):
        for _ in range(30):
            rejected.append(rejection(table_script(assignment_of(FALLING, rejected=rejected))))
    leads = [each.script.told[0] for each in rejected]
    assert len(leads) >= 5 and len(set(leads)) == len(leads)


def test_a_script_that_ran_long_keeps_its_lead():
    first = table_script(assignment_of(FALLING))
    second = table_script(assignment_of(FALLING, rejected=[rejection(first, Fault.TOO_LONG)]))
    assert second.told[0] == first.told[0] and len(second.narration) < len(first.narration)


def test_an_unknown_lead_lists_the_choices():
    with pytest.raises(InputError, match=r"alder\.move"):
        table_script(assignment_of(FALLING), "alder.nothing")


def test_a_stake_that_names_its_currencies_may_follow_another_currency():
    rates = {
        rate("GBP", "the pound", prefix="£", base_sign="€"): [0.9] * 30 + [0.85],
        rate("JPY", "the yen", prefix="¥", base_sign="€"): [170] * 31,
    }
    facts = analysed(rates)
    narration = "Travellers want yen. {gbp.stake.lead}"
    draft = Draft(
        scenes=[DraftScene(kind="bars", finding="gbp.stake", narration=narration)], title="Trips"
    )
    assert check_script(expand(draft, facts), assignment_of(facts)) == ()
