"""Speech made on this machine by Piper."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import piper

from onetake.config.voice import VoiceSection
from onetake.media.process import Checkpoint
from onetake.model.prose import sentences
from onetake.model.video import Timeline
from onetake.studio.voice import piper_models
from onetake.studio.voice.alignment import word_spans
from onetake.studio.voice.spoken import spoken_forms
from onetake.studio.voice.track import Utterance, write_track

_PACE = 1.1


class PiperVoice:
    def __init__(self, section: VoiceSection, language: str = "en") -> None:
        self._section = section
        self._language = language

    def speak(self, passages: Sequence[str], out: Path, checkpoint: Checkpoint) -> Timeline:
        model = piper_models.load(self._section.name)
        said = []
        for passage in passages:
            checkpoint()
            said.append([self._say(model, each.split()) for each in sentences(passage)])
        return write_track(said, model.config.sample_rate, out)

    def _say(self, model: piper.PiperVoice, words: list[str]) -> Utterance:
        def sounds(text: str) -> list[str]:
            known = model.config.phoneme_id_map
            return [s for part in model.phonemize(text) for s in (*part, " ") if s in known][:-1]

        forms = spoken_forms(words, self._language)
        phonemes = sounds(" ".join(forms))
        pace = piper.SynthesisConfig(length_scale=1 / (_PACE * self._section.speed))
        samples, lengths = model.phoneme_ids_to_audio(model.phonemes_to_ids(phonemes), pace, True)
        edges = (np.cumsum(lengths)[1::2] / model.config.sample_rate).tolist()
        times = list(zip(edges, edges[1:], strict=False))
        return Utterance(samples, words, word_spans([sounds(f) for f in forms], phonemes, times))
