"""Consent on a machine with no browser."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import parse_qsl

from google_auth_oauthlib.flow import Flow

from onetake.media.files import MEGABYTE, read_text
from onetake.model.errors import InputError
from onetake.publishing.platforms.settings import SignInDialog
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from onetake.publishing.platforms.youtube.tokens import (
    ANALYTICS,
    MANAGE_WITH_CAPTIONS,
    READ,
    TOKEN_URL,
    request_token,
)

SCOPES = (MANAGE_WITH_CAPTIONS, READ, ANALYTICS)
# Nothing listens here, so the browser stops with the code in its address bar.
_REDIRECT_URI = "http://127.0.0.1:8241/"
_AGAIN = "Run `onetake auth` again"


def authorize(section: YouTubeSection, dialog: SignInDialog) -> None:
    """Replace the destination's token file. Any failure leaves the old one as it was."""
    flow = _flow(dialog.client_secrets)
    client = {key: flow.client_config[key] for key in ("client_id", "client_secret")}
    # Without a fresh prompt, Google gives a refresh token only for the first consent.
    url, state = flow.authorization_url(access_type="offline", prompt="consent select_account")
    with _replacing(section.token_file) as file:
        dialog.show(
            f"Open this address in a browser on any machine, and allow every permission:\n\n{url}"
            f"\n\nThe browser then fails to open a page at {_REDIRECT_URI}. That is expected."
        )
        reply = request_token(
            section,
            grant_type="authorization_code",
            code=_code_in(dialog.ask("Paste that page's whole address"), state),
            code_verifier=flow.code_verifier,
            redirect_uri=_REDIRECT_URI,
            **client,
        )
        if reply is None:
            raise InputError(
                f"Google refused the code or the client. {_AGAIN}: a code works once, within "
                "minutes, and the client's file must be current."
            )
        if not reply.get("refresh_token"):
            raise InputError(
                "Google gave no refresh token. Remove the app at "
                f"https://myaccount.google.com/permissions. {_AGAIN}."
            )
        granted = reply.get("scope", "").split()
        if missing := [scope.rpartition("/")[2] for scope in SCOPES if scope not in granted]:
            raise InputError(f"Not allowed: {', '.join(missing)}. {_AGAIN}, and tick every box.")
        token = {
            "type": "authorized_user",
            **client,
            "refresh_token": reply["refresh_token"],
            "token_uri": section.token_url or TOKEN_URL,
            "scopes": granted,
        }
        json.dump(token, file, indent=2)
    dialog.show(f"Saved {section.token_file}.")


def _flow(client_secrets: Path) -> Flow:
    text = read_text(client_secrets, limit=MEGABYTE)
    try:
        client = json.loads(text)["installed"]
        if client["client_secret"]:
            return Flow.from_client_config(
                {"installed": client}, SCOPES, redirect_uri=_REDIRECT_URI
            )
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise InputError(
        f"{client_secrets}: not the file of an OAuth client for a desktop app. In the Google "
        'Cloud console, create a client of type "Desktop app" and download its JSON.'
    )


def _code_in(address: str, state: str) -> str:
    query = dict(parse_qsl("".join(address.split()).strip("'\"").rpartition("?")[2]))
    if "error" in query:
        raise InputError(f"Consent was not given. {_AGAIN}, as one of the app's users.")
    if "code" not in query:
        raise InputError(f"That address has no code. {_AGAIN}, and paste all of the address.")
    if query.get("state") != state:
        raise InputError(f"That address answers another request. {_AGAIN}, and use its new link.")
    return query["code"]


@contextmanager
def _replacing(path: Path) -> Iterator[IO[str]]:
    """Replace a file atomically, with mode 0600. An unwritable folder fails on entry."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "w") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Check `token_file`."
        ) from None
