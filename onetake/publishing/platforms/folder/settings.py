from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from onetake.model.publishing import Publisher
from onetake.model.settings import Duration, LocalPath
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.settings import DestinationSection


class FolderSection(DestinationSection):
    lists_markers = True

    kind: Literal["folder"]
    path: LocalPath
    backlog_spacing: Duration = timedelta(0)
    _channel_folder: Path

    def model_post_init(self, context: Any) -> None:
        self._channel_folder = (context or {}).get("folder", Path.cwd())

    @property
    def place(self) -> Path:
        """The folder, named so that it is the same one after the whole channel has moved."""
        path, home = self.path.resolve(), self._channel_folder.resolve()
        return path.relative_to(home) if path.is_relative_to(home) else path

    def publisher(self, store: TokenStore) -> Publisher:
        from onetake.publishing.platforms.folder.publisher import FolderPublisher

        return FolderPublisher(self)
