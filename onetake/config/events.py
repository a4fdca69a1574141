from pydantic import SecretStr

from onetake.config.base import Section


class EventsSection(Section):
    nats_url: SecretStr
