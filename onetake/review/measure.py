"""Vetoes from the rendered file itself."""

import re
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from onetake.media.probe import MediaInfo, probe
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.errors import InputError
from onetake.model.verdict import Fault, Remark
from onetake.model.video import FPS, HEIGHT, LOUDNESS_LUFS, MAX_SECONDS, WIDTH, Timeline

_LENGTH_TOLERANCE = 0.5
_LOUDNESS_TOLERANCE = 3
_BLACK_SECONDS = 0.5
_SILENT_SECONDS = 3
# A frame is black when under 0.05% of it is lit. One line of text lights far more than that.
_PICTURE = (
    f"scale=iw/4:ih/4:flags=neighbor,blackdetect=d={_BLACK_SECONDS}:pix_th=0.06:pic_th=0.9995"
)
_SOUND = f"silencedetect=n=-50dB:d={_SILENT_SECONDS},ebur128=framelog=verbose"


def check_video(path: Path, timeline: Timeline, checkpoint: Checkpoint) -> tuple[Remark, ...]:
    try:
        info = probe(path)
        faults = list(_stream_faults(info, timeline))
        if info.picture and info.sound:
            faults += _content_faults(path, info, checkpoint)
    except (InputError, FFmpegFailed):
        return (Remark(text="The video file is damaged: it does not play to its end."),)
    vetoes = [Remark(text=fault) for fault in faults]
    if info.seconds > MAX_SECONDS:
        text = f"The video is too long: {info.seconds:.0f} seconds, and the limit is {MAX_SECONDS}."
        vetoes.append(Remark(text=text, fault=Fault.TOO_LONG))
    return tuple(vetoes)


def _stream_faults(info: MediaInfo, timeline: Timeline) -> Iterator[str]:
    picture, sound = info.picture, info.sound
    if not picture:
        yield "The video has no picture."
    elif (picture.codec, picture.width, picture.height, round(picture.fps)) != (
        ("h264", WIDTH, HEIGHT, FPS)
    ):
        yield (
            f"The picture is {picture.codec}, {picture.width}×{picture.height} at "
            f"{picture.fps:.0f} fps, not h264, {WIDTH}×{HEIGHT} at {FPS} fps."
        )
    if not sound:
        yield "The video has no sound."
    elif sound.codec != "aac":
        yield f"The sound is {sound.codec}, not aac."
    if abs(info.seconds - timeline.seconds) > _LENGTH_TOLERANCE:
        yield f"The video lasts {info.seconds:.1f} seconds instead of {timeline.seconds:.1f}."


def _content_faults(path: Path, info: MediaInfo, checkpoint: Checkpoint) -> Iterator[str]:
    arguments = ["ffmpeg", "-hide_banner", "-nostats", "-xerror", "-progress", "pipe:1"]
    arguments += ["-skip_loop_filter", "all", "-i", f"file:{path}", "-vf", _PICTURE]
    # Padded, so that sound which ends before the picture counts as silence.
    arguments += ["-af", f"apad=whole_dur={info.seconds},{_SOUND}", "-f", "null", "-"]
    progress, log = run(arguments, timeout=timedelta(minutes=10), checkpoint=checkpoint)
    shown = int(re.findall(rb"^frame=(\d+)", progress, re.M)[-1])
    if info.picture and shown < (info.seconds - _LENGTH_TOLERANCE) * info.picture.fps:
        yield "The picture ends before the sound does."
    if black := re.search(r"black_start:(\S+) black_end:(\S+)", log):
        yield f"The picture is black from {float(black[1]):.1f} to {float(black[2]):.1f} seconds."
    if silence := re.search(r"silence_end: (\S+) \| silence_duration: (\S+)", log):
        end, seconds = float(silence[1]), float(silence[2])
        yield f"The sound is silent from {max(0, end - seconds):.1f} to {end:.1f} seconds."
    loudness = float(re.findall(r"\bI: +(\S+) LUFS", log)[-1])
    if not abs(loudness - LOUDNESS_LUFS) <= _LOUDNESS_TOLERANCE:
        yield f"The loudness is {loudness:.1f} LUFS instead of {LOUDNESS_LUFS:.0f}."
