"""Consent on a machine with no browser."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from google_auth_oauthlib.flow import Flow

from onetake.media.files import MEGABYTE, read_text
from onetake.model.errors import InputError
from onetake.publishing.platforms.consent import AGAIN, REDIRECT_URI, ask_for_code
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


def authorize(section: YouTubeSection, dialog: SignInDialog) -> None:
    """Replace the destination's token file. Any failure leaves the old one as it was."""
    flow = _flow(dialog.client_secrets)
    client = {key: flow.client_config[key] for key in ("client_id", "client_secret")}
    # Without a fresh prompt, Google gives a refresh token only for the first consent.
    url, state = flow.authorization_url(access_type="offline", prompt="consent select_account")
    with _replacing(section.token_file) as file:
        reply = request_token(
            section,
            grant_type="authorization_code",
            code=ask_for_code(dialog, url, state, REDIRECT_URI),
            code_verifier=flow.code_verifier,
            redirect_uri=REDIRECT_URI,
            **client,
        )
        if reply is None:
            raise InputError(
                f"Google refused the code or the client. {AGAIN}: a code works once, within "
                "minutes, and the client's file must be current."
            )
        if not reply.get("refresh_token"):
            raise InputError(
                "Google gave no refresh token. Remove the app at "
                f"https://myaccount.google.com/permissions. {AGAIN}."
            )
        granted = reply.get("scope", "").split()
        if missing := [scope.rpartition("/")[2] for scope in SCOPES if scope not in granted]:
            raise InputError(f"Not allowed: {', '.join(missing)}. {AGAIN}, and tick every box.")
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
            return Flow.from_client_config({"installed": client}, SCOPES, redirect_uri=REDIRECT_URI)
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise InputError(
        f"{client_secrets}: not the file of an OAuth client for a desktop app. In the Google "
        'Cloud console, create a client of type "Desktop app" and download its JSON.'
    )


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
