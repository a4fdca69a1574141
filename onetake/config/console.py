from pydantic import Field

from onetake.config.base import BaseUrl, Section


class ConsoleSection(Section):
    port: int = Field(default=8240, ge=0, le=65535)
    public_url: BaseUrl | None = None

    def run_url(self, run_id: str) -> str:
        return f"{self.public_url or f'http://127.0.0.1:{self.port}'}/runs/{run_id}"
