"""Many tests have workers make the same video. It is rendered and measured once in a process."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from onetake.activities import maker
from onetake.media.store import sha256_of

_FILES = ("video", "thumbnail", "captions")


class Renders:
    def __init__(self, folder):
        self._folder = folder
        self._cuts, self._vetoes = {}, {}

    def reuse(self, monkeypatch, channel_folder):
        render, measure = maker.Maker._cut, maker.check_video

        @contextmanager
        def cut(owner, pipeline, script, facts, checkpoint):
            parts = owner.parts_of(pipeline)
            settings = parts.settings
            key = repr((script, facts, parts.brief, settings.voice, settings.brand))
            key = key.replace(str(channel_folder), "")
            # A test may change these files while their names stay the same.
            has_files = settings.footage or settings.music or settings.brand.logo or facts.media
            if has_files or key not in self._cuts:
                with render(owner, pipeline, script, facts, checkpoint) as fresh:
                    self._cuts[key] = self._copy(fresh)
            # A preview moves its files away.
            yield self._copy(self._cuts[key])

        def check_video(path, timeline, checkpoint):
            if (key := (sha256_of(path), repr(timeline))) not in self._vetoes:
                self._vetoes[key] = measure(path, timeline, checkpoint)
            return self._vetoes[key]

        monkeypatch.setattr(maker.Maker, "_cut", cut)
        monkeypatch.setattr(maker, "check_video", check_video)

    def _copy(self, cut):
        folder = tempfile.mkdtemp(dir=self._folder)
        files = {name: Path(shutil.copy(getattr(cut, name), folder)) for name in _FILES}
        return cut.model_copy(update=files)
