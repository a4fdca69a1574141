"""The `[console]` section."""

from ipaddress import ip_address
from typing import Self

from pydantic import Field, SecretStr, model_validator

from onetake.model.settings import BaseUrl, Section


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class ConsoleSection(Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8240, ge=0, le=65535)
    password: SecretStr | None = None
    public_url: BaseUrl | None = None

    @model_validator(mode="after")
    def _is_private(self) -> Self:
        if not is_loopback(self.host) and not self.password:
            raise ValueError(
                f"other machines can reach {self.host}, so set a password too, "
                "as in ONETAKE_CONSOLE__PASSWORD"
            )
        return self

    def local_url(self, port: int) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def run_url(self, run_id: str) -> str:
        return f"{self.public_url or self.local_url(self.port)}/runs/{run_id}"
