import asyncio
import json
import os
import shutil
import socket
import subprocess

import nats
import pytest
from nats.js.errors import NotFoundError

from tests.servers import eventually, free_port


class NatsServer:
    def __init__(self, folder):
        self.program = shutil.which("nats-server", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self.program:
            pytest.skip("nats-server is not installed")
        self.folder = folder
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"

    def start(self, *options):
        options = options or ("-js", "-sd", self.folder)
        self.process = subprocess.Popen(
            [self.program, "-a", "127.0.0.1", "-p", str(self.port), *options],
            stderr=subprocess.DEVNULL,
        )

        def listens():
            with socket.socket() as probe:
                return not probe.connect_ex(("127.0.0.1", self.port))

        eventually(listens)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def ask(self, question):
        async def connected():
            async with await nats.connect(self.url) as client:
                return await question(client.jetstream())

        return asyncio.run(connected())

    def messages(self, stream="ONETAKE", under=""):
        """(subject, payload) in the stream's order."""

        async def read(jetstream):
            try:
                count = (await jetstream.stream_info(stream)).state.messages
            except NotFoundError:
                return []
            return [await jetstream.get_msg(stream, number + 1) for number in range(count)]

        stored = self.ask(read)
        return [(m.subject, json.loads(m.data)) for m in stored if m.subject.startswith(under)]


@pytest.fixture
def bus(tmp_path):
    server = NatsServer(tmp_path / "nats")
    server.start()
    yield server
    server.stop()
