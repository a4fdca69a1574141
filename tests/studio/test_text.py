"""Fonts, fitting, caption breaks and following the narration."""

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from onetake.model.errors import InputError, UnfitScript
from onetake.model.script import Brief, Scene, Script
from onetake.model.video import Timeline
from onetake.studio.artwork import STILL_TRAVEL, write_still
from onetake.studio.graphics.figures import chart_subtitle
from onetake.studio.graphics.shapes import STAGE
from onetake.studio.graphics.typeface import BOLD, MEDIUM, Typeface, printable
from onetake.studio.graphics.typesetting import fit
from onetake.studio.mentions import mentions
from onetake.studio.phrases import phrases, written
from onetake.studio.storyboard import lay_out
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


@pytest.mark.parametrize(
    ("narration", "language", "rewrite_mends"),
    [
        ("The yen, or 円, fell.", "en", True),
        ("Der Euro fällt 🚀", "de", True),
        ("欧元下跌", "zh", False),
    ],
)
def test_a_missing_font_is_a_veto_only_if_a_rewrite_would_mend_it(
    tmp_path, system_fonts, narration, language, rewrite_mends
):
    with pytest.raises(InputError, match="apt install") as caught:
        render(tmp_path, Scene(narration=narration), brief=Brief(label="A", language=language))
    assert isinstance(caught.value, UnfitScript) == rewrite_mends


def test_chinese_is_captioned_in_short_runs_and_lit_by_the_character():
    text = "欧元兑美元下跌0.46%，报1.0939。这是连续第三天下跌。"
    timeline = Timeline(seconds=6, scene_starts=[0], words=timed(text, step=6))
    (panel,) = lay_out(Script(scenes=[Scene(narration=text)], title="A"), timeline)
    assert [word.text for word in panel.words[5:9]] == ["下", "跌", "0.46%，", "报"]
    assert panel.words[-1].end == pytest.approx(6)
    captions = [written(run) for run in phrases(panel.words, 21)]
    assert captions == ["欧元兑美元下跌0.46%，", "报1.0939。", "这是连续第三天下跌。"]


def test_a_chart_is_headed_by_the_change_it_shows():
    gold = series("Gold", 100, 80, 90)
    assert chart_subtitle(gold, "Gold slides", english=True) == "−10.00% since 1 Nov"
    assert chart_subtitle(gold, "Tief", english=False) == "Gold · −10.00% (2026-11-01 – 2026-11-03)"
    assert chart_subtitle(series("Oil", 0, 5, 9), "Oil", english=True) == ""


def test_a_tall_picture_keeps_clear_of_the_headline(tmp_path):
    Image.new("RGB", (750, 1600), "white").save(tmp_path / "screen.png")
    write_still(tmp_path / "screen.png", (0, 0, 0), tmp_path / "sheet.bmp", headed=True)
    _, top, _, _ = Image.open(tmp_path / "sheet.bmp").point(lambda level: level == 255).getbbox()
    assert top - STILL_TRAVEL > STAGE.top + 204


def test_a_caption_does_not_pair_a_name_with_the_next_ones_figure():
    words = timed("The euro lost 0.40% against the Swiss franc, 0.20% against the yen.")
    assert not any("franc, 0.20%" in written(run) for run in phrases(words, 21))
