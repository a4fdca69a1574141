"""Draws each scene over its backdrop as soon as it has been spoken, and encodes it."""

from collections.abc import Iterator
from pathlib import Path

from onetake.studio.backdrops import Backdrops
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.nv12 import Frame
from onetake.studio.drawing.raster import Raster, to_image
from onetake.studio.encode import Encoder
from onetake.studio.narration import Narration
from onetake.studio.storyboard import Storyboard


def write_film(
    storyboard: Storyboard, narration: Narration, backdrops: Backdrops, video: Path, thumbnail: Path
) -> None:
    def add_scene(index: int) -> Iterator[Frame | None]:
        frames, words = narration.passage(index)
        storyboard.add(frames, words, backdrops.clips[index])
        headed = storyboard.scenes[index].composition.heading is not None
        return backdrops.open(index, len(frames), veil=storyboard.veil(index), headed=headed)

    raster, canvas = Raster(), Canvas()
    upcoming = behind_thumbnail = None
    with backdrops, Encoder(video.parent, narration.checkpoint) as encoder:
        for index in range(len(backdrops.clips)):
            behind, upcoming = upcoming or add_scene(index), None
            frames, poster = storyboard.scenes[index].frames, storyboard.thumbnail_frame
            for number, backdrop in zip(frames, behind, strict=True):
                # The next scene's decoder starts early, so that the encoder need not wait for it.
                if not upcoming and narration.has_spoken(index + 1):
                    upcoming = add_scene(index + 1)
                if number == poster:
                    behind_thumbnail = None if backdrop is None else backdrop.copy()
                canvas = Canvas(canvas)
                storyboard.draw(canvas, number)
                encoder.write(raster.draw(canvas, backdrop), filmed=backdrop is not None)
            backdrops.close(index)
        with encoder.finishing(narration.soundtrack(), video):
            canvas = Canvas()
            storyboard.draw_thumbnail(canvas)
            to_image(canvas, behind_thumbnail).save(thumbnail, quality=90)
