"""`kind = "table"`: formats, cadences, settings and the cut at the slot's date."""

import io
import json
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from onetake.model.errors import InputError, NothingToSay
from onetake.model.locale import write_figure
from onetake.model.measure import Format
from tests.sources.reading import dates, values

ROWS = [[2024, "Ash", 1.234], [2024, "Elm", 5], [2025, "Ash", 2.5], [2025, "Elm", 7]]
HEADER = ["year", "tree", "height"]
CSV = "\n".join(",".join(map(str, row)) for row in [HEADER, *ROWS])
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
STYLES = """<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0%"/>
<numFmt numFmtId="165" formatCode="0.0&quot;%&quot;"/></numFmts>
<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="10"/>
<xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>"""


@pytest.fixture(scope="module")
def table(read):
    return lambda content, **options: read("table", "t", content, **{"measure": "level", **options})


def workbook(**sheets):
    """The least that Excel needs in an .xlsx. A cell may be a number and its style."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        value, style = value if isinstance(value, tuple) else (value, 0)
        return f'<c s="{style}"><v>{value}</v></c>'

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    names = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    links = "".join(
        f'<Relationship Id="{name}" Type="{kind}/worksheet" Target="worksheets/{name}.xml"/>'
        for name in sheets
    )
    root = f'<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as parts:
        parts.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book = f'<workbook xmlns:r="{kind}"><sheets>{names}</sheets></workbook>'
        parts.writestr("xl/workbook.xml", book)
        parts.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        parts.writestr("xl/styles.xml", STYLES)
        for name, rows in sheets.items():
            data = (
                rows
                if isinstance(rows, str)
                else "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            )
            sheet = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
            parts.writestr(f"xl/worksheets/{name}.xml", sheet)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "Our trees\n\n" + CSV.replace(",", ";").replace(".", ",") + "\n2025;Total;9,5\n",
        json.dumps(RECORDS, indent=1),
        json.dumps({"page": 1, "data": RECORDS}),
        json.dumps([{"page": 1}, [{**each, "tree": {"id": each["tree"]}} for each in RECORDS]]),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps([HEADER, *ROWS]),
        "Our trees,2026\ntree,2023,2024,2025\nAsh,,1.234,2.5\nElm,..,5,7",
        workbook(Notes=[["Read me"]], Trees=[["Our trees"], HEADER, *ROWS]),
        workbook(Trees=[HEADER, *ROWS[:2], [2025, "Ash", "2,5"], ROWS[3]]),
    ],
    ids=range(10),
)
def test_every_format_gives_the_same_table(table, content):
    trees = table(content)
    assert values(trees) == {"Ash": [1.234, 2.5], "Elm": [5, 7]}
    assert (dates(trees), trees.cadence) == (["2024-01-01", "2025-01-01"], "year")


@pytest.mark.parametrize(
    ("file", "day", "options", "cadence", "shape", "last"),
    [
        ("gapminder.json", "2010-06-01", {"value": "pop"}, "year", (11, 62), 24411191),
        ("global-temp.csv", "2024-06-01", {}, "year", (144, 1), 1.17),
        ("iowa-electricity.csv", "2018-06-01", {}, "year", (17, 3), 29329),
        ("league-2015.csv", "2016-02-16", {"value": "points"}, "week", (23, 20), 51),
        ("seattle-weather.csv", "2015-12-31", {"value": "temp_max"}, "day", (1461, 1), 5.6),
    ],
)
def test_real_tables(gather, shared, file, day, options, cadence, shape, last):
    read = gather("table", day, file=shared / "data" / file, measure="level", **options)
    assert (read.cadence, read.values.shape, read.values[-1, 0]) == (cadence, shape, last)


@pytest.mark.parametrize(
    ("spellings", "cadence", "last", "first_day", "last_day"),
    [
        ("2024-03-01|2024-03-04", "day", "2024-03-04", "2024-03-04", "2024-03-09"),
        ("2024-03-01|2024-03-08", "week", "2024-03-08", "2024-03-08", "2024-03-22"),
        ("2024-W09|2024-W10", "week", "2024-03-04", "2024-03-10", "2024-03-24"),
        ("2024-02|2024-03", "month", "2024-03-01", "2024-03-31", "2024-07-01"),
        ("2024M02|March 2024", "month", "2024-03-01", "2024-03-31", "2024-07-01"),
        ("202402|Mar-24", "month", "2024-03-01", "2024-03-31", "2024-07-01"),
        ("2024-01-01|2024-02-01|2024-03-01", "month", "2024-03-01", "2024-03-31", "2024-07-01"),
        ("2024-01-31|2024-02-29|2024-03-28", "month", "2024-03-01", "2024-03-28", "2024-07-01"),
        ("2023 Q4|Q1 2024", "quarter", "2024-01-01", "2024-03-31", "2024-10-09"),
        ("2023-12-31|2024-03-31", "quarter", "2024-01-01", "2024-03-31", "2024-10-09"),
        ("2021|2022", "year", "2022-01-01", "2022-12-31", "2024-12-30"),
        ("1995|2000|2005", "year", "2005-01-01", "2005-12-31", "2011-12-31"),
    ],
)
def test_a_row_counts_from_its_end_until_the_next_is_overdue(
    table, spellings, cadence, last, first_day, last_day
):
    content = "period,n\n" + "\n".join(f"{each},1" for each in spellings.split("|"))
    for day in (first_day, last_day):
        read = table(content, day=day)
        assert (read.cadence, dates(read)[-1]) == (cadence, last)
    eve, late = (
        date.fromisoformat(first_day) - timedelta(1),
        date.fromisoformat(last_day) + timedelta(1),
    )
    assert last not in dates(table(content, day=str(eve), tell="history"))
    with pytest.raises(NothingToSay, match="stale"):
        table(content, day=str(late))
    assert dates(table(content, day=str(late), max_age="3000d"))[-1] == last


def test_a_date_in_two_columns(table):
    read = table("y,m,n\n2026,Sep,1\n2026,10,2", date=["y", "m"])
    assert (read.cadence, dates(read)) == ("month", ["2026-09-01", "2026-10-01"])


def test_settings_choose_and_name(table):
    content = "date,site,hi,lo\n2026-11-22,1,9.5,2\n2026-11-22,2,0,0\n2026-11-23,1,8,-1"
    words = {"names": {"HI": "the high"}, "name": "temperature", "unit": "°C", "high": "warmest"}
    read = table(content, value=["hi", "lo"], where={"Site": 1}, period="week", **words)
    assert values(read) == {"hi": [9.5, 8], "lo": [2, -1]}
    assert [(each.name, each.format.suffix) for each in read.subjects] == [
        ("the high", "°C"),
        ("lo", "°C"),
    ]
    assert (read.name, read.high, read.period) == ("temperature", "warmest", "week")
    assert "Only rows where Site is 1." in read.reading


@pytest.mark.parametrize(
    ("options", "subject", "measured"),
    [
        ({"series": "elm", "name": "growth"}, "Elm", "growth"),
        ({"where": {"tree": "Elm"}, "name": "our elm"}, "our elm", ""),
        ({"series": "elm"}, "Elm", "height"),
    ],
)
def test_name_says_what_is_measured(table, options, subject, measured):
    read = table(CSV, **options)
    assert (read.subjects[0].name, read.name) == (subject, measured)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("year,a,b\n2025,1,2", {}, "Set `value` to one of: a, b. To compare them, give a list"),
        ("season,a\n2025,1", {}, "Set `date` to one of: season, a"),
        ("from,to,a\n2026-11-01,2026-11-23,1", {}, "Set `date` to one of: from, to"),
        ("year,a,b,n\n2025,x,y,1\n2025,z,w,2", {}, "Set `by` to one of: a, b"),
        ("year,id,n\n2025,1,1\n2025,2,2", {"value": "n"}, "line 3: .*`by` or `where`.*year, id, n"),
        ("year,n\n2025,1\n2025 Q1,2", {}, "line 3: '2025 Q1' is a quarter"),
        ("year,n\n2008-09,1\n2009-10,2", {}, "a month or a season"),
        (CSV, {"date": "when"}, "Set `date` to one of: year, tree, height"),
        (CSV, {"by": "trees"}, "Set `by` to one of"),
        (CSV, {"value": "tree", "where": {"tree": "Ash"}}, "'Ash' is not a number"),
        (CSV, {"where": {"tree": "Oak"}}, "choose from: Ash, Elm"),
        (CSV, {"names": {"Oak": "the oak"}}, "`names` asks for"),
        (CSV, {"period": "month"}, "a row for each year"),
        ('[{"year": 2025,', {}, "line 1: malformed JSON"),
        ('{"a": [{}], "b": [{}]}', {}, "2 lists of records"),
        ('[{"year": 2025, "n": 1, "a": "\\ud800"}]', {}, "not Unicode"),
        ("[" * 100_000, {}, "nested too deeply"),
        (workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]), {}, "Set `sheet` to one of: A, B"),
        (workbook(A=[HEADER, *ROWS]), {"sheet": "C"}, "Set `sheet` to one of: A"),
        (workbook(A=[HEADER, *ROWS]), {"encoding": "utf-8"}, "no `encoding`"),
        (
            workbook(A='<row r="900000"><c r="ZZ900000"><v>1</v></c></row>'),
            {},
            "limit of 20,000,000",
        ),
    ],
    ids=range(21),
)
def test_what_is_unclear_is_refused_with_the_setting(table, content, options, message):
    with pytest.raises(InputError, match=message):
        table(content, **options)


def test_a_percentage_in_a_spreadsheet_is_read_as_it_is_shown(table):
    cells = [(0.045, 1), (0.07, 2), (4.25, 3), (1, 1), 3]
    rows = [["year", "jobless"], *zip(range(2021, 2026), cells, strict=True)]
    read = table(workbook(Rates=rows), measure="rate")
    assert values(read) == {"jobless": [4.5, 7, 4.25, 100, 3]}


def test_an_open_documents_percentages_are_read_as_they_are_shown(table):
    def cell(value):
        kind = "float" if value > 1 else "percentage"
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'

    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [text.format("year") + text.format("jobless")]
    rows += [cell(2024) + cell(0.044), cell(2025) + cell(0.045)]
    rows = ['<table:table-cell table:number-columns-repeated="2"/>' + row for row in rows]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Rates">{body}</table:table>')
    assert values(table(content.getvalue(), measure="rate")) == {"jobless": [4.4, 4.5]}


def test_a_series_that_is_a_yield_by_its_name_may_not_be_a_fraction_either(prices):
    with pytest.raises(InputError, match=r"0\.045% or 4\.5%"):
        prices("Date,10 Yr,Gold\n2026-11-20,0.044,2000\n2026-11-23,0.045,2010")


@pytest.mark.parametrize(
    ("period", "starts"),
    [("quarter", ["2026-04-01", "2026-07-01"]), ("week", ["2026-01-05", "2026-01-12"])],
)
def test_a_numbered_quarter_or_week_is_no_month(table, period, starts):
    content = f"year,{period},kg\n2026,2,5\n2026,3,6"
    assert dates(table(content, date=["year", period], tell="history")) == starts


def test_a_compact_figure_that_rounds_up_takes_the_next_unit():
    assert write_figure(999_700_000, Format(compact=True), "en") == "1B"


def test_a_rate_that_may_be_a_fraction_is_refused_until_its_unit_is_given(table):
    fractions = "year,jobless\n2024,0.044\n2025,0.045"
    with pytest.raises(InputError, match=r"0\.045% or 4\.5%"):
        table(fractions, measure="rate")
    assert values(table(fractions, measure="rate", unit="%")) == {"jobless": [0.044, 0.045]}


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(table):
    # The library would refuse a sheet of this size too, but as one that cannot be read.
    far = '<row><c><v>1</v></c></row><row r="1000000"><c r="XFD1000000"><v>1</v></c></row>'
    with pytest.raises(InputError, match="Delete any cells far from the table"):
        table(workbook(A=far))


def test_words_for_a_subject_that_is_left_out_are_refused(table):
    with pytest.raises(InputError, match="'Elm', which is left out"):
        table(CSV, series=["Ash"], names={"Elm": "the elm"})


@pytest.mark.parametrize(
    ("days", "kept"),
    [
        (["07-31", "08-31", "09-30", "10-09"], 3),
        (["07-01", "08-01", "09-01", "10-09"], 3),
        (["07-31", "08-31", "09-30", "10-30"], 4),
        (["07-15", "08-14", "09-15", "10-15"], 4),
    ],
)
def test_a_part_of_a_month_is_not_set_against_whole_ones(table, days, kept):
    read = table("date,downloads\n" + "".join(f"2026-{day},5\n" for day in days), measure="amount")
    assert (len(read.dates), bool(read.notes)) == (kept, kept == 3)


def test_groups_are_left_out_among_countries_and_kept_among_themselves(table):
    def subjects(*names):
        read = table("year,place,people\n" + "".join(f"2025,{name},5\n" for name in names))
        return [subject.key for subject in read.subjects]

    countries = ["India", "South Africa", "United States of America"]
    groups = ["Asia", "European Union (27)", "High-income countries", "North America"]
    assert subjects(*countries, *groups) == countries
    assert subjects(*groups) == groups


def test_elections_are_told_by_their_years(table):
    read = table("date,turnout\n2015-05-07,66\n2017-06-08,69\n2019-12-12,67\n2024-07-04,60")
    assert read.cadence == "year"


@pytest.mark.parametrize(
    ("content", "is_ranking"),
    [
        ("year,World rank\n2024,12\n2025,7", True),
        ("year,Ash,Elm,Fir\n2024,1,2,3\n2025,2,3,1", True),
        ("year,Ash,Elm,Fir\n2024,1,2,3\n2025,2,3,4", False),
        ("year,net position\n2024,-12\n2025,7", False),
    ],
)
def test_places_are_known_for_a_ranking(table, content, is_ranking):
    columns = content.partition("\n")[0].split(",")[1:]
    assert table(content, value=columns).is_ranking == is_ranking


@pytest.mark.parametrize(
    ("unit", "affixes"),
    [
        ("$m", ("$", " million")),
        ("€ bn", ("€", " billion")),
        ("km", ("", " km")),
        ("m", ("", " m")),
    ],
)
def test_a_currency_with_a_scale_goes_round_the_figure(table, unit, affixes):
    format = table(CSV, unit=unit).subjects[0].format
    assert (format.prefix, format.suffix) == affixes


@pytest.mark.parametrize(
    "options",
    [
        {"measure": None},
        {"by": "tree", "value": ["a", "b"]},
        {"tell": "history", "period": "year"},
        {"query": "SELECT 1"},
    ],
)
def test_settings_that_cannot_be_used_are_refused(table, options):
    with pytest.raises(ValidationError):
        table(CSV, **options)


CELL = st.sampled_from(["1", "2.5", "0", "-3", "", "1200000", "0.001"])
LATER_CELL = st.sampled_from(["1,5", "1.23456", "$4", "5%", "oops", "", "1e99"])


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from("AB"), CELL), min_size=1, max_size=8),
    st.lists(st.tuples(st.integers(1, 70), st.sampled_from("aBC"), LATER_CELL), max_size=8),
    st.sampled_from([1, 7, 30]),
    st.sampled_from([("prices", None), ("table", "amount"), ("table", "rate")]),
)
def test_nothing_after_the_date_has_any_effect(read, earlier, later, step, kind):
    def outcome(rows):
        lines = [f"{date(2026, 11, 23) + timedelta(n)};{key};{cell}" for n, key, cell in rows]
        try:
            got = read(kind[0], "t", "\n".join(["date;name;value", *lines]), measure=kind[1])
        except (InputError, NothingToSay) as error:
            return type(error)
        return replace(got, dates=dates(got), values=values(got))

    known = [(-step * back, *row) for back, row in enumerate(earlier)]
    assert outcome(later + known) == outcome(known)


def test_the_example_show_has_a_table_on_any_date(gather):
    example = files("onetake.cli") / "example"
    source = tomllib.loads((example / "onetake.toml").read_text())["pipelines"]["world-in-numbers"]
    options = source["source"] | {"file": str(example / "population.csv")}
    assert gather(day="2040-02-29", **options).values.shape == (11, 62)


def test_settings_load_nothing_heavy():
    heavy = {"numpy", "requests", "feedparser", "sqlalchemy", "psycopg", "python_calamine"}
    code = "import sys, onetake.sources.settings; print(*sys.modules)"
    assert heavy.isdisjoint(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_a_guessed_encoding_is_noted_with_the_names_that_depend_on_it(table):
    content = CSV.replace("Ash", "Tromsø")
    (note,) = table(content.encode("cp1252")).notes
    assert "read as windows-1252: Tromsø. " in note
    assert not table(content.encode("cp1252"), encoding="windows-1252").notes
    assert not table(content.encode("utf-16")).notes
    assert not table(content).notes
