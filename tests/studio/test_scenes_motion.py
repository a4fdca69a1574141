"""What is spoken is what moves, and the picture never waits."""

import itertools

import numpy as np
import pytest

from onetake.model.charts import GUIDE, Mark
from onetake.model.measure import Cadence
from onetake.model.script import Assignment, Brief, Citation, Scene
from onetake.stories.writers.table import table_script
from onetake.studio.drawing.marks import Rounded
from onetake.studio.scenes.parts.speech import Speech
from tests.studio.rig import timed
from tests.studio.scenes_rig import (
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

KINDS = sorted(GUIDE.keys() - {"text", "figure", "closing"})
FILLER = "and so it goes on " * 4


def crash():
    """A price that climbs for a year, then loses a third in twenty days."""
    wobble = np.random.default_rng(0).normal(0, 3, 300)
    values = np.concatenate(
        [np.linspace(2000, 3000, 300) + wobble, np.linspace(3386, 2500, 20), [2237]]
    )
    return facts_from(values.round(), measure="price", cadence="day")


def contest():
    """Six amounts, of which the smallest passes all the others."""
    values = np.linspace([10, 300, 250, 200, 150, 100], [400, 395, 240, 210, 140, 90], 12)
    return facts_from(values.round())


CRASH, CONTEST = crash(), contest()


def example(kind):
    return next(
        (facts, each) for facts in (CRASH, CONTEST) for each in facts.findings if each.chart(kind)
    )


def drawdown(**changes):
    finding = next(each for each in CRASH.findings if each.kind == "drawdown")
    finding = finding.model_copy(
        update={
            "charts": (finding.chart("line").model_copy(update=changes),),
            "forms": {"": "down from 3,386 at the very top of it all by 33.9% in the end"},
        }
    )
    return CRASH.model_copy(update={"findings": (finding,)}), finding


@pytest.mark.parametrize("narration", ["{} " + FILLER, FILLER + "{}"], ids=["early", "late"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_data_never_stands_still_for_three_seconds(kind, narration):
    facts, finding = example(kind)
    # The second scene takes over a picture that is already complete.
    board = storyboard(script_of(facts, *[(kind, finding, narration)] * 2), facts, seconds=15)
    pictures = [stage_marks(canvas_at(board, at)) for at in np.arange(0, 30, 0.5)]
    assert max(len(list(same)) for _, same in itertools.groupby(pictures)) * 0.5 < 3


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_frame_has_the_headline_and_data(kind):
    facts, finding = example(kind)
    first = canvas_at(storyboard(script_of(facts, (kind, finding)), facts), 0)
    assert " ".join(stage_words(first)).replace(" :", ":").startswith(finding.headline[:6])
    shapes = [mark.bounds for mark in stage_marks(first) if not hasattr(mark.shape, "block")]
    assert max(each.right for each in shapes) - min(each.left for each in shapes) > 300


def test_an_opening_number_is_true_in_the_first_frame():
    facts, finding = example("number")
    board = storyboard(script_of(facts, ("number", finding)), facts)
    first, last = (max(stage_texts(canvas_at(board, at)), key=lambda t: t.size) for at in (0, 4.9))
    assert first.text == last.text


def test_marks_land_on_their_words():
    facts, finding = drawdown()
    board = storyboard(
        script_of(facts, ("text", finding), ("line", finding, "It is {}")), facts, seconds=8.5
    )
    said = {word.text: word for word in board.scenes[1].words}
    for spoken, shown in ("3,386", "3,386"), ("33.9%", "−33.9%"):
        assert shown not in stage_words(canvas_at(board, said[spoken].start - 0.1))
        assert shown in stage_words(canvas_at(board, said[spoken].end))


@pytest.mark.parametrize(
    ("label", "value", "said", "word"),
    [
        ("2,237 · Mar 23", 2237, "in 23 sessions, up to March 23 itself", "March"),
        ("2.237 · 23. März", 2237, "in 23 Tagen, am 23. März", "23."),
        ("2,212 · Dec 6, 2016", 2212, "down 6% since December 2016", "December"),
        ("−9.51% · Mar 12, 2020", -9.51, "on March 16, 2020 it beat 9.51%", "9.51%"),
        ("−11.98%", -11.98, "on March 12 it lost 12% or so", "12%"),
        ("498", 498, "the S&P 500 is at 498 now", "498"),
    ],
)
def test_a_mark_is_not_cued_by_another_number_with_its_digits(label, value, said, word):
    cited = Citation(finding="a", start=0, end=len(said))
    scene, words = Scene(narration=said, finding="a", citations=[cited]), timed(said, step=1)
    speech = Speech(scene, words, 10, opening=False, continued=False)
    cue = speech.cue_of(Mark(date="2020-03-23", value=value, text=label))
    assert words[int(cue)].text == word


def test_a_change_that_counts_agrees_with_the_line():
    values = [*np.linspace(80, 99, 30), 100, *[60] * 10, *[90] * 10, 75]
    facts = facts_from(values, measure="price", cadence="day")
    finding = next(each for each in facts.findings if each.kind == "drawdown")
    board = storyboard(script_of(facts, ("line", finding, FILLER + "{}")), facts)
    shown = [
        next((t.text for t in stage_texts(canvas_at(board, at)) if t.text[0] == "−"), "")[:3]
        for at in np.arange(0, 5, 0.2)
    ]
    assert shown.index("−40") < shown.index("−10") and shown[-1] == "−25"


def test_an_opening_swarm_has_its_figure_from_the_first_frame():
    facts, finding = example("swarm")
    board = storyboard(script_of(facts, ("swarm", finding, FILLER + "{}")), facts)
    for at in 0, 1, 2:
        assert "−10.52%" in stage_words(canvas_at(board, at))


def test_the_view_closes_in_and_stays_clear():
    since = drawdown()[1].chart("line").since
    facts, finding = drawdown(zoom_from=since)
    board = storyboard(script_of(facts, ("line", finding)), facts, seconds=8)
    frames = [canvas_at(board, at) for at in np.arange(0, 8, 0.1)]
    assert not any(outside(each) or collisions(each) for each in frames)

    def peak(canvas):
        dots = (
            m
            for m in canvas.marks
            if m.pen.paint == board.palette.text and isinstance(m.shape, Rounded)
        )
        return next(mark.bounds.centre[0] for mark in dots if 20 < mark.bounds.width < 70)

    wide = storyboard(script_of(drawdown()[0], ("line", finding)), drawdown()[0], seconds=8)
    assert peak(frames[-1]) < 80 < 300 < peak(thumbnail(wide))


def test_a_row_climbs_and_a_race_ends_in_order():
    for kind in "table", "race":
        facts, finding = (
            CONTEST,
            next(f for f in CONTEST.findings if f.chart(kind) and f.subjects[0] == "Team A"),
        )
        board = storyboard(script_of(facts, (kind, finding)), facts)
        first, last = (
            [
                t.text
                for t in sorted(stage_texts(canvas_at(board, at)), key=lambda t: t.box.top)
                if t.text.startswith("Team ") and 37 < t.size < 60
            ]
            for at in (0, 4.9)
        )
        assert first[0] == "Team B"
        assert last[:3] == ["Team A", "Team B", "Team C"]


def test_a_table_dates_the_places_that_it_shows():
    facts, finding = example("table")
    chart = finding.chart("table")
    board = storyboard(script_of(facts, ("table", finding, "{} " + FILLER)), facts, seconds=8)
    first, last = (stage_words(canvas_at(board, at)) for at in (0, 7.9))
    assert chart.earlier_label in first and chart.label not in first
    assert chart.label in last and chart.earlier_label not in last


def test_a_board_lights_the_row_that_is_cited():
    facts = facts_from([[100, 100, 100], [101, 99, 104]], measure="price", cadence="day")
    finding = next(each for each in facts.findings if each.chart("board"))
    moves = {each.subjects[0]: each.id for each in facts.findings if each.kind == "move"}
    narration = f"{{{{{moves['Team B']}}}}} and then {{{{{moves['Team A']}}}}}"
    board = storyboard(script_of(facts, ("board", finding, narration)), facts)
    for at, name in (1, "Team B"), (4.5, "Team A"):
        canvas = canvas_at(board, at)
        frame = next(
            m.bounds
            for m in stage_marks(canvas)
            if m.pen.width == 4 and m.pen.paint == board.palette.aside
        )
        assert name in [each.text for each in canvas.texts if frame.contains(each.box)]


def test_a_change_takes_the_colour_of_its_direction():
    for last, role in (110, "up"), (90, "down"):
        facts = facts_from([100, 101, 100, last], measure="price", cadence="day")
        finding = next(each for each in facts.findings if each.kind == "move")
        board = storyboard(script_of(facts, ("number", finding)), facts)
        paints = [mark.pen.paint for mark in thumbnail(board).marks]
        trends = {each for each in ("up", "down") if getattr(board.palette, each) in paints}
        assert trends == {role}


def test_the_subject_travels_to_the_next_scene_and_no_labels_meet():
    line, swarm = (example(kind)[1] for kind in ("line", "swarm"))
    board = storyboard(script_of(CRASH, ("line", line), ("swarm", swarm)), CRASH)
    path = []
    for frame in range(151, 166):
        canvas = canvas_at(board, frame / 30)
        assert not outside(canvas) and not collisions(canvas, opacity=0)
        marks = stage_marks(canvas)
        dots = [m for m in marks if isinstance(m.shape, Rounded) and round(m.bounds.width) == 26]
        path.append(max(dots, key=lambda mark: mark.pen.opacity).bounds.centre)
    steps = np.hypot(*np.diff(path, axis=0).T)
    assert steps.sum() > 150
    assert steps.max() < 0.2 * steps.sum()


def test_the_thumbnail_is_the_weightiest_chart_at_rest_with_no_caption():
    weak, strong = (f(CRASH.findings, key=lambda each: each.weight) for f in (min, max))
    scenes = [(each.charts[0].kind, each) for each in (weak, strong)]
    board = storyboard(script_of(CRASH, *scenes), CRASH)
    picture = thumbnail(board)
    assert stage_words(picture) == stage_words(canvas_at(board, 9.95))
    assert len(picture.texts) == len(stage_texts(picture)) + 1
    assert not board.takes_footage(0)


def test_figures_dates_and_credits_follow_the_language():
    facts = facts_from([1234.5, 1300.25], measure="price", cadence="day", language="de", decimals=2)
    facts = facts.model_copy(update={"credit": "EZB", "cadence": Cadence.DAY})
    script = script_of(facts, ("number", next(f for f in facts.findings if f.chart("number"))))
    board = storyboard(script, facts, brief=Brief(label="Kurse", language="de"))
    assert {"KURSE · 1. JAN. 2025", "1.300,25", "Quelle: EZB"} <= {
        t.text for t in thumbnail(board).texts
    }


@pytest.mark.parametrize("kinds", [("line", "swarm"), ("race", "table"), ("text", "number")])
def test_no_frame_of_a_transition_is_empty(kinds):
    facts, second = example(kinds[1])
    first = second if kinds[0] == "text" else example(kinds[0])[1]
    board = storyboard(script_of(facts, (kinds[0], first), (kinds[1], second)), facts)
    for frame in range(150, 168):
        canvas = canvas_at(board, frame / 30)
        assert max(each.opacity for each in stage_texts(canvas)) >= 0.5
        assert not collisions(canvas, opacity=0)


def test_the_rival_keeps_its_colour_in_a_table():
    passed = next(each for each in CONTEST.findings if each.kind == "overtake")
    script = script_of(CONTEST, ("race", passed), ("table", example("table")[1]))
    board = storyboard(script, CONTEST)
    texts = [m for m in canvas_at(board, 9.9).marks if hasattr(m.shape, "block")]
    cool = {m.shape.block.text for m in texts if m.pen.paint == board.palette.cool}
    assert {each for each in cool if each.startswith("Team")} == {passed.subjects[1]}


@pytest.mark.parametrize("warmer", [2.6, -0.1, 30])
def test_an_average_is_labelled_with_the_earlier_one_and_not_the_last_value(warmer):
    days = np.arange(800)
    values = (15 + 10 * np.sin(days * 2 * np.pi / 366) + 3 * (days % 6)).round(1)
    values[-365:] += warmer
    facts = facts_from(
        values, measure="level", cadence="day", suffix="°C", decimals=1, until="2024-12-20"
    )
    finding = next(each for each in facts.findings if each.id.endswith(".month"))
    average = finding.chart("line").average
    picture = thumbnail(storyboard(script_of(facts, ("line", finding)), facts))
    labels = {each.text for each in stage_texts(picture) if 40 < each.size < 60}
    levels = {f"{each.value:.1f}°C" for each in (average.now, average.earlier)}
    assert labels == levels | {f"{warmer:+.1f}°C".replace("-", "−")}
    assert not outside(picture) and not collisions(picture)


def test_a_long_lead_has_a_scene_of_its_own():
    gains = np.tile([3, 1, 1, 0, 0], (12, 1))
    gains[:4] = [0, 3, 1, 1, 0]
    facts = facts_from(gains.cumsum(axis=0), measure="level", cadence="week", suffix=" points")
    script = table_script(Assignment(brief=Brief(label="A show"), facts=facts), "team_a.rank")
    table, lead = script.scenes[:2]
    assert (table.kind, lead.kind) == ("table", "lines")
    assert lead.narration.startswith("Nobody has been above Team A since")
    chart = facts.finding(lead.finding).chart("lines")
    own, *others = (each.values for each in chart.traces)
    assert list(np.max(others, axis=0) > own) == [True] + [False] * (len(own) - 1)
