from pydantic import SecretStr

from onetake.config.base import BaseUrl, Section


class VoiceSection(Section):
    name: str = "en_US-ljspeech-medium"


class ElevenLabsSection(Section):
    api_key: SecretStr | None = None
    base_url: BaseUrl | None = None
