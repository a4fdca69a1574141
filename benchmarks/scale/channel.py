"""A throwaway channel under `onetake up`, with the embedded server and default timing."""

import tempfile
import threading
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import psutil

from onetake.server.dispatch import Dispatcher
from tests.rig import Rig
from tests.servers import clear_ambient_settings, eventually


@contextmanager
def throwaway_rig():
    clear_ambient_settings()
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        rig.settings["timing"] = {}
        rig.settings["console"] = {"port": 0}
        yield rig


def start_up(rig):
    up = rig.spawn("up")
    workers = set(rig.channel.config.workers)
    eventually(lambda: rig.ledger.presence.running(timedelta(minutes=1)) >= workers)
    return psutil.Process(up.pid)


def dispatch(rig):
    """Start what was just queued, as a command does, rather than at the workers' next poll."""
    rig.call(Dispatcher(rig.ledger.journal, rig.ledger.runs, rig.client, None).flush())


class PeakMemory:
    """Of one process, in megabytes, while the block runs."""

    def __init__(self, process):
        self._process, self._done = process, threading.Event()
        self.megabytes = 0

    def __enter__(self):
        threading.Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._done.set()

    def _sample(self):
        with suppress(psutil.Error):
            while not self._done.wait(0.1):
                self.megabytes = max(self.megabytes, self._process.memory_info().rss / 2**20)


def judge(label, value, limit, unit=""):
    print(f"{'ok  ' if value <= limit else 'MISS'} {label}: {value:.2f}{unit} (at most {limit:g})")
    return value <= limit
