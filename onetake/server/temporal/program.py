"""Finds the `temporal` program. As a script, prints where it is."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from onetake.model.errors import PermanentError

OLDEST = (1, 7, 0)
_ADVICE = (
    "Install Temporal's CLI, 1.7.0 or newer (https://docs.temporal.io/cli, or `temporalio-cli` on "
    "conda-forge), or set temporal.address to use a server that is already running."
)


def cache_folder() -> Path:
    return user_cache_path("onetake") / "bin"


def installed() -> Path | None:
    """On PATH, beside this Python, or where an earlier download left it."""
    folders = (*os.get_exec_path(), str(Path(sys.executable).parent), str(cache_folder()))
    programs = filter(None, (shutil.which("temporal", path=folder) for folder in folders))
    return next((Path(each).absolute() for each in programs if _version(each) >= OLDEST), None)


async def find() -> Path:
    return installed() or await _download()


def _version(program: str) -> tuple[int, ...]:
    printed = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    match = re.search(r"(\d+)\.(\d+)\.(\d+)", printed)
    return tuple(map(int, match.groups())) if match else ()


async def _download() -> Path:
    from temporalio.testing import WorkflowEnvironment

    folder = cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    # A folder of its own, so that the one file in it is the program, whatever the SDK calls it.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        try:
            # The SDK offers its download only as part of starting a server.
            server = await WorkflowEnvironment.start_local(download_dest_dir=scratch)
        except RuntimeError:
            raise PermanentError(
                f"Temporal is not installed, and its download failed. {_ADVICE}"
            ) from None
        await server.shutdown()
        (name,) = await asyncio.to_thread(os.listdir, scratch)
        return await asyncio.to_thread(Path(scratch, name).replace, folder / "temporal")


if __name__ == "__main__":
    program = asyncio.run(find()) if "--download" in sys.argv else installed()
    sys.exit(print(program) if program else 1)
