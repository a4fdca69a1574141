"""A real Temporal server, for tests and benchmarks."""

import os
import socket
import subprocess
import time
import uuid

from onetake.server.temporal import program


def clear_ambient_settings():
    """So that no real key or service of this machine's is ever used."""
    for name in list(os.environ):
        if name.startswith(
            ("ANTHROPIC_", "GOOGLE_", "ONETAKE_", "ELEVENLABS_", "PEXELS_", "PIXABAY_", "AWS_")
        ):
            del os.environ[name]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(probe, seconds=90, what="it"):
    """Polls until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.thread_time()
        if result := probe():
            return result
        assert time.monotonic() < deadline, f"{what} did not happen within {seconds} s"
        # A costly probe runs less often, or it would slow the workers that it waits for.
        time.sleep(min(0.05 + 10 * (time.thread_time() - began), 0.3))


class TemporalServer:
    """Plain: it knows none of onetake's search attributes."""

    def __init__(self, *options):
        self.program = program.installed()
        assert self.program, "Temporal is not installed. Run scripts/bootstrap."
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._options = options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        command = [self.program, "server", "start-dev", "--headless", "--ip", "127.0.0.1"]
        command += ["--port", str(self.port), *self._options]
        for side in ("Read", "Write"):
            command += ["--dynamic-config-value", f"matching.numTaskqueue{side}Partitions=1"]
        # Go's garbage collector then runs a quarter as often.
        env = os.environ | {"GOGC": "400"}
        self.process = subprocess.Popen(
            command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        eventually(lambda: not self.cli("workflow", "count", check=False).returncode)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def new_namespace(self):
        """Task queue names are fixed, so each test needs a namespace of its own."""
        name = f"test-{uuid.uuid4().hex[:8]}"
        self.cli("operator", "namespace", "create", namespace=name)
        return name

    def cli(self, *arguments, namespace="default", check=True):
        command = [self.program, *arguments, "--address", self.address, "--namespace", namespace]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert not (check and done.returncode), done.stderr + done.stdout
        return done
