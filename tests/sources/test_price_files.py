"""A prices file gives the same figures however it was saved, or a message."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.errors import InputError, NothingToSay
from tests.sources.reading import said, values

CLEAN = "Date,Gold\n2026-11-20,2000.50\n2026-11-23,2040.51\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t"),
        CLEAN + "2026-11-23,2040.510\n",
        CLEAN + "Date,Gold\n",
        "Metals, daily\nExported,2026-11-24\n\n" + CLEAN + ",\nTotal,4041.01\nSource: a desk\n",
        "Date,Gold\n,$\n2026-11-23,2040.51,\n\n2026-11-20,2000.5,\n",
        "sep=;\nDatum;Gold\n20.11.2026;2.000,50 €\n23.11.2026;2.040,51 €\n".encode("cp1252"),
        'Date, Gold\n11/20/2026, "$2,000.50"\n11/23/2026, "$2,040.51"\n',
        'Gold,When,Note\n2 000.5,"Nov 20, 2026",ok\n2\'040.51,23-Nov-26,\n',
        "Date,Gold\n46346,2.0005E+03\n46349,2040.51\n",
        ",Gold\n2026-11-20 00:00:00-05:00,2000.5\n2026-11-23T23:00:00-05:00,2040.51\n",
        "| Date | Gold |\n|---|---|\n| 20261120 | 2000.5 |\n| 20261123 | 2040.51 |\n",
        "date,ticker,close,volume\n2026-11-20,gold ,2000.5,7\n2026-11-23,Gold,2040.51,9\n",
        "Date,Open,High,Low,Close,Adj Close\n2026-11-20,1,3,1,2000.5,5\n2026-11-23,1,3,1,2040.51,5",
        "Paid,Trade Date,Gold\n2026-11-24,2026-11-20,2000.5\n2026-11-25,2026-11-23,2040.51",
        "Date,Close,MA50\n2026-11-20,2000.5,1900\n2026-11-23,2040.51,1901\n",
    ],
)
def test_spellings_of_one_file(prices, content):
    table = prices(content, "gold_prices_2026.csv")
    assert values(table) == {"Gold": [2000.5, 2040.51]}
    assert (table.as_of, said(table)[:11]) == (date(2026, 11, 23), "Gold +2.00%")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table found"),
        ("2026-11-20,1\n2026-11-23,2\n", "needs a header"),
        (b"PK\x03\x04\0\0\0\xff\x81\0", "not a spreadsheet"),
        (b"\x89PNG\0\0\xff\x81\0", "not a text file"),
        (CLEAN.replace("2040.51", "2.04k"), r"line 3: '2.04k' is not a number"),
        (CLEAN.replace("2040.51", "inf"), r"line 3: 'inf' is not a number"),
        (CLEAN.replace("2040.51", "1e40"), "outside the limits"),
        (CLEAN.replace("2040.51", "2040,51"), "line 3: 3 cells under 2 headings"),
        (CLEAN.replace("11-23", "11-31"), "line 3: '2026-11-31' is not a date"),
        (CLEAN.replace("2026-11-23", "Nov 23"), "line 3: 'Nov 23' is not a date"),
        (CLEAN + "2026-11-23,2041\n", "line 4: .* second value for 2026-11-23"),
        ('Date,A,Note\n2026-11-19,1,\n2026-11-20,1,"x\n2026-11-23,2,', "line 3: .*quotation mark"),
        (CLEAN + "".join(f"May {n},1\n" for n in range(100_000)), "limit of 100,000 dates"),
        ("Date,A,a\n2026-11-23,1,2\n", "two columns are named"),
        ("Date,A\n2026-11-20,$1\n2026-11-23,1 EUR\n", "line 2: .* Use one unit"),
        ("Date,Open,High,Low\n2026-11-23,1,2,1\n", "no close"),
        ("Date,A\n01/02/2026,1\n02/02/2026,2\n", "line 2: .*2026-02-01 or 2026-01-02.*date_order"),
        ("Date,A\n26/11/20,1\n26/11/23,2\n", "date_order"),
        ("Date,A\n20/11/2026,1\n11/23/2026,2\n", "line 3: .* not in the order"),
        ("Date;A\n2026-11-20;1.234\n2026-11-23;1.250\n", "line 2: .*1.234 or 1234. Set decimal"),
        ('Date,A\n2026-11-20,"1,234"\n2026-11-23,"1,250"\n', "1234 or 1.234. Set decimal"),
        ("Date" + ",A" * 1000 + "\n2026-11-23,1", "limit of 1,000 columns"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_or_ambiguous_file_is_named_with_its_cause(prices, content, message):
    with pytest.raises(InputError, match=rf"p\.csv.*{message}"):
        prices(content)


def test_options_settle_what_is_ambiguous(prices):
    content = "Date;A\n02/02/2026;1.234\n03/02/2026;1.250\n"
    table = prices(content, day="2026-02-03", date_order="dmy", decimal=",")
    assert (table.as_of, values(table)) == (date(2026, 2, 3), {"A": [1234, 1250]})


@pytest.mark.parametrize(("other", "expected"), [("0,5", 1.25), ("0.5", 1250)])
def test_other_numbers_settle_the_decimal_mark(prices, other, expected):
    content = f"Date;A;B\n2026-11-20;1,234;{other}\n2026-11-23;1,250;{other}\n"
    assert values(prices(content))["A"][-1] == expected


def test_closes_of_two_instruments_stay_apart(prices):
    table = prices("Date,Close (KO),Close (PEP)\n2026-11-20,1,3\n2026-11-23,2,4\n")
    assert [each.name for each in table.subjects] == ["Close (KO)", "Close (PEP)"]


def test_a_bad_cell_matters_only_in_a_series_that_is_shown(prices):
    assert values(prices("Date,A,B\n2026-11-20,1,3\n2026-11-23,2,x\n", series=["a"])) == {
        "A": [1, 2]
    }


@settings(max_examples=60)
@given(
    st.lists(st.decimals("0.01", "9999999", places=2), min_size=2, max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d"]),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", "."), ("", ",")]),
    st.sampled_from(",;\t|"),
    st.randoms(use_true_random=False),
)
def test_any_locale_round_trips(prices, levels, date_format, marks, separator, random):
    rows = [
        f"{date(2026, 11, 16) + timedelta(index):{date_format}}{separator}"
        + f'"{Decimal(level):,.2f}"'.translate({ord(","): marks[0], ord("."): marks[1]})
        for index, level in enumerate(levels)
    ]
    random.shuffle(rows)
    table = prices("\n".join([f"Date{separator}A", *rows]), day="2026-11-20")
    assert values(table) == {"A": [float(level) for level in levels]}


CELLS = [
    "2026-11-20",
    "2026-11-23",
    "2026-11-22",
    "1/2/26",
    "1.5",
    "1,500",
    "0",
    "-2",
    "N/A",
    "",
    "x",
    '"',
]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(["symbol", "close", "USD", "10 Yr", "open", ""]), max_size=3),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=5),
)
def test_a_jumble_gives_a_table_or_a_message(prices, headings, rows):
    try:
        table = prices("\n".join(";".join(row) for row in [["date", *headings], *rows]))
    except (InputError, NothingToSay) as error:
        assert "p.csv" in str(error)
    else:
        assert all(any(value is not None for value in each) for each in values(table).values())
