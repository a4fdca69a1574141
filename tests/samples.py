"""Small real media files for tests."""

import functools
import hashlib
import re
import subprocess
import tempfile
from datetime import timedelta
from pathlib import Path

from PIL import Image

from onetake.model.facts import Facts
from onetake.model.metadata import Metadata
from onetake.model.names import AttemptRef
from onetake.model.post import Route
from onetake.model.publishing import Payload
from onetake.model.script import Scene, Script
from onetake.model.verdict import Review
from onetake.model.video import Video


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
    """A valid MP4. Each seed gives another video, and `padding` makes it span upload chunks."""
    filler = str(seed).encode() + hashlib.shake_128(b"padding").digest(padding)
    free_box = (len(filler) + 8).to_bytes(4, "big") + b"free" + filler
    path.parent.mkdir(parents=True, exist_ok=True)
    # The sound's first frame names its encoder, in bytes that a decoder skips.
    content = bytearray(_encoded(seconds, size))
    start, end = re.compile(rb"Lavc[\d.]+").search(content, content.index(b"mdat")).span()
    content[start:end] = hashlib.shake_128(str(seed).encode()).digest(end - start)
    path.write_bytes(content + free_box)
    return path


def remux(video, target, *options):
    target.parent.mkdir(parents=True, exist_ok=True)
    command = ["ffmpeg", "-v", "error", "-i", video, "-c", "copy", *options, target]
    subprocess.run(command, check=True)
    return target


def payload_of(video, *, metadata=None, **fields):
    digest = hashlib.sha256(video.read_bytes()).hexdigest()
    defaults = {"run_id": f"file-{digest[:16]}", "marker": f"onetake{digest[:12]}"}
    metadata = metadata or Metadata(title="A small test")
    return Payload(video=video, sha256=digest, metadata=metadata, **defaults | fields)


def seed_slot(
    channel,
    slot,
    to,
    *,
    padding=0,
    seconds=1,
    expire_after=timedelta(hours=48),
    title=None,
    narration=None,
):
    """Takes a slot through the ledger's steps to its queued posts, with a tiny prepared video."""
    slots, attempt = channel.ledger.slots, AttemptRef(run_id=slot.id, number=1)
    with tempfile.TemporaryDirectory() as folder:
        video = tiny_video(
            Path(folder, "video.mp4"), seed=slot.id, padding=padding, seconds=seconds
        )
        Image.new("RGB", (180, 320), "navy").save(thumbnail := Path(folder, "thumbnail.jpg"))
        (captions := Path(folder, "captions.srt")).write_text(
            "1\n00:00:00,000 --> 00:00:01,000\nHello.\n"
        )
        file, thumbnail, captions = map(channel.media.put, (video, thumbnail, captions))
    slots.open(slot)
    slots.keep_facts(slot.id, Facts(kind="custom", key=slot.id, date=slot.date))
    slots.keep_script(
        attempt,
        Script(title=slot.id, scenes=(Scene(narration=narration or f"Hello from {slot.id}."),)),
    )
    slots.keep_video(attempt, Video(file=file, thumbnail=thumbnail, captions=captions))
    slots.keep_review(attempt, Review(reviewer="editor", score=8))
    route = Route(targets=channel.config.targets(to), expire_after=expire_after)
    slots.pass_attempt(attempt, Metadata(title=title or slot.id, language="en"), route, None)
