"""The canvas and the rasteriser."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box, Path
from onetake.studio.drawing.paint import Colour, Linear, Stop
from onetake.studio.drawing.picture import Picture
from onetake.studio.drawing.raster import Raster, to_image
from onetake.studio.drawing.typeface import Typeface
from onetake.studio.drawing.typesetting import fit
from tests.studio.rig import bounds, near

RED, GREEN, BLUE = Colour(220, 30, 40), Colour(40, 170, 70), Colour(20, 60, 230)
INTER = Typeface(None)
TILE = Picture(Image.new("RGBA", (8, 8), (*GREEN, 128)))


def pixels(canvas):
    return np.asarray(to_image(canvas)).astype(np.int16)


def test_colours_opacity_gradients_and_pictures_come_out_as_given():
    canvas = Canvas()
    canvas.background = BLUE
    canvas.box(Box(0, 0, 100, 100), RED)
    with canvas.faded(0.5):
        canvas.circle((150, 50), 40, RED, opacity=0.5)
    stops = Stop(0, RED), Stop(1, GREEN)
    canvas.box(Box(200, 0, 300, 100), Linear((200, 0), (300, 0), stops))
    canvas.box(Box(300, 0, 400, 100), Linear((0, 0), (0, 200), stops))
    canvas.image(TILE, Box(400, 0, 500, 100))
    canvas.dots([(550, 50)], 20, GREEN)
    expected = [RED, BLUE.towards(RED, 0.25), RED.towards(GREEN, 0.5), RED.towards(GREEN, 0.25)]
    expected += [BLUE.towards(GREEN, 0.5), GREEN, BLUE]
    assert pixels(canvas)[50, 50:700:100] == pytest.approx(np.array(expected), abs=4)


def test_transforms_and_clips_nest():
    canvas = Canvas()
    with (
        canvas.moved(100, 200),
        canvas.clipped(Box(-50, 0, 500, 60)),
        canvas.scaled(2, (10, 10)),
    ):
        canvas.box(Box(10, 10, 30, 90), RED)
    assert canvas.marks[0].bounds == pytest.approx((110, 210, 150, 260))
    assert bounds(near(pixels(canvas), RED, 80)) == (110, 210, 150, 260)


def test_a_cached_drawing_is_made_again_only_when_its_key_or_opacity_changes():
    calls, canvas = [], None
    for key, opacity in (("a", 1), ("a", 1), ("a", 0.5), ("b", 0.5)):
        canvas = Canvas(canvas)
        with canvas.faded(opacity):
            canvas.cached(key, lambda on: calls.append(on.circle((9, 9), 5, RED)))
        assert [mark.pen.opacity for mark in canvas.marks] == [opacity]
    assert len(calls) == 3


DRAWINGS = [
    lambda on, x: on.box(Box(x, 40, x + 90, 130), RED, radius=12),
    lambda on, x: on.box(Box(30, 70, x * 1.4, 160), GREEN, radius=30, opacity=0.6),
    lambda on, x: on.box(Box(30, 20, x + 200, 110), BLUE, radius=30, stroke=12),
    lambda on, x: on.circle((x, 90), 50, GREEN, opacity=0.5),
    lambda on, x: on.stroke(Path.through([(x, 0), (150, 90), (20, 200)]), BLUE, 9),
    lambda on, x: on.dots([(x, 80), (120, 100), (x, 1919)], 14, RED, opacity=0.7),
    lambda on, x: on.text(fit(INTER, "Ågy", 90), (x, 50), BLUE, edge=5, edge_colour=RED),
    lambda on, x: on.image(TILE, Box(x, 60, x + 70, 300)),
]
FRAME = st.lists(st.tuples(st.integers(0, 7), st.sampled_from([-20, 100, 100.5, 1050])), max_size=6)


def assert_same_as_afresh(before, after):
    def canvas(marks):
        canvas = Canvas()
        for kind, x in marks:
            DRAWINGS[kind](canvas, x)
        return canvas

    raster = Raster()
    raster.draw(canvas(before))
    again, afresh = raster.draw(canvas(after)), Raster().draw(canvas(after))
    # Skia smooths an edge a little differently where a clip cuts it.
    assert (np.maximum(again, afresh) - np.minimum(again, afresh) > 24).sum() < 20


@pytest.mark.parametrize("kind", range(len(DRAWINGS)))
def test_a_mark_that_moves_or_grows_leaves_no_trace(kind):
    assert_same_as_afresh([(kind, 100)], [(kind, 160)])
    assert_same_as_afresh([(kind, 160)], [(kind, 100)])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(FRAME, FRAME, st.data())
def test_a_frame_is_the_same_whatever_was_drawn_before_it(marks, others, data):
    assert_same_as_afresh(data.draw(st.permutations(marks[1:] + others)), marks)
