"""Builds the voice that a pipeline names, importing only that engine."""

from importlib.util import find_spec

from onetake.model.errors import InputError
from onetake.studio.voice.interface import Voice
from onetake.studio.voice.settings import ElevenLabsSection, VoiceSection


def open_voice(section: VoiceSection, *, language: str, elevenlabs: ElevenLabsSection) -> Voice:
    """Raises InputError for a missing key or package, or a voice of another language."""
    if section.kind == "piper":
        from onetake.studio.voice.piper import PiperVoice

        return PiperVoice(section, language)
    if section.kind == "kokoro":
        from onetake.studio.voice.kokoro import KokoroVoice

        return KokoroVoice(section, language)
    if find_spec("elevenlabs") is None:
        raise InputError("ElevenLabs is not installed. Install onetake with its elevenlabs extra.")
    from onetake.studio.voice.elevenlabs import ElevenLabsVoice

    return ElevenLabsVoice(section, language, elevenlabs)
