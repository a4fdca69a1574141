"""Requests that Google's client builds, and that onetake sends itself."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import requests
from googleapiclient import discovery, discovery_cache
from googleapiclient.http import HttpRequest

from onetake.model.errors import TransientError
from onetake.model.publishing import NeedsSignIn, OutcomeUnknown
from onetake.publishing.platforms.http import Json, SingleShotSession
from onetake.publishing.platforms.youtube.errors import NO_CHANNEL, error_for, explanation, json_of
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from onetake.publishing.platforms.youtube.tokens import Tokens

PAGE_SIZE = 50


@functools.cache
def _resources(service: str, version: str, base_url: str | None) -> dict[str, Any]:
    document = json.loads(discovery_cache.get_static_doc(service, version))
    if base_url:
        # The client's own `api_endpoint` option forces https on uploads.
        document["rootUrl"] = base_url + "/"
    # Given no transport, the client would search the machine for credentials.
    client = discovery.build_from_document(document, http=object())
    # Making a resource changes the document, so all are made before threads share them.
    return {name: getattr(client, name)() for name in document["resources"]}


def pages_of(ids: Sequence[str]) -> Iterator[str]:
    for start in range(0, len(ids), PAGE_SIZE):
        yield ",".join(ids[start : start + PAGE_SIZE])


class Api:
    def __init__(self, section: YouTubeSection) -> None:
        self.section = section
        self.tokens = Tokens(section)

    def data(self, resource: str) -> Any:
        return _resources("youtube", "v3", self.section.base_url)[resource]

    def analytics(self, resource: str) -> Any:
        return _resources("youtubeAnalytics", "v2", self.section.base_url)[resource]

    def send(
        self,
        method: str,
        url: str,
        *,
        body: bytes | str | None,
        headers: Mapping[str, str],
        repeatable: bool = True,
    ) -> requests.Response:
        """Send a request with the access token. A 401 raises, and any other reply is returned."""
        cached = self.tokens.cached()
        access = cached or self.tokens.refresh()
        headers = {**headers, "Authorization": f"Bearer {access.token}"}
        timeout = self.section.request_timeout
        with SingleShotSession("Google", timeout=timeout, repeatable=repeatable) as session:
            reply = session.request(method, url, data=body, headers=headers)
        if reply.status_code != 401:
            return reply
        self.tokens.forget()
        if explanation(reply)[0] == "youtubeSignupRequired":
            raise error_for(reply)
        if cached:
            raise TransientError("YouTube's access token ran out. The next try gets a new one.")
        raise NeedsSignIn("YouTube refused a new access token.")

    def execute(
        self, request: HttpRequest, *, tolerate: str | None = None, repeatable: bool = True
    ) -> requests.Response:
        """A successful reply, or an error whose reason is `tolerate`."""
        reply = self.send(
            request.method,
            request.uri,
            body=request.body,
            headers=request.headers,
            repeatable=repeatable,
        )
        if 200 <= reply.status_code < 300 or explanation(reply)[0] == tolerate:
            return reply
        error = error_for(reply)
        raise error if repeatable or 400 <= reply.status_code < 500 else OutcomeUnknown(str(error))

    def call(self, request: HttpRequest, *, tolerate: str | None = None) -> Json:
        return json_of(self.execute(request, tolerate=tolerate))

    def items(
        self,
        method: Callable[..., HttpRequest],
        *,
        pages: int,
        tolerate: str | None = None,
        **parameters: object,
    ) -> Iterator[Json]:
        token = None
        for _ in range(pages):
            request = method(maxResults=PAGE_SIZE, pageToken=token, **parameters)
            page = self.call(request, tolerate=tolerate)
            yield from page.get("items", [])
            if not (token := page.get("nextPageToken")):
                return

    def videos(self, ids: Sequence[str], *, part: str) -> Iterator[Json]:
        """YouTube leaves out the IDs that it does not know."""
        for page in pages_of(ids):
            yield from self.call(self.data("videos").list(id=page, part=part)).get("items", [])

    def channel(self) -> Json:
        request = self.data("channels").list(mine=True, part="snippet,contentDetails")
        channels: list[Json] = self.call(request).get("items", [])
        if not channels:
            raise NeedsSignIn(NO_CHANNEL)
        return channels[0]
