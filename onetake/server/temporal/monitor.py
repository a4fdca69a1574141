"""Runs the embedded server, and restarts it if it dies, until its last user has gone.

A script that needs only the standard library. Arguments: the users' lock file, the descriptor of
the lock that marks the server as running, and the server's command line.
"""

import ctypes
import fcntl
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

_RESTART_SECONDS = 1
_STOP_SECONDS = 5
_PR_SET_PDEATHSIG = 1


def _die_with_the_monitor() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def monitor(users_lock: Path, running_lock: int, command: list[str]) -> None:
    users = users_lock.open("a")
    unused = threading.Event()

    def wait_until_unused() -> None:
        fcntl.flock(users, fcntl.LOCK_EX)
        unused.set()

    threading.Thread(target=wait_until_unused, daemon=True).start()
    # A service manager signals every process at once. The users need the server while they drain.
    signal.signal(signal.SIGTERM, lambda *_: None)
    while not unused.is_set():
        # The server holds the lock too, so no second one opens its database if this process dies.
        server = subprocess.Popen(
            command, pass_fds=[running_lock], preexec_fn=_die_with_the_monitor
        )
        while not unused.wait(_RESTART_SECONDS) and server.poll() is None:
            pass
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(_STOP_SECONDS)
        server.kill()
        server.wait()
    # Before the users' lock goes, so that the next user finds no monitor and starts one.
    fcntl.flock(running_lock, fcntl.LOCK_UN)


if __name__ == "__main__":
    monitor(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
