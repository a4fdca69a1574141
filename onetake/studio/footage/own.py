"""A promo's own clips and images, in the order given."""

from collections.abc import Sequence
from pathlib import Path

from onetake.media.process import Checkpoint
from onetake.model.errors import InputError
from onetake.studio.footage.interface import Clip, Selection, Shot
from onetake.studio.footage.usable import usable_clip


class OwnMedia:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = tuple(paths)

    def choose(
        self,
        shots: Sequence[Shot],
        recent: Sequence[str],
        checkpoint: Checkpoint,
        *,
        decode: bool = True,
    ) -> Selection:
        """Starts over when the files run out. Their owner chose them, so none is avoided."""
        if not shots or not self._paths:
            return Selection(clips=(None,) * len(shots))
        for path in self._paths:
            if not path.exists():
                raise InputError(f"{path}: no such file. Check the promo's list of media.")
        seconds = sum(shot.seconds for shot in shots) if decode else 0
        clips: list[Clip] = []
        warnings: list[str] = []
        for path in self._paths:
            if len(clips) == len(shots):
                warnings.append(f"Left out {path}: the video has too few scenes to show it.")
                continue
            try:
                clips.append(usable_clip(path, str(path), seconds, checkpoint))
            except InputError as error:
                warnings.append(f"Left out {error}")
        if not clips:
            raise InputError(f"None of the promo's files is usable. Replace them. {warnings[0]}")
        chosen = tuple(clips[index % len(clips)] for index in range(len(shots)))
        return Selection(clips=chosen, warnings=tuple(warnings))
