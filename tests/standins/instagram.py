"""Meta's Graph API for one Instagram account, on loopback.

Meta does not say what a repeated publish does, so here it makes a second post.
"""

import itertools
import re
import struct
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from tests.standins.server import Reply, StandIn, require, route

TOKEN = "fake-instagram-token-7Ns3"
APP = {"app_id": "5550001", "app_secret": "fake-meta-app-secret-2Hq8"}
_IDS = itertools.count(17841400000000001)
_ACCOUNT = r"/v27\.0/(178414\d+)"


def error(code, subcode=None, status=400):
    details = {"message": "An error occurred", "type": "OAuthException", "code": code}
    return Reply(status, {"error": details | ({"error_subcode": subcode} if subcode else {})})


@dataclass
class Container:
    id: str
    fields: dict
    states: list
    """What its next reads show. The last one stays."""
    video: bytes | None = field(default=None, repr=False)
    expires_at: float = 0
    published: bool = False


@dataclass
class Post:
    id: str
    title: str
    """The caption."""
    video: bytes = field(default=b"", repr=False)
    is_ai_generated: bool = False
    visible: bool = True
    created_at: float = field(default_factory=time.time)
    figures: dict = field(default_factory=dict)
    content: None = None
    """Never the bytes that were approved, since their edit lists are taken out."""


class InstagramStandIn(StandIn):
    secrets = (TOKEN,)
    commit_request = "publish"
    changing_requests = ("start", "upload", "publish")
    lookup_requests = ("list",)

    SERVER_ERROR = error(-1, 2207001, status=500)
    BAD_TOKEN = error(190)
    NO_PERMISSION = error(10, status=403)
    RESTRICTED = error(25, 2207050)
    SUSPECTED_SPAM = error(4, 2207051, status=403)
    DAILY_CAP = error(9, 2207042)
    RATE_LIMIT = error(4, status=403)
    NOT_READY = error(9007, 2207027)
    NO_OBJECT = error(100, 33)
    CONTAINER_GONE = error(24, 2207008)
    BAD_FORMAT = error(352, 2207026)
    LONG_CAPTION = error(36004, 2207010)
    UPLOAD_FAILED = Reply(
        400, {"debug_info": {"retriable": False, "type": "ProcessingFailedError"}}
    )

    def __init__(self):
        super().__init__()
        self.account_id = str(next(_IDS))
        self.tokens = [TOKEN]
        """Those that have not run out, oldest first."""
        self.posts = []
        self.others = []
        """Posts that did not come through the API."""
        self.containers = {}
        self.processing = ["FINISHED"]
        self.container_seconds = 24 * 3600
        self.status_lag = 0
        """How many reads after a publish still show FINISHED."""
        self.attaches_captions = True
        self.daily_cap = 50
        self.page_size = 25
        self.upload_url = self.url
        self._numbers = itertools.count(1)

    def section(self, folder):
        keys = {"account_id": self.account_id, "access_token": TOKEN}
        return {"kind": "instagram", "base_url": self.url} | keys

    def quota_reply(self, seconds=3600):
        """Instagram does not say how long a limit lasts."""
        return self.DAILY_CAP

    def expire_containers(self):
        for container in self.containers.values():
            container.expires_at = 0

    def add_post(self, caption, **fields):
        self.others.append(post := Post(f"180{next(self._numbers):014}", caption, **fields))
        return post

    @route("GET", r"/v27\.0/oauth/access_token", "renew")
    def _renew(self, request):
        query = request.query
        require(query["grant_type"] == "fb_exchange_token", "grant_type")
        require(query["set_token_expires_in_60_days"] == "true", "no lifetime")
        if [query["client_id"], query["client_secret"]] != [*APP.values()]:
            return error(1)
        if query["fb_exchange_token"] not in self.tokens:
            return self.BAD_TOKEN
        self.tokens.append(token := f"fake-renewed-token-{next(_IDS)}")
        return Reply(200, {"access_token": token, "expires_in": 60 * 86400})

    @route("GET", _ACCOUNT, "account")
    def _account(self, request, account):
        return self._turn_away(request, account) or Reply(200, {"id": account, "username": "maker"})

    @route("GET", _ACCOUNT + "/content_publishing_limit", "quota")
    def _quota(self, request, account):
        config = {"quota_total": self.daily_cap, "quota_duration": 86400}
        usage = {"quota_usage": self._used(), "config": config}
        return self._turn_away(request, account) or Reply(200, {"data": [usage]})

    @route("POST", _ACCOUNT + "/media", "start")
    def _start(self, request, account):
        if refusal := self._turn_away(request, account):
            return refusal
        fields = dict(parse_qsl(request.body.decode()))
        require((fields["media_type"], fields["upload_type"]) == ("REELS", "resumable"), fields)
        validate(fields.get("caption", ""))
        container = Container(f"179{next(self._numbers):014}", fields, list(self.processing))
        container.expires_at = time.time() + self.container_seconds
        self.containers[container.id] = container
        uri = f"{self.upload_url}/ig-api-upload/v27.0/{container.id}"
        return Reply(200, {"id": container.id, "uri": uri})

    @route("POST", r"/ig-api-upload/v27\.0/(\d+)", "upload")
    def _upload(self, request, container_id):
        if refusal := self._turn_away(request):
            return refusal
        container = self.containers[container_id]
        require(container.video is None and request.headers["offset"] == "0", "wrong offset")
        require(int(request.headers["file_size"]) == len(request.body), "wrong file_size")
        boxes = list(_boxes(request.body))
        require(boxes.index(b"moov") < boxes.index(b"mdat"), "moov is not first")
        require(b"edts" not in boxes, "an edit list")
        container.video = request.body
        return Reply(200, {"success": True})

    @route("GET", r"/v27\.0/(179\d+)", "status")
    def _status(self, request, container_id):
        if not (container := self.containers.get(container_id)):
            return self.NO_OBJECT
        state = self._state(container)
        container.states = container.states[1:] or container.states
        code, _, subcode = state.partition(" ")
        status = f"Error: failed with error code {subcode}" if subcode else code.title()
        body = {"id": container_id, "status_code": code, "status": status}
        return self._turn_away(request) or Reply(200, body)

    @route("POST", _ACCOUNT + "/media_publish", "publish")
    def _publish(self, request, account):
        if refusal := self._turn_away(request, account):
            return refusal
        container = self.containers[dict(parse_qsl(request.body.decode()))["creation_id"]]
        if (state := self._state(container)) not in ("FINISHED", "PUBLISHED"):
            return self.NOT_READY if state == "IN_PROGRESS" else self.CONTAINER_GONE
        if self._used() >= self.daily_cap:
            return self.DAILY_CAP
        container.published = True
        container.states = ["FINISHED"] * self.status_lag + ["PUBLISHED"]
        caption = container.fields.get("caption", "") if self.attaches_captions else ""
        synthetic = container.fields.get("is_ai_generated") == "true"
        post = Post(f"180{next(self._numbers):014}", caption, container.video, synthetic)
        self.posts.append(post)
        issue = {} if self.attaches_captions else {"config_issue": "CAPTION_NOT_ATTACHED"}
        return Reply(200, {"id": post.id} | issue)

    @route("GET", _ACCOUNT + "/media", "list")
    def _list(self, request, account):
        start = int(request.query.get("after", 0))
        end = start + min(int(request.query.get("limit", 25)), self.page_size)
        posts = sorted(self._shown().values(), key=lambda post: -post.created_at)
        paging = {"cursors": {"after": str(end)}} | ({"next": "more"} if posts[end:] else {})
        page = {"data": [_json(post) for post in posts[start:end]], "paging": paging}
        return self._turn_away(request, account) or Reply(200, page)

    @route("GET", r"/v27\.0/(180\d+)", "media")
    def _media(self, request, media_id):
        post = self._shown().get(media_id)
        return self._turn_away(request) or (Reply(200, _json(post)) if post else self.NO_OBJECT)

    @route("GET", r"/v27\.0/(\d+)/insights", "insights")
    def _insights(self, request, media_id):
        if not (post := self._shown().get(media_id)):
            return error(100) if media_id in self.containers else self.NO_OBJECT
        names = [name for name in request.query["metric"].split(",") if name in post.figures]
        data = [{"name": name, "values": [{"value": post.figures[name]}]} for name in names]
        return self._turn_away(request) or Reply(200, {"data": data})

    def _used(self):
        return sum(time.time() - post.created_at < 86400 for post in self.posts)

    def _shown(self):
        return {post.id: post for post in self.posts + self.others if post.visible}

    def _state(self, container):
        if not container.published and container.expires_at < time.time():
            return "EXPIRED"
        return container.states[0] if container.video else "IN_PROGRESS"

    def _turn_away(self, request, account=None):
        require("access_token" not in request.query, "a token in an address")
        if request.headers.get("Authorization") not in [f"OAuth {each}" for each in self.tokens]:
            return self.BAD_TOKEN
        return self.NO_OBJECT if account not in (None, self.account_id) else None


def validate(caption):
    require(len(caption.encode("utf-16-le")) <= 4400, f"{len(caption)} characters")
    require(len(re.findall(r"#\w*[^\W\d_]", re.sub(r"http\S+", "", caption))) <= 5, "hashtags")
    require(not re.search(r"(?<![\w@])@\w", caption), "a mention")


def _json(post):
    moment = datetime.fromtimestamp(post.created_at, UTC).strftime("%Y-%m-%dT%H:%M:%S%z")
    link = f"https://www.instagram.com/reel/C{post.id[-6:]}/"
    caption = {"caption": post.title} if post.title else {}
    return {"id": post.id, "timestamp": moment, "permalink": link} | caption


def _boxes(data):
    """The kinds of an MP4's boxes in order, with those inside `moov` and `trak`."""
    while data:
        size, kind = struct.unpack(">I4s", data[:8])
        require(size >= 8, "not an MP4")
        yield kind
        if kind in (b"moov", b"trak"):
            yield from _boxes(data[8:size])
        data = data[size:]
