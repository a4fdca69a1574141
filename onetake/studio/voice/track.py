"""Joins pieces of speech into one WAV and its timeline."""

import wave
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onetake.model.errors import PermanentError
from onetake.model.video import Timeline, Word
from onetake.studio.voice.interface import Progress

Samples = NDArray[np.float32]
Span = tuple[float, float]

_SENTENCE_PAUSE = 0.14
_PASSAGE_PAUSE = 0.24
_MARGIN = 0.04
"""Kept around the audible part, for soft consonants."""
_AUDIBLE = 0.02
"""As a share of the peak."""
_SHORTEST_WORD = 0.02
_PEAK = 0.9


class Utterance(NamedTuple):
    samples: Samples
    words: Sequence[str]
    spans: Sequence[Span]
    """For each word, its seconds within the samples."""


def write_track(
    passages: Iterable[Iterable[Utterance]], rate: int, out: Path, progress: Progress | None
) -> Timeline:
    """An engine's own silences are cut off, so that the pace is the same with any voice."""
    pieces: list[Samples] = []
    starts: list[float] = []
    words: list[Word] = []
    for utterances in passages:
        starts.append(round(sum(map(len, pieces)) / rate, 3))
        for utterance in utterances:
            samples, spans = _trim(utterance, rate)
            offset = sum(map(len, pieces)) / rate
            words += (
                Word(text=text, start=round(offset + start, 3), end=round(offset + end, 3))
                for text, (start, end) in zip(utterance.words, spans, strict=True)
            )
            pieces += samples, np.zeros(round(_SENTENCE_PAUSE * rate), np.float32)
        pieces.append(np.zeros(round((_PASSAGE_PAUSE - _SENTENCE_PAUSE) * rate), np.float32))
        seconds = sum(map(len, pieces)) / rate
        timeline = Timeline(seconds=seconds, scene_starts=tuple(starts), words=tuple(words))
        if progress:
            progress(timeline)
    if not (peak := max(np.abs(piece).max(initial=0) for piece in pieces)):
        raise PermanentError("The voice made no sound. Check that it suits the script's language.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(out), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        for piece in pieces:
            file.writeframes((piece * (_PEAK * 32767 / peak)).astype("<i2").tobytes())
    return timeline


def _trim(utterance: Utterance, rate: int) -> tuple[Samples, list[Span]]:
    level = np.abs(utterance.samples)
    audible = np.flatnonzero(level > _AUDIBLE * level.max(initial=0))
    margin = round(_MARGIN * rate)
    first, last = (max(0, audible[0] - margin), audible[-1] + margin) if len(audible) else (0, 0)
    samples = utterance.samples[first:last]
    count = len(utterance.words)
    samples = np.pad(samples, (0, max(0, round(count * _SHORTEST_WORD * rate) - len(samples))))
    # A silent word, such as a dash, still gets its own short time span, in order.
    spans: list[Span] = []
    end = 0.0
    for index, span in enumerate(utterance.spans):
        latest = len(samples) / rate - (count - 1 - index) * _SHORTEST_WORD
        start = max(end, min(span[0] - first / rate, latest - _SHORTEST_WORD))
        end = max(start + _SHORTEST_WORD, min(span[1] - first / rate, latest))
        spans.append((start, end))
    return samples, spans
