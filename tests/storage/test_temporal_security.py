import asyncio

import pytest
import trustme

from onetake.config.load import load_config
from onetake.model.errors import InputError, OnetakeError
from onetake.server.temporal.connection import connect
from tests.storage.gateway import gateway

API_KEY = "fake-temporal-key"


@pytest.fixture(scope="module")
def front(temporal, tmp_path_factory):
    """Settings that pass a gateway which wants a client certificate and a key."""
    folder = tmp_path_factory.mktemp("certificates")
    ours, other = trustme.CA(), trustme.CA()
    for name, authority in (("our", ours), ("other", other)):
        authority.cert_pem.write_to_path(folder / f"{name}-ca.pem")
        client = authority.issue_cert("worker.example")
        client.cert_chain_pems[0].write_to_path(folder / f"{name}.pem")
        client.private_key_pem.write_to_path(folder / f"{name}.key")
    (folder / "notes.txt").write_text("Not a certificate.")
    certificate = ours.issue_cert("temporal.example")
    with gateway(temporal.address, certificate, client_ca=ours, api_key=API_KEY) as address:
        yield folder, address


@pytest.fixture
def count_workflows(front, new_host):
    folder, address = front
    right = {"address": address, "server_name": "temporal.example", "api_key": API_KEY}
    right |= {"ca_file": "our-ca.pem", "cert_file": "our.pem", "key_file": "our.key"}

    async def count(**changes):
        table = {
            key: str(folder / value) if key.endswith("_file") else value
            for key, value in (right | changes).items()
            if value
        }
        async with connect(load_config(new_host(temporal=table).config_file)) as client:
            return (await client.count_workflows()).count

    return lambda **changes: asyncio.run(count(**changes))


def test_the_right_certificates_and_key_get_through(count_workflows):
    assert count_workflows() == 0


NO_CERTIFICATE = {"cert_file": None, "key_file": None}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ca_file": "other-ca.pem"}, "not trusted. Check temporal.ca_file"),
        ({"ca_file": None}, "not trusted. Check temporal.ca_file"),
        ({"ca_file": "notes.txt"}, "notes.txt: not in PEM form"),
        ({"ca_file": "absent.pem"}, "absent.pem: cannot be read"),
        ({"server_name": None}, "another name. Set temporal.server_name"),
        ({"key_file": "other.key"}, "not the key of temporal.cert_file"),
        ({"key_file": "our.pem"}, "must hold a private key"),
        ({"key_file": None}, "both cert_file and key_file"),
        ({"cert_file": "other.pem", "key_file": "other.key"}, "temporal.cert_file"),
        (NO_CERTIFICATE, "temporal.cert_file"),
        (dict.fromkeys(("ca_file", "server_name", "api_key")) | NO_CERTIFICATE, "temporal.tls"),
        ({"api_key": "fake-wrong-key"}, "refuses the API key"),
        ({"api_key": None}, "temporal.api_key"),
        ({"address": None}, "need an address"),
    ],
)
def test_each_mistake_is_named(count_workflows, changes, message):
    with pytest.raises(OnetakeError, match=message) as raised:
        count_workflows(**changes)
    assert "fake-" not in str(raised.value)


def test_a_key_is_never_sent_in_the_clear(count_workflows, temporal):
    only_the_key = {"ca_file": None, "server_name": None, **NO_CERTIFICATE}
    with pytest.raises(InputError, match="does not speak TLS"):
        count_workflows(address=temporal.address, **only_the_key)
