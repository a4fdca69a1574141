import threading
import traceback

import pytest

from onetake.media.process import carry_on
from onetake.model.errors import InputError, PermanentError, TransientError
from onetake.studio.voice.choose import open_voice
from onetake.studio.voice.settings import ElevenLabsSection, VoiceSection
from tests.standins.elevenlabs import KEY, VOICE, ElevenLabs, refusal
from tests.standins.server import Reply, Stall, answer, drop_reply, truncate_reply


@pytest.fixture
def service():
    with ElevenLabs() as service:
        yield service


@pytest.fixture
def speak(service, tmp_path):
    def speak(*, key=KEY, name=VOICE, checkpoint=carry_on):
        section = VoiceSection(kind="elevenlabs", name=name)
        account = ElevenLabsSection(api_key=key, base_url=service.url)
        voice = open_voice(section, language="en", elevenlabs=account)
        return voice.speak(["It fell -3.4%.", "Again."], tmp_path / "a.wav", checkpoint)

    return speak


def changed(**fields):
    return lambda effect: Reply(200, effect().body | fields)


def test_one_request_carries_the_spoken_form(service, speak):
    speak()
    (request,) = service.requests
    assert request.json()["text"] == "It fell three point four percent. Again."


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (answer(refusal(429, "system_busy")), TransientError),
        (answer(Reply(503, "<html>")), TransientError),
        (answer(Reply(200, "<html>")), TransientError),
        (answer(Reply(200, {})), TransientError),
        (drop_reply, TransientError),
        (truncate_reply, TransientError),
        (changed(alignment=None), TransientError),
        (changed(audio_base64="AAAA" * 100), TransientError),
        (answer(refusal(401, "quota_exceeded")), PermanentError),
        (answer(refusal(422, "invalid")), PermanentError),
        (answer(Reply(307, "", {"Location": "/elsewhere"})), PermanentError),
    ],
)
def test_a_failure_is_sorted_and_never_retried(service, speak, tmp_path, fault, error):
    service.always("speak", fault)
    with pytest.raises(error):
        speak()
    assert len(service.requests) == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("key", [None, " ", "wrong-secret", "wrong-secret\nmore"])
def test_a_missing_or_wrong_key_is_named_but_not_shown(speak, key):
    with pytest.raises(InputError, match="ELEVENLABS_API_KEY") as caught:
        speak(key=key)
    assert "wrong-secret" not in "".join(traceback.format_exception(caught.value))


def test_an_unknown_voice_is_named(speak):
    with pytest.raises(InputError, match="no voice Unknown1"):
        speak(name="Unknown1")


def test_a_hung_request_can_be_cancelled(service, speak):
    stall = service.inject("speak", Stall(after_effect=False))
    caller = threading.current_thread()

    def checkpoint():
        assert threading.current_thread() is caller
        if stall.reached.is_set():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        speak(checkpoint=checkpoint)
    assert not stall.finished.is_set()
    stall.released.set()
