"""Reads from a container's structure whether the file is complete.

FFmpeg cannot replace this. It accepts a file whose closing index is cut off, and it reports an
unfinished fragmented MP4 just as it does a finished one.
"""

import os
import re
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO

_MAX_BOXES = 1_000_000
_TAIL_BYTES = 16
_MP4_STARTS = (b"ftyp", b"moov", b"mdat", b"free", b"wide", b"skip")
_EBML, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"


class Ending(Enum):
    COMPLETE = auto()
    TRUNCATED = auto()
    UNKNOWN = auto()
    """A stream format, which states no length, or data that ends in zeros."""


def ending(path: Path) -> Ending:
    with path.open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(1024)
        file.seek(max(size - _TAIL_BYTES, 0))
        # Zeros may be silence, or room that a copy has reserved and not yet filled.
        full = Ending.COMPLETE if any(file.read(_TAIL_BYTES)) else Ending.UNKNOWN
        if head[4:8] in _MP4_STARTS:
            return _mp4(file, size, full)
        if head.startswith(_EBML):
            return _matroska(head, size, full)
        if head.startswith(b"RIFF"):
            return _riff(file, size, full)
    # MPEG-TS packets, bare or with a camcorder's four-byte time stamp.
    for packet, sync in ((188, 0), (192, 4)):
        if head[sync::packet][:4] == b"GGGG" and size % packet:
            return Ending.TRUNCATED
    return Ending.UNKNOWN


def _mp4(file: BinaryIO, size: int, full: Ending) -> Ending:
    seen, kind, position = set(), b"", 0
    for _ in range(_MAX_BOXES):
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:])
        if length < 8 or not re.fullmatch(rb"[\w ]{4}", header[4:8]):
            break
        kind = header[4:8]
        seen.add(kind)
        position += length
        if position >= size:
            break
    if position > size or b"moov" not in seen:
        return Ending.TRUNCATED
    if b"moof" in seen and kind != b"mfra":
        return Ending.UNKNOWN if position == size and kind != b"moof" else Ending.TRUNCATED
    if position < size:
        return Ending.UNKNOWN
    return full if kind in (b"mdat", b"mfra") else Ending.COMPLETE


def _matroska(head: bytes, size: int, full: Ending) -> Ending:
    start = head.find(_SEGMENT) + len(_SEGMENT)
    if not len(_SEGMENT) <= start < len(head) or not head[start]:
        return Ending.TRUNCATED
    # A variable-length number: leading zeros give its width, and all ones mean "unknown".
    width = 9 - head[start].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[start : start + width]) & unknown
    if length in (0, unknown):
        return Ending.UNKNOWN
    return Ending.TRUNCATED if start + width + length > size else full


def _riff(file: BinaryIO, size: int, full: Ending) -> Ending:
    position = 0
    for _ in range(_MAX_BOXES):
        file.seek(position)
        header = file.read(8)
        length = int.from_bytes(header[4:], "little")
        if not header.startswith(b"RIFF") or length in (0, 0xFFFFFFFF):
            break
        if position + 8 + length > size:
            return Ending.TRUNCATED
        position += 8 + length + length % 2
    return full if position >= size else Ending.UNKNOWN
