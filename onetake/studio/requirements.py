"""What a render needs from the system."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from onetake.media.process import FFmpegFailed, run
from onetake.model.errors import PermanentError

_LIBRARIES = ("libx264", "libzimg")
_BUILDS = "Install a full build: `apt install ffmpeg`, or on macOS `brew install ffmpeg-full`."


def check_ffmpeg() -> str:
    """Returns its version."""
    run(["ffprobe", "-version"], timeout=timedelta(seconds=30))
    printed = run(["ffmpeg", "-version"], timeout=timedelta(seconds=30)).stdout.decode()
    if lacking := [name for name in _LIBRARIES if f"--enable-{name}" not in printed]:
        raise PermanentError(f"This FFmpeg was built without {' and '.join(lacking)}. {_BUILDS}")
    return re.split(" Copyright|\n", printed)[0]


def check_skia() -> str:
    """Returns its version."""
    try:
        return f"Skia {importlib.import_module('skia').__version__}"
    except ImportError as error:
        raise PermanentError(
            f"Skia, which draws the video, cannot be loaded ({error}). "
            "Install its system libraries, as with `apt install libegl1 libgl1`."
        ) from None


@contextmanager
def blaming_the_build() -> Iterator[None]:
    """If FFmpeg fails and lacks a library, say that in place of FFmpeg's own error."""
    try:
        yield
    except FFmpegFailed as error:
        if re.search("No such filter|Unknown encoder|Unrecognized option", str(error)):
            check_ffmpeg()
        raise
