"""A real PostgreSQL server, for tests and benchmarks."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.servers import eventually, free_port

PASSWORD = "fake-ledger-password"


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class PostgresServer:
    @staticmethod
    def installed():
        return _programs() is not None

    def __enter__(self):
        assert self.installed(), "PostgreSQL is not installed."
        self.folder = Path(tempfile.mkdtemp(prefix="onetake-postgres-"))
        self.port = free_port()
        (self.folder / "password").write_text(PASSWORD)
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
            shutil.chown(self.folder / "password", self._user)
        options = ["--username=onetake", "--pwfile=password", "--auth=scram-sha-256"]
        options += ["--encoding=UTF8", "--no-locale", "--no-sync"]
        assert not self._spawn("initdb", *options).wait(), self._log()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F", "-N", "200"]
        self.process = self._spawn("postgres", *options)
        eventually(self._ready, what="PostgreSQL's start")

    def stop(self):
        """As a crash would: connections drop, and the next start recovers from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def new_database(self):
        name = f"test_{uuid.uuid4().hex[:8]}"
        with self._connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url("postgresql+psycopg", name)

    def _url(self, scheme, database):
        return f"{scheme}://onetake:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def _connect(self):
        return psycopg.connect(self._url("postgresql", "postgres"), autocommit=True)

    def _ready(self):
        assert self.process.poll() is None, self._log()
        try:
            self._connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def _spawn(self, program, *options):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [_programs() / program, "-D", "data", *options],
                cwd=self.folder,
                user=self._user,
                stdout=log,
                stderr=log,
            )

    def _log(self):
        return (self.folder / "log").read_text()
