"""The soundtrack: voice over ducked music, at the platforms' loudness."""

import math
import re
import wave
from datetime import timedelta
from pathlib import Path
from typing import Any

import ffmpeg
import numpy as np

from onetake.media.probe import SAFE_FORMATS, probe
from onetake.media.process import Checkpoint, run
from onetake.model.errors import InputError, PermanentError
from onetake.model.video import LOUDNESS_LUFS

Stream = Any
"""ffmpeg-python has no types."""

SAMPLE_RATE = 48_000
_CEILING_DB = -2.5
"""Leaves room under -1 dBTP for peaks between samples, and for those that AAC adds."""
_MUSIC_LUFS = LOUDNESS_LUFS - 9
"""In a pause."""
_DUCKING = {"threshold": 0.02, "ratio": 8, "attack": 20, "release": 600, "mix": 0.75}
"""Speech lowers the music by about 9 dB. The unmixed quarter keeps it from vanishing."""
_SILENCE_LUFS = -70
_MAX_PASSES = 5
_TOLERANCE_LU = 0.35
_AAC = {
    "c:a": "aac",
    "aac_coder": "fast",
    "b:a": "128k",
    "aac_ms": 1,
    "aac_is": 0,
    "aac_pns": 0,
    "map_metadata": -1,
    "map_chapters": -1,
}
_TIMEOUT = timedelta(minutes=5)


def check_music(music: Path) -> None:
    if probe(music).sound is None:
        raise InputError(f"{music}: has no sound. Give a music file, such as an MP3.")


def write_soundtrack(
    speech: Path, music: Path | None, seconds: float, out: Path, checkpoint: Checkpoint
) -> None:
    """As AAC. One fixed gain sets the loudness, so that nothing pumps. A miss is mixed again."""
    bed = None
    if music:
        bed = _looped(music, seconds)
        loudness = _loudness(bed, checkpoint)
        bed = bed.filter("volume", f"{min(_MUSIC_LUFS - loudness, 30):.2f}dB")
    gain = LOUDNESS_LUFS - _rough_loudness(speech)
    last: tuple[float, float] | None = None
    for _ in range(_MAX_PASSES):
        loudness = _loudness(_mix(speech, gain, bed, seconds), checkpoint, out)
        error = LOUDNESS_LUFS - loudness
        if abs(error) < _TOLERANCE_LU:
            break
        # The limiter swallows part of each correction. The last two passes show how much.
        response = max(0.2, (loudness - last[1]) / (gain - last[0])) if last else 0.8
        last = gain, loudness
        gain += error / response


def _mix(speech: Path, gain: float, bed: Stream | None, seconds: float) -> Stream:
    sound = (
        ffmpeg.input(f"file:{speech}")
        .audio.filter("volume", f"{gain:.2f}dB")
        .filter("aresample", SAMPLE_RATE)
        .filter("aformat", sample_fmts="fltp")
        .filter("apad", whole_dur=seconds)
        .filter("pan", "stereo|c0<c0|c1<c0")
    )
    if bed is not None:
        voice = sound.filter_multi_output("asplit")
        ducked = ffmpeg.filter([bed, voice[0]], "sidechaincompress", **_DUCKING).filter(
            "afade", type="out", start_time=max(0, seconds - 1), duration=1
        )
        sound = ffmpeg.filter([voice[1], ducked], "amix", duration="first", normalize=0)
    limited = sound.filter("alimiter", limit=10 ** (_CEILING_DB / 20), attack=2, level=0)
    return limited.filter("atrim", duration=seconds)


def _looped(music: Path, seconds: float) -> Stream:
    source = ffmpeg.input(
        f"file:{music}", stream_loop=-1, format_whitelist=SAFE_FORMATS, t=seconds + 1
    )
    return (
        source["a:0"]
        .filter("aresample", SAMPLE_RATE)
        .filter("aformat", sample_fmts="fltp", channel_layouts="stereo")
        .filter("asetpts", "N/SR/TB")
    )


def _loudness(sound: Stream, checkpoint: Checkpoint, out: Path | None = None) -> float:
    """With `out`, the sound is saved there as it is measured."""
    meter = sound.filter("ebur128", framelog="verbose")
    output = meter.output(f"file:{out}", **_AAC) if out else meter.output("-", format="null")
    command = output.compile(["ffmpeg", "-y", "-hide_banner", "-nostats"])
    log = run(command, timeout=_TIMEOUT, checkpoint=checkpoint).log
    return float(re.findall(r"I:\s+(\S+) LUFS", log)[-1])


def _rough_loudness(speech: Path) -> float:
    """A first guess from the signal's power. It usually saves a second pass."""
    with wave.open(str(speech)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
    energy = np.einsum("i,i", samples, samples, dtype=float) / 32768**2
    level = 10 * math.log10(energy / max(1, len(samples)) + 1e-12)
    if level < _SILENCE_LUFS:
        raise PermanentError("The voice made no sound. Check the script and the voice's language.")
    # Two channels add 3 dB, and the limiter takes back about half of one.
    return level + 2.5
