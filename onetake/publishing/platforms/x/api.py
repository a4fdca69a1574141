"""The calls to X's v2 API. tweepy signs and sends them; it has no v2 upload of its own."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Self, TypeVar

import requests
import tweepy
from pydantic import Field, ValidationError

from onetake.model.errors import TransientError
from onetake.model.publishing import NeedsPerson, NeedsSignIn, NotYet
from onetake.model.tokens import Tokens
from onetake.model.value import Value
from onetake.publishing.platforms.http import SingleShotSession, json_object
from onetake.publishing.platforms.x.credentials import Credentials
from onetake.publishing.platforms.x.errors import (
    GRANT_WRITING,
    OLD_KEYS_END,
    Unauthorized,
    sort_error,
)
from onetake.publishing.platforms.x.settings import XSection

_TWEEPY_HOST = "https://api.twitter.com"
_TIMELINE_PAGES = 32
"""X reaches 3,200 posts back."""

Id = Annotated[str, Field(pattern=r"^[0-9]+$")]


class Account(Value):
    id: Id
    username: str


class Processing(Value):
    state: str = "succeeded"
    check_after_secs: float = 5
    error: dict[str, Any] = {}


class Media(Value):
    id: Id
    media_key: str | None = None
    expires_after_secs: float = timedelta(hours=24).total_seconds()
    processing_info: Processing = Processing()


class _Attachments(Value):
    media_keys: tuple[str, ...] = ()


class Post(Value):
    id: Id
    text: str = ""
    created_at: datetime | None = None
    attachments: _Attachments = _Attachments()


class _Authored(Value):
    author_id: Id


class _Deletion(Value):
    deleted: bool


class _Paging(Value):
    result_count: int
    next_token: str | None = None


class _Timeline(Value):
    data: tuple[Post, ...] = ()
    meta: _Paging


Reply = TypeVar("Reply", bound=Value)


class _Session(SingleShotSession):
    """tweepy has a fixed host and no timeout, and cannot read every error that X sends."""

    def __init__(self, section: XSection, *, repeatable: bool) -> None:
        super().__init__("X", timeout=section.request_timeout, repeatable=repeatable)
        self._base_url = section.base_url
        self.secrets = set(section.old_keys)

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        reply = super().request(method, self._base_url + url.removeprefix(_TWEEPY_HOST), **options)
        if reply.status_code >= 300:
            raise sort_error(reply, repeatable=self._repeatable, secrets=self.secrets)
        return reply


class XApi:
    """One connection, for one step. `repeatable` says whether a lost reply is harmless.

    It starts with `tokens`, or if there are none with the old keys.
    """

    def __init__(
        self,
        section: XSection,
        credentials: Credentials,
        tokens: Tokens | None,
        *,
        repeatable: bool,
    ) -> None:
        self._credentials = credentials
        self._repeatable = repeatable
        self._old_keys = section.old_keys
        self._session = _Session(section, repeatable=repeatable)
        self._client = tweepy.Client()
        self._client.session = self._session
        self.tokens = tokens

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._session.close()

    def account(self) -> Account:
        """Whose keys these are. Raises NeedsPerson if X says that they cannot post."""
        reply = self._request("GET", "/2/users/me")
        if reply.headers.get("x-access-level") == "read":
            raise NeedsSignIn(f"The access token is read-only. {GRANT_WRITING}")
        return self._read(Account, json_object(reply).get("data"))

    def start_upload(self, size: int) -> Media:
        body = {"media_type": "video/mp4", "total_bytes": size, "media_category": "tweet_video"}
        return self._call(Media, "POST", "/2/media/upload/initialize", json=body)

    def append(self, media_id: str, index: int, chunk: bytes) -> None:
        self._request(
            "POST",
            f"/2/media/upload/{media_id}/append",
            data={"segment_index": index},
            files={"media": ("chunk", chunk, "application/octet-stream")},
        )

    def finish_upload(self, media_id: str) -> Media:
        return self._call(Media, "POST", f"/2/media/upload/{media_id}/finalize")

    def upload_status(self, media_id: str) -> Media:
        query = {"command": "STATUS", "media_id": media_id}
        return self._call(Media, "GET", "/2/media/upload", params=query)

    def post(self, text: str, media_id: str, *, made_with_ai: bool) -> Post:
        body: dict[str, object] = {"text": text, "media": {"media_ids": [media_id]}}
        if made_with_ai:
            body["made_with_ai"] = True
        return self._call(Post, "POST", "/2/tweets", json=body)

    def timeline(self, account_id: str, since: datetime) -> Iterator[Post]:
        """The account's posts, newest first."""
        token = None
        for _ in range(_TIMELINE_PAGES):
            query = {
                "start_time": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
                "max_results": 100,
                "tweet.fields": "created_at,attachments,entities",
                "expansions": "attachments.media_keys",
                "pagination_token": token,
            }
            reply = self._request("GET", f"/2/users/{account_id}/tweets", params=query)
            page = self._read(_Timeline, json_object(reply))
            yield from page.data
            if not (token := page.meta.next_token):
                return

    def author_of(self, post_id: str) -> str | None:
        """None if X says that there is no such post."""
        reply = json_object(
            self._request("GET", f"/2/tweets/{post_id}", params={"tweet.fields": "author_id"})
        )
        if "data" not in reply and "/resource-not-found" in str(reply.get("errors")):
            return None
        return self._read(_Authored, reply.get("data")).author_id

    def delete(self, post_id: str) -> None:
        if not self._call(_Deletion, "DELETE", f"/2/tweets/{post_id}").deleted:
            raise TransientError("X did not delete the post.")

    def _call(self, shape: type[Reply], method: str, path: str, **options: object) -> Reply:
        return self._read(shape, json_object(self._request(method, path, **options)).get("data"))

    def _request(self, method: str, path: str, **options: object) -> requests.Response:
        """A token can die early, or during an upload. It is then refreshed once."""
        try:
            return self._send(method, path, **options)
        except Unauthorized:
            if self.tokens is None:
                raise NeedsPerson(
                    f"X refused the old four keys. Check them and the clock. {OLD_KEYS_END}"
                ) from None
        if not self._repeatable:
            # A claim covers one request, so the next claim sends it.
            with suppress(NotYet):
                self._credentials.current(rejected=self.tokens)
            raise TransientError("X's access token had run out, so nothing was posted.")
        self.tokens = self._credentials.current(rejected=self.tokens)
        return self._send(method, path, **options)

    def _send(self, method: str, path: str, **options: Any) -> requests.Response:
        # The session signs, since tweepy's client would log a bearer token that it was given.
        if self.tokens:
            self._session.secrets.add(self.tokens.access)
            self._session.auth = tweepy.OAuth2BearerHandler(self.tokens.access)
        else:
            self._session.auth = tweepy.OAuth1UserHandler(*self._old_keys).apply_auth()
        # tweepy's client cannot send a file.
        sender = self._session if "files" in options else self._client
        return sender.request(method, path, **options)

    def _read(self, shape: type[Reply], data: object) -> Reply:
        try:
            return shape.model_validate(data)
        except ValidationError:
            raise self._session.in_doubt("X's reply could not be read.") from None
