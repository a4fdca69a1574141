"""YouTube's Data and Analytics APIs and Google's token endpoint. It never deduplicates."""

import base64
import email
import functools
import hashlib
import json
import re
import secrets
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.standins.server import Reply, StandIn, require, route

SCOPE_PREFIX = "https://www.googleapis.com/auth/"
CHUNK = 256 * 1024
MANAGE = {"youtube", "youtube.force-ssl"}
READ = {*MANAGE, "youtube.readonly"}
UPLOAD = {*MANAGE, "youtube.upload"}


def error(status, reason, message="Refused.", headers=None):
    detail = {"message": message, "domain": "global", "reason": reason}
    body = {"error": {"code": status, "message": message, "errors": [detail]}}
    return Reply(status, body, headers or {})


QUOTA_EXCEEDED = error(403, "quotaExceeded")
DAILY_LIMIT = error(403, "dailyLimitExceeded")
DAILY_UPLOADS = error(429, "rateLimitExceeded", "Quota exceeded: limit 'Video Uploads per day'")
RATE_LIMIT = error(429, "rateLimitExceeded", "limit 'Video Uploads per minute'")
USER_RATE_LIMIT = error(403, "userRateLimitExceeded")
THUMBNAIL_RATE_LIMIT = error(429, "uploadRateLimitExceeded")
CHANNEL_UPLOAD_LIMIT = error(400, "uploadLimitExceeded")
INVALID_TITLE = error(400, "invalidTitle")
FORBIDDEN = error(403, "forbidden")
CHANNEL_SUSPENDED = error(403, "channelSuspended")
INSUFFICIENT_PERMISSIONS = error(403, "insufficientPermissions")
API_DISABLED = error(403, "accessNotConfigured")
AUTH_ERROR = error(401, "authError")
NO_CHANNEL = error(401, "youtubeSignupRequired")
VIDEO_NOT_FOUND = error(404, "videoNotFound")
PLAYLIST_NOT_FOUND = error(404, "playlistNotFound")
BACKEND_ERROR = error(503, "backendError")
INVALID_GRANT = Reply(400, {"error": "invalid_grant"})


@dataclass(eq=False)
class Video:
    """An upload session, and the video or placeholder that it makes."""

    id: str
    resource: dict
    file_name: str = "unknown"
    size: int = 0
    content: bytes = field(default=b"", repr=False)
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    complete: bool = False
    final_reply: Reply | None = None
    expired_status: int | None = None
    chunk_size: int | None = None
    outcome: dict = field(default_factory=dict)
    """What processing adds to the status."""
    polls_left: float = 0
    unlisted_polls: int = 0
    thumbnail: bytes | None = None
    captions: list = field(default_factory=list)
    statistics: dict = field(default_factory=dict)
    percent_watched: float | None = None

    @property
    def title(self):
        return self.resource["snippet"]["title"]

    @property
    def status(self):
        return self.resource["status"]

    @property
    def upload_status(self):
        return self.outcome.get("uploadStatus", "uploaded") if self.polls_left <= 0 else "uploaded"

    @property
    def visible(self):
        at = self.status.get("publishAt")
        due = at is not None and datetime.fromisoformat(at) <= datetime.now(UTC)
        public = self.status["privacyStatus"] == "public" or due
        return public and self.upload_status == "processed"


def authorized(scopes):
    def decorate(handler):
        @functools.wraps(handler)
        def checked(self, request, *groups):
            scheme, _, token = request.headers.get("Authorization", "").partition(" ")
            require(scheme == "Bearer", "no bearer token")
            if token not in self._access_tokens:
                return AUTH_ERROR
            if not scopes & self.scopes:
                return INSUFFICIENT_PERMISSIONS
            return handler(self, request, *groups)

        return checked

    return decorate


def _put_name(stand_in, request):
    span = re.fullmatch(r"bytes \d+-(\d+)/(\d+)", request.headers.get("Content-Range", ""))
    if not span:
        return "status"
    return "last_chunk" if int(span[1]) + 1 == int(span[2]) else "chunk"


def _items_name(stand_in, request):
    return "uploads" if request.query.get("playlistId") == "UUchannel" else "playlist_items"


class YouTubeStandIn(StandIn):
    commit_request = "last_chunk"
    changing_requests = (
        "start",
        "chunk",  # Only for a file over 256 KiB.
        "last_chunk",
        "update",
        "thumbnail",
        "insert_captions",
        "insert_playlist_item",
    )
    lookup_requests = ("status", "channels", "uploads", "videos")
    client = {"client_id": "client.apps.example", "client_secret": "fake-youtube-client-secret"}
    playlist_id = "PLdaily"

    def __init__(self):
        super().__init__()
        self.secrets = [self.client["client_secret"]]
        self.channel_id = f"UC{self._server.server_port}"
        self.videos = []
        self.playlists = {self.playlist_id: {"title": "Daily", "privacy": "public", "videos": []}}
        self._sessions, self._codes = {}, {}
        self._refresh_tokens, self._access_tokens = set(), set()

        # Switches, where the real service varies or its behaviour is unknown.
        self.scopes = {"youtube.force-ssl", "youtube.readonly", "yt-analytics.readonly"}
        self.gives_refresh_token = True
        self.token_seconds = 3599
        self.completion_status = 201
        self.misplaced_chunk_status = 308
        self.partial_chunks = 0
        """How many of the next chunks are only half stored."""
        self.final_error = None
        """The next last chunk gets this reply, which its session then repeats."""
        self.expire_on_completion = None
        """404 or 410."""
        self.placeholders = False
        self.listing_delay = 0
        """How many readings of the uploads playlist miss a new video."""
        self.repeats_entries = False
        self.processing_polls = 0
        """How many readings show a new video as processing. Infinity stalls it."""
        self.outcome = {"uploadStatus": "processed"}
        self.keeps_private = False

    @property
    def posts(self):
        return [video for video in self.videos if video.complete]

    def section(self, folder):
        """A destination's table. Calling it again is new consent."""
        token = {"type": "authorized_user", **self.client, "token_uri": f"{self.url}/token"}
        token["refresh_token"] = self._issue("refresh", self._refresh_tokens)
        path, draft = folder / f"youtube-token-{self._server.server_port}.json", folder / ".token"
        folder.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(token))
        draft.replace(path)
        return {
            "kind": "youtube",
            "token_file": str(path),
            "base_url": self.url,
            "token_url": f"{self.url}/token",
            "chunk_mib": 0.25,
            "poll_interval": "0.1s",
            "playlist_ids": [self.playlist_id],
        }

    def quota_reply(self):
        return DAILY_UPLOADS

    def expire_access_tokens(self):
        self._access_tokens.clear()

    def revoke(self):
        self._refresh_tokens.clear()
        self._access_tokens.clear()

    def session_of(self, request):
        return self._sessions[request.query["upload_id"]]

    def expire_sessions(self, status=404):
        for video in self.videos:
            video.expired_status = status

    def age(self, **duration):
        for video in self.videos:
            video.created -= timedelta(**duration)

    def add_video(self, title="An older video", **fields):
        """One that the channel had already, which is not among `posts`."""
        resource = {"snippet": {"title": title}, "status": {"privacyStatus": "public"}}
        video = Video(secrets.token_urlsafe(8), resource, outcome={"uploadStatus": "processed"})
        vars(video).update(fields)
        self.videos.append(video)
        return video

    def consent(self, url):
        """Plays the user in a browser, and returns the address that the browser ends at."""
        query = dict(parse_qsl(urlsplit(url).query))
        assert query["client_id"] == self.client["client_id"]
        assert (query["response_type"], query["access_type"]) == ("code", "offline")
        assert query["code_challenge_method"] == "S256"
        assert urlsplit(query["redirect_uri"]).hostname in ("127.0.0.1", "localhost")
        self.scopes &= {scope.removeprefix(SCOPE_PREFIX) for scope in query["scope"].split()}
        code = self._issue("4/code", set())
        self._codes[code] = query
        return f"{query['redirect_uri']}?{urlencode({'state': query['state'], 'code': code})}"

    def _issue(self, kind, valid):
        secret = f"{kind}-{secrets.token_hex(12)}"
        self.secrets.append(secret)
        valid.add(secret)
        return secret

    @route("POST", "/token", "token")
    def _token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if any(form.get(key) != value for key, value in self.client.items()):
            return Reply(401, {"error": "invalid_client"})
        scope = " ".join(SCOPE_PREFIX + scope for scope in self.scopes)
        reply = {"token_type": "Bearer", "expires_in": self.token_seconds, "scope": scope}
        if form["grant_type"] == "authorization_code":
            if not (asked := self._codes.pop(form["code"], None)):
                return INVALID_GRANT
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            require(challenge == asked["code_challenge"], "wrong PKCE verifier")
            require(form["redirect_uri"] == asked["redirect_uri"], "another redirect_uri")
            if self.gives_refresh_token:
                reply["refresh_token"] = self._issue("refresh", self._refresh_tokens)
        elif form["refresh_token"] not in self._refresh_tokens:
            return INVALID_GRANT
        return Reply(200, reply | {"access_token": self._issue("access", self._access_tokens)})

    @route("POST", "/upload/youtube/v3/videos", "start")
    @authorized(UPLOAD)
    def _start(self, request):
        require(request.query["uploadType"] == "resumable", "a plain upload can double")
        require(request.headers["X-Upload-Content-Type"].startswith("video/"), "not a video")
        resource = _parts(request)
        snippet, status = resource["snippet"], resource["status"]
        require(status.get("privacyStatus") == "private", "uploaded other than private")
        require("publishAt" not in status, "scheduled before it was recorded")
        require("selfDeclaredMadeForKids" in status, "no audience declared")
        if reason := _invalid(resource):
            return error(400, reason)
        tags = dict.fromkeys(snippet.get("tags", []))
        snippet["tags"] = [tag for tag in tags if 1 < len(tag) <= 100]
        size = int(request.headers["X-Upload-Content-Length"])
        video = Video(secrets.token_urlsafe(8), resource, request.headers["Slug"], size)
        self.videos.append(video)
        self._sessions[upload_id := self._issue("upload", set())] = video
        address = f"{self.url}{request.path}?uploadType=resumable&upload_id={upload_id}"
        return Reply(200, headers={"Location": address})

    @route("PUT", "/upload/youtube/v3/videos", _put_name)
    @authorized(UPLOAD)
    def _put(self, request):
        video, body = self.session_of(request), request.body
        span = re.fullmatch(r"bytes (?:\*|(\d+)-(\d+))/(\d+)", request.headers["Content-Range"])
        require(span and int(span[3]) == video.size, "wrong Content-Range")
        length = int(span[2]) - int(span[1]) + 1 if span[1] else 0
        require(request.headers["Content-Length"] == str(length), "the range is not the body")
        if request.name == "chunk":
            video.chunk_size = video.chunk_size or length
            require(length % CHUNK == 0 and length == video.chunk_size, "uneven chunks")
        if video.expired_status:
            return Reply(video.expired_status, "Not Found")
        if video.final_reply:
            return video.final_reply
        if body and int(span[1]) != len(video.content):
            if self.misplaced_chunk_status != 308:
                return Reply(self.misplaced_chunk_status, "Invalid request")
        elif body and self.partial_chunks:
            self.partial_chunks -= 1
            video.content += body[: length // 2]
        else:
            video.content += body
        if len(video.content) == video.size:
            return self._finish(video)
        stored = {"Range": f"bytes=0-{len(video.content) - 1}"} if video.content else {}
        return Reply(308, headers=stored)

    def _finish(self, video):
        video.final_reply, self.final_error = self.final_error, None
        if not video.final_reply:
            video.complete, video.outcome = True, self.outcome
            video.polls_left, video.unlisted_polls = self.processing_polls, self.listing_delay
            video.final_reply = Reply(self.completion_status, {"id": video.id, **video.resource})
            video.expired_status = self.expire_on_completion
        return video.final_reply

    def _existing(self):
        return {video.id: video for video in self.videos if video.outcome or self.placeholders}

    @route("GET", "/youtube/v3/channels", "channels")
    @authorized(READ)
    def _channels(self, request):
        require(request.query["mine"] == "true", "another's channel")
        details = {"relatedPlaylists": {"uploads": "UUchannel"}}
        channel = {"snippet": {"title": "Test Channel"}, "contentDetails": details}
        return Reply(200, {"items": [_only(request, self.channel_id, channel)]})

    @route("GET", "/youtube/v3/playlistItems", _items_name)
    @authorized(READ)
    def _playlist_items(self, request):
        if request.name == "uploads":
            videos = list(self._existing().values())[::-1]
            if not videos:
                return PLAYLIST_NOT_FOUND
            ids = [video.id for video in videos if video.unlisted_polls <= 0]
            ids = ids[:1] * self.repeats_entries + ids
            for video in videos:
                video.unlisted_polls -= 1
        elif playlist := self.playlists.get(request.query["playlistId"]):
            ids = [one for one in playlist["videos"] if request.query.get("videoId", one) == one]
        else:
            return PLAYLIST_NOT_FOUND
        items = [_only(request, "item", {"contentDetails": {"videoId": one}}) for one in ids]
        return _page(request, items)

    @route("GET", "/youtube/v3/videos", "videos")
    @authorized(READ)
    def _videos(self, request):
        ids, existing = request.query["id"].split(","), self._existing()
        require(all(ids) and len(ids) <= 50, "not 1 to 50 IDs")
        videos = [existing[one] for one in ids if one in existing]
        items = [_only(request, video.id, _described(video)) for video in videos]
        for video in videos:
            video.polls_left -= 1
        return Reply(200, {"items": items})

    @route("PUT", "/youtube/v3/videos", "update")
    @authorized(MANAGE)
    def _update(self, request):
        body = _parts(request)
        if not (video := self._existing().get(body["id"])):
            return VIDEO_NOT_FOUND
        require(request.query["part"] == "status", "only the status is modelled")
        require(video.upload_status == "processed", "released before it was processed")
        status = body["status"]
        if "publishAt" in status and (status["privacyStatus"] != "private" or video.visible):
            return error(400, "invalidPublishAt")
        kept = {key: value for key, value in video.status.items() if key != "publishAt"}
        reset = {"embeddable": False, "publicStatsViewable": False, "license": "youtube"}
        if not self.keeps_private:
            video.resource["status"] = kept | reset | status
        return Reply(200, {"id": video.id, "status": video.status})

    @route("DELETE", "/youtube/v3/videos", "delete")
    @authorized(MANAGE)
    def _delete(self, request):
        if not (video := self._existing().get(request.query["id"])):
            return VIDEO_NOT_FOUND
        self.videos.remove(video)
        return Reply(204)

    @route("POST", "/upload/youtube/v3/thumbnails/set", "thumbnail")
    @authorized(UPLOAD)
    def _thumbnail(self, request):
        if not (video := self._existing().get(request.query["videoId"])):
            return VIDEO_NOT_FOUND
        require(video.upload_status == "processed", "a thumbnail before processing ended")
        require(request.headers["Content-Type"] in ("image/jpeg", "image/png"), "not an image")
        if len(request.body) < 4:
            return error(400, "invalidImage")
        video.thumbnail = request.body
        return Reply(200, {"items": [{}]})

    @route("GET", "/youtube/v3/captions", "captions")
    @authorized({"youtube.force-ssl"})
    def _captions(self, request):
        if not (video := self._existing().get(request.query["videoId"])):
            return VIDEO_NOT_FOUND
        tracks = [{"language": "en", "name": "", "trackKind": "asr"}]
        tracks += [snippet | {"trackKind": "standard"} for snippet, _ in video.captions]
        return Reply(200, {"items": [{"snippet": track} for track in tracks]})

    @route("POST", "/upload/youtube/v3/captions", "insert_captions")
    @authorized({"youtube.force-ssl"})
    def _insert_captions(self, request):
        header = f"Content-Type: {request.headers['Content-Type']}\n\n".encode()
        resource, track = email.message_from_bytes(header + request.body).get_payload()
        snippet = json.loads(resource.get_payload())["snippet"]
        require(set(snippet) == {"videoId", "language", "name"}, "wrong caption fields")
        if not (video := self._existing().get(snippet["videoId"])):
            return VIDEO_NOT_FOUND
        video.captions.append((snippet, track.get_payload(decode=True)))
        return Reply(200, {"id": "track", "snippet": snippet})

    @route("GET", "/youtube/v3/playlists", "playlists")
    @authorized(READ)
    def _playlists(self, request):
        require(request.query["mine"] == "true", "another's playlists")
        titles = {key: {"snippet": {"title": one["title"]}} for key, one in self.playlists.items()}
        return _page(request, [_only(request, key, one) for key, one in titles.items()])

    @route("POST", "/youtube/v3/playlists", "insert_playlist")
    @authorized(MANAGE)
    def _insert_playlist(self, request):
        body, key = _parts(request), f"PL{secrets.token_hex(8)}"
        title, privacy = body["snippet"]["title"], body["status"]["privacyStatus"]
        self.playlists[key] = {"title": title, "privacy": privacy, "videos": []}
        return Reply(200, {"id": key, **body})

    @route("POST", "/youtube/v3/playlistItems", "insert_playlist_item")
    @authorized(MANAGE)
    def _insert_playlist_item(self, request):
        snippet = _parts(request)["snippet"]
        require(snippet["resourceId"]["kind"] == "youtube#video", "not a video")
        if snippet["playlistId"] not in self.playlists:
            return PLAYLIST_NOT_FOUND
        if snippet["resourceId"]["videoId"] not in self._existing():
            return VIDEO_NOT_FOUND
        self.playlists[snippet["playlistId"]]["videos"].append(snippet["resourceId"]["videoId"])
        return Reply(200, {"id": "item", "snippet": snippet})

    @route("GET", "/v2/reports", "analytics")
    @authorized({"yt-analytics.readonly"})
    def _reports(self, request):
        query = request.query
        require(
            query["ids"] == "channel==MINE" and query["dimensions"] == "video", "no such report"
        )
        start, end = (date.fromisoformat(query[key]) for key in ("startDate", "endDate"))
        require(start <= end, "it ends before it starts")
        ids = query["filters"].removeprefix("video==").split(",")
        columns, rows = ["video", *query["metrics"].split(",")], []
        for video in self.videos:
            if video.id in ids and video.percent_watched is not None:
                views = int(video.statistics.get("viewCount", 0))
                row = {"video": video.id, "views": views}
                row["averageViewPercentage"] = video.percent_watched
                rows.append([row[column] for column in columns])
        report = {"columnHeaders": [{"name": column} for column in columns]}
        return Reply(200, report | {"rows": rows} if rows else report)


def _parts(request):
    require(request.headers["Content-Type"] == "application/json", "not JSON")
    body = request.json()
    require(set(body) - {"id"} == set(request.query["part"].split(",")), "`part` is not the body")
    return body


def _only(request, key, resource):
    parts = request.query["part"].split(",")
    return {"id": key} | {name: part for name, part in resource.items() if name in parts}


def _page(request, items):
    size, start = int(request.query.get("maxResults", 5)), int(request.query.get("pageToken", 0))
    require(size <= 50, "over 50 results")
    more = {"nextPageToken": str(start + size)} if start + size < len(items) else {}
    return Reply(200, {"items": items[start : start + size]} | more)


def _described(video):
    """A placeholder reads just like a finished upload that is still processing."""
    state = video.upload_status
    status = video.status | (video.outcome if state != "uploaded" else {"uploadStatus": state})
    status.pop("containsSyntheticMedia", None)
    processing = {"uploaded": "processing", "processed": "succeeded", "failed": "failed"}
    size = video.size if state == "uploaded" else len(video.content)
    return {
        "snippet": video.resource["snippet"] | {"publishedAt": video.created.isoformat()},
        "status": status,
        "processingDetails": {"processingStatus": processing.get(state, "terminated")},
        "fileDetails": {"fileName": video.file_name, "fileSize": str(size)},
        "contentDetails": {"hasCustomThumbnail": video.thumbnail is not None},
        "statistics": video.statistics,
    }


def _invalid(resource):
    snippet = resource["snippet"]
    title, description, tags = snippet["title"], snippet["description"], snippet.get("tags", [])
    checks = {
        "invalidTitle": not 0 < len(title) <= 100 or re.search("[<>]", title),
        "invalidDescription": len(description.encode()) > 5000 or re.search("[<>]", description),
        "invalidTags": sum(len(tag) + 1 + 2 * (" " in tag) for tag in tags) - 1 > 500,
        "invalidCategoryId": not 0 < int(snippet["categoryId"]) < 45,
        "defaultLanguageNotSet": "localizations" in resource and "defaultLanguage" not in snippet,
    }
    return next((reason for reason, failed in checks.items() if failed), None)
