"""One function for each thing that is measured."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from onetake.media.probe import probe
from onetake.media.process import Checkpoint, carry_on
from onetake.model.script import Script
from onetake.model.video import Cut, Timeline
from onetake.studio.voice.piper import PiperVoice
from onetake.studio.voice.settings import VoiceSection

PEER = "mpt==1.3.9"
_HERE = Path(__file__).parent

Command = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float


class Recording:
    """A voice whose speech is already made, so that a render can be timed without it."""

    def __init__(self, script: Script, path: Path) -> None:
        self.path = path
        passages = [scene.narration for scene in script.scenes]
        self.timeline = PiperVoice(VoiceSection()).speak(passages, path, carry_on)

    def speak(self, passages: Sequence[str], out: Path, checkpoint: Checkpoint) -> Timeline:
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
            tree = [process, *process.children(recursive=True)]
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


def losslessly(render: Callable[[Path], Cut], folder: Path) -> tuple[Path, list[str]]:
    """The same render without loss, and the x264 settings that it would have used."""
    folder.mkdir()
    record, shim = folder / "settings.json", folder / "ffmpeg"
    target = [sys.executable, _HERE / "lossless.py", shutil.which("ffmpeg"), record]
    shim.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, target))} "$@"\n')
    shim.chmod(0o755)
    path = os.environ["PATH"]
    os.environ["PATH"] = f"{folder}{os.pathsep}{path}"
    try:
        return render(folder).video, json.loads(record.read_text())
    finally:
        os.environ["PATH"] = path


def bare_encode(lossless: Path, settings: Sequence[str]) -> Timing:
    frames = lossless.with_suffix(".y4m")
    call(["ffmpeg", "-i", lossless, frames])
    timing = timed(lambda: call(["ffmpeg", "-i", frames, *settings, frames.with_name("bare.mp4")]))
    frames.unlink()
    return timing


def peer_render(clips: Sequence[Path], speech: Path, captions: Path, folder: Path) -> Timing:
    """The seconds leave out its installation and imports. The CPU time includes the imports."""
    python = folder / "bin" / "python"
    call(["uv", "venv", "--python", sys.executable, folder])
    call(["uv", "pip", "install", "--python", python, PEER])
    command = [python, _HERE / "peer.py", folder, speech, captions, *clips]
    timing = timed(lambda: call(command, MPT_HOME=str(folder / "home")))
    if not probe(folder / "video.mp4").sound:
        sys.exit("The peer's video has no sound, so it did not do the same job.")
    return timing._replace(seconds=float((folder / "seconds").read_text()))
