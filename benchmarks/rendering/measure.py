"""One function for each thing that is measured."""

import itertools
import math
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import psutil

from onetake.media.probe import probe
from onetake.media.process import Checkpoint, carry_on
from onetake.model.script import Script
from onetake.model.video import HEIGHT, WIDTH, Cut, Timeline
from onetake.studio import encode
from onetake.studio.drawing import nv12
from onetake.studio.scenes.parts.layout import STAGE
from onetake.studio.voice.piper import PiperVoice
from onetake.studio.voice.settings import VoiceSection

_HERE = Path(__file__).parent

Command = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float


class Recording:
    """A voice whose speech is already made, so that a render can be timed without it."""

    def __init__(self, script: Script, path: Path, seconds: float | None = None) -> None:
        """With `seconds`, the speech is cut or padded to that length."""
        self.path = path
        passages = [scene.narration for scene in script.scenes]
        self.timeline = PiperVoice(VoiceSection()).speak(passages, path, carry_on)
        if seconds:
            self.timeline = self.timeline.model_copy(update={"seconds": seconds})

    def speak(
        self, passages: Sequence[str], out: Path, checkpoint: Checkpoint, progress: object
    ) -> Timeline:
        shutil.copy(self.path, out)
        return self.timeline


def call(command: Command, **environment: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return done.stderr


def timed(work: Callable[[], object]) -> Timing:
    started, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return Timing(time.perf_counter() - started, sum(os.times()[:4]) - cpu)


def peak_megabytes(command: Command) -> float:
    """Of the whole process tree. Watching costs time, so these runs are not the timed ones."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            # A child that has not yet become FFmpeg shares its parent's memory.
            tree = [process, *(at for at in process.children() if at.name() != process.name())]
            peak = max(peak, sum(each.memory_info().rss for each in tree))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{shlex.join(map(str, command))} failed.")
    return peak / 1e6


def megabits(video: Path) -> float:
    return video.stat().st_size * 8 / 1e6 / probe(video).seconds


def ssim(video: Path, reference: Path) -> float:
    log = call(["ffmpeg", "-i", video, "-i", reference, "-lavfi", "ssim", "-f", "null", "-"])
    return float(re.findall(r"All:(\S+)", log)[-1])


def losslessly(render: Callable[[Path], Cut], folder: Path) -> Path:
    """The same render, with an encoder that loses nothing."""
    settings = ["-c:v", "libx264", "-preset", "ultrafast", "-qp", "0"]
    rates = {rate: [] for rate in encode.RATES}
    with mock.patch.multiple(encode, X264=settings, RATES=rates, MAX_BITS_PER_SECOND=math.inf):
        return render(folder).video


@contextmanager
def raw_frames(video: Path) -> Iterator[Path]:
    frames = video.with_suffix(".nv12")
    call(["ffmpeg", "-i", video, "-pix_fmt", "nv12", "-f", "rawvideo", frames])
    try:
        yield frames
    finally:
        frames.unlink()


def bare_encode(frames: Path, rate: encode.Rate) -> None:
    settings = [*encode.X264, *encode.RATES[rate]]
    call(
        ["ffmpeg", "-y", *encode.RAW_FRAMES, "-i", frames, *settings, frames.with_name("bare.mp4")]
    )


def moving_share(frames: Path) -> float:
    """Of the frames, those that differ from the last one above the captions."""
    stage = np.memmap(frames, mode="r").reshape(-1, *nv12.SHAPE)[:, : int(STAGE.bottom) : 8]
    return statistics.mean(not np.array_equal(*pair) for pair in itertools.pairwise(stage))


def re_encode(video: Path) -> None:
    call(["ffmpeg", "-y", "-i", video, "-preset", "ultrafast", video.with_name("again.mp4")])


def peer_render(script: str, packages: Sequence[str], folder: Path, *arguments: Path) -> Timing:
    """The seconds leave out its installation and imports. The CPU time includes the imports."""
    python = folder / "venv" / "bin" / "python"
    call(["uv", "venv", "--python", sys.executable, folder / "venv"])
    call(["uv", "pip", "install", "--python", python, *packages])
    command = [python, _HERE / script, folder, *arguments]
    timing = timed(lambda: call(command, MPT_HOME=str(folder / "home")))
    picture = probe(folder / "video.mp4").picture
    if not picture or (picture.width, picture.height) != (WIDTH, HEIGHT):
        sys.exit("The peer's video has another size, so it did not do the same job.")
    return timing._replace(seconds=float((folder / "seconds").read_text()))
