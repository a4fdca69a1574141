"""Frames to H.264, and the finished file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Literal, Self

from onetake.media.process import Checkpoint, Process
from onetake.model.video import FPS, HEIGHT, WIDTH
from onetake.studio.drawing.nv12 import Frame

MAX_BITS_PER_SECOND = 10_000_000
CORES = min(os.cpu_count() or 1, 6)
"""Each thread holds frames, so more would trade the memory limit for little speed."""
_BURST_BYTES = 1_500_000
"""How far footage may run ahead of the bit rate, as it does at a cut or a key frame."""
_TIMEOUT = timedelta(hours=1)

RAW_FRAMES = f"-f rawvideo -pixel_format nv12 -video_size {WIDTH}x{HEIGHT} -framerate {FPS}".split()
_TAGS = "setsar=1,setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709"
# The platforms encode every upload again, so bits are spent to save time.
X264 = (
    f"-c:v libx264 -preset ultrafast -profile:v high -level:v 4.1 -threads:v {CORES * 3 // 2} "
    f"-x264-params 8x8dct=1:keyint={2 * FPS}:open-gop=0:stitchable=1"
).split()

Rate = Literal["graphics", "footage", "capped"]
RATES: dict[Rate, list[str]] = {
    # Finer key frames keep the background's dither, which later frames then only repeat.
    "graphics": ["-qp", "18", "-i_qfactor", "0.3"],
    "footage": ["-qp", "22"],
    "capped": ["-crf", "19", "-maxrate", "9M", "-bufsize", "4M", "-deblock", "0:0"],
}
"""Rate control costs almost half as much again as a fixed quantiser, so it is the last resort."""


class Encoder:
    """Encodes each run of frames that share a rate as a reel, and joins the reels unchanged."""

    def __init__(self, workdir: Path, checkpoint: Checkpoint) -> None:
        self._workdir, self._checkpoint = workdir, checkpoint
        self._reels: list[_Reel] = []
        self._too_large: set[Rate] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for reel in self._reels:
            reel.process.close()

    def write(self, frame: Frame, *, filmed: bool) -> None:
        rate: Rate = "footage" if filmed else "graphics"
        if rate in self._too_large:
            rate = "capped"
        if not self._reels or self._reels[-1].rate != rate:
            self._end_reel()
            reel = _Reel(self._workdir / f"reel-{len(self._reels)}.mp4", rate, self._checkpoint)
            self._reels.append(reel)
        reel = self._reels[-1]
        reel.write(frame)
        if reel.excess > _BURST_BYTES:
            self._too_large.add(rate)

    @contextmanager
    def finishing(self, soundtrack: Path, out: Path) -> Iterator[None]:
        """Writes the finished file while the `with` block runs."""
        self._end_reel()
        playlist = self._workdir / "reels.txt"
        playlist.write_text(
            "".join(f"file {at.file.name}\nduration {at.frames / FPS:.6f}\n" for at in self._reels)
        )
        command = ["ffmpeg", "-v", "error", "-y", "-f", "concat", "-i", playlist.name]
        command += ["-i", f"file:{soundtrack}", "-c", "copy", "-map_metadata", "-1"]
        command += ["-movflags", "+faststart", f"file:{out}"]
        with Process(
            command, timeout=_TIMEOUT, checkpoint=self._checkpoint, cwd=self._workdir
        ) as process:
            yield
            process.finish()

    def _end_reel(self) -> None:
        if self._reels:
            with self._reels[-1].process as process:
                process.finish()


class _Reel:
    def __init__(self, file: Path, rate: Rate, checkpoint: Checkpoint) -> None:
        self.file, self.rate, self.frames = file, rate, 0
        self.excess = 0.0
        """The bytes lately written beyond the bit rate."""
        self._size = 0
        file.write_bytes(b"")
        command = ["ffmpeg", "-v", "error", "-y", *RAW_FRAMES]
        if rate == "graphics":
            # A queue keeps the encoder busy while a frame is drawn. Over footage, it would hide
            # too high a bit rate for longer.
            command += ["-thread_queue_size", "8"]
        command += ["-i", "pipe:0", "-vf", _TAGS, *X264, *RATES[rate], f"file:{file}"]
        self.process = Process(command, timeout=_TIMEOUT, checkpoint=checkpoint)

    def write(self, frame: Frame) -> None:
        self.process.write(frame.data)
        self.frames += 1
        before, self._size = self._size, self.file.stat().st_size
        self.excess = max(0, self.excess + self._size - before - MAX_BITS_PER_SECOND / 8 / FPS)
