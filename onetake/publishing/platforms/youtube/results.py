"""Views, likes and the share watched, for one quota unit per 50 videos."""

import logging
from collections.abc import Sequence
from datetime import UTC, date, datetime

from onetake.model.publishing import NeedsPerson, Refused
from onetake.model.results import Results
from onetake.publishing.platforms.youtube.api import PAGE_SIZE, Api, pages_of
from onetake.publishing.platforms.youtube.errors import UnknownError
from onetake.publishing.platforms.youtube.settings import YouTubeSection

logger = logging.getLogger(__name__)


class YouTubeResults:
    def __init__(self, section: YouTubeSection) -> None:
        self._api = Api(section)

    def collect(self, video_ids: Sequence[str], since: date) -> dict[str, Results]:
        """An entry for every ID. Counts are lifetime totals; `since` bounds the share watched."""
        ids = list(dict.fromkeys(video_ids))
        videos = self._api.videos(ids, part="statistics")
        counts = {video["id"]: video.get("statistics", {}) for video in videos}
        try:
            watched = self._percent_watched(list(counts), since)
        except (NeedsPerson, Refused, UnknownError) as error:
            if isinstance(error, UnknownError) and error.status >= 500:
                raise
            logger.warning("YouTube Analytics gave no share watched. %s", error)
            watched = {}
        return {
            video_id: Results(
                views=counts.get(video_id, {}).get("viewCount"),
                likes=counts.get(video_id, {}).get("likeCount"),
                percent_watched=watched.get(video_id),
            )
            for video_id in ids
        }

    def _percent_watched(self, ids: Sequence[str], since: date) -> dict[str, float]:
        watched = {}
        for page in pages_of(ids):
            request = self._api.analytics("reports").query(
                ids="channel==MINE",
                startDate=since.isoformat(),
                endDate=max(since, datetime.now(UTC).date()).isoformat(),
                dimensions="video",
                filters=f"video=={page}",
                metrics="views,averageViewPercentage",
                sort="-views",
                maxResults=PAGE_SIZE,
            )
            report = self._api.call(request)
            columns = [header["name"] for header in report.get("columnHeaders", [])]
            for values in report.get("rows", []):
                row = dict(zip(columns, values, strict=True))
                # Analytics runs days behind, and an average over no views means nothing.
                if row["views"]:
                    watched[row["video"]] = row["averageViewPercentage"]
        return watched
