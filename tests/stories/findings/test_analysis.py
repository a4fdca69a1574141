"""From a table to facts: keys, what was lately told, history and doubts."""

import datetime as dt
import random
from dataclasses import replace

import numpy as np
import pytest

from onetake.model.errors import NothingToSay
from onetake.model.facts import Facts, SourceHistory
from onetake.model.finding import Told
from onetake.model.measure import Format
from onetake.stories.claude.material import _written_out
from onetake.stories.findings.doubts import doubt, sound_part
from onetake.stories.findings.series import Series
from tests.stories.findings.tables import MONDAY, facts_of, random_table, said, table_of, videos


def walk(count, seed=0, start=100.0, spread=0.01):
    draw, values = random.Random(seed), [start]
    while len(values) < count:
        values.append(round(values[-1] * (1 + draw.gauss(0, spread)), 2))
    return values


def outcome(table, day):
    try:
        return facts_of(table, day)
    except NothingToSay as reason:
        return str(reason)


@pytest.mark.parametrize("tell", ["latest", "history"])
def test_nothing_after_the_slot_has_any_effect(tell):
    for seed in range(40):
        table = replace(random_table(seed), tell=tell)
        kept = len(table.dates) * 2 // 3 + 1
        known = replace(table, dates=table.dates[:kept], values=table.values[:kept])
        day = known.dates[-1].item()
        assert outcome(table, day) == outcome(known, day)


def test_the_latest_row_is_published_once_under_the_released_key():
    table = table_of([100, 101])
    assert facts_of(table).key == "market:2026-11-23"
    with pytest.raises(NothingToSay, match="already published"):
        facts_of(table, MONDAY + dt.timedelta(days=1), SourceHistory(used=("market:2026-11-23",)))
    monthly = table_of([100, 101], cadence="month", as_of=dt.date(2026, 11, 20))
    assert facts_of(monthly, MONDAY).key == "market:2026-11-20"


def test_a_subject_without_the_latest_value_is_left_out_with_a_note():
    facts = facts_of(table_of({"Alder": [100, 101], "Birch": [50, None]}))
    assert [each.subject.key for each in facts.latest] == ["Alder"]
    assert "Birch" in facts.notes[0]


def test_what_was_lately_told_weighs_less():
    table = table_of(walk(300))
    lead = facts_of(table).findings[0]
    again = facts_of(table, history=SourceHistory(told=((Told(key=lead.key, kind=lead.kind),),)))
    assert again.finding(lead.id).weight < lead.weight
    assert again.findings[0].kind != lead.kind


def test_a_further_record_leads_again_only_if_it_is_much_older_or_weeks_have_passed():
    past = [94, 96] * 20 + [98, 100] * 100 + [100, 102] * 120 + [99.5]
    told = (Told(key=facts_of(table_of(past)).finding("alder.record").key, kind="record"),)

    def role(low, told_on):
        history = SourceHistory(used=(f"market:{told_on}",), told=(told,))
        table = table_of([*past, 100, 101, low])
        return facts_of(table, history=history).finding("alder.record").role

    assert role(99.4, "2026-11-18") == "context"
    assert role(97.9, "2026-11-18") == role(99.4, "2026-10-28") == "any"


def test_a_record_of_all_the_data_is_news_after_a_lesser_one():
    past = [100, 102] * 5 + [98] + [100, 102] * 60 + [99.5]
    told = (Told(key=facts_of(table_of(past)).finding("alder.record").key, kind="record"),)
    history = SourceHistory(used=("market:2026-11-18",), told=(told,))
    facts = facts_of(table_of([*past, 100, 101, 97]), history=history)
    assert facts.finding("alder.record").role == "any"


def test_claude_is_told_which_finding_led_lately():
    table = table_of([100, 102] * 30 + [100, 99.9])
    told = (Told(key=facts_of(table).finding("alder.record").key, kind="record"),)
    again = facts_of(table, history=SourceHistory(used=("market:2026-11-20",), told=(told,)))
    for facts, can_lead in (facts_of(table), True), (again, False):
        assert _written_out(facts.finding("alder.record"), facts)["can_lead"] is can_lead


def test_a_repeat_leads_if_nothing_else_can():
    table = table_of([3, 2, 2], "level", is_ranking=True)
    told = (Told(key=facts_of(table).findings[0].key, kind="rank"),)
    history = SourceHistory(used=("market:2026-11-20",), told=(told,))
    assert facts_of(table, history=history).findings[0].role == "any"


def test_history_tells_of_others_before_the_same_rival_is_passed_again():
    def rising(start, step):
        return [start + step * year for year in range(20)]

    columns = {"Alder": rising(5100, 1), "Birch": rising(4100, 80), "Cedar": rising(4000, 70)}
    columns |= {"Elm": rising(2100, 1), "Fir": rising(2050, 10), "Hazel": rising(9100, 1)}
    table, passed = table_of(columns, "amount", "year", tell="history"), []
    with pytest.raises(NothingToSay, match="The series is complete"):
        for assignment, _ in videos(table, [MONDAY] * 20):
            lead = assignment.facts.findings[0]
            passed += lead.subjects[1:] if lead.kind == "overtake" else ()
    assert passed == ["Alder", "Elm", "Alder"]


def test_facts_are_small_plain_json_with_distinct_ids():
    names = ["1. FC Köln", "1 FC Koln", "東京", "大阪", *map(str, range(200))]
    columns = {name: walk(30, seed) for seed, name in enumerate(names)}
    for table in table_of(columns, "amount"), table_of({"a": walk(9000), "b": walk(9000, 1)}):
        facts = facts_of(table)
        stored = facts.model_dump_json()
        assert len(stored) < 100_000 and Facts.model_validate_json(stored) == facts
        assert len({finding.id for finding in facts.findings}) == len(facts.findings)
        weights = [finding.weight for finding in facts.findings]
        assert weights == sorted(weights, reverse=True)


def test_history_tells_nothing_twice_and_then_ends():
    values = walk(600)
    values[400:] = [round(value * 0.88, 2) for value in values[400:]]
    table, told = table_of(values, tell="history"), []
    with pytest.raises(NothingToSay, match="The series is complete"):
        for assignment, script in videos(table, [MONDAY] * 100):
            told.append([assignment.facts.finding(id) for id in script.told])
    keys = [finding.key for video in told for finding in video]
    assert len(told) >= 5 and len(keys) == len(set(keys))
    assert {video[0].kind for video in told[:2]} == {"drawdown", "rarity"}
    assert any(v[0].date == table.dates[400] and "worst day" in v[0].text for v in told[:2])


def test_history_moves_on_from_a_rejected_finding():
    table = table_of(walk(600), tell="history")
    first = facts_of(table)
    assert facts_of(table, history=SourceHistory(rejected=(first.key,))).key != first.key


@pytest.mark.parametrize(
    ("values", "measure", "reason"),
    [
        ([1208.88, 121.79], "price", "a split or a slipped decimal point"),
        ([499.23, 129.04], "price", "looks like a split"),
        ([250.0, 126.03], "price", "looks like a split"),
        ([*walk(60), walk(60)[-1] / 1.5], "price", "looks like a split"),
        ([*walk(60), walk(60)[-1] * 0.78], "price", "times its largest earlier move"),
        ([4.48, 45.3], "yield", "slipped decimal point"),
        ([52_000, 5_300], "amount", "slipped decimal point"),
        ([4.3, 43], "level", "slipped decimal point"),
        ([72.1, 71.8, 7.2], "amount", "slipped decimal point"),
        ([3.9, 4.6, 4.3, 52], "level", "slipped decimal point"),
        ([-1, 0, 2.5, 5, 56], "level", "slipped decimal point"),
        ([-4.1, -4.3, -44], "level", "slipped decimal point"),
    ],
)
def test_a_strange_value_is_a_doubt_and_still_has_its_story(values, measure, reason):
    facts = facts_of(table_of(values, measure))
    assert reason in facts.doubts[0] and facts.findings


@pytest.mark.parametrize(
    ("values", "measure"),
    [
        ([100, 80], "price"),
        ([*walk(60, spread=0.001), 95], "price"),
        ([3.9, 8.3, 0.6, 6.1], "level"),
        ([0.01, 0.1], "yield"),
        ([30, 2, 9, 2, 20], "amount"),
        ([0, 0, 1, 0, 0.3] * 20 + [55], "amount"),
    ],
)
def test_an_ordinary_surprise_is_no_doubt(values, measure):
    assert not facts_of(table_of(values, measure)).doubts


def test_an_old_split_gives_no_drawdown_and_no_record():
    values = walk(200, start=1000.0, spread=0.002)
    values[150:] = [round(value / 4, 2) for value in values[150:]]
    table = table_of(values)
    facts = facts_of(table)
    assert not facts.doubts and "split" in facts.notes[0]
    assert all(each.since is None or each.since >= table.dates[150] for each in facts.findings)
    assert not any("nine months" in each.text for each in facts.findings)


def test_an_old_slipped_decimal_point_costs_one_value():
    values = [100 + day % 3 for day in range(60)]
    values[20] *= 10
    table = table_of([*values, 104], format=Format())
    assert "its highest in almost three months of data" in said(table, "alder.record")
    rivals = {"Birch": [4000] * 12, "Cedar": [3000] * 12}
    amounts = table_of({"Alder": [*range(5000, 5010), 501, 5011], **rivals}, "amount", "month")
    assert "third" not in "".join(facts_of(amounts).finding("alder.rank").forms.values())


@pytest.mark.parametrize("tell", ["latest", "history"])
def test_no_record_rests_on_leaving_out_a_leap_that_may_be_real(tell):
    def records(last):
        downloads = [*walk(60, start=1500.0), last]
        downloads[20] *= 10
        facts = facts_of(table_of(downloads, "amount", tell=tell))
        return [each.text for each in facts.findings if each.kind == "record"]

    assert not any("highest in" in text for text in records(1900))
    assert tell == "history" or "lowest in" in records(1100)[0]


def test_no_old_mark_rests_on_leaving_out_a_leap_that_may_be_real():
    downloads = [*np.geomspace(150, 1420, 300).round(), 1400, 1390, 1410, *[1380, 1400] * 15, 1520]
    downloads[4] = 1500
    facts = facts_of(table_of(downloads, "amount"))
    assert facts.notes and "old mark was 1,420" not in facts.model_dump_json()


def test_no_day_of_the_sp500_is_a_doubt(sp500):
    series = Series(sp500.subjects[0], sp500.cadence, sp500.dates, sp500.values[:, 0], sp500.dates)
    assert sound_part(series)[1] == []
    # Smaller moves are below every threshold of a doubt.
    rows = np.flatnonzero(np.abs(np.diff(np.log(series.values))) > 0.02) + 1
    assert not any(doubt(series[: row + 1]) for row in rows)
