"""TLS for Temporal, and what a failed connection means."""

from pathlib import Path

from temporalio.service import TLSConfig

from onetake.config.storage import TemporalSection
from onetake.media.files import MEGABYTE, read_text
from onetake.model.errors import InputError, OnetakeError, TransientError

# The SDK gives a failed connection no type, only text with these names in it.
_MISTAKES = {
    "NotValidForName": "its certificate is for another name. Set temporal.server_name.",
    "InvalidUri": "temporal.address or temporal.server_name is not a host's name.",
    "InvalidCertificate(Expired": "its certificate has expired. Renew it.",
    "InvalidCertificate": "its certificate is not trusted. Check temporal.ca_file.",
    "InvalidContentType": "it does not speak TLS. Remove the TLS settings and the API key.",
    "KeyMismatch": "temporal.key_file is not the key of temporal.cert_file.",
    "PrivateKeyParse": "temporal.key_file must hold a private key with no passphrase.",
    "AlertReceived": "it refuses this client. Check temporal.cert_file and temporal.key_file.",
    "Unauthenticated": "it refuses the API key. Check temporal.api_key.",
    "PermissionDenied": "it denies access. Check temporal.api_key and temporal.namespace.",
}


def tls_config(section: TemporalSection) -> TLSConfig | bool:
    return section.encrypted and TLSConfig(
        server_root_ca_cert=_pem(section.ca_file),
        client_cert=_pem(section.cert_file),
        client_private_key=_pem(section.key_file),
        domain=section.server_name,
    )


def explain(section: TemporalSection, address: str, failure: str) -> OnetakeError:
    """Leaves out the failure's own text, which may contain the API key."""
    for sign, mistake in _MISTAKES.items():
        if sign.lower() in failure.lower().replace("_", ""):
            return InputError(f"Temporal at {address} cannot be used: {mistake}")
    if "after connection" not in failure:
        return TransientError(
            f"Temporal at {address} cannot be reached. Start it, or check temporal.address."
        )
    # A server that rejects a client often just hangs up, as one that is starting does.
    doubt = (
        "it may want another client certificate in temporal.cert_file"
        if section.encrypted
        else "it may want temporal.tls = true"
    )
    return TransientError(f"Temporal at {address} hung up. Unless it is starting, {doubt}.")


def _pem(file: Path | None) -> bytes | None:
    if file is None:
        return None
    text = read_text(file, limit=MEGABYTE)
    if "-----BEGIN " not in text:
        raise InputError(f"{file}: not in PEM form, whose text starts with -----BEGIN.")
    return text.encode()
