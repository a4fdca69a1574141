"""X's v2 API on loopback. It checks signatures and tokens, and never deduplicates a post."""

import base64
import hashlib
import hmac
import html
import itertools
import math
import re
import secrets
import time
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from onetake.config.adapters import build_token_store
from onetake.publishing.platforms.settings import SignInDialog
from tests.standins.server import Reply, StandIn, require, route

KEYS = {
    "api_key": "fake-x-api-key-4Qm7",
    "api_secret": "fake-x-api-secret-9Lr2",
    "access_token": "77-fake-x-access-token-6Tz5",
    "access_token_secret": "fake-x-token-secret-3Vb8",
}
CLIENT = {"client_id": "fake-x-client-id", "client_secret": "fake-x-client-secret-8Wd1"}
SCOPES = "tweet.read tweet.write users.read media.write offline.access"
MAX_CHUNK_BYTES = 1024 * 1024


def problem(status, title, detail, kind=None, **more):
    kind = f"https://api.x.com/2/problems/{kind}" if kind else "about:blank"
    return Reply(status, {"title": title, "detail": detail, "type": kind, "status": status} | more)


def forbidden(detail, kind=None):
    return problem(403, "Forbidden", detail, kind)


def invalid(message):
    detail = "One or more parameters to your request was invalid."
    errors = [{"message": message}]
    return problem(400, "Invalid Request", detail, "invalid-request", errors=errors)


def limit_headers(family, *, remaining, seconds):
    reset = math.ceil(time.time() + seconds)
    return {f"{family}-limit": 100, f"{family}-remaining": remaining, f"{family}-reset": reset}


# These rules are kept apart from the product's on purpose, and know only the common endings.
LINK = re.compile(
    r"https?://[\w-]+\.\w\S*"
    r"|(?<![\w@$#./-])(?:[a-z0-9-]+\.)+(?:com|org|net|io|ai|co|de|eu)\b(?:/\S*)?",
    re.IGNORECASE | re.ASCII,
)
CASHTAG = re.compile(r"(?<!\S)\$[A-Za-z]{1,6}\b")
MENTION = re.compile(r"(?<![\w@])[@＠]\w", re.ASCII)
_PICTURE = "[\u2600-\u27bf\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]?"
_EMOJI = re.compile(f"{_PICTURE}(?:\u200d{_PICTURE})*|[\U0001f1e6-\U0001f1ff]{{2}}|.\ufe0f?\u20e3")
_HEAVY = re.compile("[^\0-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")


def weight(text):
    text = _EMOJI.sub("ee", LINK.sub("l" * 23, unicodedata.normalize("NFC", text)))
    return len(text) + len(_HEAVY.findall(text))


def authorized(handler):
    def checked(self, request, *parts):
        return handler(self, request, *parts) if self.accepts(request) else self.UNAUTHORIZED

    return checked


@dataclass
class Media:
    id: str
    size: int
    chunks: dict = field(default_factory=dict)
    content: bytes | None = None
    states: list = field(default_factory=list)
    expires_at: float = math.inf

    @property
    def postable(self):
        return self.content is not None and self.states[:1] in ([], ["succeeded"])


@dataclass
class Post:
    id: str
    title: str
    content: bytes = field(default=b"", repr=False)
    media_id: str | None = None
    made_with_ai: bool = False
    visible: bool = True
    created_at: float = field(default_factory=time.time)


class XStandIn(StandIn):
    """With `oauth2`, its section has a client in place of the four keys. See `sign_in`."""

    commit_request = "post"
    changing_requests = ("initialize", "append", "finalize", "post")
    lookup_requests = ("timeline",)

    DUPLICATE = forbidden("You are not allowed to create a Tweet with duplicate content.")
    CREDITS_DEPLETED = problem(402, "Payment Required", "credits depleted", "credits-depleted")
    OLD_CREDITS_DEPLETED = problem(402, "CreditsDepleted", "No credits are left.", "credits")
    SPEND_CAP = forbidden("The spend cap is reached.", "spend-cap-reached")
    OLD_SPEND_CAP = problem(403, "SpendCapReached", "Blocked.", "credits", reset_date="2027-01-15")
    USAGE_CAPPED = Reply(
        429,
        problem(429, "Too Many Requests", "Monthly product cap", "usage-capped").body,
        limit_headers("x-rate-limit", remaining=99, seconds=900),
    )
    UNAUTHORIZED = problem(401, "Unauthorized", "Unauthorized")
    SUSPENDED = forbidden("The user used for authentication is suspended.")
    READ_ONLY = forbidden("The app lacks the permissions for this call.", "oauth1-permissions")
    TOO_MANY_CASHTAGS = forbidden("Posts are limited to a maximum of one cashtag.")
    VIDEO_TOO_LONG = forbidden("This user is not allowed to post a video longer than 2 minutes.")
    FORBIDDEN = forbidden("You are not permitted to perform this action.")
    NOT_ENROLLED = problem(
        403, "Client Forbidden", "No project.", "client-forbidden", reason="client-not-enrolled"
    )
    UNFAMILIAR = forbidden("Something else went wrong.")
    SPENT_TOKEN = Reply(400, {"error": "invalid_request", "error_description": "Invalid token."})
    INVALID_MEDIA = invalid("Your media IDs are invalid.")
    INVALID_TEXT = invalid("The text is invalid.")
    ERRORS_ONLY = Reply(200, {"errors": [{"title": "Internal Error"}]})
    SERVER_ERROR = problem(503, "Service Unavailable", "Service Unavailable")

    def __init__(self, *, oauth2=False):
        super().__init__()
        self.oauth2 = oauth2
        self.secrets = [*KEYS.values(), CLIENT["client_secret"]]
        """Every token joins them as it is issued."""
        self.token_seconds = 7200
        self.scope = SCOPES
        self.takes_old_keys = True
        self._access, self._refresh, self._access_until = None, None, 0
        self._codes = {}
        self.account_id = str(7_700_000_000 + self._server.server_port)
        self.posts = []
        self.media = {}
        self.processing = []
        """The states that a new upload reports in turn; the last one stays. Empty is none."""
        self.check_after_seconds = 1
        self.media_lifetime_seconds = 86400
        self.timeline_lag_seconds = 0
        """How old a post must be to be listed. With `math.inf`, none ever is."""
        self.page_size = 100
        self.detects_duplicates = False
        self.access_level = "read-write"
        self._ids = itertools.count(1861000000000000001)
        self._nonces = set()

    def section(self, folder):
        keys = CLIENT if self.oauth2 else KEYS | {"old_keys_alert": False}
        return {"kind": "x", **keys, "base_url": self.url}

    def consent(self, shown):
        """What a browser does with the link in `shown`. Returns the address that it ends on."""
        [link] = re.findall(r"https://x\.com/i/oauth2/authorize\?\S+", shown)
        query = dict(parse_qsl(urlsplit(link).query))
        fixed = {"response_type": "code", "code_challenge_method": "S256", "scope": SCOPES}
        assert (fixed | {"client_id": CLIENT["client_id"]}).items() <= query.items()
        self._codes[code := secrets.token_urlsafe()] = query
        return f"{query['redirect_uri']}?{urlencode({'state': query['state'], 'code': code})}"

    def sign_in(self, channel, name):
        """What `onetake auth` does, with an owner who consents."""
        shown = []
        dialog = SignInDialog(
            show=shown.append,
            ask=lambda prompt: self.consent(shown[-1]),
            client_secrets=None,
            store=build_token_store(channel, name),
        )
        channel.config.destination(name).sign_in(dialog)
        channel.ledger.destinations.keys_changed(name)
        return shown

    def expire_access_token(self):
        self._access_until = 0

    def revoke(self):
        self._access = self._refresh = None

    def quota_reply(self, seconds=3600, family="x-rate-limit"):
        headers = limit_headers("x-rate-limit", remaining=99, seconds=900)
        headers |= limit_headers(family, remaining=0, seconds=seconds)
        return Reply(429, problem(429, "Too Many Requests", "Too Many Requests").body, headers)

    def expire_media(self):
        for media in self.media.values():
            media.expires_at = 0

    def add_post(self, text, **fields):
        self.posts.append(Post(str(next(self._ids)), text, **fields))
        return self.posts[-1]

    @route("POST", "/2/oauth2/token", "token")
    def _token(self, request):
        """An account has one live pair of tokens, so each new one voids the last."""
        form = dict(parse_qsl(request.body.decode()))
        basic = "Basic " + base64.b64encode(":".join(CLIENT.values()).encode()).decode()
        header = request.headers.get("Authorization")
        if header != basic and (header or form.get("client_id") != CLIENT["client_id"]):
            return Reply(401, {"error": "unauthorized_client"})
        if form["grant_type"] == "refresh_token":
            valid = form["refresh_token"] == self._refresh
        elif form["grant_type"] == "authorization_code":
            asked = self._codes.pop(form["code"], {})
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            proof = (base64.urlsafe_b64encode(digest).decode().rstrip("="), form["redirect_uri"])
            valid = proof == (asked.get("code_challenge"), asked.get("redirect_uri"))
        else:
            require(form["grant_type"] == "urn:ietf:params:oauth:grant-type:token-exchange", "type")
            kind = "urn:x:params:oauth:token-type:oauth1_token"
            require(form["subject_token_type"] == kind, "subject_token_type")
            old = (KEYS["access_token"], KEYS["access_token_secret"])
            valid = (
                self.takes_old_keys and (form["subject_token"], form["oauth_token_secret"]) == old
            )
        if not valid:
            return self.SPENT_TOKEN
        self._access, self._refresh = secrets.token_urlsafe(), secrets.token_urlsafe()
        self._access_until = time.time() + self.token_seconds
        self.secrets += [self._access, self._refresh]
        tokens = {"access_token": self._access, "refresh_token": self._refresh}
        return Reply(200, tokens | {"expires_in": self.token_seconds, "scope": self.scope})

    @route("GET", "/2/users/me", "me")
    @authorized
    def _me(self, request):
        account = {"id": self.account_id, "name": "Test Channel", "username": "testchannel"}
        return Reply(200, {"data": account}, {"x-access-level": self.access_level})

    @route("POST", "/2/media/upload/initialize", "initialize")
    @authorized
    def _initialize(self, request):
        body = request.json()
        size = body.pop("total_bytes")
        require(body == {"media_type": "video/mp4", "media_category": "tweet_video"}, body)
        require(isinstance(size, int) and 0 < size <= 512 * 1024 * 1024, f"{size} bytes")
        media = Media(str(next(self._ids)), size)
        self.media[media.id] = media
        data = {"id": media.id, "media_key": f"13_{media.id}", "expires_after_secs": 15 * 86400}
        return Reply(200, {"data": data})

    @route("POST", r"/2/media/upload/(\d+)/append", "append")
    @authorized
    def _append(self, request, media_id):
        if not (media := self._live(media_id)):
            return self.INVALID_MEDIA
        parts = _form_parts(request)
        require(parts.keys() == {"segment_index", "media"}, f"parts {list(parts)}")
        require(0 < len(parts["media"]) <= MAX_CHUNK_BYTES, "a chunk is empty or over 1 MiB")
        index = int(parts["segment_index"])
        require(0 <= index <= 999 and index not in media.chunks, f"segment {index}")
        require(media.content is None, "the upload is finished")
        media.chunks[index] = parts["media"]
        return Reply(200, {"data": {}})

    @route("POST", r"/2/media/upload/(\d+)/finalize", "finalize")
    @authorized
    def _finalize(self, request, media_id):
        if not (media := self._live(media_id)):
            return self.INVALID_MEDIA
        require(not request.body, "finalize takes no body")
        content = b"".join(media.chunks.get(index, b"") for index in range(len(media.chunks)))
        require(len(content) == media.size, f"{len(content)} bytes, not {media.size}")
        require(content[4:8] == b"ftyp", "not an MP4")
        media.content, media.states = content, list(self.processing)
        media.expires_at = time.time() + self.media_lifetime_seconds
        return self._describe(media)

    @route("GET", "/2/media/upload", "status")
    @authorized
    def _status(self, request):
        require(request.query.get("command") == "STATUS", "no command=STATUS")
        if not (media := self._live(request.query["media_id"])):
            return self.INVALID_MEDIA
        require(media.content is not None, "the upload is unfinished")
        media.states = media.states[1:] or media.states
        return self._describe(media)

    @route("POST", "/2/tweets", "post")
    @authorized
    def _post(self, request):
        body = request.json()
        require(body.keys() <= {"text", "media", "made_with_ai"}, f"fields {list(body)}")
        text, [media_id] = body["text"], body["media"]["media_ids"]
        require(weight(text) <= 280, f"the text weighs {weight(text)}")
        require(len(CASHTAG.findall(text)) <= 1, "more than one cashtag")
        require(not MENTION.search(LINK.sub("", text)), "a mention")
        if not (media := self._live(media_id)):
            return self.INVALID_MEDIA
        require(media.postable, "the video is not processed")
        if self.detects_duplicates and any(post.title == text for post in self.posts):
            return self.DUPLICATE
        flag = body.get("made_with_ai", False)
        post = self.add_post(text, content=media.content, media_id=media_id, made_with_ai=flag)
        return Reply(201, {"data": {"id": post.id, "text": _rewritten(post)}})

    @route("GET", r"/2/users/(\d+)/tweets", "timeline")
    @authorized
    def _timeline(self, request, account_id):
        query = request.query
        require(account_id == self.account_id, "another account's timeline")
        require(5 <= int(query["max_results"]) <= 100, "max_results")
        require("attachments" in query["tweet.fields"].split(","), "attachments not asked for")
        start = datetime.strptime(query["start_time"], "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC)
        newest = time.time() - self.timeline_lag_seconds
        listed = [
            post
            for post in reversed(self.posts)
            if post.visible and start.timestamp() <= post.created_at <= newest
        ]
        first = int(query.get("pagination_token", 0))
        page = listed[first : first + min(self.page_size, int(query["max_results"]))]
        body = {"meta": {"result_count": len(page)}}
        if page:
            body["data"] = [_listing(post) for post in page]
        if first + len(page) < len(listed):
            body["meta"]["next_token"] = str(first + len(page))
        return Reply(200, body)

    @route("GET", r"/2/tweets/(\d+)", "lookup")
    @authorized
    def _lookup(self, request, post_id):
        for post in self.posts:
            if post.id == post_id and post.visible:
                return Reply(200, {"data": _listing(post) | {"author_id": self.account_id}})
        missing = problem(404, "Not Found Error", "Could not find it.", "resource-not-found")
        return Reply(200, {"errors": [missing.body]})

    @route("DELETE", r"/2/tweets/(\d+)", "delete")
    @authorized
    def _delete(self, request, post_id):
        for post in self.posts:
            post.visible &= post.id != post_id
        return Reply(200, {"data": {"deleted": True}})

    def accepts(self, request):
        header = request.headers.get("Authorization", "")
        if header.startswith("Bearer "):
            return header == f"Bearer {self._access}" and time.time() < self._access_until
        self._verify(request)
        return self.takes_old_keys

    def _live(self, media_id):
        media = self.media.get(media_id)
        return media if media and media.expires_at > time.time() else None

    def _describe(self, media):
        left = round(media.expires_at - time.time())
        data = {"id": media.id, "media_key": f"13_{media.id}", "expires_after_secs": left}
        if media.states:
            info = data["processing_info"] = {"state": media.states[0]}
            if info["state"] == "failed":
                info["error"] = {"name": "InvalidMedia", "message": "Unsupported video"}
            elif info["state"] != "succeeded":
                info["check_after_secs"] = self.check_after_seconds
        return Reply(200, {"data": data})

    def _verify(self, request):
        """HMAC-SHA1 as in RFC 5849. Neither a JSON nor a multipart body is signed."""
        header = request.headers.get("Authorization", "")
        require(header.startswith("OAuth "), "not OAuth 1.0a")
        oauth = {name: unquote(value) for name, value in re.findall(r'(\w+)="([^"]*)"', header)}
        signature = oauth.pop("oauth_signature")
        require(oauth["oauth_consumer_key"] == KEYS["api_key"], "wrong API key")
        require(oauth["oauth_token"] == KEYS["access_token"], "wrong access token")
        require(oauth["oauth_nonce"] not in self._nonces, "a request was sent again")
        self._nonces.add(oauth["oauth_nonce"])
        pairs = sorted(
            (_escape(name), _escape(value)) for name, value in (oauth | request.query).items()
        )
        signed = (request.method, self.url + request.path, "&".join(map("=".join, pairs)))
        key = f"{_escape(KEYS['api_secret'])}&{_escape(KEYS['access_token_secret'])}"
        digest = hmac.digest(key.encode(), "&".join(map(_escape, signed)).encode(), "sha1")
        require(signature == base64.b64encode(digest).decode(), "wrong signature")


def _escape(text):
    return quote(text, safe="")


def _form_parts(request):
    require(request.headers.get_content_type() == "multipart/form-data", "not multipart")
    parts = {}
    for part in request.body.split(b"--" + request.headers.get_boundary().encode())[1:-1]:
        head, _, content = part.partition(b"\r\n\r\n")
        parts[re.search(rb' name="(\w+)"', head)[1].decode()] = content.removesuffix(b"\r\n")
    return parts


def _rewritten(post):
    text = html.escape(LINK.sub("https://t.co/link", post.title), quote=False)
    return f"{text} https://t.co/video" if post.media_id else text


def _listing(post):
    # The key's prefix differs from the upload's, as it may on X.
    media = {"attachments": {"media_keys": [f"7_{post.media_id}"]}} if post.media_id else {}
    created_at = datetime.fromtimestamp(post.created_at, UTC).isoformat()
    return {"id": post.id, "text": _rewritten(post), "created_at": created_at} | media
