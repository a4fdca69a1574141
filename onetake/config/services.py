"""The sections about what onetake runs on."""

from datetime import timedelta

from pydantic import Field, SecretStr

from onetake.config.base import PositiveDuration, Section
from onetake.model.gate import Rules

_DEFAULT = Rules()


class TemporalSection(Section):
    address: str | None = Field(default=None, pattern=r"^[^\s/]+:\d{1,5}$")
    namespace: str = Field(default="default", min_length=1)
    port: int = Field(default=7233, ge=0, le=65535)
    ui_port: int = Field(default=8233, ge=0, le=65535)
    """Both are for the embedded server, which takes a free port if this one is in use."""


class LedgerSection(Section):
    url: SecretStr | None = None


class TimingSection(Section):
    heartbeat: PositiveDuration = timedelta(seconds=15)
    first_look: PositiveDuration = _DEFAULT.first_look
    hold_after: PositiveDuration = _DEFAULT.hold_after
    look_for: PositiveDuration = _DEFAULT.look_for
    recheck: PositiveDuration = _DEFAULT.recheck
    probe_interval: PositiveDuration = _DEFAULT.probe_interval
    outage_wait: PositiveDuration = _DEFAULT.outage_wait
    processing_limit: PositiveDuration = _DEFAULT.processing_limit
