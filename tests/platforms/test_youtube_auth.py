import json
import stat

import pytest
from google.oauth2.credentials import Credentials

from onetake.model.errors import InputError
from onetake.publishing.platforms.settings import SignInDialog
from onetake.publishing.platforms.youtube.publisher import YouTubePublisher
from onetake.publishing.platforms.youtube.settings import YouTubeSection


@pytest.fixture
def section(youtube, tmp_path):
    return YouTubeSection.model_validate(youtube.section(tmp_path / "tokens"))


@pytest.fixture
def client_secrets(youtube, tmp_path):
    addresses = {"auth_uri": "https://127.0.0.1/consent", "token_uri": f"{youtube.url}/token"}
    path = tmp_path / "client_secret.json"
    path.write_text(json.dumps({"installed": youtube.client | addresses}))
    return path


def consent(youtube, section, client_secrets, paste=lambda address: address):
    shown = []

    def ask(prompt):
        link = next(word for word in shown[0].split() if word.startswith("https://"))
        return paste(youtube.consent(link))

    section.sign_in(
        SignInDialog(store=None, client_secrets=client_secrets, show=shown.append, ask=ask)
    )
    return "".join(shown)


@pytest.mark.parametrize(
    "paste", [str, lambda url: f" '{url[:40]}\n{url[40:]}' ", lambda url: url.split("//")[1]]
)
def test_consent_gives_a_working_token_for_its_owner_alone(youtube, section, client_secrets, paste):
    youtube.revoke()
    section.token_file.chmod(0o644)
    shown = consent(youtube, section, client_secrets, paste)
    assert stat.S_IMODE(section.token_file.stat().st_mode) == 0o600
    assert YouTubePublisher(section).diagnose() == f"channel Test Channel ({youtube.channel_id})"
    assert (
        Credentials.from_authorized_user_file(section.token_file).refresh_token in youtube.secrets
    )
    assert not [secret for secret in youtube.secrets if secret in shown]


@pytest.mark.parametrize(
    ("switches", "paste", "words"),
    [
        ({}, lambda url: url.replace("state=", "state=x"), "another request"),
        ({}, lambda url: url + "x", "refused the code"),
        ({}, lambda url: url.split("?")[0] + "?error=access_denied", "not given"),
        ({}, lambda url: "", "no code"),
        ({"gives_refresh_token": False}, str, "no refresh token"),
        ({"scopes": {"youtube.readonly"}}, str, "youtube.force-ssl, yt-analytics.readonly"),
    ],
)
def test_failed_consent_keeps_the_old_token(
    youtube, section, client_secrets, switches, paste, words
):
    vars(youtube).update(switches)
    before = section.token_file.read_bytes()
    with pytest.raises(InputError, match=words):
        consent(youtube, section, client_secrets, paste)
    assert [path.read_bytes() for path in section.token_file.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    "content", ["nonsense", "[]", '{"web": {}}', '{"installed": {"client_secret": "x"}}']
)
def test_the_wrong_client_file_is_explained(youtube, section, client_secrets, content):
    client_secrets.write_text(content)
    with pytest.raises(InputError, match="Desktop app"):
        consent(youtube, section, client_secrets)


def test_an_unwritable_token_file_is_reported_before_consent(youtube, section, client_secrets):
    section = section.model_copy(update={"token_file": client_secrets / "token.json"})
    with pytest.raises(InputError, match="cannot be written"):
        section.sign_in(
            SignInDialog(
                store=None, client_secrets=client_secrets, show=pytest.fail, ask=pytest.fail
            )
        )
