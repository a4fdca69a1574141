"""A Bluesky account's server and the video service, on loopback.

Like the real server it keeps one record for each key, and writes a deleted record again.
`benchmarks/bluesky` holds the adapter to the real server.
"""

import base64
import hashlib
import itertools
import json
import math
import re
import time
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import regex

from tests.standins.server import Reply, StandIn, require, route

HANDLE = "maker.test"
PASSWORD = "fake-bsky-app-password-5Kd1"
_SESSION_PREFIX, _SERVICE_PREFIX = "fake-bsky-access-", "fake-bsky-service-"
_POSTS = "app.bsky.feed.post"


def error(status, name, message="", headers=None):
    return Reply(status, {"error": name, "message": message or name}, headers or {})


def xrpc(verb, method, name):
    return route(verb, re.escape(f"/xrpc/{method}"), name)


def cid(content, codec):
    digest = bytes([1, codec, 0x12, 32]) + hashlib.sha256(content).digest()
    return "b" + base64.b32encode(digest).decode().lower().rstrip("=")


@dataclass
class Job:
    id: str
    content: bytes = field(repr=False)
    token: str
    states: list
    blob: dict | None = None


@dataclass
class Post:
    id: str
    record: dict
    content: bytes = field(repr=False)
    visible: bool = True
    likes: int = 0

    @property
    def title(self):
        return self.record["text"]


class VideoService(StandIn):
    """Hands each processed video to `store`, with the token that came with it."""

    DAILY_LIMIT = error(401, "daily_vid_limit_exceeded", "The daily limit is reached")
    TOO_LARGE = error(413, "PayloadTooLarge")

    def __init__(self):
        super().__init__()
        self.jobs = {}
        self.processing = []
        """The states that a new job shows before it completes. The last one may be `stalled`."""
        self.wraps_jobs = False
        self.can_upload = True

    def store(self, content, token):
        raise NotImplementedError

    def grant_of(self, token):
        """The token's `aud` and `lxm`."""
        raise NotImplementedError

    @xrpc("GET", "app.bsky.video.getUploadLimits", "limits")
    def _limits(self, request):
        self._require_grant(request, "app.bsky.video.getUploadLimits")
        return Reply(200, {"canUpload": self.can_upload})

    @xrpc("POST", "app.bsky.video.uploadVideo", "upload")
    def _upload(self, request):
        token = self._require_grant(request, "com.atproto.repo.uploadBlob")
        require(request.headers["Content-Type"] == "video/mp4", "not video/mp4")
        require(request.query["did"].startswith("did:") and request.query["name"], "no name")
        require(request.body[4:8] == b"ftyp", "not an MP4")
        job_id = hashlib.sha256(request.body).hexdigest()[:20]
        if job_id in self.jobs:
            return Reply(409, {"error": "already_exists", "jobId": job_id})
        self.jobs[job_id] = Job(job_id, request.body, token, list(self.processing))
        status = {"jobId": job_id, "state": "JOB_STATE_CREATED"}
        return Reply(200, {"jobStatus": status} if self.wraps_jobs else status)

    @xrpc("GET", "app.bsky.video.getJobStatus", "status")
    def _status(self, request):
        if not (job := self.jobs.get(request.query["jobId"])):
            return error(404, "not_found", "No such job")
        status = {"jobId": job.id, "state": "JOB_STATE_ENCODING"}
        match job.states[:1]:
            case ["failed"]:
                status |= {"state": "JOB_STATE_FAILED", "error": "encoding failed"}
            case ["invalid"]:
                status |= {"state": "JOB_STATE_FAILED", "failureCode": "validation_failure"}
            case ["encoding"]:
                job.states.pop(0)
            case []:
                # Processing keeps the video, and drops the box that makes a repeated upload differ.
                content = re.sub(rb"(?s)\0\0\0\x18freeonetake:.{8}\Z", b"", job.content)
                job.blob = job.blob or self.store(content, job.token)
                status |= {"state": "JOB_STATE_COMPLETED", "blob": job.blob}
        return Reply(200, {"jobStatus": status})

    def _require_grant(self, request, method):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        grant = self.grant_of(token)
        audience = self.audiences[method]
        require(grant == (audience, method), f"a token for {grant}, not for {audience} {method}")
        return token


class BlueskyStandIn(VideoService):
    secrets = (PASSWORD, _SESSION_PREFIX, _SERVICE_PREFIX)
    commit_request = "put"
    changing_requests = ("upload", "put")
    lookup_requests = ("get",)
    audiences = {
        "app.bsky.video.getUploadLimits": "did:web:127.0.0.1",
        "com.atproto.repo.uploadBlob": "did:web:127.0.0.1",
    }

    SERVER_ERROR = error(502, "UpstreamFailure")
    UNAUTHORIZED = error(401, "AuthenticationRequired", "Invalid identifier or password")
    DEACTIVATED = error(401, "AccountDeactivated")
    TAKEN_DOWN = error(401, "AccountTakedown")
    EXPIRED_TOKEN = error(400, "ExpiredToken", "Token has expired")
    INVALID_RECORD = error(400, "InvalidRequest", "Invalid app.bsky.feed.post record")
    BLOB_NOT_FOUND = error(400, "BlobNotFound", "Could not find blob")

    def __init__(self):
        super().__init__()
        self.did = f"did:plc:{cid(self.url.encode(), 0x71)[-24:]}"
        self.posts = []
        """Every record ever made, deleted ones included."""
        self.blobs = {}
        self.email_confirmed = True
        self.server = self.url
        """Where the account's document says that it lives."""
        self._sessions, self._grants, self._logins = set(), {}, []
        self._numbers = itertools.count(1)

    def section(self, folder):
        urls = {"base_url": self.url, "video_url": self.url}
        return {"kind": "bluesky", "handle": HANDLE, "app_password": PASSWORD} | urls

    def quota_reply(self, seconds=3600):
        reset = {"RateLimit-Reset": math.ceil(time.time() + seconds)}
        return error(429, "RateLimitExceeded", headers=reset)

    def expire_access_tokens(self):
        self._sessions.clear()

    def delete(self, post, *, keep_blob=False):
        post.visible = False
        if not keep_blob:
            del self.blobs[post.record["embed"]["video"]["ref"]["$link"]]

    def store(self, content, token):
        self.blobs[link := cid(content, 0x55)] = content
        details = {"mimeType": "video/mp4", "size": len(content)}
        return {"$type": "blob", "ref": {"$link": link}} | details

    def grant_of(self, token):
        return self._grants.get(token)

    @xrpc("POST", "com.atproto.server.createSession", "login")
    def _login(self, request):
        self._logins.append(now := time.time())
        limits = {300: 30, 86400: 300}.items()
        if any(sum(now - each < span for each in self._logins) > most for span, most in limits):
            return self.quota_reply(300)
        if request.json() != {"identifier": HANDLE, "password": PASSWORD}:
            return self.UNAUTHORIZED
        self._sessions.add(token := f"{_SESSION_PREFIX}{next(self._numbers)}")
        document = {"service": [{"id": "#atproto_pds", "serviceEndpoint": self.server}]}
        account = {"did": self.did, "handle": HANDLE, "emailConfirmed": self.email_confirmed}
        return Reply(200, account | {"accessJwt": token, "didDoc": document})

    @xrpc("GET", "com.atproto.server.getServiceAuth", "grant")
    def _grant(self, request):
        require(0 < int(request.query["exp"]) - time.time() <= 3600, "exp is out of range")
        token = f"{_SERVICE_PREFIX}{next(self._numbers)}"
        self._grants[token] = (request.query["aud"], request.query["lxm"])
        return self._turn_away(request) or Reply(200, {"token": token})

    @xrpc("POST", "com.atproto.repo.putRecord", "put")
    def _put(self, request):
        if refusal := self._turn_away(request):
            return refusal
        body = request.json()
        require(body.get("swapRecord", "absent") is None, "this write would replace a record")
        require(re.fullmatch("[2-7a-j][2-7a-z]{12}", body["rkey"]), "the key is not a TID")
        validate(record := body["record"])
        post = self._find(body)
        if post and post.record != record:
            return error(400, "InvalidSwap")
        if not post:
            if (content := self.blobs.get(record["embed"]["video"]["ref"]["$link"])) is None:
                return self.BLOB_NOT_FOUND
            self.posts.append(
                post := Post(f"at://{self.did}/{_POSTS}/{body['rkey']}", record, content)
            )
        return Reply(200, {"uri": post.id, "cid": cid(json.dumps(record).encode(), 0x71)})

    @xrpc("POST", "com.atproto.repo.deleteRecord", "delete")
    def _delete(self, request):
        if refusal := self._turn_away(request):
            return refusal
        if not (post := self._find(request.json())):
            return Reply(200, {})
        self.delete(post)
        return Reply(200, {"commit": {"rev": "3m"}})

    @xrpc("GET", "com.atproto.repo.getRecord", "get")
    def _get(self, request):
        if post := self._find(request.query):
            return Reply(200, {"uri": post.id, "value": post.record})
        return error(400, "RecordNotFound", "Could not locate record")

    @xrpc("GET", "com.atproto.repo.listRecords", "list")
    def _list(self, request):
        require(request.query["repo"] == self.did and int(request.query["limit"]) <= 100, "query")
        before = request.query.get("cursor", "z")
        shown = [post for post in self.posts if post.visible and post.id[-13:] < before]
        page = sorted(shown, key=lambda post: post.id, reverse=True)[: int(request.query["limit"])]
        records = [{"uri": post.id, "value": post.record} for post in page]
        return Reply(200, {"records": records} | ({"cursor": page[-1].id[-13:]} if page else {}))

    @xrpc("GET", "app.bsky.feed.getPosts", "counts")
    def _counts(self, request):
        uris = parse_qs(urlsplit(request.url).query)["uris"]
        require(len(uris) <= 25, f"{len(uris)} addresses")
        shown = (post for post in self.posts if post.visible and post.id in uris)
        views = [{"uri": post.id, "likeCount": post.likes} for post in shown]
        return self._turn_away(request) or Reply(200, {"posts": views})

    def _find(self, fields):
        require(
            fields["repo"] in (self.did, HANDLE) and fields["collection"] == _POSTS, "not a post"
        )
        uri = f"at://{self.did}/{_POSTS}/{fields['rkey']}"
        return next((post for post in self.posts if post.visible and post.id == uri), None)

    def _turn_away(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        require(token.startswith(_SESSION_PREFIX), "no session")
        return None if token in self._sessions else self.EXPIRED_TOKEN


def validate(record):
    text, embed = record["text"].encode(), record["embed"]
    require(record["$type"] == _POSTS and embed["$type"] == "app.bsky.embed.video", "wrong type")
    require(len(text) <= 3000 and len(regex.findall(r"\X", record["text"])) <= 300, "long text")
    require(len(embed.get("alt", "")) <= 1000, "long alt text")
    require(datetime.fromisoformat(record["createdAt"]).tzinfo, "createdAt has no zone")
    require(min(embed["aspectRatio"].values()) >= 1, "no aspect ratio")
    end = 0
    for facet in record.get("facets", ()):
        require(end <= facet["index"]["byteStart"], "facets overlap")
        end = facet["index"]["byteEnd"]
        marked, (feature,) = text[facet["index"]["byteStart"] : end].decode(), facet["features"]
        if feature["$type"] == "app.bsky.richtext.facet#tag":
            require(marked == f"#{feature['tag']}" and len(marked) <= 65, f"tag {marked}")
        else:
            require(re.fullmatch(r"(?i)https?://\S+", feature["uri"]), f"link {feature}")
            require(feature["uri"].endswith(marked), f"link {marked}")
