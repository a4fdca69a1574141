from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from onetake.model.settings import Section


def _nats_address(url: SecretStr) -> SecretStr:
    address = url.get_secret_value().strip()
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError('give one address, such as "nats://127.0.0.1:4222" or "tls://host:4222"')
    return SecretStr(address)


class EventsSection(Section):
    nats_url: Annotated[SecretStr, AfterValidator(_nats_address)]
    stream: str = Field(default="ONETAKE", pattern=r"^[A-Za-z0-9_-]{1,60}$")
    """Made only for the subjects that no other stream takes."""
