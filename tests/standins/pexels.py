"""The Pexels search API."""

import re

from tests.standins.server import Reply, require, route
from tests.standins.stock import StockSite

KEY = "fake-pexels-key"
SIZES = ((360, 640), (2160, 3840), (1080, 1920), (1440, 2560), (1920, 1080))


class Pexels(StockSite):
    key = KEY

    def add(self, query, content, *, sizes=SIZES, creator="sample-studio", duration=10, shows=None):
        """Returns the new video's ID."""
        video_id = 100 + len(self.files.content)
        self.files.content[video_id] = content
        folder = f"{self.files.url}/video-files/{video_id}"
        playlist = {"link": f"{folder}/list.m3u8", "width": None, "height": None}
        renditions = [
            {"link": f"{folder}/{width}x{height}.mp4", "width": width, "height": height}
            for width, height in sizes
        ]
        slug = "-".join(re.findall(r"\w+", shows or query))
        video = {
            "id": video_id,
            "url": f"https://www.pexels.com/video/{slug}-{video_id}/",
            "duration": duration,
            "user": {"id": 1, "name": creator},
            "video_files": [
                {"file_type": "video/mp4", "quality": None, "fps": None} | each
                for each in (playlist, *renditions)
            ],
        }
        self.videos.setdefault(query, []).append(video)
        return video_id

    @route("GET", "/v1/videos/search", "search")
    def search(self, request):
        key, query = request.headers.get("Authorization", ""), request.query
        require(not key.startswith("Bearer"), "the key goes without Bearer")
        if key != KEY:
            return Reply(401, {"status": 401, "code": "Unauthorized"})
        require(query.keys() <= {"query", "orientation", "size", "page", "per_page"}, "parameters")
        require(query.get("query"), "query is required")
        require(query.get("orientation") == "portrait", "orientation")
        require(query.get("size", "small") in ("small", "medium", "large"), "size")
        per_page = int(query.get("per_page", 15))
        require(1 <= per_page <= 80, "per_page")
        videos = self.videos.get(query["query"], [])
        page = {"page": 1, "per_page": per_page, "total_results": len(videos)}
        return Reply(200, page | {"videos": videos[:per_page]})
