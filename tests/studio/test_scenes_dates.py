"""A chart shows the date and the figure that are being spoken, and its figures add up."""

import re
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from onetake.model.measure import Figure, Format
from onetake.studio.brand import BrandSection
from onetake.studio.drawing.marks import Rounded
from onetake.studio.palette import Palette
from onetake.studio.scenes.parts.figures import Notation
from onetake.studio.scenes.parts.style import Style
from tests.studio.scenes_rig import (
    TYPEFACE,
    canvas_at,
    collisions,
    facts_from,
    outside,
    script_of,
    stage_marks,
    stage_texts,
    stage_words,
    storyboard,
    thumbnail,
)

# From 2015 to 2025, Team A passes Team B in 2022, far below a giant.
VALUES = np.linspace([40, 90, 900, 60, 30, 20], [140.49, 112.8, 1300, 70, 35, 25], 11) * 1e6
FACTS = facts_from(VALUES.round(), compact=True)
THEN_AND_NOW = "In 2015, it was far behind them. Now watch them go. By 2022, it was ahead of them."
NOW_AND_THEN = "So it came about that by 2025, it was ahead. In 2015, it was far behind them."


def told(kind, narration, facts=FACTS, seconds=10):
    findings = (each for each in facts.findings if each.chart(kind))
    finding = min(findings, key=lambda each: (each.subjects[0], each.kind != "overtake"))
    board = storyboard(script_of(facts, (kind, finding, narration)), facts, seconds=seconds)
    return board, {word.text.rstrip(",."): word for word in board.scenes[0].words}


def shown(board, seconds):
    """The year, and Team A's figure."""
    texts = [each for each in stage_texts(canvas_at(board, seconds)) if each.size < 60]
    name = next(each for each in texts if each.text == "Team A")
    beside = (each for each in texts if abs(each.box.centre[1] - name.box.centre[1]) < 12)
    years = [each for each in stage_words(canvas_at(board, seconds)) if re.match(r"20\d\d$", each)]
    return *years, max(beside, key=lambda each: each.box.right).text


def test_a_race_stands_at_each_year_while_it_is_spoken_of():
    board, said = told("race", THEN_AND_NOW)
    assert shown(board, said["2015"].end) == shown(board, said["behind"].end) == ("2015", "40M")
    assert "2015" < shown(board, said["go"].start)[0] < "2022"
    assert shown(board, said["2022"].end) == shown(board, 9.9) == ("2022", "110M")


def test_the_year_of_a_race_never_runs_ahead_of_its_bars():
    board, _ = told("race", "No year is spoken here.", seconds=5)
    seen = [shown(board, at) for at in np.arange(0, 5, 0.2)]
    assert all(int(figure[:-1]) >= VALUES[int(year) - 2015, 0] // 1e6 for year, figure in seen)
    assert seen[-1] == ("2025", "140M")


def test_a_race_reaches_its_outcome_even_if_only_the_start_is_spoken():
    board, _ = told("race", "In 2015, it was far behind, and nobody thought much of it.")
    assert shown(board, 5) == ("2015", "40M")
    assert shown(board, 9.9) == ("2025", "140M")


def test_a_race_rests_on_no_figure_that_the_data_lacks():
    values = VALUES.round()
    values[7, 2] = np.nan
    board, _ = told("race", THEN_AND_NOW, facts_from(values, compact=True))
    words = stage_words(canvas_at(board, 9.9))
    assert {"2022", "Team C"} <= set(words)
    assert sum(each.endswith("M") for each in words) == 5


@pytest.mark.parametrize("kind", ["race", "table"])
def test_it_goes_back_with_the_narration_and_the_thumbnail_does_not(kind):
    board, said = told(kind, NOW_AND_THEN)
    assert shown(board, said["ahead"].start) == ("2025", "140M")
    assert shown(board, said["far"].start) == ("2015", "40M")
    assert {"2025", "140M"} <= set(stage_words(thumbnail(board)))
    frames = [canvas_at(board, at) for at in np.arange(0, 8, 0.1)]
    assert not any(outside(each) or collisions(each) for each in frames)


def text_of(board, seconds, text):
    texts = stage_texts(canvas_at(board, seconds))
    return next(each for each in texts if each.text == text and each.size < 60)


def test_a_row_comes_forward_as_it_is_named_and_no_row_with_a_shorter_name_does():
    names = ["Benin", "South Sudan", "India", "Sudan", "Togo", "Chad"]
    facts = facts_from(VALUES.round(), names=names, compact=True)
    board, said = told("table", "It went up a lot. It passed South Sudan at last. So there.", facts)
    before, named = said["passed"].start, said["last"].start
    assert text_of(board, named, "South Sudan").size > text_of(board, before, "South Sudan").size
    assert text_of(board, named, "Sudan").opacity < 0.6 < text_of(board, before, "Sudan").opacity
    assert text_of(board, named, "Benin").opacity == 1
    assert not outside(canvas_at(board, named))


@pytest.mark.parametrize("kind", ["table", "race"])
def test_a_subject_keeps_its_colour_in_another_subject_s_scene(kind):
    lead = next(each for each in FACTS.findings if each.id == "team_a.overtake")
    other = lead.model_copy(update={"id": "team_d.rank", "subjects": ("Team D",)})
    chart = next(c for each in FACTS.findings if (c := each.chart(kind)))
    changes = {"focus": "Team D"} | ({"rival": "Team A"} if kind == "race" else {})
    other = other.model_copy(update={"charts": (chart.model_copy(update=changes),)})
    facts = FACTS.model_copy(update={"findings": (lead, other)})
    board = storyboard(script_of(facts, ("lines", lead), (kind, other, "Elsewhere.")), facts)
    marks, palette = stage_marks(canvas_at(board, 9.9)), board.palette

    def colours(name):
        y = text_of(board, 9.9, name).box.centre[1]
        shapes = (each for each in marks if isinstance(each.shape, Rounded))
        return {each.pen.paint for each in shapes if each.bounds.top < y < each.bounds.bottom}

    assert palette.accent in colours("Team A") - colours("Team D")
    assert palette.aside in colours("Team D")


def test_a_giant_is_broken_off_so_that_the_story_can_be_seen():
    board, _ = told("race", "No year is spoken here.")
    marks = stage_marks(thumbnail(board))
    focus, rival = (
        next(m.bounds.width for m in marks if m.pen.paint == paint and isinstance(m.shape, Rounded))
        for paint in (board.palette.accent, board.palette.cool)
    )
    assert focus > 150
    assert focus / rival == pytest.approx(140.49 / 112.8)
    assert "1,300M" in stage_words(thumbnail(board))


def test_two_bars_and_their_difference_add_up():
    board, _ = told("bars", "It is {}.")
    assert {"112.8M", "140.5M", "+27.7M"} <= set(stage_words(thumbnail(board)))


def test_opening_bars_are_true_in_the_first_frame():
    board, _ = told("bars", "Wait for it, wait for it: {}.")
    assert {"112.8M", "140.5M"} <= set(stage_words(canvas_at(board, 0)))


@given(st.integers(10**6, 10**11), st.floats(1.01, 20))
@example(127_798_373, 140_490_722 / 127_798_373)
def test_any_shortened_pair_gives_its_difference(before, times):
    style = Style(Palette.of(BrandSection()), TYPEFACE, "en")
    after, format = round(before * times), Format(compact=True)
    figures = [Figure(value=each, format=format) for each in (before, after, after - before)]
    notation = Notation.adding_up(style, *figures)
    start, end = (
        Decimal(re.sub(r"[^\d.]", "", style.figure(notation.figure(each)))) * notation.unit
        for each in (before, after)
    )
    assert style.number(float(end - start), format) == style.figure(figures[2])


def test_a_record_is_in_the_first_frame_and_the_view_closes_in_on_the_old_one():
    values = np.linspace(-0.4, 0.8, 140) + np.random.default_rng(0).normal(0, 0.03, 140)
    values[[-8, -1]] = 1.01, 1.17
    facts = facts_from(values.round(2), measure="level", decimals=2)
    finding = next(each for each in facts.findings if each.kind == "record")
    narration = f"{{}} and so on and on and on. {{{{{finding.id}.detail}}}}"
    board = storyboard(script_of(facts, ("columns", finding, narration)), facts, seconds=12)
    first, last = (set(stage_words(canvas_at(board, at))) for at in (0, 11.9))
    assert {"1.17", "1886"} <= first and "1.01" not in first
    assert {"1.17", "1.01"} <= last and "1886" not in last
    assert "1886" in stage_words(thumbnail(board))
    frames = [canvas_at(board, at) for at in np.arange(0, 12, 0.3)]
    assert not any(outside(each) or collisions(each) for each in frames)
