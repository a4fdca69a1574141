from pydantic import Field, SecretStr

from onetake.config.base import BaseUrl, Section


class ClaudeSection(Section):
    api_key: SecretStr | None = None
    model: str = "claude-sonnet-5-6"
    base_url: BaseUrl | None = None
    daily_limit: float = Field(default=5, ge=0)
    """US dollars."""
