"""Fonts, fitting and caption breaks."""

import gc
import weakref

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.errors import InputError, UnfitScript
from onetake.model.script import Brief, Scene
from onetake.studio.drawing import fonts
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.raster import to_image
from onetake.studio.drawing.typeface import BOLD, MEDIUM, Typeface, printable
from onetake.studio.drawing.typesetting import fit
from onetake.studio.phrases import phrases, split_unspaced, written
from tests.studio.rig import bounds, render, timed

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


def drawn(block):
    canvas = Canvas()
    canvas.text(block, (100, 100), Colour(255, 255, 255))
    return canvas, np.asarray(to_image(canvas))[:400].astype(int)


def ink(block):
    return drawn(block)[1][..., 1] > 127


def characters(line):
    return [glyph.character for _, glyphs in line.runs for glyph in glyphs]


@pytest.mark.parametrize("text", ["Illinois hill", r"{\b1}a\Nb%:'"])
def test_text_is_drawn_where_it_is_recorded(text):
    canvas, picture = drawn(fit(INTER, text, 124))
    (record,) = canvas.texts
    assert record.text == text
    assert bounds(picture[..., 1] > 127) == pytest.approx(record.box, abs=1.5)


def test_the_variable_font_has_real_weights():
    bold, medium = (ink(fit(INTER, "l", 200, weight=each)).sum() for each in (BOLD, MEDIUM))
    assert bold > medium * 1.3


def test_tabular_figures_keep_their_width():
    assert fit(INTER, "111", 50).width < fit(INTER, "000", 50).width
    assert fit(INTER, "111", 50, tabular=True).width == fit(INTER, "000", 50, tabular=True).width


def test_a_brand_font_comes_first_and_inter_fills_its_gaps(tmp_path):
    typeface = Typeface(write_font(tmp_path / "it's, a [font].ttf", "H"))
    assert ink(fit(typeface, "H", 100)).sum() == pytest.approx(80**2, rel=0.03)
    assert typeface.line("é", BOLD).width == INTER.line("é", BOLD).width


@pytest.mark.parametrize("text", ["Up 🚀 1", "🇫🇷 Up 1", "Up 1 👩🏽‍🚀", "Up 1\ufe0f\u20e3"])
def test_an_emoji_with_no_font_is_dropped_with_its_space(system_fonts, text):
    assert fit(Typeface(None), text, 100).width == pytest.approx(
        fit(INTER, "Up 1", 100).width, 0.02
    )


def test_an_emoji_is_drawn_in_colour():
    if not any(fonts.emoji_faces()):
        pytest.skip("needs a colour emoji font")
    _, picture = drawn(fit(INTER, "🍅", 200))
    assert (picture[..., 0] - picture[..., 2] > 100).sum() > 10_000


@pytest.mark.parametrize(("text", "package"), [("欧元", "noto-cjk"), ("يورو", "noto-core")])
def test_other_scripts_need_a_system_font(system_fonts, text, package):
    with pytest.raises(InputError, match=f"{text[0]}.*fonts-{package}"):
        Typeface(None).line(text, BOLD)
    write_font(system_fonts / "squares.ttf", text)
    assert Typeface(None).line(text, BOLD).width == len(text)


def test_right_to_left_text_keeps_its_numbers_in_order(system_fonts):
    write_font(system_fonts / "squares.ttf", "אבג")
    line = Typeface(None).line("אב 12 ג", BOLD)
    assert characters(line) == [6, 5, 3, 4, 2, 1, 0]


def test_a_sentence_that_opens_on_a_hebrew_name_follows_its_language(system_fonts):
    write_font(system_fonts / "squares.ttf", "אב")
    assert characters(Typeface(None).line("אב 12 up", BOLD)) == [1, 0, 2, 3, 4, 5, 6, 7]
    assert characters(Typeface(None, "he").line("up אב", BOLD)) == [4, 3, 2, 0, 1]


def test_a_long_word_shrinks_before_it_is_broken():
    assert len(fit(INTER, "Kraftfahrzeughaftpflichtversicherung", 124, 844, 540).rows) == 1


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Die Durchschnittstemperatur", "de-AT", "Die Durch-|schnitts-|temperatur"),
        ("Baden-Württemberg", "de", "Baden-|Württemberg"),
        ("Wolverhampton", "en", "Wolverhampton"),
        ("#Durchschnittstemperatur", "de", "#Durchschnittstemperatur"),
        ("durchschnittstemperatur.de", "de", "durchschnittstemperatur.de"),
        ("Lentokonesuihkuturbiini", "fi", "Lentokonesuihkuturbiini"),
    ],
)
def test_a_long_word_is_hyphenated_and_an_address_is_not(text, language, expected):
    typeface = Typeface(None, language)
    block = fit(typeface, text, 124, 780, 540, hyphenate=True)
    widths = [typeface.line(each, BOLD).width for each in expected.split("|")]
    assert [row.line.width for row in block.rows] == widths
    assert block.text == text and block.width <= 780


def test_fitted_text_is_kept_only_as_long_as_its_typeface():
    typeface = Typeface(None)
    assert fit(typeface, "Up 1", 100) is fit(typeface, "Up 1", 100)
    kept = weakref.ref(typeface)
    del typeface
    gc.collect()
    assert kept() is None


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
    shown = {start + at for start, line in block.rows for at in characters(line)}
    letters = {at for at, each in enumerate(printable(text)) if each.isalpha()}
    assert letters <= shown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It took 1,000 years. Up 3.5%.", "It took 1,000 years.|Up 3.5%."),
        ("Ask Dr. Lee in the U.S. today.", "Ask Dr. Lee|in the U.S. today."),
        ("After ten years, you have about $34,600.", "After ten years,|you have|about $34,600."),
        ("The firm raised $1.5 billion today.", "The firm raised|$1.5 billion today."),
        ("Monday was the S&P 500's worst day.", "Monday was the|S&P 500's worst day."),
        ("It was 17 mm. That is all.", "It was 17 mm.|That is all."),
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


@pytest.mark.parametrize(
    ("narration", "language", "rewrite_mends"),
    [
        ("The yen, or 円, fell.", "en", True),
        ("Der Euro fällt 円", "de", True),
        ("欧元下跌", "zh", False),
    ],
)
def test_a_missing_font_is_a_veto_only_if_a_rewrite_would_mend_it(
    tmp_path, system_fonts, narration, language, rewrite_mends
):
    with pytest.raises(InputError, match="apt install") as caught:
        render(tmp_path, Scene(narration=narration), brief=Brief(label="A", language=language))
    assert isinstance(caught.value, UnfitScript) == rewrite_mends


def test_chinese_is_captioned_in_short_runs_and_lit_by_the_word():
    text = "欧元兑美元下跌0.46%，报1.0939。这是连续第三天下跌。"
    words = list(split_unspaced(*timed(text, step=6)))
    assert {"下跌", "0.46%，", "连续"} <= {word.text for word in words}
    assert words[-1].end == pytest.approx(6)
    captions = [written(run) for run in phrases(words, 21)]
    assert captions == ["欧元兑美元下跌0.46%，", "报1.0939。", "这是连续第三天下跌。"]


def test_a_chinese_name_keeps_the_spaces_around_it():
    text = "Past 北京市 in 2018"
    assert written([word for run in timed(text) for word in split_unspaced(run)]) == text


def test_a_caption_does_not_pair_a_name_with_the_next_ones_figure():
    words = timed("The euro lost 0.40% against the Swiss franc, 0.20% against the yen.")
    assert not any("franc, 0.20%" in written(run) for run in phrases(words, 21))
