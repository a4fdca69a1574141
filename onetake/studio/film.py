"""Draws each scene over its backdrop as soon as it has been spoken, and encodes it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from onetake.model.video import FPS
from onetake.studio.clips import ClipFrames
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.nv12 import Frame
from onetake.studio.drawing.raster import Raster, to_image
from onetake.studio.encode import Encoder
from onetake.studio.footage.interface import Clip
from onetake.studio.narration import Narration
from onetake.studio.stills import still_frames
from onetake.studio.storyboard import Storyboard


class Film:
    """One attempt at a video. If `strict`, a clip that does not decode cleanly raises."""

    def __init__(
        self,
        storyboard: Storyboard,
        narration: Narration,
        clips: Sequence[Clip | None],
        *,
        strict: bool,
        workdir: Path,
    ) -> None:
        self._storyboard, self._narration, self._clips = storyboard, narration, clips
        self._strict, self._workdir = strict, workdir
        self._played: dict[str, float] = defaultdict(float)
        self._backdrops: dict[int, Iterable[Frame | None]] = {}
        self._behind_thumbnail: Frame | None = None

    def write(self, video: Path, thumbnail: Path) -> None:
        raster, canvas, narration = Raster(), Canvas(), self._narration
        with ExitStack() as decoders, Encoder(self._workdir, narration.checkpoint) as encoder:
            for index in range(len(self._clips)):
                self._prepare(index, decoders)
                frames, poster = (
                    self._storyboard.scenes[index].frames,
                    self._storyboard.thumbnail_frame,
                )
                for number, backdrop in zip(frames, self._backdrops[index], strict=True):
                    # The next scene's decoder starts early, so that the encoder need not wait.
                    if narration.has_spoken(index + 1):
                        self._prepare(index + 1, decoders)
                    if number == poster and backdrop is not None:
                        self._behind_thumbnail = backdrop.copy()
                    canvas = Canvas(canvas)
                    self._storyboard.draw(canvas, number)
                    encoder.write(raster.draw(canvas, backdrop), filmed=backdrop is not None)
                self._backdrops[index] = ()
            self._write_thumbnail(thumbnail)
            encoder.finish(narration.soundtrack(), video)

    def _prepare(self, index: int, decoders: ExitStack) -> None:
        if index in self._backdrops:
            return
        storyboard, clip = self._storyboard, self._clips[index]
        frames, words = self._narration.passage(index)
        storyboard.add(frames, words, clip)
        count, tint, veil = len(frames), storyboard.palette.background, storyboard.veil(index)
        backdrop: Iterable[Frame | None]
        if clip is None or not count:
            backdrop = itertools.repeat(None, count)
        elif clip.still:
            headed = storyboard.scenes[index].composition.heading is not None
            backdrop = still_frames(clip.path, count=count, tint=tint, veil=veil, headed=headed)
        else:
            # A clip that comes back carries on, if enough of it is left.
            played = self._played[clip.id]
            start = played if played + count / FPS < clip.info.seconds else 0
            self._played[clip.id] = start + count / FPS
            backdrop = decoders.enter_context(
                ClipFrames(
                    clip,
                    start=start,
                    count=count,
                    tint=tint,
                    veil=veil,
                    strict=self._strict,
                    workdir=self._workdir,
                    checkpoint=self._narration.checkpoint,
                )
            )
        self._backdrops[index] = backdrop

    def _write_thumbnail(self, out: Path) -> None:
        canvas = Canvas()
        self._storyboard.draw_thumbnail(canvas)
        to_image(canvas, None if canvas.ground else self._behind_thumbnail).save(out, quality=90)
