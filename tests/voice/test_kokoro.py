"""The real model, with a voice file of zeros, since not every model cache holds the real ones.

That voice keeps time but cannot be understood. `benchmarks/speech --kind kokoro` checks a real one.
"""

import itertools
import wave

import numpy as np
import pytest

from onetake.media.process import carry_on
from onetake.model.errors import InputError
from onetake.studio.voice.choose import open_voice
from onetake.studio.voice.settings import ElevenLabsSection, VoiceSection


def kokoro(language="en", **fields):
    section = VoiceSection(kind="kokoro", **fields)
    return open_voice(section, language=language, elevenlabs=ElevenLabsSection())


def test_words_are_timed_to_their_sound(tmp_path):
    np.zeros((510, 256), "<f4").tofile(file := tmp_path / "af_zeros.bin")
    timeline = kokoro(name=str(file)).speak(["Up $97, yes."], tmp_path / "a.wav", carry_on)
    with wave.open(str(tmp_path / "a.wav")) as sound:
        rate, samples = sound.getframerate(), np.frombuffer(sound.readframes(-1), "<i2") / 32768
    up, figure, yes = timeline.words
    assert (up.text, figure.text, yes.text) == ("Up", "$97,", "yes.")
    assert figure.end - figure.start > 2 * (up.end - up.start)
    assert all(one.end <= two.start for one, two in itertools.pairwise(timeline.words))
    for word in timeline.words:
        assert np.abs(samples[int(word.start * rate) : int(word.end * rate)]).max() > 0.02


def test_the_default_voice_is_its_own():
    assert VoiceSection.model_validate({"kind": "kokoro"}).name == "af_heart"


@pytest.mark.parametrize(
    ("name", "language", "message"),
    [
        ("af_heart", "fr", 'speaks "en"'),
        ("../af_heart", "en", "not a Kokoro voice"),
        ("jf_alpha", "ja", "Japanese"),
    ],
)
def test_a_wrong_name_is_refused_at_once(name, language, message):
    with pytest.raises(InputError, match=message):
        kokoro(language, name=name)


def test_a_damaged_voice_file_is_named(tmp_path):
    (file := tmp_path / "af_cut.bin").write_bytes(bytes(4096))
    with pytest.raises(InputError, match=r"af_cut\.bin: not a Kokoro voice"):
        kokoro(name=str(file)).speak(["Hi."], tmp_path / "a.wav", carry_on)
