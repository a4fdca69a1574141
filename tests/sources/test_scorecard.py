"""Which rows and series make the day's figures, and what they are called."""

from datetime import date
from importlib.resources import files

import pytest

from onetake.model.errors import InputError, NothingToSay


def table(header, *rows):
    """Rows start with their day of November 2026, when the 23rd was a Monday."""
    return "\n".join([f"Date,{header}", *(f"2026-11-{row}" for row in rows)])


def said(series):
    verb = ("held", "rose", "fell")[series.direction]
    against = f" against {series.against}" if series.against else ""
    return f"{series.name} {verb} {series.move_text}{against}, to {series.level_text(series.value)}"


def test_the_crash_of_march_2020(gather, shared):
    facts = gather("prices", "2020-03-16", file=shared / "data/sp500-2020.csv")
    assert [said(each) for each in facts.series] == ["the S&P 500 fell 11.98%, to 2,386.13"]


def test_the_ecb_file_is_recognised_and_cut_to_the_majors(gather, shared):
    facts = gather("prices", file=shared / "data/ecb-rates.csv")
    assert [each.key for each in facts.series] == ["USD", "GBP", "JPY", "CHF", "CNY", "CAD"]
    assert said(facts.series[1]) == "the euro fell 0.07% against the pound, to 0.83673"
    assert facts.credit == "European Central Bank"
    assert {len(each.history) for each in facts.series} == {60}


@pytest.mark.parametrize(
    ("options", "label", "sentence"),
    [
        ({"base": "eur"}, "EUR/USD", "the euro fell 0.46% against the dollar, to 1.0939"),
        ({}, "USD", "the USD rate fell 0.46%, to 1.0939"),
    ],
)
def test_the_example_rates_never_say_that_the_dollar_fell(gather, options, label, sentence):
    example = str(files("onetake.cli") / "example/rates.csv")
    (series,) = gather("prices", file=example, series=["usd"], **options).series
    assert (series.label, said(series)) == (label, sentence)


@pytest.mark.parametrize(
    ("heading", "options", "sentence"),
    [
        ("GBPUSD=X", {}, "the pound rose 5.00% against the dollar, to 4.20"),
        ("10 Yr", {}, "the 10-year yield rose 20 bp, to 4.20%"),
        ("Mortgages (%)", {}, "Mortgages rose 20 bp, to 4.20%"),
        ("X", {"kind": "yield", "name": "the gilt"}, "the gilt rose 20 bp, to 4.20%"),
        ("X", {"label": "Copper", "unit": "$", "decimals": 1}, "Copper rose 5.00%, to $4.2"),
        ("X", {"unit": "cents"}, "X rose 5.00%, to 4.20 cents"),
    ],
)
def test_names_and_units(prices, heading, options, sentence):
    facts = prices(table(heading, "20,4.00", "23,4.20"), series=[{"key": heading, **options}])
    assert said(facts.series[0]) == sentence


@pytest.mark.parametrize(
    ("filename", "options", "label", "name"),
    [
        ("aapl_daily_2026-11-23 (1).csv", {}, "AAPL", "AAPL"),
        ("russell-2000.csv", {}, "Russell 2000", "the Russell 2000"),
        ("prices.csv", {}, "Price", "the price"),
        ("x.csv", {"name": "the Acme fund", "series": ["Close"]}, "Acme fund", "the Acme fund"),
    ],
)
def test_one_instrument_gets_a_speakable_name(prices, filename, options, label, name):
    (series,) = prices(table("close", "20,4", "23,5"), filename, **options).series
    assert (series.label, series.name) == (label, name)


def test_an_unknown_series_lists_the_known(prices):
    with pytest.raises(InputError, match=r"no series named 'C'. Choose from: A, B\."):
        prices(table("A,B", "20,1,1", "23,2,2"), series=["A", "C"])


def test_a_weekend_is_friday_again(prices):
    content = table("A", "19,1", "20,2", "23,3")
    friday = prices(content, day="2026-11-20")
    assert prices(content, day="2026-11-22", rejected=[friday.key]) == friday
    with pytest.raises(NothingToSay, match="2026-11-20, were already published"):
        prices(content, day="2026-11-22", used=[friday.key])


def test_data_goes_stale_after_five_days(prices):
    content = table("A", "19,1", "20,2")
    assert prices(content, day="2026-11-25").date == date(2026, 11, 20)
    with pytest.raises(NothingToSay, match=r"stale.*2026-11-20, 6 days"):
        prices(content, day="2026-11-26")


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (["19,1", "20,2", "23,N/A"], "no value for 2026-11-23"),
        (["19,1", "20,", "23,2"], "no value for 2026-11-20"),
        (["19,1", "20,2", "23,0"], "no value for 2026-11-23"),
        (["19,1", "20,0.00", "23,2"], "no value for 2026-11-20"),
        (["19,1", "20,-3", "23,2"], "below zero"),
        (["09,1", "10,2", "23,3"], "no rows between 2026-11-10 and 2026-11-23"),
        (["19,1", "20,2", "21,2", "23,3"], "no rows between 2026-11-21 and 2026-11-23"),
        (["23,3"], "no earlier row"),
        (["24,3"], "no row on or before"),
    ],
)
def test_no_move_is_made_up(prices, rows, reason):
    with pytest.raises(NothingToSay, match=reason):
        prices(table("A", *rows))


@pytest.mark.parametrize(
    "content",
    [
        table("A,B", "19,1,1", "20,2,N/A", "23,3,3"),
        table("Symbol,Price", "19,A,1", "19,B,1", "20,A,2", "23,A,3", "23,B,3"),
    ],
)
def test_the_rest_go_on_without_a_series_that_has_a_gap(prices, content):
    facts = prices(content, series=["A", "B"])
    assert [each.key for each in facts.series] == ["A"]
    assert facts.notes == ("Left out: B has no value for 2026-11-20.",)


def test_history_stops_at_a_gap_so_that_no_streak_spans_it(prices):
    (series,) = prices(table("A", "17,1", "18,.", "19,2", "20,3", "23,4")).series
    assert [point.value for point in series.history] == [2, 3, 4]


def test_a_series_with_no_values_at_all_is_a_mistake(prices):
    with pytest.raises(InputError, match="no recent value for B"):
        prices(table("A,B", "20,1,N/A", "23,2,N/A"), series=["B"])


def test_a_closed_weekend_is_no_gap(prices):
    facts = prices(table("Stock,Coin", "20,100,10", "21,,20", "22,,40", "23,101,50"))
    assert [each.move_text for each in facts.series] == ["1.00%", "25.00%"]


def test_a_weekly_file_compares_weeks(prices):
    assert prices(table("A", "06,1", "13,2", "20,3")).series[0].move_text == "50.00%"


def test_yields_may_be_zero_or_negative(prices):
    (series,) = prices(table("2 Yr", "20,0.00", "23,(0.05)")).series
    assert said(series) == "the 2-year yield fell 5 bp, to -0.05%"
