"""Speech made on this machine by Piper."""

import ctypes
import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import piper

from onetake.media.process import Checkpoint
from onetake.model.errors import InputError, UnfitScript
from onetake.model.prose import sentences
from onetake.model.video import Timeline
from onetake.studio.voice import piper_models
from onetake.studio.voice.alignment import word_spans
from onetake.studio.voice.settings import VoiceSection
from onetake.studio.voice.spoken import MAX_WORD, require_speakable, spoken_forms
from onetake.studio.voice.track import Utterance, write_track
from onetake.studio.voice.waiting import results_of

_PACE = 1.15
"""The voices were trained on audiobooks, and speak too slowly for a short video."""
_OVERSHOOT = 1.25
"""The model rounds each sound up to whole frames, so it speeds up less than it is asked to."""
_BREATH = 200
"""The most characters in one synthesis call, which takes about 30 MB per second of speech."""


class _Breath(NamedTuple):
    words: list[str]
    forms: list[str]


def _short_enough(breath: _Breath) -> Iterator[_Breath]:
    """Halves a long sentence, at a comma if one is near the middle."""
    words, forms = breath
    if len(forms[0]) > MAX_WORD:
        raise UnfitScript(f'"{words[0][:20]}…" is too long to say. Break it into words.')
    if len(words) == 1 or len(" ".join(forms)) <= _BREATH:
        yield breath
        return
    cut = min(
        range(1, len(words)),
        key=lambda at: abs(at / len(words) - 0.5) - 0.3 * (words[at - 1][-1] in ",;:—"),
    )
    yield from _short_enough(_Breath(words[:cut], forms[:cut]))
    yield from _short_enough(_Breath(words[cut:], forms[cut:]))


def _give_memory_back() -> None:
    """Return freed memory to the system. glibc would hold up to 200 MB during the encode."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class PiperVoice:
    def __init__(self, section: VoiceSection, language: str = "en") -> None:
        piper_models.require_language(section.name, language)
        self._section = section
        self._language = language

    def speak(self, passages: Sequence[str], out: Path, checkpoint: Checkpoint) -> Timeline:
        require_speakable(passages)
        (model,) = results_of([lambda: piper_models.load(self._section.name)], checkpoint)
        breaths = [list(self._breaths(passage)) for passage in passages]
        calls = (functools.partial(self._say, model, each) for part in breaths for each in part)
        utterances = iter(results_of(calls, checkpoint))
        said = [list(itertools.islice(utterances, len(part))) for part in breaths]
        _give_memory_back()
        return write_track(said, model.config.sample_rate, out)

    def _breaths(self, passage: str) -> Iterator[_Breath]:
        for sentence in sentences(passage):
            words = sentence.split()
            yield from _short_enough(_Breath(words, spoken_forms(words, self._language)))

    def _say(self, model: piper.PiperVoice, breath: _Breath) -> Utterance:
        phonemes = self._phonemes(model, " ".join(filter(None, breath.forms)))
        if not any(symbol.isalpha() for phoneme in phonemes for symbol in phoneme):
            return Utterance(np.zeros(0, np.float32), breath.words, [(0, 0)] * len(breath.words))
        stretch = model.config.length_scale / (_PACE * self._section.speed) ** _OVERSHOOT
        samples, lengths = model.phoneme_ids_to_audio(
            model.phonemes_to_ids(phonemes),
            piper.SynthesisConfig(length_scale=stretch),
            include_alignments=True,
        )
        assert lengths is not None  # compiling the voice added that output
        # The IDs are a start mark and a gap, then each phoneme and a gap, then an end mark.
        edges = (np.cumsum(lengths)[1::2] / model.config.sample_rate).tolist()
        alone = [self._phonemes(model, form) for form in breath.forms]
        spans = word_spans(alone, phonemes, list(itertools.pairwise(edges)))
        return Utterance(samples, breath.words, spans)

    def _phonemes(self, model: piper.PiperVoice, text: str) -> list[str]:
        try:
            clauses = model.phonemize(text)
        except ImportError as error:
            raise InputError(
                f"The voice {self._section.name} needs the package {error.name}. "
                "Install the extra of piper-tts for its language."
            ) from None
        known = model.config.phoneme_id_map
        return [each for clause in clauses for each in (*clause, " ") if each in known][:-1]
