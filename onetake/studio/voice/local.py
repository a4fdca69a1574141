"""What the voices that run on this machine share: they say a sentence at a time."""

import ctypes
import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import piper

from onetake.media.process import Checkpoint
from onetake.model.errors import InputError, UnfitScript
from onetake.model.prose import sentences
from onetake.model.video import Timeline
from onetake.studio.voice.alignment import word_spans
from onetake.studio.voice.interface import Progress
from onetake.studio.voice.settings import VoiceSection
from onetake.studio.voice.spoken import MAX_WORD, require_speakable, spoken_forms
from onetake.studio.voice.track import Samples, Utterance, write_track
from onetake.studio.voice.waiting import results_of

_LONGEST_CLAUSE = 200
"""The most characters said in one go. A model's memory grows with them."""


class _Clause(NamedTuple):
    """A sentence, or a part of a long one."""

    words: list[str]
    forms: list[str]
    """What is said for each word."""


class LocalVoice(ABC):
    _sentences_at_once = 1

    def __init__(self, section: VoiceSection, language: str) -> None:
        self._section = section
        self._language = language

    @abstractmethod
    def _load(self) -> piper.PiperVoice:
        """The model, in Piper's wrapper, which turns text into the phonemes that it knows."""

    @abstractmethod
    def _synthesise(
        self, model: piper.PiperVoice, phonemes: list[str]
    ) -> tuple[Samples, list[float]]:
        """The sound, and the second at which each phoneme starts and the last one ends."""

    def speak(
        self,
        passages: Sequence[str],
        out: Path,
        checkpoint: Checkpoint,
        progress: Progress | None = None,
    ) -> Timeline:
        require_speakable(passages)
        (model,) = results_of([self._load], checkpoint)
        clauses = [list(self._clauses(passage)) for passage in passages]
        calls = (functools.partial(self._say, model, each) for part in clauses for each in part)
        with closing(results_of(calls, checkpoint, self._sentences_at_once)) as utterances:
            said = (itertools.islice(utterances, len(part)) for part in clauses)
            return write_track(said, model.config.sample_rate, out, progress)

    def _clauses(self, passage: str) -> Iterator[_Clause]:
        for sentence in sentences(passage):
            words = sentence.split()
            yield from _short_enough(_Clause(words, spoken_forms(words, self._language)))

    def _say(self, model: piper.PiperVoice, clause: _Clause) -> Utterance:
        phonemes = self._phonemes(model, " ".join(filter(None, clause.forms)))
        if not any(symbol.isalpha() for phoneme in phonemes for symbol in phoneme):
            return Utterance(np.zeros(0, np.float32), clause.words, [(0, 0)] * len(clause.words))
        samples, edges = self._synthesise(model, phonemes)
        _give_memory_back()
        alone = [self._phonemes(model, form) for form in clause.forms]
        spans = word_spans(alone, phonemes, list(itertools.pairwise(edges)))
        return Utterance(samples, clause.words, spans)

    def _phonemes(self, model: piper.PiperVoice, text: str) -> list[str]:
        try:
            parts = model.phonemize(text)
        except ImportError as error:
            raise InputError(
                f"The voice {self._section.name} needs the package {error.name}. "
                "Install the extra of piper-tts for its language."
            ) from None
        known = model.config.phoneme_id_map
        return [each for part in parts for each in (*part, " ") if each in known][:-1]


def _short_enough(clause: _Clause) -> Iterator[_Clause]:
    """Halves a long sentence, at a comma if one is near the middle."""
    words, forms = clause
    if len(forms[0]) > MAX_WORD:
        raise UnfitScript(f'"{words[0][:20]}…" is too long to say. Break it into words.')
    if len(words) == 1 or len(" ".join(forms)) <= _LONGEST_CLAUSE:
        yield clause
        return
    cut = min(
        range(1, len(words)),
        key=lambda at: abs(at / len(words) - 0.5) - 0.3 * (words[at - 1][-1] in ",;:—"),
    )
    yield from _short_enough(_Clause(words[:cut], forms[:cut]))
    yield from _short_enough(_Clause(words[cut:], forms[cut:]))


def _give_memory_back() -> None:
    """Without this, glibc keeps what synthesis has freed, and more with every sentence."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
