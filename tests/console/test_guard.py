"""Who gets in."""

import asyncio
import socket

import httpx
import pytest
from starlette.responses import Response

from onetake.config.console import ConsoleSection
from onetake.console.guard import GUESSES_A_MINUTE, MAX_BODY_BYTES, Guard
from onetake.model.errors import InputError
from tests.console.support import await_approval, decisions, open_console, running
from tests.rig import SLOT

PASSWORD = "correct hörse"
APPROVE = f"/runs/{SLOT.id}/approve"


def test_a_foreign_host_or_a_proxy_is_refused(connect):
    web = connect(public_url="https://videos.example")
    for host in ("localhost:9000", "127.0.0.1", "[::1]:8240"):
        assert web.get("/", headers={"Host": host}).status_code == 200
    for host in ("evil.example", "localhost.evil.example", "192.0.2.1", "videos.example", "[", ""):
        for path in ("/", "/healthz", "/static/base.css"):
            assert web.get(path, headers={"Host": host}).status_code == 403, host
    for header in ({"X-Forwarded-Proto": "https"}, {"Via": "1.1 proxy"}):
        assert web.get("/", headers=header).status_code == 403
    proxied = web.get("/", headers={"X-Forwarded-For": "192.0.2.1"})
    assert (proxied.status_code, "console.password" in proxied.text) == (403, True)
    with socket.create_connection((web.base_url.host, web.base_url.port)) as bare_nginx:
        bare_nginx.sendall(b"GET / HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 403 " in bare_nginx.recv(100)


def test_a_cross_site_post_is_refused(rig, connect):
    web = connect()
    await_approval(rig)
    for headers in (
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert web.post(APPROVE, headers=headers).status_code == 403, headers
    assert web.get(APPROVE).status_code == 405
    assert decisions(rig) == []
    assert web.post(APPROVE, headers={"Origin": str(web.base_url)}).status_code == 200


def test_every_answer_forbids_framing_and_inline_code(connect):
    web = connect()
    for reply in (web.get("/"), web.get("/absent"), web.get("/", headers={"Host": "evil.example"})):
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_a_password_guards_all_but_the_health_check(rig, connect):
    web = connect(password=PASSWORD, public_url="https://videos.example/onetake")
    media = f"/runs/{SLOT.id}/media/{await_approval(rig).video.file.name}"
    for path in ("/", "/metrics", media):
        assert web.get(path).status_code == 401
        assert web.get(path, auth=("me", "wrong")).status_code == 401
        assert web.get(path, auth=("me", PASSWORD)).status_code == 200
    assert web.get("/", headers={"Authorization": b"Basic \xff"}).status_code == 401
    assert web.post(APPROVE).status_code == 401
    assert web.get("/healthz").status_code == 200

    web.auth = ("", PASSWORD)
    assert web.get("/", headers={"Host": "evil.example"}).status_code == 403
    proxied = {"Host": "videos.example", "Origin": "https://videos.example", "Accept": "text/html"}
    assert web.post(APPROVE, headers=proxied).headers["Location"] == f"../../runs/{SLOT.id}"
    assert decisions(rig) == ["attempt.approved"]


def test_guessing_is_cut_off(connect):
    web = connect(password=PASSWORD)
    for guess in range(GUESSES_A_MINUTE):
        assert web.get("/metrics", auth=("me", str(guess))).status_code == 401
    assert web.get("/metrics", auth=("me", PASSWORD)).status_code == 429


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "videos.example"])
def test_listening_beyond_loopback_needs_a_password(host):
    for missing in (None, ""):
        with pytest.raises(ValueError, match="password"):
            ConsoleSection(host=host, password=missing)
    assert "0.0.0.0" not in ConsoleSection(host=host, password=PASSWORD).run_url("a")


@pytest.mark.parametrize(
    ("listening", "host", "status"),
    [
        ("0.0.0.0", "onetake:8240", 200),
        ("0.0.0.0", "192.0.2.1", 200),
        ("0.0.0.0", "evil.example", 403),
        ("0.0.0.0", "example.", 403),
        ("127.0.0.1", "onetake:8240", 403),
    ],
)
def test_a_neighbour_on_the_network_may_use_a_bare_name(listening, host, status):
    guard = Guard(Response(), ConsoleSection(host=listening, password=PASSWORD))

    async def scrape():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(guard)) as web:
            return await web.get("http://127.0.0.1/", headers={"Host": host}, auth=("", PASSWORD))

    assert asyncio.run(scrape()).status_code == status


def test_a_large_body_is_refused(connect):
    web = connect()
    assert web.post("/pause", data={"destination": "x" * MAX_BODY_BYTES}).status_code == 413
    assert web.post("/pause", content=iter([b"destination=out"])).status_code == 411


def test_health_and_metrics(connect):
    checks = {"ledger": True, "temporal": True}
    web = connect(checks=checks)
    assert (web.get("/healthz").status_code, web.get("/metrics").text) == (200, "runs 1\n")
    checks["temporal"] = False
    assert (web.get("/healthz").status_code, web.get("/healthz").json()) == (503, checks)


def test_a_taken_port_is_explained(rig):
    taken = rig.stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    with pytest.raises(InputError, match=r"already in use.*console\.port"):
        open_console(rig, port=taken.getsockname()[1])


def test_it_stops_with_a_download_stalled(rig):
    rig.settings["console"] = {"port": 0}
    run = rig.run(rig.publish("out", padding=20_000_000))
    console = running(rig.channel)
    url = rig.call(console.__aenter__())
    with httpx.stream("GET", f"{url}/runs/{run.id}/media/{run.video.file.name}") as reply:
        rig.call(console.__aexit__(None, None, None))
        with pytest.raises(httpx.TransportError):
            reply.read()
