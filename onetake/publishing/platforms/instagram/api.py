"""The calls that onetake makes to Meta's Graph API."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from pydantic import AwareDatetime

from onetake.model.errors import TransientError
from onetake.model.publishing import Refused
from onetake.model.tokens import TokenStore
from onetake.model.value import Value
from onetake.publishing.platforms.errors import stopped
from onetake.publishing.platforms.http import Json, SingleShotSession, json_object
from onetake.publishing.platforms.instagram.errors import NotFound, error_of
from onetake.publishing.platforms.instagram.settings import InstagramSection
from onetake.publishing.platforms.instagram.token import AccessToken
from onetake.publishing.platforms.uploading import FileBody

_UPLOAD_ORIGIN = ("https", "rupload.facebook.com")
_PAGE_SIZE, _MAX_PAGES = 50, 40


class Media(Value):
    id: str
    timestamp: AwareDatetime
    caption: str = ""
    permalink: str | None = None


class InstagramApi:
    def __init__(self, section: InstagramSection, store: TokenStore) -> None:
        self._section = section
        self._token = AccessToken(section, store)

    def get(self, path: str, **query: object) -> Json:
        return self._send("GET", self._url(path), params=query)

    def account(self, method: str, edge: str = "", **options: Any) -> Json:
        try:
            return self._send(method, self._url(self._section.account_id + edge), **options)
        except NotFound as error:
            if method != "GET":
                raise
            remedy = "Check account_id and that the token may use that account"
            raise stopped(str(error), remedy) from None

    def has_room(self) -> bool:
        query = {"fields": "quota_usage,config"}
        return not any(
            each["quota_usage"] >= each["config"]["quota_total"]
            for each in self.account("GET", "/content_publishing_limit", params=query)["data"]
        )

    def upload(self, uri: str, body: FileBody) -> None:
        target, own = urlsplit(uri), urlsplit(self._section.base_url)
        if (target.scheme, target.hostname) not in (_UPLOAD_ORIGIN, (own.scheme, own.hostname)):
            raise Refused(f"Instagram named {target.hostname} for the upload, which is not Meta's.")
        headers = {"offset": "0", "file_size": str(len(body))}
        if not self._send("POST", uri, data=body, headers=headers).get("success"):
            raise TransientError("Instagram did not take the upload.")

    def media_since(self, since: datetime) -> Iterator[Media]:
        """Every post since then, newest first. Raises if the listing cannot be read that far."""
        query: Json = {"fields": "id,caption,timestamp,permalink", "limit": _PAGE_SIZE}
        for _ in range(_MAX_PAGES):
            page = self.account("GET", "/media", params=query)
            listed = [Media.model_validate(each) for each in page["data"]]
            yield from (each for each in listed if each.timestamp >= since)
            paging = page.get("paging", {})
            if "next" not in paging or (listed and all(each.timestamp < since for each in listed)):
                return
            query["after"] = paging["cursors"]["after"]
        raise TransientError("Instagram's list of posts is too long to read.")

    def _url(self, path: str) -> str:
        return f"{self._section.api_url}/{path}"

    def _send(self, method: str, url: str, *, publishing: bool = False, **options: Any) -> Json:
        # A claim has a deadline, so publishing waits for neither the ledger nor a renewal.
        token = self._token.last if publishing else self._token.current()
        timeout = self._section.request_timeout
        with SingleShotSession("Instagram", timeout=timeout, repeatable=not publishing) as http:
            http.headers["Authorization"] = f"OAuth {token}"
            reply = http.request(method, url, **options)
        body = json_object(reply)
        if reply.status_code == 200 and body and "error" not in body:
            return body
        error = body.get("error") or body.get("debug_info")
        details = error if isinstance(error, dict) else {}
        for field in details.keys() & {"message", "error_user_msg"}:
            details[field] = str(details[field]).replace(token, "…")
        raise error_of(reply.status_code, details, publishing=publishing)
