"""Small real media files for tests."""

import functools
import hashlib
import subprocess
import tempfile
from pathlib import Path

from onetake.model.metadata import Metadata
from onetake.model.publishing import Parcel


@functools.cache
def _encoded(seconds, size):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "video.mp4")
        command = (
            f"ffmpeg -v error -f lavfi -i testsrc2=s={size}:r=30:d={seconds} "
            f"-f lavfi -i sine=d={seconds} -c:v libx264 -preset veryfast -profile:v high "
            "-pix_fmt yuv420p -c:a aac -movflags +faststart"
        )
        subprocess.run([*command.split(), path], check=True)
        return path.read_bytes()


def tiny_video(path, *, seed="", padding=0, seconds=1, size="180x320"):
    """A valid MP4. Each seed gives other bytes, and `padding` makes it span upload chunks."""
    filler = str(seed).encode() + hashlib.shake_128(b"padding").digest(padding)
    free_box = (len(filler) + 8).to_bytes(4, "big") + b"free" + filler
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_encoded(seconds, size) + free_box)
    return path


def parcel_of(video, *, metadata=None, **fields):
    digest = hashlib.sha256(video.read_bytes()).hexdigest()
    defaults = {"run_id": f"file-{digest[:16]}", "marker": f"onetake{digest[:12]}"}
    metadata = metadata or Metadata(title="A small test")
    return Parcel(video=video, sha256=digest, metadata=metadata, **defaults | fields)
