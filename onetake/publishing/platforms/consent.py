"""OAuth consent on a machine with no browser: show a link, and read the address that it ends on."""

from urllib.parse import parse_qsl

from onetake.model.errors import InputError
from onetake.publishing.platforms.settings import SignInDialog

REDIRECT_URI = "http://127.0.0.1:8241/"
"""Nothing listens here, so the browser stops with the code in its address bar."""
AGAIN = "Run `onetake auth` again"


def ask_for_code(dialog: SignInDialog, link: str, state: str, redirect_uri: str) -> str:
    dialog.show(
        f"Open this address in a browser on any machine, and allow every permission:\n\n{link}"
        f"\n\nThe browser then fails to open a page at {redirect_uri}. That is expected."
    )
    address = dialog.ask("Paste that page's whole address")
    query = dict(parse_qsl("".join(address.split()).strip("'\"").rpartition("?")[2]))
    if "error" in query:
        raise InputError(f"Consent was not given. {AGAIN}, as one of the app's users.")
    if "code" not in query:
        raise InputError(f"That address has no code. {AGAIN}, and paste all of the address.")
    if query.get("state") != state:
        raise InputError(f"That address answers another request. {AGAIN}, and use its new link.")
    return query["code"]
