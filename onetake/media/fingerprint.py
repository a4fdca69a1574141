"""A hash of a video's picture and sound, which a remux or a changed tag leaves as it is."""

import hashlib
from datetime import timedelta
from pathlib import Path

from onetake.media.probe import MediaInfo, reading
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.watching import Fingerprint

# Containers frame the same coded data differently, and some repeat its headers. These filters
# leave the coded data alone. The ledger stores the hashes, so a change here needs a migration.
_PICTURE_FILTERS = {
    "h264": "h264_mp4toannexb,filter_units=pass_types=1-5",
    "hevc": "hevc_mp4toannexb,filter_units=pass_types=0-31",
    "av1": "filter_units=pass_types=3|4|6",
    "mpeg4": "remove_extra=freq=all",
}
_SOUND_FILTERS = {"aac": "aac_adtstoasc"}
_NO_DATA = b"f172e5acc891f8bf6981a829b5a83a3d"
"""The hash of a track whose every packet a filter has refused."""


def fingerprint_of(video: Path, info: MediaInfo, checkpoint: Checkpoint) -> Fingerprint:
    """Covers the first picture and sound tracks, which platforms play. Decodes nothing."""
    assert info.picture
    arguments = ["ffmpeg", *reading(video), "-map", "0:V:0", "-map", "0:a:0?", "-c", "copy"]
    arguments += ["-bsf:v", _PICTURE_FILTERS.get(info.picture.codec, "null")]
    if info.sound:
        arguments += ["-bsf:a", _SOUND_FILTERS.get(info.sound.codec, "null")]
    arguments += ["-f", "streamhash", "-hash", "murmur3", "-"]
    try:
        hashes = run(arguments, timeout=timedelta(hours=12), checkpoint=checkpoint).stdout
    except FFmpegFailed:
        hashes = _NO_DATA
    digest = None if _NO_DATA in hashes else hashlib.sha256(hashes).hexdigest()
    return Fingerprint(digest=digest, seconds=info.seconds)
