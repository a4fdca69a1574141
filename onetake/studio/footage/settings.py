from pydantic import SecretStr

from onetake.model.settings import BaseUrl, Section


class PexelsSection(Section):
    api_key: SecretStr | None = None
    base_url: BaseUrl = "https://api.pexels.com"


class PixabaySection(Section):
    api_key: SecretStr | None = None
    base_url: BaseUrl = "https://pixabay.com"
