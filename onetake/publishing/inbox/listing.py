"""Which files in a folder are videos, and which others belong to each."""

import os
import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from onetake.model.watching import Listed

_VIDEO = re.compile(r".+\.(mp4|m4v|mov|mkv|webm|avi|m?ts|m2ts|mpe?g|flv|wmv|ogv|3gp|mxf)", re.S)
# Hidden files, with rsync's and macOS's among them, and temporary files of encoders and of yt-dlp.
_TEMPORARY = re.compile(r"[.~].*|.*\.(te?mp|part|partial|f\d+)\.\w+", re.S)
_DRAFT = re.compile(r"\.?(.+\.json)\..+", re.S)
_CAPTIONS = re.compile(r"(.+)\.[a-z]{2}([-_]([a-z]{2}|[a-z]{4}|\d{3}))?\.srt", re.S)
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".aria2", ".tmp")


class Entry(NamedTuple):
    path: Path
    stamp: str
    """Changes when the video does."""
    finished_off: bool
    """It was renamed or given its old date after its last write, as tools do when they end."""
    sidecars: tuple[Path, ...]
    blockers: tuple[Path, ...]
    """Files that show it is unfinished, such as `clip.mp4.part` or `clip.json.tmp`."""
    thumbnail: Path | None
    captions: dict[str, Path]
    """By language: `clip.en.srt` is under "en", and `clip.srt` under an empty name."""
    listed: Listed


class Listing:
    """Keeps the folder's names, so that one more look at a video does not list them all."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.has_sidecars = False
        """Whether any video had one, when they were last listed."""
        self._stamp = ""
        self._spellings: dict[str, list[str]] = {}
        self._drafts: dict[str, list[str]] = {}
        self._translations: dict[str, list[str]] = {}

    def videos(self) -> dict[str, Entry]:
        self._read_names()
        entries = (
            self._entry(name)
            for folded, names in self._spellings.items()
            if _VIDEO.fullmatch(folded) and not _TEMPORARY.fullmatch(folded)
            for name in names
        )
        videos = {entry.listed.name: entry for entry in entries if entry}
        self.has_sidecars = any(entry.sidecars for entry in videos.values())
        return videos

    def entry(self, name: str) -> Entry | None:
        if _stamp(self.folder.stat()) != self._stamp:
            self._read_names()
        return self._entry(name)

    def _read_names(self) -> None:
        stamp, spellings, drafts = _stamp(self.folder.stat()), defaultdict(list), defaultdict(list)
        translations = defaultdict(list)
        for name in sorted(os.listdir(self.folder)):  # noqa: PTH208 (names are cheaper than paths)
            if not name.startswith("._"):
                spellings[folded := _folded(name)].append(name)
                if draft := _DRAFT.fullmatch(folded):
                    drafts[draft[1]].append(name)
                if captions := _CAPTIONS.fullmatch(folded):
                    translations[captions[1]].append(name)
        self._stamp, self._spellings, self._drafts = stamp, spellings, drafts
        self._translations = translations

    def _entry(self, name: str) -> Entry | None:
        path, folded = self.folder / name, _folded(name)
        if (status := _status(path)) is None:
            return None
        stamps = [_stamp(status)]
        stems = dict.fromkeys((folded.rpartition(".")[0] or folded, folded))

        def find(index: dict[str, list[str]], stems: Iterable[str], *ends: str) -> tuple[Path, ...]:
            names = (each for stem in stems for end in ends for each in index.get(stem + end, ()))
            paths = (self.folder / each for each in names if each != name)
            found = {each: status for each in paths if (status := _status(each))}
            stamps.extend(map(_stamp, found.values()))
            return tuple(found)

        sidecars = find(self._spellings, stems, ".json")
        blockers = find(self._spellings, [folded], *_UNFINISHED)
        if not sidecars:
            blockers += find(self._drafts, stems, ".json")
        thumbnails = find(self._spellings, stems, ".jpg", ".jpeg", ".png")
        if plain := find(self._spellings, stems, ".srt"):
            captions = {"": plain[0]}
        else:
            tagged = find(self._translations, stems, "")
            captions = {each.stem.rpartition(".")[2].replace("_", "-"): each for each in tagged}
        return Entry(
            path=path,
            stamp=stamps[0],
            finished_off=status.st_ctime_ns > status.st_mtime_ns,
            sidecars=sidecars,
            blockers=blockers,
            thumbnail=next(iter(thumbnails), None),
            captions=captions,
            listed=Listed(
                name=printable(name),
                size=status.st_size,
                modified=status.st_mtime_ns,
                signature=" ".join(stamps),
            ),
        )


def existing_videos(folder: Path) -> list[Listed]:
    """Makes the folder if it is missing."""
    folder.mkdir(parents=True, exist_ok=True)
    return [entry.listed for entry in list_videos(folder).values()]


def list_videos(folder: Path) -> dict[str, Entry]:
    return Listing(folder).videos()


def printable(text: str) -> str:
    """Escapes the bytes of a file name that are not Unicode, so the ledger can store it."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _status(path: Path) -> os.stat_result | None:
    """None for what is gone or is no file. A broken link counts, so that it is reported."""
    try:
        status = path.stat(follow_symlinks=os.access(path, os.F_OK))
    except FileNotFoundError:
        return None
    return status if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode) else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _stamp(status: os.stat_result) -> str:
    # A copying tool can preserve mtime, but not ctime.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
