"""`onetake auth` for X: an exchange of the old keys if it works, else consent with PKCE."""

import base64
import hashlib
import secrets
from urllib.parse import quote, urlencode

from onetake.model.errors import InputError, OnetakeError
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.consent import AGAIN, ask_for_code
from onetake.publishing.platforms.settings import SignInDialog
from onetake.publishing.platforms.x.api import XApi
from onetake.publishing.platforms.x.credentials import Credentials
from onetake.publishing.platforms.x.oauth import SCOPES, Issued, request_tokens
from onetake.publishing.platforms.x.settings import XSection

_CONSENT_URL = "https://x.com/i/oauth2/authorize"


def authorize(section: XSection, dialog: SignInDialog, store: TokenStore) -> None:
    if not section.client_id:
        raise InputError(
            "Turn on OAuth 2.0 for the app in X's developer console, and put its client_id and "
            f"client_secret in this destination's settings. Keep the four keys. {AGAIN}."
        )
    tokens = (_exchange(section, dialog) or _consent(section, dialog)).tokens()
    # X has voided the earlier tokens, so these are saved before anything else can fail.
    store.sign_in(tokens)
    try:
        with XApi(section, Credentials(section, store), tokens, repeatable=True) as api:
            account = api.account()
    except OnetakeError as error:
        dialog.show(f"Signed in, but X did not name the account. {error}")
        return
    store.identify(api.tokens or tokens, account.id)
    dialog.show(f"Signed in as @{account.username}.")


def _exchange(section: XSection, dialog: SignInDialog) -> Issued | None:
    if not section.old_keys:
        return None
    *_, token, secret = section.old_keys
    issued = request_tokens(
        section,
        grant_type="urn:ietf:params:oauth:grant-type:token-exchange",
        subject_token=token,
        subject_token_type="urn:x:params:oauth:token-type:oauth1_token",
        oauth_token_secret=secret,
    )
    if issued is None or issued.lacking:
        dialog.show("X did not exchange the old keys for tokens that can post a video.")
        return None
    dialog.show("X exchanged the old keys. They are no longer used, and can be removed.")
    return issued


def _consent(section: XSection, dialog: SignInDialog) -> Issued:
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(64)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    query = {
        "response_type": "code",
        "client_id": section.client_id or "",
        "redirect_uri": section.redirect_uri,
        "scope": " ".join(SCOPES),
        "state": state,
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
    }
    link = f"{_CONSENT_URL}?{urlencode(query, quote_via=quote)}"
    dialog.show("X allows about 30 seconds between your consent and the paste.")
    issued = request_tokens(
        section,
        grant_type="authorization_code",
        code=ask_for_code(dialog, link, state, section.redirect_uri),
        redirect_uri=section.redirect_uri,
        code_verifier=verifier,
    )
    if issued is None:
        raise InputError(f"X refused the code. {AGAIN}, and paste the address within 30 seconds.")
    if issued.lacking:
        raise InputError(
            f"Not allowed: {', '.join(issued.lacking)}. Give the app read and write permission "
            f"in X's developer console. {AGAIN}."
        )
    return issued
