"""What lies behind each scene: a clip, a still or nothing."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from onetake.media.process import Checkpoint
from onetake.model.video import FPS, HEIGHT, WIDTH
from onetake.studio.clips import Decoder
from onetake.studio.drawing.nv12 import Frame
from onetake.studio.drawing.paint import Colour
from onetake.studio.footage.interface import Clip
from onetake.studio.stills import still_frames

_PAUSED_DECODERS = 3
"""How many clips of up to full HD may stay open for a later scene, which saves seeking."""


class Backdrops:
    """Scenes are opened in order, and one may be opened before the last is closed."""

    def __init__(
        self,
        clips: Sequence[Clip | None],
        *,
        tint: Colour,
        strict: bool,
        workdir: Path,
        checkpoint: Checkpoint,
    ) -> None:
        self.clips = clips
        self._tint, self._strict = tint, strict
        self._workdir, self._checkpoint = workdir, checkpoint
        self._played: dict[str, int] = defaultdict(int)
        self._decoders: dict[Decoder, int] = {}
        """Each with the last scene that it was opened for."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for decoder in self._decoders:
            decoder.close()

    def open(self, index: int, count: int, *, veil: float, headed: bool) -> Iterator[Frame | None]:
        """A scene's frames. An array is repeated for as long as the picture stays the same."""
        clip = self.clips[index]
        if clip is None or not count:
            return itertools.repeat(None, count)
        if clip.still:
            return still_frames(clip.path, count=count, tint=self._tint, veil=veil, headed=headed)
        # A clip that comes back carries on, if enough of it is left.
        played = self._played[clip.id]
        start = played if played + count < clip.info.seconds * FPS else 0
        self._played[clip.id] = start + count
        wanted = clip.id, start, veil
        paused = (at for at in self._decoders if (at.clip.id, at.position, at.veil) == wanted)
        decoder = next(paused, None) or Decoder(
            clip,
            start=start,
            count=count,
            tint=self._tint,
            veil=veil,
            strict=self._strict,
            workdir=self._workdir,
            checkpoint=self._checkpoint,
        )
        self._decoders[decoder] = index
        return decoder.take(count)

    def close(self, index: int) -> None:
        later = {clip.id for clip in self.clips[index + 1 :] if clip}
        idle = [decoder for decoder, scene in self._decoders.items() if scene <= index]
        kept = [
            decoder
            for decoder in idle
            if decoder.clip.id in later and decoder.position == self._played[decoder.clip.id]
            if decoder.pixels <= WIDTH * HEIGHT
        ]
        for decoder in set(idle) - set(kept[:_PAUSED_DECODERS]):
            decoder.close()
            del self._decoders[decoder]
