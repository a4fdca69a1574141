import io
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASE = "4e6cacb"
SAVED = HERE / "0.1.0.tar.xz"
"""For a clone without the history: `git archive 4e6cacb onetake | xz -9`."""


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The arguments with which a subprocess imports the release."""
    folder = tmp_path_factory.mktemp("released")
    git = subprocess.run(
        f"git archive {RELEASE} onetake", shell=True, cwd=HERE.parents[1], capture_output=True
    )
    archive = SAVED.read_bytes() if git.returncode else git.stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as source:
        source.extractall(folder, filter="data")
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder)}}
