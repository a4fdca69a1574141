"""Fonts, fitting, caption breaks and following the narration."""

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.errors import InputError
from onetake.model.script import Scene
from onetake.studio.graphics.typeface import BOLD, MEDIUM, Typeface, printable
from onetake.studio.graphics.typesetting import fit
from onetake.studio.mentions import mentions
from onetake.studio.phrases import phrases, written
from tests.studio.rig import TEXT, bounds, frames, near, render, series, timed

INTER = Typeface(None)


def write_font(path, characters):
    """A font that draws each of the characters as a full square."""
    square = TTGlyphPen(None)
    square.moveTo((0, 0))
    for corner in ((0, 800), (800, 800), (800, 0)):
        square.lineTo(corner)
    square.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "square"])
    font.setupCharacterMap(dict.fromkeys(map(ord, characters), "square"))
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": square.glyph()})
    font.setupHorizontalMetrics({".notdef": (0, 0), "square": (1000, 0)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Squares", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return path


@pytest.fixture
def system_fonts(tmp_path, monkeypatch):
    """The only folder that fontconfig looks in."""
    (folder := tmp_path / "fonts").mkdir()
    settings = f"<fontconfig><dir>{folder}</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    (tmp_path / "fonts.conf").write_text(settings)
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    return folder


def headline_ink(tmp_path, headline, **brand):
    cut = render(tmp_path, Scene(headline=headline, narration="Look."), brand=brand)
    return near(frames(cut.video, 0)[0, 360:1260], TEXT, 40)


@pytest.mark.parametrize("headline", ["Illinois hill", r"{\b1}a\Nb%:'"])
def test_text_is_drawn_literally_and_as_measured(tmp_path, system_fonts, headline):
    block = fit(INTER, headline, 124, 852)
    left, top, right, bottom = bounds(headline_ink(tmp_path, headline))
    assert block.size == 124
    assert right - left == pytest.approx(block.width, abs=20)
    assert bottom - top < block.height


def test_the_variable_font_has_real_weights():
    def stem(weight):
        outline = INTER.line("l", weight).glyphs[0].outline
        return np.ptp([x for _, points in outline for x, _ in points])

    assert stem(BOLD) > stem(MEDIUM) * 1.3


def test_a_brand_font_comes_first_and_inter_fills_its_gaps(tmp_path):
    font = write_font(tmp_path / "it's, a [font].ttf", "H")
    ink = headline_ink(tmp_path, "H", font=font)
    assert ink.sum() == pytest.approx((124 * 0.8) ** 2, rel=0.05)
    assert Typeface(font).line("é", BOLD).width == INTER.line("é", BOLD).width


@pytest.mark.parametrize(
    ("text", "package"), [("欧元", "noto-cjk"), ("يورو", "noto-core"), ("🚀", "symbola")]
)
def test_other_scripts_need_a_system_font(system_fonts, text, package):
    with pytest.raises(InputError, match=f"{text[0]}.*fonts-{package}"):
        Typeface(None).line(text, BOLD)
    write_font(system_fonts / "squares.ttf", text)
    assert Typeface(None).line(text, BOLD).width == len(text)


def test_right_to_left_text_keeps_its_numbers_in_order(system_fonts):
    write_font(system_fonts / "squares.ttf", "אבג")
    line = Typeface(None).line("אב 12 ג", BOLD)
    assert [glyph.character for glyph in line.glyphs] == [6, 5, 3, 4, 2, 1, 0]


def test_an_endless_headline_is_refused():
    with pytest.raises(InputError, match="too long"):
        fit(INTER, "word " * 200, 100, 800, 600)


@settings(max_examples=60)
@given(
    st.text("Wim .%{\\é\u0301\u200d\u202e\n\t", max_size=80),
    st.integers(100, 900),
    st.integers(40, 700),
)
def test_fitted_text_is_whole_and_inside_its_box(text, width, height):
    block = fit(INTER, text, 120, width, height)
    assert block.width <= width + 1e-6
    assert block.height <= height + 1e-6
    drawn = {start + glyph.character for start, line in block.lines for glyph in line.glyphs}
    letters = {at for at, each in enumerate(printable(text)) if each.isalpha()}
    assert letters <= drawn


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It took 1,000 years. Up 3.5%.", "It took 1,000 years.|Up 3.5%."),
        ("Ask Dr. Lee in the U.S. today.", "Ask Dr. Lee|in the U.S. today."),
        ("After ten years, you have about $34,600.", "After ten years,|you have|about $34,600."),
        ("The firm raised $1.5 billion today.", "The firm raised|$1.5 billion today."),
        ("It slipped against the dollar.", "It slipped|against the dollar."),
    ],
)
def test_captions_break_where_the_sense_does(text, expected):
    assert "|".join(map(written, phrases(timed(text), 21))) == expected


@given(st.lists(st.text("ab1.,!", min_size=1, max_size=30), max_size=25), st.integers(5, 50))
def test_captions_keep_every_word_in_order(texts, limit):
    words = timed(" ".join(texts))
    runs = phrases(words, limit)
    assert [word for run in runs for word in run] == words
    assert all(len(written(run)) <= limit or len(run) == 1 for run in runs)


RATES = [
    series(key, 1, 2, label=f"EUR/{key}", name="the euro", against=against, aliases=aliases)
    for key, against, aliases in [
        ("USD", "the dollar", ()),
        ("CAD", "the Canadian dollar", ()),
        ("GBP", "the pound", ("sterling",)),
        ("TRY", "the lira", ()),
    ]
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The euro had a quiet day.", []),
        ("Up 1% on the dollar and 2% on the pound.", [(0, "USD"), (5, "GBP")]),
        ("The Canadian dollar's day, then Sterling.", [(0, "CAD"), (4, "GBP")]),
        ("Dollars beat pounds.", [(0, "USD"), (2, "GBP")]),
        ("Do try EUR/GBP. TRY fell.", [(0, "GBP"), (3, "TRY")]),
    ],
)
def test_a_clause_belongs_to_the_series_it_names(text, expected):
    assert [(start, each.key) for start, each in mentions(RATES, timed(text))] == expected
