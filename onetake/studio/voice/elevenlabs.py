"""Speech from ElevenLabs, in one request for the whole script."""

import base64
import itertools
from collections.abc import Sequence
from pathlib import Path

import httpx
import numpy as np
from elevenlabs import AudioWithTimestampsResponse, VoiceSettings
from elevenlabs.client import ElevenLabs
from elevenlabs.core import ApiError, ParsingError

from onetake.media.process import Checkpoint
from onetake.model.errors import InputError, OnetakeError, PermanentError, TransientError
from onetake.model.video import Timeline
from onetake.studio.voice.alignment import word_spans
from onetake.studio.voice.interface import Progress
from onetake.studio.voice.settings import ElevenLabsSection, VoiceSection
from onetake.studio.voice.spoken import require_speakable, spoken_forms
from onetake.studio.voice.track import Samples, Span, Utterance, write_track
from onetake.studio.voice.waiting import results_of

_RATE = 24_000
"""The highest PCM sample rate that every ElevenLabs plan allows."""
_TIMEOUT_SECONDS = 120
_KEY_HINT = "ELEVENLABS_API_KEY, or api_key under [elevenlabs]"


class ElevenLabsVoice:
    def __init__(self, section: VoiceSection, language: str, account: ElevenLabsSection) -> None:
        self._section = section
        self._language = language
        self._account = account
        self._key = account.api_key.get_secret_value().strip() if account.api_key else ""
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise InputError(f"ElevenLabs needs a valid key: set {_KEY_HINT}.")

    def speak(
        self,
        passages: Sequence[str],
        out: Path,
        checkpoint: Checkpoint,
        progress: Progress | None = None,
    ) -> Timeline:
        require_speakable(passages)
        written = [passage.split() for passage in passages]
        forms = [form for words in written for form in spoken_forms(words, self._language)]
        text = " ".join(filter(None, forms))
        (reply,) = results_of([lambda: self._request(text)], checkpoint)
        samples, characters, times = _unpack(reply)
        spans = word_spans(forms, characters, times)
        return write_track(_by_passage(samples, written, spans), _RATE, out, progress)

    def _request(self, text: str) -> AudioWithTimestampsResponse:
        try:
            # The SDK's own client follows redirects, which would hand the key to another host.
            with httpx.Client(timeout=_TIMEOUT_SECONDS) as http:
                client = ElevenLabs(
                    api_key=self._key, base_url=self._account.base_url, httpx_client=http
                )
                return client.text_to_speech.convert_with_timestamps(
                    self._section.name,
                    text=text,
                    model_id=self._account.model,
                    output_format="pcm_24000",
                    voice_settings=VoiceSettings(speed=self._section.speed),
                    request_options={"max_retries": 0, "timeout_in_seconds": _TIMEOUT_SECONDS},
                )
        except ApiError as error:
            raise self._failure(error) from None
        except (httpx.HTTPError, ParsingError) as error:
            raise TransientError(f"ElevenLabs gave no reply ({type(error).__name__}).") from None

    def _failure(self, error: ApiError) -> OnetakeError:
        """Leaves out the reply's text, which may contain the API key."""
        status, body = error.status_code or 0, str(error.body)
        if "quota_exceeded" in body or status == 402:
            return PermanentError(
                "The ElevenLabs plan has too few credits, or lacks this voice. "
                "Add credits, or use a Piper voice."
            )
        if "voice_not_found" in body or status == 404:
            return InputError(f"ElevenLabs has no voice {self._section.name}. Check the voice ID.")
        if status in (401, 403):
            return InputError(f"ElevenLabs refused the key. Check {_KEY_HINT}.")
        if status < 300 or status in (408, 409, 429) or status >= 500:
            return TransientError(f"ElevenLabs answered {status}, without speech.")
        return PermanentError(
            f"ElevenLabs refused the request with {status}. Check the settings under [elevenlabs]."
        )


def _unpack(reply: AudioWithTimestampsResponse) -> tuple[Samples, list[str], list[Span]]:
    # The SDK builds its reply without checking it.
    try:
        audio = np.frombuffer(base64.b64decode(reply.audio_base_64), "<i2")
        if timing := reply.alignment:
            starts, ends = timing.character_start_times_seconds, timing.character_end_times_seconds
            times = list(zip(starts, ends, strict=True))
            if len(times) == len(timing.characters) and 0 < starts[-1] < len(audio) / _RATE + 0.5:
                return audio.astype(np.float32), timing.characters, times
    except (AttributeError, IndexError, TypeError, ValueError):
        pass
    raise TransientError("ElevenLabs sent speech that is incomplete or has no timing.")


def _by_passage(
    samples: Samples, written: Sequence[Sequence[str]], spans: Sequence[Span]
) -> list[list[Utterance]]:
    """Cuts the speech in the middle of the pause between passages."""
    middles = ((before[1] + after[0]) / 2 for before, after in itertools.pairwise(spans))
    cuts = [0, *middles, len(samples) / _RATE]
    bounds = itertools.pairwise(itertools.accumulate(map(len, written), initial=0))
    passages = []
    for words, (first, last) in zip(written, bounds, strict=True):
        offset = cuts[first]
        own = [(start - offset, end - offset) for start, end in spans[first:last]]
        piece = samples[round(offset * _RATE) : round(cuts[last] * _RATE)]
        passages.append([Utterance(piece, words, own)])
    return passages
