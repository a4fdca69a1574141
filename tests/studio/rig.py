"""Short renders, and ways to look at and listen to them."""

import json
import re
import subprocess
import wave

import numpy as np

from onetake.media.probe import probe
from onetake.model.facts import Facts
from onetake.model.script import Script
from onetake.model.video import HEIGHT, WIDTH, Timeline, Word
from onetake.studio.brand import BrandSection
from onetake.studio.footage.interface import Clip, Selection
from onetake.studio.studio import Studio

ACCENT, UP, DOWN, TEXT = (255, 212, 59), (52, 219, 154), (255, 107, 122), (247, 248, 252)


class Buzzer:
    """A voice with exact timing, and peaks as far above its loudness as a person's."""

    def __init__(self, seconds=0.6, level=0.3, pause=0.0):
        self.seconds, self.level, self.pause = seconds, level, pause

    def speak(self, passages, out, checkpoint, progress=None):
        starts = [index * (self.seconds + self.pause) for index in range(len(passages))]
        words = [
            word
            for start, passage in zip(starts, passages, strict=True)
            for word in timed(passage, start, self.seconds / len(passage.split()))
        ]
        total = starts[-1] + self.seconds + self.pause
        clock = np.arange(round(total * 22050)) / 22050
        buzz = sum(np.cos(2 * np.pi * 130 * n * clock) / n for n in range(1, 20)) / 3.6
        buzz *= np.sin(np.pi * 4 * clock) ** 2 * (
            clock % (self.seconds + self.pause) < self.seconds
        )
        with wave.open(str(out), "wb") as file:
            file.setparams((1, 2, 22050, 0, "NONE", ""))
            file.writeframes((buzz * self.level * 32767).astype("<i2").tobytes())
        return Timeline(seconds=total, scene_starts=starts, words=words)


class Reel:
    """Footage that shows the given files in turn. None is the generated background."""

    def __init__(self, *paths, **fields):
        self.clips = [
            path and Clip(id=path.name, path=path, info=probe(path), **fields) for path in paths
        ]

    def choose(self, shots, recent, checkpoint, decode=True):
        return Selection(clips=[self.clips[at % len(self.clips)] for at in range(len(shots))])


def timed(text, start=0.0, step=1.0):
    return [
        Word(text=word, start=start + at * step, end=start + (at + 1) * step)
        for at, word in enumerate(text.split())
    ]


def render(workdir, *scenes, voice=None, footage=None, music=None, brand=None, **arguments):
    studio = Studio(
        voice=voice or Buzzer(), footage=footage, brand=BrandSection(**brand or {}), music=music
    )
    arguments = {"facts": None, "brief": None} | arguments
    return studio.render(Script(scenes=scenes, title="A test"), workdir=workdir, **arguments)


def promo(*media):
    return Facts(kind="promo", key="test", date="2026-11-23", media=list(map(str, media)))


def ffmpeg(*arguments):
    done = subprocess.run(
        ["ffmpeg", "-hide_banner", "-y", *map(str, arguments)], capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done


def generate(path, source, *options):
    ffmpeg("-f", "lavfi", "-i", source, *options, f"file:{path}")
    return path


def frames(video, *numbers):
    """As a player shows them: RGB, indexed by frame, row and column."""
    wanted = "+".join(f"eq(n,{number})" for number in numbers)
    convert = "scale=in_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format=rgb24"
    return _decoded(video, f"select='{wanted}',{convert}", (HEIGHT, WIDTH, 3))


def luma(video, shrink=1):
    """Every frame's brightness, as it is stored."""
    width, height = WIDTH // shrink, HEIGHT // shrink
    return _decoded(
        video, f"scale={width}:{height},format=yuv420p,extractplanes=y", (height, width)
    )


def _decoded(video, filters, shape):
    options = ["-vf", filters, "-fps_mode", "passthrough", "-f", "rawvideo", "-"]
    raw = ffmpeg("-i", f"file:{video}", *options).stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, *shape).astype(np.int16)


def packets(video):
    command = ["ffprobe", "-of", "json", "-select_streams", "v", "-show_packets", video]
    return json.loads(subprocess.run(command, capture_output=True).stdout)["packets"]


def near(picture, colour, tolerance=14):
    return np.abs(picture - np.array(colour, np.int16)).max(axis=-1) <= tolerance


def bounds(mask):
    """Left, top, right and bottom."""
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return columns[0], rows[0], columns[-1] + 1, rows[-1] + 1


def loudness(video, before="anull"):
    """LUFS and true peak."""
    meter = f"{before},ebur128=peak=true"
    log = ffmpeg("-i", video, "-vn", "-af", meter, "-f", "null", "-").stderr.decode()
    return tuple(float(re.findall(rf"{name}:\s+(\S+)", log)[-1]) for name in (" I", "Peak"))
