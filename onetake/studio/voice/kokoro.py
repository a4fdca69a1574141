"""Speech made on this machine by Kokoro. One model serves every voice."""

import functools
import json
import os
import re
import threading
from pathlib import Path

import numpy as np
import onnxruntime
import piper

from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError, UnfitScript
from onetake.studio.voice import models
from onetake.studio.voice.local import LocalVoice
from onetake.studio.voice.settings import DEFAULT_KOKORO_VOICE, VoiceSection
from onetake.studio.voice.spoken import language_family
from onetake.studio.voice.track import Samples

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
_RATE = 24_000
_LAG = 0.06
"""How many seconds after its sound the model's lengths place a phoneme."""
_STYLE_SHAPE = (510, 256)
"""A voice is one row of numbers for each count of phonemes that the model can say at once."""
_ACCENTS = {
    "a": "en-us",
    "b": "en",
    "e": "es",
    "f": "fr",
    "h": "hi",
    "i": "it",
    "p": "pt-br",
}
"""The eSpeak voice for the first letter of a voice's name."""
_NAME = re.compile(rf"[{''.join(_ACCENTS)}][fm]_\w+", re.ASCII)

_loading = threading.Lock()


class KokoroVoice(LocalVoice):
    def __init__(self, section: VoiceSection, language: str = "en") -> None:
        super().__init__(section, language)
        self._is_file = section.name.lower().endswith(".bin")
        name = Path(section.name).stem if self._is_file else section.name
        advice = f"from {models.catalogue(REPOSITORY)}"
        if not _NAME.fullmatch(name):
            raise InputError(
                f'"{name}" is not a Kokoro voice that onetake can use. Give a name such as '
                f"{DEFAULT_KOKORO_VOICE} {advice}, other than a Japanese or Chinese one."
            )
        self._accent = _ACCENTS[name[0]]
        if (spoken := language_family(self._accent)) != language_family(language):
            raise InputError(
                f'The voice {name} speaks "{spoken}", but the language is "{language}". '
                f"Set `voice` to one for that language, {advice}."
            )

    def _load(self) -> piper.PiperVoice:
        name = self._section.name
        file = Path(name)
        if not self._is_file:
            file = models.download(REPOSITORY, f"voices/{name}.bin", voice=name)
        content = read_bytes(file, limit=MEGABYTE)
        rows, rest = divmod(len(content), 4 * _STYLE_SHAPE[1])
        if rest or rows < _STYLE_SHAPE[0]:
            raise InputError(f"{file}: not a Kokoro voice, or cut short. Download it again.")
        self._styles = np.frombuffer(content, "<f4").reshape(rows, 1, -1)
        with _loading:
            session, ids = _model(models.compiled_file(REPOSITORY))
        config = piper.PiperConfig(len(ids), 1, _RATE, self._accent, ids, piper.PhonemeType.ESPEAK)
        return piper.PiperVoice(session, config)

    def _synthesise(
        self, model: piper.PiperVoice, phonemes: list[str]
    ) -> tuple[Samples, list[float]]:
        ids = [model.config.phoneme_id_map[each][0] for each in phonemes]
        if len(ids) > _STYLE_SHAPE[0]:
            raise UnfitScript("A sentence is too long for Kokoro to say. Break it up.")
        inputs = {
            "input_ids": np.array([[0, *ids, 0]], np.int64),
            "style": self._styles[len(ids) - 1],
            "speed": np.array([self._section.speed], np.float32),
        }
        waveform, lengths = model.session.run(None, inputs)
        # The lengths are those of a start mark, each phoneme and an end mark.
        ends = np.cumsum(lengths)
        return waveform[0], (ends[:-1] / ends[-1] * waveform.size / _RATE - _LAG).tolist()


@functools.cache
def _model(compiled: Path) -> tuple[onnxruntime.InferenceSession, dict[str, list[int]]]:
    """The session, and each phoneme's ID."""
    if not models.is_compiled(compiled):
        _compile(compiled)
    vocabulary = json.loads(models.settings_file(compiled).read_bytes())["model"]["vocab"]
    # A sentence takes up to 300 MB, so the cores share one at a time.
    session = models.open_session(compiled, threads=min(6, os.cpu_count() or 1))
    return session, {symbol: [at] for symbol, at in vocabulary.items()}


def _compile(compiled: Path) -> None:
    import onnx

    tokenizer, file = (
        models.download(REPOSITORY, name, voice="Kokoro")
        for name in ("tokenizer.json", "onnx/model.onnx")
    )
    model = onnx.load(file, format="protobuf", load_external_data=False)
    # The graph's one Clip gives each phoneme's length, which the published model does not output.
    (lengths,) = (node.output[0] for node in model.graph.node if node.op_type == "Clip")
    model.graph.output.append(onnx.ValueInfoProto(name=lengths))
    models.compile_model(model, tokenizer, compiled)
