"""One HTTP request, sent once.

Google's own transports will not do: httplib2 resends a POST whose reply is lost, and google-auth
sleeps and retries when it refreshes a token.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import requests

from onetake.model.errors import TransientError
from onetake.publishing.platforms.http import SingleShotSession, json_object

Json = dict[str, Any]


def send(
    method: str,
    url: str,
    *,
    body: bytes | str | Mapping[str, str] | None,
    timeout: timedelta,
    headers: Mapping[str, str] | None = None,
) -> requests.Response:
    with SingleShotSession("Google", timeout=timeout, repeatable=True) as session:
        # With no `auth`, a default entry in ~/.netrc would replace the Authorization header.
        return session.request(method, url, data=body, headers=headers, auth=lambda sent: sent)


def json_of(reply: requests.Response) -> Json:
    if content := json_object(reply):
        return content
    raise TransientError("Google sent a reply that could not be read.")
