from typing import Literal

from pydantic import Field, SecretStr

from onetake.model.settings import BaseUrl, Section


class Price(Section):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ClaudeSection(Section):
    api_key: SecretStr | None = None
    workspace_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]{1,100}$")
    """For a key that is not tied to one workspace."""
    model: str = Field(default="claude-sonnet-5-6", min_length=1)
    effort: Literal["low", "medium", "high", "xhigh", "max"] = "medium"
    base_url: BaseUrl | None = None
    daily_limit: float = Field(default=5, ge=0)
    """US dollars."""
    price: Price | None = None
    """Of `model`, in place of the built-in price."""
