"""ElevenLabs' speech with timestamps. It says a tone for each letter, and is silent between."""

import base64

import numpy as np

from tests.standins.server import Reply, StandIn, require, route

KEY = "fake-elevenlabs-key"
VOICE = "FakeVoice0123456789a"
_RATES = {"pcm_16000": 16_000, "pcm_22050": 22_050, "pcm_24000": 24_000}
_LEAD_IN = 0.4
_SECONDS_A_CHARACTER = 0.06


def refusal(status, code, message=""):
    return Reply(status, {"detail": {"status": code, "message": message}})


class ElevenLabs(StandIn):
    @route("POST", r"/v1/text-to-speech/(\w+)/with-timestamps", "speak")
    def speak(self, request, voice):
        if (key := request.headers.get("xi-api-key")) != KEY:
            return refusal(401, "invalid_api_key", f"Invalid API key: {key}")
        if voice != VOICE:
            return refusal(404, "voice_not_found")
        body = request.json()
        require(body.keys() <= {"text", "model_id", "voice_settings"}, "an unknown field")
        require(body["model_id"].startswith("eleven_"), "model_id")
        require(0 < len(body["text"]) <= 10_000, "the text's length")
        speed = body.get("voice_settings", {}).get("speed", 1)
        require(0.7 <= speed <= 1.2, "speed")
        require(request.query.get("output_format") in _RATES, "a format that not every plan has")

        text, rate = body["text"], _RATES[request.query["output_format"]]
        length = round(rate * _SECONDS_A_CHARACTER / speed)
        tone = 9000 * np.sin(np.arange(length) * 0.1)
        silence = np.zeros(round(rate * _LEAD_IN))
        audio = np.concatenate([silence, *(tone * letter.isalnum() for letter in text), silence])
        edges = [_LEAD_IN + index * length / rate for index in range(len(text) + 1)]
        timing = {
            "characters": list(text),
            "character_start_times_seconds": edges[:-1],
            "character_end_times_seconds": edges[1:],
        }
        encoded = base64.b64encode(audio.astype("<i2").tobytes()).decode()
        return Reply(
            200, {"audio_base64": encoded, "alignment": timing, "normalized_alignment": timing}
        )
