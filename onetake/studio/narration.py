"""The sound of a video, made on a thread while its scenes are drawn."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Self

from onetake.media.process import POLL_SECONDS, Checkpoint
from onetake.model.errors import UnfitScript
from onetake.model.video import FPS, MAX_SECONDS, Timeline, Word
from onetake.studio import mix
from onetake.studio.voice.interface import Voice


class Narration:
    """Starts at once. Leaving `with` stops whatever is unfinished."""

    def __init__(
        self,
        voice: Voice,
        passages: Sequence[str],
        *,
        music: Path | None,
        workdir: Path,
        checkpoint: Checkpoint,
    ) -> None:
        self.timeline = Timeline(seconds=0, scene_starts=(), words=())
        """Of the passages spoken so far."""
        self._checkpoint = checkpoint
        self._progress: queue.SimpleQueue[Timeline] = queue.SimpleQueue()
        self._stopped = threading.Event()
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="narration")
        self._work = self._pool.submit(self._make, voice, passages, music, workdir)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stopped.set()
        self._pool.shutdown()

    def checkpoint(self) -> None:
        """The caller's checkpoint, which also raises any error of the voice or the mix."""
        self._checkpoint()
        if self._work.done():
            self._work.result()

    def has_spoken(self, index: int) -> bool:
        while not self._progress.empty():
            self.timeline = self._progress.get()
        return index < len(self.timeline.scene_starts)

    def passage(self, index: int) -> tuple[range, list[Word]]:
        """Its frames and its words. Waits until it has been spoken."""
        while not self.has_spoken(index):
            self.checkpoint()
            with suppress(queue.Empty):
                self.timeline = self._progress.get(timeout=POLL_SECONDS)
        edges = [round(at, 3) for at in (*self.timeline.scene_starts, self.timeline.seconds)]
        start, end = edges[index : index + 2]
        words = [word for word in self.timeline.words if start <= round(word.start, 3) < end]
        return range(round(start * FPS), round(end * FPS)), words

    def soundtrack(self) -> Path:
        """Waits until it has been mixed and encoded."""
        while wait([self._work], POLL_SECONDS).not_done:
            self._checkpoint()
        return self._work.result()

    def _make(
        self, voice: Voice, passages: Sequence[str], music: Path | None, workdir: Path
    ) -> Path:
        def stop_if_asked() -> None:
            if self._stopped.is_set():
                raise CancelledError

        def report(timeline: Timeline) -> None:
            if timeline.seconds <= MAX_SECONDS:
                self._progress.put(timeline)

        speech, sound = workdir / "speech.wav", workdir / "sound.m4a"
        timeline = voice.speak(passages, speech, stop_if_asked, report)
        if timeline.seconds > MAX_SECONDS:
            raise UnfitScript(
                f"The narration is too long: it takes {timeline.seconds:.0f} seconds to speak, and "
                f"a Short may last {MAX_SECONDS}. Shorten it."
            )
        report(timeline)
        mix.write_soundtrack(speech, music, timeline.seconds, sound, stop_if_asked)
        return sound
