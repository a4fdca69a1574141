import platform
import subprocess
import sys

import pytest

SERVICE = """
import asyncio, ctypes, threading
from onetake.server.process import run_until_stopped

async def service():
    together = threading.Barrier(12)
    await asyncio.gather(*(asyncio.to_thread(together.wait) for _ in range(12)))
    ctypes.CDLL(None).malloc_stats()

run_until_stopped(service)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="The heaps are glibc's.")
def test_a_services_threads_share_two_heaps():
    done = subprocess.run([sys.executable, "-c", SERVICE], capture_output=True, check=True)
    assert done.stderr.count(b"Arena ") == 2
