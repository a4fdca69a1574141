"""Finding a run's video among the channel's latest uploads.

A session that never finished can leave a placeholder there, with the same metadata. It looks just
like a finished upload that is still processing, so only a video past processing is adopted.
"""

import re
import secrets
from dataclasses import dataclass

from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.resource import is_released
from onetake.publishing.platforms.youtube.upload import Upload

_PAGES = 4


@dataclass(frozen=True)
class Match:
    video: Json
    ours: bool
    """It has this ticket's label. Otherwise it is from an upload that the ledger does not know."""

    @property
    def finished(self) -> bool:
        return self.video["status"]["uploadStatus"] in ("processed", "rejected")


def new_label(marker: str) -> str:
    return f"{marker}-{secrets.token_hex(3)}"


def find_matches(api: Api, marker: str, upload: Upload) -> list[Match]:
    """Uploads that are finished or may finish, best match first. The list may lack new ones."""
    pattern = re.compile(re.escape(marker) + "-[0-9a-f]{6}")
    matches = []
    for video in api.videos(_latest_ids(api), part="snippet,status,fileDetails"):
        file = video.get("fileDetails", {})
        labels = {*video["snippet"].get("tags", ()), file.get("fileName", "").removesuffix(".mp4")}
        ours = upload.label in labels
        # YouTube has been known to process what it got of an abandoned upload.
        cut_short = ours and int(file.get("fileSize", upload.size)) < upload.size
        lost = video["status"]["uploadStatus"] in ("failed", "deleted")
        match = Match(video, ours)
        if any(map(pattern.fullmatch, labels)) and not lost and not (cut_short and match.finished):
            matches.append(match)
    return sorted(matches, key=_fitness, reverse=True)


def _fitness(match: Match) -> tuple[bool, bool, bool]:
    processed = match.video["status"]["uploadStatus"] == "processed"
    return is_released(match.video), processed, match.ours


def _latest_ids(api: Api) -> list[str]:
    items = api.items(
        api.data("playlistItems").list,
        pages=_PAGES,
        # A channel has no uploads playlist before its first video.
        tolerate="playlistNotFound",
        playlistId=api.channel()["contentDetails"]["relatedPlaylists"]["uploads"],
        part="contentDetails",
    )
    return list(dict.fromkeys(item["contentDetails"]["videoId"] for item in items))
