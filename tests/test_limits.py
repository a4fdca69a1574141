"""Input past a stated limit is refused by a process that has far too little memory to hold it."""

import os
import subprocess
import sys
import zlib

import pytest

from tests.samples import tiny_video
from tests.standins.server import Reply, answer
from tests.standins.web import WebStandIn

GIGABYTE = 1024**3
PREVIEW = ("preview", "rates", "--out", "a.mp4")
RENDER = ("render", "script.txt", "--out", "a.mp4")
PUBLISH = ("publish", "video.mp4", "--to", "out")


@pytest.fixture
def rig(embedded_rig):
    embedded_rig.add_pipeline(writer="template", panel="local")
    return embedded_rig


def refusal(rig, *arguments, status=2):
    capped = ["prlimit", f"--data={GIGABYTE // 2}", sys.executable, "-m", "onetake"]
    done = subprocess.run(
        [*capped, *arguments, "--config", rig.config_file],
        cwd=rig.folder,
        # Each thread's buffers count, and there would be one for each core.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert (done.returncode, done.stderr[:7]) == (status, "error: "), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("name", "arguments", "limit"),
    [
        (".env", ("status",), "1 MB"),
        ("rates.csv", PREVIEW, "200 MB"),
        ("script.txt", RENDER, "0.25 MB"),
        ("meta.json", (*PUBLISH, "--meta", "meta.json"), "1 MB"),
        ("video.mp4", PUBLISH, "16 GB"),
    ],
)
def test_a_huge_file(rig, name, arguments, limit):
    tiny_video(rig.folder / "video.mp4")
    with (rig.folder / name).open("ab") as sparse:
        sparse.truncate(17 * GIGABYTE)
    message = refusal(rig, *arguments)
    assert name in message
    assert f"limit of {limit}" in message


def test_a_download_that_unpacks_to_a_gigabyte(rig):
    packer = zlib.compressobj(wbits=31)
    first, block = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "ab")
    with WebStandIn() as web:
        web.always("page", answer(Reply(200, first + block * 1024, {"Content-Encoding": "gzip"})))
        rig.settings["pipelines"]["rates"]["source"] = {
            "kind": "prices",
            "url": f"{web.url}/pages/rates.csv",
        }
        assert "limit of 200 MB" in refusal(rig, *PREVIEW, status=1)


def test_a_script_too_long_to_speak(rig):
    (rig.folder / "script.txt").write_text("One more sentence. " * 10_000)
    assert "limit of 4,000" in refusal(rig, *RENDER)


def test_a_video_of_thirteen_hours(rig):
    command = "ffmpeg -v error -f lavfi -i color=s=16x16:r=1/60:d=46800 -c:v libx264"
    subprocess.run([*command.split(), rig.folder / "video.mp4"], check=True)
    assert "limit of 12 hours" in refusal(rig, *PUBLISH)
