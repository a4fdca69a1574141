"""Pixabay's video search."""

from tests.standins.server import Reply, require, route
from tests.standins.stock import StockSite

KEY = "1234567-fake0pixabay0key"
SIZES = ((2160, 3840), (1080, 1920), (720, 1280), (540, 960))
PARAMETERS = {"key", "q", "lang", "id", "video_type", "category", "min_width", "min_height"}
PARAMETERS |= {"editors_choice", "safesearch", "order", "page", "per_page"}


class Pixabay(StockSite):
    key = KEY

    def add(self, query, content, *, sizes=SIZES, creator="sample-studio", duration=10, shows=None):
        """Returns the new video's ID. A size that is not given comes with an empty address."""
        video_id = 100 + len(self.files.content)
        self.files.content[video_id] = content
        files = {
            name: {"url": "", "width": 0, "height": 0, "size": 0, "thumbnail": ""}
            for name in ("large", "medium", "small", "tiny")
        }
        for file, (width, height) in zip(reversed(files.values()), sorted(sizes), strict=False):
            url = f"{self.files.url}/video-files/{video_id}/{width}x{height}.mp4"
            file.update(url=url, width=width, height=height, size=len(content))
        hit = {
            "id": video_id,
            "pageURL": f"https://pixabay.com/videos/id-{video_id}/",
            "type": "film",
            "tags": ", ".join((shows or query).split()),
            "duration": duration,
            "videos": files,
            "user_id": 1,
            "user": creator,
        }
        self.videos.setdefault(query, []).append(hit)
        return video_id

    @route("GET", "/api/videos/", "search")
    def search(self, request):
        query = request.query
        if query.get("key") != KEY:
            return Reply(400, "[ERROR 400] Invalid or missing API key")
        require(query.keys() <= PARAMETERS, "parameters")
        require(0 < len(query.get("q", "")) <= 100, "q may not exceed 100 characters")
        require(query.get("video_type", "all") in ("all", "film", "animation"), "video_type")
        require(query.get("safesearch") == "true", "an unattended channel needs safesearch")
        per_page = int(query.get("per_page", 20))
        require(3 <= per_page <= 200, "per_page")
        hits = self.videos.get(query["q"], [])
        return Reply(200, {"total": len(hits), "totalHits": len(hits), "hits": hits[:per_page]})
