"""Which files in a folder are videos, and which others belong to each."""

import os
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from onetake.model.watching import Listed

_VIDEO = re.compile(r".+\.(mp4|m4v|mov|mkv|webm|avi|m?ts|m2ts|mpe?g|flv|wmv|ogv|3gp|mxf)", re.S)
# Hidden files, with rsync's and macOS's among them, and temporary files of encoders and of yt-dlp.
_TEMPORARY = re.compile(r"[.~].*|.*\.(te?mp|part|partial|f\d+)\.\w+", re.S)
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".aria2", ".tmp")


class Entry(NamedTuple):
    path: Path
    modified: int
    stamp: str
    """Changes when the video does."""
    sidecars: tuple[Path, ...]
    blockers: tuple[Path, ...]
    """Files that show it is unfinished, such as `clip.mp4.part` or `clip.json.tmp`."""
    listed: Listed


def list_videos(folder: Path) -> dict[str, Entry]:
    files: dict[str, os.stat_result] = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                # A broken link is listed, so that it is reported.
                broken = entry.is_symlink() and not os.access(entry, os.F_OK)
                if not entry.name.startswith("._") and (broken or entry.is_file()):
                    files[entry.name] = entry.stat(follow_symlinks=not broken)
    spellings, drafts = defaultdict(list), defaultdict(list)
    for name in sorted(files):
        spellings[folded := _folded(name)].append(name)
        if draft := re.fullmatch(r"\.?(.+\.json)\..+", folded, re.S):
            drafts[draft[1]].append(name)

    videos = {}
    for name, status in files.items():
        if not _VIDEO.fullmatch(folded := _folded(name)) or _TEMPORARY.fullmatch(folded):
            continue
        stem = folded.rpartition(".")[0]
        wanted = (f"{stem}.json", f"{folded}.json")
        sidecars = [each for key in wanted for each in spellings.get(key, ())]
        blockers = [each for end in _UNFINISHED for each in spellings.get(folded + end, ())]
        if not sidecars:
            blockers += [each for key in wanted for each in drafts.get(key, ())]
        signature = " ".join(_stamp(files[each]) for each in (name, *sidecars, *blockers))
        videos[printable(name)] = Entry(
            path=folder / name,
            modified=status.st_mtime_ns,
            stamp=_stamp(status),
            sidecars=tuple(folder / each for each in sidecars),
            blockers=tuple(folder / each for each in blockers),
            listed=Listed(name=printable(name), signature=signature),
        )
    return videos


def printable(text: str) -> str:
    """Escapes the bytes of a file name that are not Unicode, so the ledger can store it."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _stamp(status: os.stat_result) -> str:
    # A copying tool can preserve mtime, but not ctime.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
