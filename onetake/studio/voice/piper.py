"""Speech made on this machine by Piper."""

import os

import numpy as np
import onnxruntime
import piper
from numpy.typing import NDArray

from onetake.studio.voice import piper_models
from onetake.studio.voice.local import LocalVoice
from onetake.studio.voice.settings import VoiceSection
from onetake.studio.voice.track import Samples

_PACE = 1.15
"""The voices were trained on audiobooks, which are slower than a Short."""
_OVERSHOOT = 1.25
"""The model rounds each sound up to whole frames, so it speeds up less than it is asked to."""
_WINDOW = 1024
"""The most columns of features that the vocoder takes at once: 1.5 seconds, in about 35 MB."""
_CONTEXT = 20
"""How many columns either side bear on a column's sound. High voices reach about 15."""


class PiperVoice(LocalVoice):
    # Sentences side by side keep the cores busier than threads within one.
    _sentences_at_once = min(3, os.cpu_count() or 1)

    def __init__(self, section: VoiceSection, language: str = "en") -> None:
        piper_models.require_language(section.name, language)
        super().__init__(section, language)

    def _load(self) -> piper.PiperVoice:
        front, self._vocoder = piper_models.load(self._section.name)
        return front

    def _synthesise(
        self, model: piper.PiperVoice, phonemes: list[str]
    ) -> tuple[Samples, list[float]]:
        stretch = model.config.length_scale / (_PACE * self._section.speed) ** _OVERSHOOT
        features, lengths = model.phoneme_ids_to_audio(
            model.phonemes_to_ids(phonemes),
            piper.SynthesisConfig(length_scale=stretch),
            include_alignments=True,
        )
        assert lengths is not None  # compiling the voice added that output
        # The IDs are a start mark and a gap, then each phoneme and a gap, then an end mark.
        edges = np.cumsum(lengths)[1::2] / model.config.sample_rate
        return vocode(self._vocoder, features), edges.tolist()


def vocode(vocoder: onnxruntime.InferenceSession, features: NDArray[np.float32]) -> Samples:
    """The same sound as from all the features at once, in memory that does not grow with them."""
    name, pieces = vocoder.get_inputs()[0].name, []
    for start in range(0, features.shape[1], _WINDOW):
        before = min(start, _CONTEXT)
        window = features[None, :, start - before : start + _WINDOW + _CONTEXT]
        (sound,) = vocoder.run(None, {name: window})
        pieces.append(sound.reshape(window.shape[2], -1)[before : before + _WINDOW])
    return np.concatenate(pieces).ravel()
