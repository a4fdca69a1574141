"""Which columns of market data are the prices, and what they are called."""

from datetime import date, timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest

from onetake.model.errors import InputError, NothingToSay
from tests.sources.reading import dates, said, values


def november(header, *rows):
    """Rows start with their day of November 2026, when the 23rd was a Monday."""
    return "\n".join([f"Date,{header}", *(f"2026-11-{row}" for row in rows)])


def test_the_crash_of_march_2020(gather, shared):
    table = gather("prices", "2020-03-16", file=shared / "data/sp500-2000.csv")
    assert (said(table), len(table.dates)) == ("the S&P 500 -11.98%, to 2,386.13", 5082)


def test_the_example_rates(gather):
    table = gather("prices", file=str(files("onetake.cli") / "example/rates.csv"), base="EUR")
    assert said(table) == "the euro -0.46% against the dollar, to $1.0939"


def test_the_ecb_history_needs_no_settings(gather, shared):
    table = gather("prices", file=shared / "data/ecb-rates.csv")
    assert list(values(table)) == ["USD", "GBP", "JPY", "CHF", "CNY", "CAD"]
    assert said(table, 1) == "the euro -0.07% against the pound, to £0.83673"
    assert table.credit == "European Central Bank"


@pytest.mark.parametrize(
    ("heading", "options", "sentence"),
    [
        ("USD", {}, "the USD rate +5.00%, to 4.20"),
        ("GBPUSD=X", {}, "the pound +5.00% against the dollar, to $4.20"),
        ("GBPUSD=X", {"name": "cable"}, "cable +5.00%, to $4.20"),
        ("BTC-USD", {}, "Bitcoin +5.00%, to $4.20"),
        ("10 Yr", {}, "the 10-year yield +20 bp, to 4.20%"),
        ("DGS3MO", {}, "the 3-month yield +20 bp, to 4.20%"),
        ("Mortgages (%)", {}, "Mortgages +20 bp, to 4.20%"),
        ("High Yield", {}, "High Yield +5.00%, to 4.20"),
        ("X", {"kind": "yield", "name": "the gilt"}, "the gilt +20 bp, to 4.20%"),
        ("X", {"label": "Copper", "unit": "$", "decimals": 1}, "Copper +5.00%, to $4.2"),
        ("X", {"unit": "cents"}, "X +5.00%, to 4.20 cents"),
    ],
)
def test_names_and_units(prices, heading, options, sentence):
    table = prices(november(heading, "20,4.00", "23,4.20"), series=[{"key": heading, **options}])
    assert said(table) == sentence


@pytest.mark.parametrize(
    ("filename", "options", "label", "name"),
    [
        ("aapl_daily_2026-11-23 (1).csv", {}, "AAPL", "AAPL"),
        ("russell-2000.csv", {}, "Russell 2000", "the Russell 2000"),
        ("prices.csv", {}, "Price", "the price"),
        ("x.csv", {"name": "the Acme fund", "series": ["Close"]}, "Acme fund", "the Acme fund"),
        ("x.csv", {"name": "EURUSD"}, "EUR/USD", "the euro"),
    ],
)
def test_one_instrument_gets_a_speakable_name(prices, filename, options, label, name):
    (subject,) = prices(november("close", "20,4", "23,5"), filename, **options).subjects
    assert (subject.label, subject.name) == (label, name)


SPLIT = november("close,adjusted_close", "19,990,98.5", "20,1000,99.5", "23,101,100.495")
TICKERS = "Date,,,,\n2026-11-20,50,80,7,9\n2026-11-23,49,81,7,9"


@pytest.mark.parametrize(
    ("content", "options", "sentence"),
    [
        (SPLIT, {}, "X +1.00%, to 101"),
        (SPLIT, {"day": "2026-11-20"}, "X +1.01%, to 1,000"),
        (SPLIT, {"series": "adjusted_close"}, "X +1.00%, to 100.5"),
        (november("close,split_coefficient", "20,10,1", "23,99,0.1"), {}, "X -1.00%, to 99"),
        (november("Close,Stock Splits", "20,100,0", "23,101,4"), {}, "X +1.00%, to 101"),
        (
            november("Open,Close,Adj Close", "20,80,100,100", "23,100,101,101"),
            {"value": "Open", "name": "Y"},
            "Y +25.00%, to 100",
        ),
        (november("Close,Adj Close", "20,100,97", "23,98,98"), {}, "X -2.00%, to 98"),
        (november("Close,Adj Close", "20,100,100", "23,50,50"), {}, "X -50.00%, to 50"),
        (november("Otwarcie,Zamknięcie,Wolumen", "20,4,5,90", "23,5,6,9"), {}, "X +20.00%, to 6"),
        (
            november("price,market_cap,fdv", "20,4,70,9", "23,5,71,9"),
            {"name": "Y"},
            "Y +25.00%, to 5",
        ),
        (november("Ouv,Fin", "20,4,5", "23,5,6"), {"name": "Y", "value": "fin"}, "Y +20.00%, to 6"),
        (november("IRLT", "20,4", "23,4.1"), {"name": "the yield"}, "the yield +10 bp, to 4.1%"),
        (
            november("Price,Open,Change %", "20,4.479,4,1%", "23,4.533,4,1%"),
            {"filename": "Italy 10-Year Bond Yield Historical Data.csv"},
            "the Italy 10-year bond yield +5.4 bp, to 4.533%",
        ),
        (november("A", "19,1", "20,", "23,2"), {}, "A +100.00%, to 2"),
        (november("A", "19,1", "20,0.00", "23,2"), {}, "A +100.00%, to 2"),
        (november("A", "13,1", "15,1", "16,1", "20,2", "23,3"), {}, "A +50.00%, to 3"),
        (
            november("2 Yr", "20,0.00", "23,(0.05)"),
            {"unit": "%"},
            "the 2-year yield -5 bp, to −0.05%",
        ),
        (f"Price,Close,Close,Volume,Volume\nTicker,KO,PG,KO,PG\n{TICKERS}", {}, "KO -2.00%, to 49"),
        (f"Ticker,KO,KO,PG,PG\nPrice,Open,Close,Open,Close\n{TICKERS}", {}, "KO +1.25%, to 81"),
        (f"Price,Close,High,Low,Open\nTicker,KO,KO,KO,KO\n{TICKERS}", {}, "KO -2.00%, to 49"),
    ],
)
def test_exports_give_the_true_move(prices, content, options, sentence):
    assert said(prices(content, **{"filename": "x.csv", **options})) == sentence


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (november("Avaus,Ylin,Alin,Päätös", "20,385,392,366,369", "23,370,377,367,371"), {}),
        (november("Avaus,Päätös", "20,385,369", "23,370,371"), {"name": "Dino"}),
    ],
)
def test_one_instrument_with_unknown_headings_is_refused(prices, content, options):
    with pytest.raises(InputError, match=r"Set `value` to one of: Avaus, .*Päätös"):
        prices(content, **options)


@pytest.mark.parametrize(
    ("times", "zone"),
    [
        ((1571180400, 1571266800), "Australia/Sydney"),
        ((1571184000000000, 1571270400000000), "America/New_York"),
        ((1571270399999, 1571356799999), "Australia/Sydney"),
    ],
)
def test_times_as_numbers(prices, times, zone):
    content = "time,close\n{},10\n{},11".format(*times)
    table = prices(content, day="2019-10-17", zone=ZoneInfo(zone))
    assert dates(table) == ["2019-10-16", "2019-10-17"]


def test_gaps_stay_gaps(prices):
    content = november("Symbol,Price", "19,A,1", "19,B,1", "20,A,2", "23,A,3", "23,B,3")
    assert values(prices(content)) == {"A": [1, 2, 3], "B": [1, None, 3]}


@pytest.mark.parametrize("flaw", ["{},1.5k", "{},1e40", "{},€5", "{0},5\n{0},6"])
def test_a_flaw_in_an_old_row_is_left_out_with_a_note(prices, flaw):
    days = [date(2026, 11, 23) - timedelta(back) for back in range(61)]
    table = prices("\n".join(["Date,A", flaw.format(days.pop()), *(f"{day},$7" for day in days)]))
    assert values(table) == {"A": [7] * 60}
    assert table.notes[0].startswith("Left out 1 old value")


def test_an_ambiguous_number_stops_the_run_however_old(prices):
    days = [date(2026, 11, 23) - timedelta(back) for back in range(61)]
    content = "\n".join(["Date,A", f'{days.pop()},"1,234"', *(f"{day},987" for day in days)])
    with pytest.raises(InputError, match=r"line 2: .*1234 or 1\.234\. Set decimal"):
        prices(content)
    assert values(prices(content, decimal="."))["A"][0] == 1234


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"series": ["A", "C"]}, InputError, r"no series named 'C'.*Choose from: A, B\."),
        ({"series": ["B"]}, InputError, "no value for B"),
        ({"base": "EUR"}, InputError, "`base` is for series"),
        ({"sheet": "One"}, InputError, "Remove `sheet`"),
        ({"day": "2026-11-19"}, NothingToSay, "no row on or before"),
        ({"day": "2026-11-29"}, NothingToSay, "stale.*2026-11-23, 6 days"),
    ],
)
def test_what_cannot_be_told(prices, options, error, message):
    with pytest.raises(error, match=message):
        prices(november("A,B", "20,1,N/A", "23,2,N/A"), **options)
