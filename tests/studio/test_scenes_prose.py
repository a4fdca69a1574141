"""Prose, captions and themes."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from onetake.model.facts import Facts
from onetake.model.script import Brief, Scene, Script
from onetake.studio.brand import BrandSection
from onetake.studio.drawing.marks import Rounded
from onetake.studio.drawing.paint import Colour
from onetake.studio.palette import Palette, contrast
from onetake.studio.scenes.parts.layout import CAPTIONS
from onetake.studio.scenes.parts.style import Style
from onetake.studio.scenes.parts.terms import QuotedFigure
from tests.studio.scenes_rig import (
    TYPEFACE,
    canvas_at,
    collisions,
    outside,
    stage_marks,
    stage_texts,
    stage_words,
    storyboard,
    thumbnail,
)

BACKDROPS = {
    "generated": None,
    "clip": SimpleNamespace(still=False, screen_credit="Video by someone"),
    "picture": SimpleNamespace(still=True, screen_credit=""),
}


def prose(*scenes, action="", credit="", **options):
    facts = Facts(kind="tip", key="k", date="2026-11-23", call_to_action=action, credit=credit)
    return storyboard(Script(scenes=scenes, title="A test"), facts, **options)


def captions(canvas):
    return [each for each in canvas.texts if CAPTIONS.contains(each.box)]


@pytest.mark.parametrize("backdrop", BACKDROPS)
@pytest.mark.parametrize(
    "text", ["W" * 50, "Ågjy, $1,234,567 is a long line that goes on, " * 5], ids=["word", "line"]
)
def test_any_text_stays_apart_and_in_the_safe_area(tmp_path: Path, text, backdrop):
    Image.new("RGB", (300, 300), "white").save(logo := tmp_path / "logo.png")
    scenes = [
        Scene(headline=text, narration="Look at this wonderful 45% thing."),
        Scene(kind="number", figure=text, headline=text, narration="Look."),
        Scene(narration=text),
        *(Scene(headline=text, narration=text[:60], item=item) for item in (1, 2)),
        Scene(kind="closing", headline=text, narration="Look."),
    ]
    board = prose(
        *scenes,
        action=text + " now",
        credit=text,
        brief=Brief(label=text, disclaimer=text),
        clip=BACKDROPS[backdrop],
        logo=logo,
    )
    for at in range(60):
        canvas = canvas_at(board, at / 2 + 0.2)
        assert not outside(canvas), at
        assert at % 10 == 0 or not collisions(canvas), at


@pytest.mark.parametrize("backdrop", BACKDROPS)
def test_a_quoted_figure_lands_as_it_is_spoken(backdrop):
    scene = Scene(
        headline="Small steps", narration="It all adds up to $34,600 in the end, you see."
    )
    board = prose(scene, seconds=11, clip=BACKDROPS[backdrop])
    assert "$34,600" not in stage_words(canvas_at(board, 4.8))
    assert "$34,600" in stage_words(canvas_at(board, 5.6))


@pytest.mark.parametrize("figure", ["12,5 Millionen", "480 Euro", "25 people", "$5 billion"])
def test_a_figure_lands_with_what_it_counts(figure):
    board = prose(Scene(headline="So", narration=f"So {figure} in all."))
    assert stage_words(thumbnail(board)) == ["So", figure]


def test_a_negated_word_does_not_land_alone():
    board = prose(Scene(headline="The truth", narration="It is not expensive."))
    assert stage_words(thumbnail(board)) == ["The truth"]
    board = prose(Scene(narration="Returns are never guaranteed."))
    assert stage_words(thumbnail(board))[-1] == "Returns"


def test_narration_with_no_headline_takes_the_stage_and_follows_the_voice():
    board = prose(Scene(narration="First."), Scene(narration="Time does the heavy lifting."))
    early, late = (canvas_at(board, at) for at in (6.5, 9.9))
    assert [each.text for each in stage_texts(early) if each.opacity == 1] == ["Time", "does"]
    assert all(each.opacity == 1 for each in stage_texts(late))
    assert any(mark.pen.paint == board.palette.accent for mark in stage_marks(late))
    assert not captions(late)


def test_a_hook_is_readable_in_the_first_frame_and_shown_once():
    first = canvas_at(prose(Scene(headline="Time did the rest", narration="Time did the rest.")), 0)
    assert [each.text for each in first.texts if each.opacity == 1][1:] == [
        "Time",
        "did",
        "the",
        "rest.",
    ]


@pytest.mark.parametrize("numbers", [(1, 2, 3), (3, 2, 1)], ids=["up", "down"])
def test_a_list_builds_up(numbers):
    names = ["Earn", "Save", "Wait"]
    items = (
        Scene(headline=h, narration="Do so.", item=n) for h, n in zip(names, numbers, strict=True)
    )
    board = prose(Scene(headline="Three habits", narration="Listen."), *items)
    for count in 1, 2, 3:
        shown = {each for each in stage_words(canvas_at(board, 5 * count + 2)) if each[0].isalpha()}
        assert shown == {"Three habits", *names[:count]}


def test_an_items_figure_lands_as_it_is_spoken_and_stays():
    board = prose(
        Scene(headline="Seal gaps", narration="Seal gaps. Tape costs $12 a roll.", item=1),
        Scene(headline="Wait", narration="Wait.", item=2),
        seconds=7,
    )
    shown = ["$12" in stage_words(canvas_at(board, at)) for at in (3.6, 4.3, 10)]
    assert shown == [False, True, True]


def test_a_statement_shows_no_other_figure_before_its_own_is_spoken():
    board = prose(Scene(narration="First."), Scene(narration="A home spends about $1,240."))
    assert not any("$" in each for each in stage_words(canvas_at(board, 8.4)))
    assert "$1,240" in stage_words(canvas_at(board, 9.3))


def test_the_closing_card_shows_the_call_to_action():
    board = prose(Scene(kind="closing", headline="Out now", narration="Bye."), action="example.com")
    assert stage_words(canvas_at(board, 0)) == ["Out now", "example.com"]


def test_the_pill_follows_the_voice_and_no_word_moves():
    board = prose(Scene(headline="Look", narration="one two three"), seconds=3)
    frames = [canvas_at(board, at) for at in (0.5, 1.5, 2.5)]
    assert len({tuple(captions(each)[:3]) for each in frames}) == 1
    for canvas, spoken in zip(frames, ("one", "two", "three"), strict=True):
        pill = next(
            m.bounds
            for m in canvas.marks
            if isinstance(m.shape, Rounded) and CAPTIONS.contains(m.bounds)
        )
        assert {each.text for each in captions(canvas) if pill.overlaps(each.box)} == {spoken}


@pytest.mark.parametrize(
    ("text", "halfway"),
    [
        ("$244,000", "$121,987"),
        ("1.234,5 €", "617,1 €"),
        ("0.50%", "0.24%"),
        ("2026", "2026"),
        ("3 of 4", "3 of 4"),
    ],
)
def test_a_quoted_figure_counts_in_its_own_notation(text, halfway):
    figure = QuotedFigure(Style(Palette.of(BrandSection()), TYPEFACE, "en"), text, 100, 900)
    assert (figure.at(0.5).text, figure.at(1).text) == (halfway, text)


@given(
    st.sampled_from(["night", "paper", "pop"]),
    st.none() | st.binary(min_size=3, max_size=3).map(bytes.hex),
)
def test_every_theme_can_be_read_on_any_background(theme, background):
    palette = Palette.of(BrandSection(theme=theme, background=background))
    for colour in palette.text, palette.muted:
        assert contrast(colour, palette.background) >= 4.5
    for colour in palette.accent, palette.up, palette.down, palette.warm, palette.cool:
        assert min(contrast(colour, each) for each in (palette.background, palette.glow)) >= 3
        assert contrast(palette.on(colour), colour) >= 3


def test_the_owners_colours_lie_on_top_of_the_theme():
    plain, own = (Palette.of(BrandSection(theme="paper", accent=each)) for each in (None, "#EEE"))
    assert own.accent == Colour(238, 238, 238)
    assert (own.background, own.text) == (plain.background, plain.text)
