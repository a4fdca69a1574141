"""What a viewer sees, read from the pixels of real renders."""

import numpy as np
import pytest
from PIL import Image

from onetake.model.script import Brief, Scene
from tests.studio.rig import (
    ACCENT,
    DOWN,
    TEXT,
    UP,
    Buzzer,
    Reel,
    bounds,
    facts_of,
    frames,
    generate,
    luma,
    near,
    render,
    series,
)

STAGE, STRIP = np.s_[360:1260], np.s_[1270:1420]
FACTS = facts_of(
    series("USD", 1.2, 1.1, 1.15, 1.099, 1.0939, name="the euro", against="the dollar"),
    series("CHF", 0.90, 0.91, name="the euro", against="the franc"),
    series("JPY", 174.0, 175.0, name="the euro", against="the yen"),
)


@pytest.mark.parametrize(
    "hook",
    [
        Scene(kind="number", series="USD", headline="The euro fell", narration="Listen."),
        Scene(kind="number", figure="$244,000", narration="Listen."),
        Scene(kind="chart", series="USD", narration="Listen."),
        Scene(kind="scoreboard", narration="Listen."),
        Scene(kind="chart", series="missing", narration="Listen."),
        Scene(headline="Most people give up", narration="Listen."),
    ],
    ids=lambda scene: scene.kind,
)
def test_the_hook_is_complete_in_the_first_frame(tmp_path, hook):
    first, later = frames(render(tmp_path, hook, facts=FACTS).video, 0, 16)[:, STAGE]
    assert (first.max(axis=-1) > 200).sum() > 8000
    assert (np.abs(first - later).max(axis=-1) > 90).sum() < 50


def test_a_move_takes_the_colour_of_its_direction(tmp_path):
    scenes = [Scene(kind="number", series=key, narration="Look.") for key in ("USD", "JPY")]
    fall, rise = frames(render(tmp_path, *scenes, facts=FACTS).video, 0, 35)
    assert near(fall, DOWN, 5).sum() > 20000 > 10 > near(fall, UP).sum()
    assert near(rise, UP, 5).sum() > 20000 > 10 > near(rise, DOWN).sum()


def test_the_chart_draws_itself_from_left_to_right(tmp_path):
    scenes = Scene(narration="First."), Scene(kind="chart", series="USD", narration="Look.")
    cut = render(tmp_path, *scenes, facts=FACTS, voice=Buzzer(1))
    lines = [near(each, DOWN, 30) for each in frames(cut.video, 34, 38, 59)]
    early, midway, drawn = (bounds(line)[2] for line in lines)
    assert early + 100 < midway < drawn - 100
    left, top, right, bottom = bounds(lines[-1])
    assert bounds(lines[-1][:, left : left + 8])[1] < top + 10
    assert bounds(lines[-1][:, right - 8 : right])[3] > bottom - 10


def test_the_scoreboard_and_the_captions_follow_the_voice(tmp_path):
    scene = Scene(kind="scoreboard", narration="Yen, dollar, franc.")
    pictures = frames(render(tmp_path, scene, facts=FACTS, voice=Buzzer(1.2)).video, 10, 22, 34)
    yen, dollar, franc = (bounds(near(each[STAGE], ACCENT, 30))[1] for each in pictures)
    assert franc + 100 < yen < dollar - 100  # Largest move first.
    first, second, third = (bounds(near(each[STRIP], ACCENT)) for each in pictures)
    assert first[2] < second[0] < second[2] < third[0]


def test_figures_stay_legible_over_white_footage(tmp_path):
    clip = generate(tmp_path / "white.mp4", "color=white:90x160:d=1")
    scene = Scene(kind="scoreboard", narration="Look.")
    picture = frames(render(tmp_path, scene, facts=FACTS, footage=Reel(clip)).video, 0)[0]
    assert np.median(picture[STAGE, 80:920]) < 80
    assert near(picture[STAGE], TEXT).sum() > 3000


def test_the_closing_card_shows_the_call_to_action(tmp_path):
    scene = Scene(kind="closing", headline="Out now", narration="Bye.")
    cut = render(tmp_path, scene, facts=facts_of(call_to_action="example.com"))
    button = frames(cut.video, 0)[0, STAGE]
    left, top, right, bottom = bounds(near(button, ACCENT))
    assert (button[top + 30 : bottom - 30, left + 40 : right - 40].max(axis=-1) < 70).sum() > 2000


def test_a_headline_that_repeats_the_narration_is_shown_once(tmp_path):
    clip = generate(tmp_path / "black.mp4", "color=black:90x160:d=1")
    scene = Scene(headline="Time did the rest", narration="Time did the rest.")
    picture = frames(render(tmp_path, scene, footage=Reel(clip)).video, 0)[0]
    assert near(picture[STAGE], TEXT).sum() > 8000
    assert picture[STRIP].max() < 60


@pytest.mark.parametrize(
    "text", ["W" * 50, "Ågjy quite a long headline that goes on and on, " * 5], ids=["word", "line"]
)
def test_everything_stays_in_the_safe_area(tmp_path, text):
    many = [series(f"k{at}", 1e-3, 9e11, -9e11 * at, label=text, prefix="$") for at in range(12)]
    scenes = [
        Scene(headline=text, narration="Look."),
        Scene(kind="number", series="k1", headline=text, narration=text),
        Scene(kind="number", figure=text, headline=text, narration="Look."),
        Scene(kind="chart", series="k1", headline=text, narration="Look."),
        Scene(kind="scoreboard", headline=text, narration="K0, K11."),
        Scene(kind="closing", headline=text, narration="Look."),
        Scene(headline=text, narration=text),
    ]
    Image.new("RGB", (3000, 3000), "white").save(logo := tmp_path / "logo.png")
    clip = generate(tmp_path / "black.mp4", "color=black:90x160:d=1")
    cut = render(
        tmp_path,
        *scenes,
        voice=Buzzer(0.5),
        footage=Reel(clip, screen_credit=text),
        brand={"logo": logo},
        facts=facts_of(*many, credit=text, call_to_action=text + "!"),
        brief=Brief(label=text, disclaimer=text),
    )
    left, top, right, bottom = np.array(bounds(luma(cut.video, 2).max(axis=0) > 44)) * 2
    assert 60 <= left < 90
    assert 200 <= top < 230
    assert 910 < right <= 940
    assert 1490 < bottom <= 1530
