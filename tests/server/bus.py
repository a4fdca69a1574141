"""A real nats-server, for tests and benchmarks."""

import asyncio
import json
import os
import shutil
import socket
import subprocess

import nats
from nats.js.errors import NotFoundError

from tests.servers import eventually, free_port


class NatsServer:
    @staticmethod
    def installed():
        return shutil.which("nats-server", path=f"{os.environ['PATH']}:/usr/sbin")

    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self, *options):
        options = options or ("-js", "-sd", self.folder)
        self.process = subprocess.Popen(
            [self.installed(), "-a", "127.0.0.1", "-p", str(self.port), *options],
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
