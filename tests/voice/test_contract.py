"""What every voice promises."""

import itertools
import wave

import numpy as np
import pytest

from onetake.media.process import carry_on
from onetake.model.errors import InputError
from onetake.studio.voice.choose import open_voice
from onetake.studio.voice.settings import ElevenLabsSection, VoiceSection
from tests.standins.elevenlabs import KEY, VOICE, ElevenLabs

PASSAGES = ["Up to $97,500 in the U.S. — wow. Why?", "🙂", "It fell [[a lot]] — really."]


@pytest.fixture(scope="module", params=["piper", "elevenlabs"])
def voice_with(request):
    fields = {"kind": "elevenlabs", "name": VOICE} if request.param == "elevenlabs" else {}
    with ElevenLabs() as service:
        account = ElevenLabsSection(api_key=KEY, base_url=service.url)
        yield lambda **more: open_voice(
            VoiceSection(**fields, **more), language="en-US", elevenlabs=account
        )


@pytest.fixture(scope="module")
def speech(voice_with, tmp_path_factory):
    out = tmp_path_factory.mktemp("speech") / "new folder" / "it's 100%.wav"
    timeline = voice_with().speak(PASSAGES, out, carry_on)
    with wave.open(str(out)) as file:
        assert (file.getnchannels(), file.getsampwidth()) == (1, 2)
        rate, samples = file.getframerate(), np.frombuffer(file.readframes(-1), "<i2") / 32768
    assert timeline.seconds == pytest.approx(len(samples) / rate)
    return timeline, lambda start, end: np.abs(samples[int(start * rate) : int(end * rate)]).max()


def test_every_word_is_there_as_written_and_in_order(speech):
    timeline, _ = speech
    assert [word.text for word in timeline.words] == " ".join(PASSAGES).split()
    assert all(0 <= word.start < word.end <= timeline.seconds for word in timeline.words)
    assert all(one.end <= two.start for one, two in itertools.pairwise(timeline.words))


def test_each_passage_holds_its_own_words(speech):
    timeline, _ = speech
    assert timeline.scene_starts[0] == 0
    held = [
        " ".join(word.text for word in timeline.words if start <= word.start < end)
        for start, end in itertools.pairwise((*timeline.scene_starts, timeline.seconds))
    ]
    assert held == PASSAGES


def test_words_fall_on_sound_and_passages_part_in_silence(speech):
    timeline, peak = speech
    spoken = [word for word in timeline.words if len(word.text) > 3]
    assert all(peak(word.start, word.end) > 0.03 for word in spoken)
    assert all(peak(start - 0.15, start - 0.01) == 0 for start in timeline.scene_starts[1:])


def test_a_figure_lasts_as_long_as_its_spoken_form(speech):
    timeline, _ = speech
    seconds = {word.text: word.end - word.start for word in timeline.words}
    assert seconds["$97,500"] > 1 > seconds["fell"]


def test_speech_starts_at_once(speech):
    timeline, peak = speech
    assert timeline.words[0].start < 0.15
    assert peak(0, 0.1) > 0.005


def test_progress_gives_each_passage_its_final_times(voice_with, tmp_path):
    seen = []
    whole = voice_with().speak(["One.", "And two."], tmp_path / "a.wav", carry_on, seen.append)
    assert [each.words for each in seen] == [whole.words[:1], whole.words]
    assert seen[0].seconds == pytest.approx(whole.scene_starts[1], abs=0.001)


def test_speed_changes_the_pace(voice_with, tmp_path):
    slow, fast = (
        voice_with(speed=speed).speak(["Time did the rest of it."], tmp_path / "a.wav", carry_on)
        for speed in (0.7, 1.2)
    )
    assert slow.seconds > 1.2 * fast.seconds


@pytest.mark.parametrize("passages", [[], [""], ["... 🙂"], ["word " * 2001], ["x" * 301]])
def test_nothing_or_too_much_is_refused(voice_with, tmp_path, passages):
    with pytest.raises(InputError):
        voice_with().speak(passages, tmp_path / "a.wav", carry_on)
    assert not list(tmp_path.iterdir())


def test_the_checkpoint_stops_it(voice_with, tmp_path):
    def stop():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        voice_with().speak(PASSAGES, tmp_path / "a.wav", stop)
    assert not list(tmp_path.iterdir())
