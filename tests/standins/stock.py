"""What the stock sites share: a search API, and a separate host for its files."""

from tests.standins.server import Reply, StandIn, require, route


class Files(StandIn):
    def __init__(self, key):
        super().__init__()
        self.key, self.content = key, {}

    @route("GET", r"/video-files/(\d+)/\d+x\d+\.mp4", "download")
    def download(self, request, video_id):
        require(self.key not in f"{request.url} {request.headers}", "the key reached the file host")
        return Reply(200, self.content[int(video_id)], {"Content-Type": "video/mp4"})


class StockSite(StandIn):
    key = None

    def __init__(self):
        super().__init__()
        self.files = Files(self.key)
        self.videos = {}

    def __enter__(self):
        self.files.__enter__()
        return super().__enter__()

    def __exit__(self, *error):
        try:
            self.files.__exit__(*error)
        finally:
            super().__exit__(*error)
