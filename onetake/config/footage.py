from pydantic import SecretStr

from onetake.config.base import BaseUrl, Section


class PexelsSection(Section):
    api_key: SecretStr | None = None
    base_url: BaseUrl = "https://api.pexels.com"
