"""A `[pipelines.NAME]` section."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from onetake.config.schedule import Cron
from onetake.model.script import Brief
from onetake.model.settings import Destinations, LocalPath, PositiveDuration, Section
from onetake.model.video import MAX_SECONDS
from onetake.sources.settings import SourceSection
from onetake.studio.brand import BrandSection
from onetake.studio.voice.settings import VoiceSection


class PipelineSection(Section):
    source: SourceSection
    publish: Destinations
    schedule: Cron | None = None
    expire_after: PositiveDuration = timedelta(hours=48)
    synthetic_media: bool | None = None
    """Declared wherever a platform has a field for it. None leaves it to the destination."""

    writer: Literal["claude", "template"] = "claude"
    label: str = Field(default="", max_length=40)
    brief: str = Field(default="", max_length=4000)
    tone: str = Field(default="", max_length=400)
    seconds: int = Field(default=30, ge=10, le=MAX_SECONDS)
    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    disclaimer: str = Field(default="", max_length=200)
    call_to_action: str = Field(default="", max_length=200)

    voice: VoiceSection = Field(default_factory=VoiceSection)
    brand: BrandSection = Field(default_factory=BrandSection)
    footage: Annotated[
        Literal["pexels", "pixabay"] | LocalPath | None, Field(union_mode="left_to_right")
    ] = None
    music: LocalPath | None = None

    panel: Literal["claude", "local"] = "claude"
    min_score: float = Field(default=6, ge=0, le=10)
    max_retries: int = Field(default=5, ge=0, le=20)
    approval: bool = False
    approve_within: PositiveDuration = timedelta(hours=24)

    @field_validator("footage", mode="before")
    @classmethod
    def _is_text(cls, footage: object) -> object:
        if not isinstance(footage, str | Path | None) or not str(footage).strip():
            raise ValueError('give a folder, "pexels" or "pixabay", or leave this key out')
        return footage

    @property
    def notes(self) -> tuple[str, ...]:
        """For the owner: settings that the chosen writer cannot use."""
        unused = " and ".join(f"`{key}`" for key in ("brief", "tone") if getattr(self, key))
        if self.writer != "template" or not unused:
            return ()
        return (f'The template writer cannot follow {unused}. Only writer = "claude" can.',)

    def brief_for(self, name: str) -> Brief:
        return Brief(
            label=self.label or name.replace("-", " ").replace("_", " ").capitalize(),
            instructions=self.brief,
            tone=self.tone,
            seconds=self.seconds,
            language=self.language,
            disclaimer=self.disclaimer,
            call_to_action=self.call_to_action,
        )
