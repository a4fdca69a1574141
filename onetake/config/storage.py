"""Where the ledger and media are kept, and which Temporal server is used."""

from pydantic import Field, SecretStr

from onetake.config.base import Section


class TemporalSection(Section):
    address: str | None = Field(default=None, pattern=r"^[^\s/]+:\d{1,5}$")
    namespace: str = Field(default="default", min_length=1)
    ui_url: str | None = None
    """Where a browser finds the UI of the server at `address`."""
    port: int = Field(default=7233, ge=0, le=65535)
    ui_port: int = Field(default=8233, ge=0, le=65535)
    """Both are for the embedded server, which takes a free port if this one is in use."""


class LedgerSection(Section):
    url: SecretStr | None = None


class MediaSection(Section):
    url: SecretStr | None = None
