from onetake.config.base import SecretUrl, Section

Cron = str


class WatchdogSection(Section):
    heartbeat_url: SecretUrl | None = None
