"""Footage from a user's folder, matched by file and folder names."""

import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

from onetake.media.files import PICTURE_SUFFIXES
from onetake.media.process import Checkpoint
from onetake.model.errors import InputError
from onetake.studio.footage.interface import Clip, Selection, Shot
from onetake.studio.footage.terms import terms
from onetake.studio.footage.usable import usable_clip

MAX_ENTRIES = 100_000
MAX_UNUSABLE = 200
_CHECKS_AT_ONCE = 2


class FolderFootage:
    def __init__(self, path: Path) -> None:
        self._folder = path

    def choose(
        self,
        shots: Sequence[Shot],
        recent: Sequence[str],
        checkpoint: Checkpoint,
        *,
        decode: bool = True,
    ) -> Selection:
        names = {name: terms(name.rpartition(".")[0]) for name in self._names()}
        proven: dict[tuple[str, float], Clip] = {}
        warnings: list[str] = []
        while names and len(warnings) < MAX_UNUSABLE:
            plan = _plan(shots, names, recent)
            needed = {
                name: sum(shot.seconds for shot, on in zip(shots, plan, strict=True) if on == name)
                for name in plan
            }
            with ThreadPoolExecutor(_CHECKS_AT_ONCE) as pool:
                # The checkpoint may rely on its caller's context variables.
                checks = {
                    (name, span): pool.submit(
                        copy_context().run, self._clip, name, span if decode else 0, checkpoint
                    )
                    for name, span in needed.items()
                    if (name, span) not in proven
                }
            for (name, seconds), check in checks.items():
                try:
                    proven[name, seconds] = check.result()
                except InputError as error:
                    warnings.append(_printable(f"Left out {error}"))
                    del names[name]
            if needed.keys() <= names.keys():
                clips = tuple(proven[name, needed[name]] for name in plan)
                return Selection(clips=clips, warnings=tuple(warnings))
        raise InputError(
            f"{self._folder}: found no usable clip or image. Add some, such as MP4, MOV or JPEG "
            f"files. {' '.join(warnings[:3])}".strip()
        )

    def _clip(self, name: str, seconds: float, checkpoint: Checkpoint) -> Clip:
        return usable_clip(self._folder / name, _printable(name), seconds, checkpoint)

    def _names(self) -> Iterator[str]:
        if not self._folder.is_dir():
            raise InputError(f"{self._folder}: no such folder of footage. Check the path.")
        entries = 0
        for parent, folders, files in os.walk(self._folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            entries += len(folders) + len(files)
            if entries > MAX_ENTRIES:
                raise InputError(
                    f"{self._folder}: holds over {MAX_ENTRIES:,} files. Name a smaller folder."
                )
            within = Path(parent).relative_to(self._folder)
            for name in files:
                file = within / name
                if not name.startswith(".") and file.suffix.lower() in PICTURE_SUFFIXES:
                    yield file.as_posix()


def _printable(text: str) -> str:
    """A file's name may hold bytes that are not Unicode, which the ledger cannot store."""
    return os.fsencode(text).decode(errors="replace")


def _plan(shots: Sequence[Shot], names: dict[str, set[str]], recent: Sequence[str]) -> list[str]:
    """A name for each shot. Variety goes before relevance: viewers notice a repeat first."""
    recency = {name: place for place, name in enumerate(reversed(recent), start=1)}
    wanted = [terms(" ".join(shot.keywords)) for shot in shots]
    matches = [
        {name: len(own & words) for name, own in names.items() if not own.isdisjoint(words)}
        for words in wanted
    ]
    plan: dict[int, str] = {}
    uses: Counter[str] = Counter()

    def best_for(index: int) -> str:
        neighbours = plan.get(index - 1), plan.get(index + 1)
        shuffle = zlib.crc32(repr((index, shots[index].keywords)).encode())
        return min(
            names,
            key=lambda name: (
                name in neighbours,
                uses[name],
                name in recency,
                -matches[index].get(name, 0),
                recency.get(name, 0),
                zlib.crc32(os.fsencode(name), shuffle),
            ),
        )

    # Shots whose keywords match a file pick first, so no other shot takes their clip.
    for index in sorted(range(len(shots)), key=lambda at: -max(matches[at].values(), default=0)):
        plan[index] = best_for(index)
        uses[plan[index]] += 1
    return [plan[index] for index in range(len(shots))]
