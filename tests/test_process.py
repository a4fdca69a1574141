from datetime import timedelta
from pathlib import Path

import pytest

from onetake.media.process import FFmpegFailed, Process, run
from onetake.model.errors import DiskFull, PermanentError, TransientError

TONE = ["ffmpeg", "-y", "-f", "lavfi", "-i", "sine", "-f", "wav"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named():
    with pytest.raises(DiskFull):
        run([*TONE, "-t", "30", "/dev/full"], timeout=timedelta(minutes=1))


def test_a_missing_program_is_named():
    with pytest.raises(PermanentError, match="not installed"):
        run(["ffmpeg-that-is-absent"], timeout=timedelta(minutes=1))


def test_a_program_that_never_ends_is_stopped():
    with pytest.raises(TransientError, match="did not finish"):
        run([*TONE, "/dev/null"], timeout=timedelta(seconds=0.1))


def test_a_program_that_dies_while_it_is_fed_gives_its_own_error():
    command = [
        "ffmpeg",
        "-f",
        "rawvideo",
        "-s",
        "2x2",
        "-i",
        "-",
        "-c:v",
        "absent",
        "-f",
        "nut",
        "-",
    ]
    with (
        Process(command, timeout=timedelta(minutes=1)) as process,
        pytest.raises(FFmpegFailed, match="absent"),
    ):
        process.write(memoryview(bytes(1 << 25)))


def test_a_checkpoint_stops_a_write_that_is_never_read():
    def stop():
        raise InterruptedError

    with (
        Process(["sleep", "60"], timeout=timedelta(minutes=1), checkpoint=stop) as process,
        pytest.raises(InterruptedError),
    ):
        process.write(memoryview(bytes(1 << 25)))
