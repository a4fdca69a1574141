"""Where the ledger is kept, and which Temporal server is used."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from onetake.model.settings import LocalPath, Section


def _host_and_port(address: str) -> str:
    if not re.fullmatch(r"[^\s/]+:\d{1,5}", address):
        raise ValueError('give HOST:PORT, such as "127.0.0.1:7233"')
    return address


class TemporalSection(Section):
    address: Annotated[str, AfterValidator(_host_and_port)] | None = None
    namespace: str = Field(default="default", min_length=1)
    ui_url: str | None = None
    """Where a browser finds the UI of the server at `address`."""
    port: int = Field(default=7233, ge=0, le=65535)
    ui_port: int = Field(default=8233, ge=0, le=65535)
    """Both are for the embedded server, which takes a free port if this one is in use."""

    tls: bool = False
    """Each of the settings below turns it on too."""
    ca_file: LocalPath | None = None
    cert_file: LocalPath | None = None
    key_file: LocalPath | None = None
    server_name: str | None = None
    api_key: SecretStr | None = None

    @property
    def encrypted(self) -> bool:
        return any((self.tls, self.ca_file, self.cert_file, self.server_name, self.api_key))

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.cert_file) != bool(self.key_file):
            raise ValueError("give both cert_file and key_file, or neither")
        if self.encrypted and not self.address:
            raise ValueError("TLS and an API key need an address; the embedded server has neither")
        return self


class LedgerSection(Section):
    url: SecretStr | None = None
