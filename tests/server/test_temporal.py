"""Whose namespace and server it is, and getting the program."""

import asyncio
import io
import json
import shutil
import socketserver
import ssl
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest
import trustme

from onetake.config.storage import TemporalSection
from onetake.model.errors import InputError, TransientError
from onetake.server.temporal import program
from onetake.server.temporal.embedded import EmbeddedServer
from onetake.server.temporal.ownership import MARKER
from tests.rig import Rig
from tests.samples import tiny_video
from tests.schedules.clock import SCHEDULE, sync
from tests.servers import eventually, free_port
from tests.storage.gateway import gateway


@pytest.fixture
def neighbour(rig, tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("neighbour")) as neighbour:
        neighbour.settings["temporal"] = rig.settings["temporal"]
        yield neighbour


def test_another_channels_namespace_is_refused_until_it_is_taken_over(rig, neighbour, temporal):
    authority, section = trustme.CA(), rig.settings["temporal"]
    authority.cert_pem.write_to_path(ca_file := rig.folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    with gateway(temporal.address, certificate, operators=False) as address:
        section |= {"address": address, "ca_file": str(ca_file)}
        neighbour.command("schedules")
        video = tiny_video(rig.folder / "clip.mp4")
        with pytest.raises(InputError, match=r"another channel.*onetake take-over"):
            rig.command("publish", video, "--to", "out")

        assert "paused" in rig.command("take-over").stdout
        assert "paused" not in rig.command("take-over").stdout
        assert rig.ledger.destinations.condition("out").paused
        rig.command("schedules")
        rig.temporal("workflow", "terminate", "--workflow-id", MARKER)
        with pytest.raises(InputError, match="another channel"):
            neighbour.command("schedules")


def test_a_copy_gets_the_namespace_only_while_the_original_does_not_run(rig, neighbour):
    rig.command("schedules")
    shutil.copytree(rig.folder / "data", neighbour.folder / "data")
    for each in (neighbour, rig):
        each.command("schedules")
        assert not each.alerts()

    rig.serve("core")
    queue = ("task-queue", "describe", "--task-queue", "onetake")
    eventually(lambda: "activity" in rig.temporal(*queue).stdout.partition("Pollers")[2])
    with pytest.raises(TransientError, match="another copy of this channel"):
        neighbour.command("schedules")
    assert "paused" in neighbour.command("take-over").stdout
    with pytest.raises(TransientError, match="another copy of this channel"):
        rig.command("schedules")


def test_a_namespace_with_no_id_goes_to_the_ledger_that_made_its_schedules(rig, neighbour):
    rig.add_pipeline(schedule="0 8 29 2 *")
    sync(rig)
    eventually(lambda: SCHEDULE in rig.temporal("schedule", "list").stdout)
    with pytest.raises(InputError, match="another channel"):
        neighbour.command("schedules")
    rig.command("schedules")
    assert not rig.alerts()


def test_a_new_ledger_takes_over_its_embedded_server_paused(embedded_rig):
    rig = embedded_rig
    (history := rig.folder / "data" / "temporal").mkdir(parents=True)
    history.chmod(0o755)
    assert rig.client  # Keeps the server running.
    assert history.stat().st_mode & 0o777 == 0o700
    rig.command("schedules")
    assert not rig.alerts()

    rig.settings["ledger"] = {"url": f"sqlite:///{rig.folder}/new.db"}
    del rig.channel
    done = rig.command("publish", tiny_video(rig.folder / "clip.mp4"), "--to", "out")
    assert (done.status, rig.delivered()) == (3, [])
    assert [alert.kind for alert in rig.alerts()] == ["restored"]


def test_two_channels_that_start_together_get_a_server_each(tmp_path):
    section = TemporalSection(port=free_port(), ui_port=free_port())
    first, second = (EmbeddedServer(tmp_path / name, section) for name in "ab")

    async def start_both():
        # Neither server listens yet.
        async with first.shared() as one, second.shared() as other:
            return one, other

    one, other = asyncio.run(start_both())
    assert (one.port, one.ui_port) == (section.port, section.ui_port)
    assert len({one.port, one.ui_port, other.port, other.ui_port}) == 4


@contextmanager
def download_site(authority, archive):
    """A proxy that answers for Temporal's download site itself."""
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("temporal.download").configure_cert(tls)
    index = {"archiveUrl": "https://temporal.download/cli.tar.gz", "fileToExtract": "temporal"}

    class Site(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            with tls.wrap_socket(self.connection, server_side=True) as tunnel:
                Site(tunnel, self.client_address, self.server)

        def do_GET(self):
            body = archive if self.path == "/cli.tar.gz" else json.dumps(index).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def test_the_program_is_downloaded_once_if_the_machine_lacks_it(tmp_path, monkeypatch):
    script = f'#!/bin/sh\nexec "{program.installed()}" "$@"\n'.encode()
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        (member := tarfile.TarInfo("temporal")).size = len(script)
        tar.addfile(member, io.BytesIO(script))
    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("PATH", "HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    if program.installed():
        pytest.skip("Temporal is installed beside this Python")

    with download_site(authority, archive.getvalue()) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        found = asyncio.run(program.find())
    assert list(program.cache_folder().iterdir()) == [found] == [program.installed()]
