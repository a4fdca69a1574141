from pathlib import Path
from typing import Literal, Self

from pydantic import Field, SecretStr, ValidationInfo, field_validator, model_validator

from onetake.model.settings import BaseUrl, Section

DEFAULT_VOICE = "en_US-ljspeech-medium"
DEFAULT_KOKORO_VOICE = "af_heart"


class VoiceSection(Section):
    kind: Literal["piper", "kokoro", "elevenlabs"] = "piper"
    name: str = Field(DEFAULT_VOICE, min_length=1)
    """A Piper voice's name or .onnx file, a Kokoro voice's or .bin file, or an ElevenLabs ID."""
    speed: float = Field(1, ge=0.7, le=1.5)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, value: object) -> object:
        if isinstance(value, dict) and value.get("kind") == "kokoro":
            return {"name": DEFAULT_KOKORO_VOICE} | value
        return {"name": value} if isinstance(value, str) else value

    @field_validator("name")
    @classmethod
    def _model_beside_the_file(cls, name: str, info: ValidationInfo) -> str:
        if not name.lower().endswith((".onnx", ".bin")):
            return name
        folder: Path = (info.context or {}).get("folder", Path.cwd())
        return str(folder / Path(name).expanduser())

    @model_validator(mode="after")
    def _suits_elevenlabs(self) -> Self:
        if self.kind == "elevenlabs":
            if not (self.name.isascii() and self.name.isalnum()):
                raise ValueError("set `name` to a voice ID from your ElevenLabs voice library")
            if self.speed > 1.2:
                raise ValueError("ElevenLabs takes a speed from 0.7 to 1.2")
        return self


class ElevenLabsSection(Section):
    api_key: SecretStr | None = None
    model: str = "eleven_multilingual_v2"
    base_url: BaseUrl | None = None
