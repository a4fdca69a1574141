"""For any table, through the real findings: labels keep apart, and figures are the finding's."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from onetake.model import charts
from onetake.model.errors import NothingToSay
from onetake.model.locale import write_date, write_figure
from onetake.model.measure import Figure, Format
from onetake.model.script import Brief
from onetake.model.value import Value
from onetake.studio.brand import BrandSection
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.typeface import printable
from onetake.studio.palette import Palette
from onetake.studio.scenes.parts.labels import Space, spread
from onetake.studio.scenes.parts.scales import Scale, value_ticks
from onetake.studio.scenes.parts.style import Style
from tests.studio.scenes_rig import (
    TYPEFACE,
    canvas_at,
    collisions,
    facts_from,
    outside,
    script_of,
    stage_texts,
    stage_words,
    storyboard,
    thumbnail,
)

AXIS_SIZE = 32
NAMES = ["Io", "Democratic Republic of the Congo", "W" * 40, "Ågjy and sons, " * 6, "Leeds"]


def random_facts(seed):
    random = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    subjects = one_of(1, 1, 2, 3, 7, 20, 200)
    rows = one_of(1, 2, 3, 8, 30, 30, 400 if subjects < 5 else 12)
    measure = one_of("price", "yield", "rate", "amount", "amount", "level")
    steps = random.normal(one_of(0, 0.08, -0.08), one_of(0, 0.01, 0.1, 0.1), (rows, subjects))
    steps[-1] *= one_of(1, 1, 6)
    values = np.exp(
        steps.cumsum(axis=0) * min(1, 40 / rows) + random.normal(0, one_of(0, 0.2, 2), subjects)
    )
    if measure != "price":
        values -= one_of(0, 0, 1, 5)
    scale = one_of(1e-7, 1, 1, 40, 3e4, 1e9, 1e15)
    decimals = max(one_of(0, 2), 2 - int(np.log10(scale)))
    values = (values * scale).round(decimals)
    values[:-1][random.random((rows - 1, subjects)) < one_of(0, 0, 0.2)] = np.nan
    long_names = one_of(False, True)
    language = one_of("en", "en", "de")
    return language, facts_from(
        values,
        names=[f"{one_of(*NAMES)} {at}" for at in range(subjects)] if long_names else None,
        measure=measure,
        cadence=one_of("day", "week", "month", "year"),
        language=language,
        decimals=decimals,
        compact=one_of(False, True),
        prefix=one_of("", "$"),
        suffix=one_of("", "%", " kilowatt hours"),
    )


def parts_of(value, kind):
    if isinstance(value, kind):
        yield value
    elif isinstance(value, Value | tuple):
        for part in value if isinstance(value, tuple) else dict(value).values():
            yield from parts_of(part, kind)


def written(figure, language):
    """In full, as it is shortened on a rule, and in the unit and decimals of a column."""
    value, format = figure.value, figure.format
    ways = [(value, format.suffix, format.decimals, format.compact)]
    ways += [(value, "", format.decimals, format.compact)]
    ways += [(value, format.suffix, 0, format.compact)] * float(value).is_integer()
    for unit in (1, 10**6, 10**9, 10**12) if format.compact else (1,):
        word = write_figure(unit, Format(compact=True), language)[1:]
        places = range(format.decimals, format.decimals + 5) if unit == 1 else range(10)
        ways += [(value / unit, word + s, n, False) for s in ("", format.suffix) for n in places]
    formats = [
        (v, Format(prefix=format.prefix, signed=format.signed, suffix=s, decimals=n, compact=c))
        for v, s, n, c in ways
    ]
    return {write_figure(*each, language) for each in formats}


def allowed_figures(chart, language, row):
    figures, texts = list(parts_of(chart, Figure)), set()
    if isinstance(chart, charts.Dated):
        for trace in getattr(chart, "traces", None) or [chart.trace]:
            known = [value for value in trace.values if value is not None]
            known = known[-1:] + [trace.values[row]] * (trace.values[row] is not None)
            figures += [Figure(value=value, format=chart.format) for value in known]
        texts = {
            write_date(chart.dates[row], chart.cadence, language, year=y) for y in (True, False)
        }
    for row in chart.rows if chart.kind == "table" else ():
        texts |= {str(row.rank), str(abs(row.rank - (row.previous_rank or row.rank)))}
    return texts.union(*(written(figure, language) for figure in figures))


def resting_row(chart, words, language):
    """A race rests at the date that is spoken, which it shows."""
    for row, date in enumerate(chart.dates if chart.kind == "race" else ()):
        year = chart.dates[0].year != chart.dates[-1].year
        if printable(write_date(date, chart.cadence, language, year=year)) in words:
            return row
    return -1


def check(seed):
    try:
        language, facts = random_facts(seed)
    except NothingToSay:
        return
    shown = {chart.kind: (each, chart) for each in facts.findings[::-1] for chart in each.charts}
    for kind, (finding, chart) in shown.items():
        brief = Brief(label="A show", language=language)
        board = storyboard(script_of(facts, (kind, finding)), facts, brief=brief)
        at_rest = thumbnail(board)
        for canvas in at_rest, *(canvas_at(board, at) for at in (0, 0.7, 1.3, 2.1, 3.2)):
            assert not outside(canvas), kind
            assert not collisions(canvas), kind

        wording = " ".join((finding.headline, finding.subtitle, *parts_of(chart, str)))
        row = resting_row(chart, stage_words(at_rest), language)
        allowed = {printable(text) for text in allowed_figures(chart, language, row)}
        for each in stage_texts(at_rest):
            text = each.text.strip().rstrip("… →")
            assert each.size <= AXIS_SIZE or text in allowed or text in printable(wording), kind
        for name in "figure", "change", "share", "difference", "after":
            if figure := getattr(chart, name, None):
                texts = {write_figure(figure.value, figure.format, language)}
                if (kind, name) in (("bars", "after"), ("line", "change")):
                    texts = written(figure, language)
                assert set(map(printable, texts)) & set(stage_words(at_rest)), (kind, name)


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_any_table_is_drawn_clearly_and_truly(seed):
    check(seed)


@given(st.floats(-1e15, 1e15), st.floats(1e-6, 1), st.integers(-8, 15))
@example(1.2e6, 1, 5)
def test_ticks_are_round_and_say_different_things(low, share, power):
    style = Style(Palette.of(BrandSection()), TYPEFACE, "en")
    scale = Scale.over([low, low + share * 10.0**power], 0, 500)
    ticks = value_ticks(style, scale, Format(), 5)
    assert 1 <= len(ticks) <= 6
    for value, text in ticks:
        assert -0.01 <= scale(value) <= 500.01
        size = 1000 ** ("KMBT".find(text[-1]) + 1)
        said = float(text.rstrip("KMBT").replace(",", "").replace("−", "-")) * size
        assert scale(said) == pytest.approx(scale(value), abs=0.5)


@given(st.lists(st.floats(-100, 900), min_size=1, max_size=8))
def test_spread_labels_keep_their_order_and_their_distance(wishes):
    places = spread(wishes, 90, 0, 800)
    ordered = [place for _, place in sorted(zip(wishes, places, strict=True))]
    assert all(-1e-6 <= place <= 800 + 1e-6 for place in places)
    assert (np.diff(ordered) >= 90 - 1e-6).all()


def test_what_may_not_cover_the_data_is_left_out_when_there_is_no_room():
    space = Space(Box(0, 0, 400, 200))
    space.add_line(np.array([(0, 100), (400, 100)]))
    assert space.find(300, 150, [(200, 100)])
    assert space.find(300, 150, [(200, 100)], may_cover=False) is None
    assert space.is_free(space.find(300, 50, [(200, 100)], may_cover=False))
