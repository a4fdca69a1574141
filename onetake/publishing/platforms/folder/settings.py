from datetime import timedelta
from typing import Literal

from onetake.model.publishing import Publisher
from onetake.model.settings import Duration, LocalPath
from onetake.publishing.platforms.settings import DestinationSection


class FolderSection(DestinationSection):
    kind: Literal["folder"]
    path: LocalPath
    backlog_spacing: Duration = timedelta(0)

    def publisher(self) -> Publisher:
        from onetake.publishing.platforms.folder.publisher import FolderPublisher

        return FolderPublisher(self)
