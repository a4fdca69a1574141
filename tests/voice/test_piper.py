import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from onetake.media.process import carry_on
from onetake.model.errors import InputError
from onetake.studio.voice import piper_models
from onetake.studio.voice.alignment import word_spans
from onetake.studio.voice.piper import PiperVoice, vocode
from onetake.studio.voice.settings import DEFAULT_VOICE, VoiceSection
from tests.standins.server import Reply, StandIn, route

SPEAK = """
import pathlib, sys
from onetake.studio.voice.settings import VoiceSection
from onetake.studio.voice.piper import PiperVoice
try:
    PiperVoice(VoiceSection(name=sys.argv[1])).speak(["Hi."], pathlib.Path("a.wav"), lambda: None)
except Exception as error:
    print(type(error).__name__, error)
print(*{"onnx", "huggingface_hub"} & sys.modules.keys(), end="")
"""


class EmptyHub(StandIn):
    """A model hub with no files."""

    reply = Reply(404, headers={"X-Error-Code": "EntryNotFound"})

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = type(
            "Handler",
            (base := self._server.RequestHandlerClass,),
            {"do_HEAD": base.serve},
        )

    @route("HEAD", ".*", "file")
    def file(self, request):
        return self.reply

    @route("GET", ".*", "other")
    def other(self, request):
        return self.reply


def speak_in_new_process(name, folder, **environment):
    return subprocess.run(
        [sys.executable, "-c", SPEAK, name],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment,
        capture_output=True,
        text=True,
        check=True,
    )


@pytest.fixture
def local_voice(tmp_path, monkeypatch):
    """The default voice as a user's own pair of files."""
    files = [f"en/en_US/ljspeech/medium/{DEFAULT_VOICE}.onnx{end}" for end in ("", ".json")]
    model, settings = (hf_hub_download("rhasspy/piper-voices", file) for file in files)
    (tmp_path / "mine.onnx").symlink_to(model)
    shutil.copy(settings, tmp_path / "mine.onnx.json")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return VoiceSection.model_validate("mine.onnx", context={"folder": tmp_path})


def test_a_cached_voice_needs_no_network_and_prints_nothing(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    assert piper_models.load(DEFAULT_VOICE) is piper_models.load(DEFAULT_VOICE)
    with EmptyHub() as hub:
        result = speak_in_new_process(
            DEFAULT_VOICE, tmp_path, HF_ENDPOINT=hub.url, TMPDIR=str(tmp_path)
        )
    assert (result.stdout, result.stderr, hub.requests) == ("", "", [])
    # ONNX Runtime's telemetry would leave its session ID here.
    assert [file.name for file in tmp_path.iterdir()] == ["a.wav"]


def test_windows_give_the_same_sound_as_a_whole_sentence(monkeypatch):
    front, vocoder = piper_models.load(DEFAULT_VOICE)
    features = front.phoneme_ids_to_audio(front.phonemes_to_ids(front.phonemize("Hello there")[0]))
    (whole,) = vocoder.run(None, {vocoder.get_inputs()[0].name: features[None]})
    monkeypatch.setattr("onetake.studio.voice.piper._WINDOW", 100)
    assert features.shape[1] > 300
    np.testing.assert_allclose(vocode(vocoder, features), whole.ravel(), atol=1e-5)


def test_a_voice_that_the_hub_lacks_is_an_input_error(tmp_path):
    with EmptyHub() as hub:
        result = speak_in_new_process(
            "en_US-nobody-low", tmp_path, HF_ENDPOINT=hub.url, HF_HOME=str(tmp_path)
        )
    assert result.stdout.startswith("InputError There is no voice en_US-nobody-low.")


def test_a_local_file_speaks(local_voice, tmp_path):
    timeline = PiperVoice(local_voice).speak(["Hello there."], tmp_path / "a.wav", carry_on)
    assert 0.5 < timeline.seconds < 2


def test_a_local_file_of_another_language_is_refused(local_voice, tmp_path):
    file = tmp_path / "mine.onnx.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"espeak": {"voice": "de"}}))
    with pytest.raises(InputError, match='speaks "de"'):
        PiperVoice(local_voice, "en")


@pytest.mark.parametrize("content", [None, b"", b"<html>"])
@pytest.mark.parametrize("name", ["mine.onnx", "mine.onnx.json"])
def test_a_missing_or_damaged_file_is_named(local_voice, tmp_path, name, content):
    (tmp_path / name).unlink()
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}:"):
        PiperVoice(local_voice).speak(["Hello."], tmp_path / "a.wav", carry_on)


@pytest.mark.parametrize(
    ("name", "language", "message"),
    [(DEFAULT_VOICE, "de", 'the language is "de"'), ("../cori", "en", "not a Piper voice")],
)
def test_a_wrong_name_is_refused_at_once(name, language, message):
    with pytest.raises(InputError, match=message):
        PiperVoice(VoiceSection(name=name), language)


def test_a_word_too_long_to_say_is_refused(tmp_path):
    with pytest.raises(InputError, match="too long to say"):
        PiperVoice(VoiceSection()).speak(["7" * 200], tmp_path / "a.wav", carry_on)


def test_a_long_sentence_takes_its_breath_at_a_comma(tmp_path):
    text = "It rose from $1,777,777 to $2,777,777, and then it fell to $1,377,777 again."
    words = PiperVoice(VoiceSection()).speak([text], tmp_path / "a.wav", carry_on).words
    assert [word.text for word in words] == text.split()
    assert words[6].start - words[5].end >= 0.14


def test_a_voice_is_a_name_or_a_table():
    assert VoiceSection.model_validate("en_GB-cori-high") == VoiceSection(name="en_GB-cori-high")
    for table in ({"speed": 3}, {"kind": "elevenlabs"}, {"kind": "elevenlabs", "name": "a/../b"}):
        with pytest.raises(ValidationError):
            VoiceSection.model_validate(table)


def ticks(symbols):
    return [(at, at + 1) for at in range(len(symbols))]


def test_words_that_run_together_or_split_keep_their_own_sounds():
    said = "ɪnðə fˈɜːst wˈɜːld wˈɔː."
    spans = word_spans(["ˈɪn", "ðˈə", "", "fˈɜːst", "wˈɜːldwˈɔː."], said, ticks(said))
    assert [said[start:end] for start, end in spans] == ["ɪn", "ðə", "", "fˈɜːst", "wˈɜːld wˈɔː"]


@given(st.lists(st.text("abc ", max_size=5), min_size=1, max_size=8), st.text("abc ", max_size=30))
def test_any_mismatch_still_gives_ordered_spans(words, said):
    spans = word_spans(words, said, ticks(said))
    edges = [edge for span in spans for edge in span]
    assert len(spans) == len(words)
    assert edges == sorted(edges)
