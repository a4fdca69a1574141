from onetake.config.base import LocalPath, Section
from onetake.config.pipeline import Destinations


class WatchSection(Section):
    path: LocalPath
    publish: Destinations
