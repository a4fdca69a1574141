"""Half a file is never taken for a whole one, in any container."""

import functools
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.errors import InputError
from onetake.publishing.inbox.containers import Ending, ending
from onetake.publishing.inbox.integrity import check_video_file
from tests.samples import tiny_video

STATED = {
    "fast.mp4": "-movflags +faststart -f mp4",
    "plain.mov": "-f mov",
    "fragments.mp4": "-movflags empty_moov -frag_duration 300000 -f mp4",
    "plain.mkv": "-f matroska",
    "plain.avi": "-bsf:v h264_mp4toannexb -f avi",
}
STREAMS = {
    "stream.ts": "-f mpegts",
    "live.mkv": "-live 1 -f matroska",
    "open.mp4": "-movflags empty_moov+skip_trailer -frag_duration 300000 -f mp4",
}


@functools.cache
def sample(name):
    with tempfile.TemporaryDirectory() as folder:
        source, target = tiny_video(Path(folder, "source.mp4")), Path(folder, name)
        options = (STATED | STREAMS)[name].split()
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", source, "-c", "copy", *options, target], check=True
        )
        return target.read_bytes()


@pytest.mark.parametrize("name", STATED | STREAMS)
def test_whole_files_pass_and_preallocated_ones_do_not(tmp_path, name):
    whole, path = sample(name), tmp_path / name
    path.write_bytes(whole)
    check_video_file(path)
    assert ending(path) is (Ending.COMPLETE if name in STATED else Ending.UNKNOWN)
    middle = len(whole) // 2
    for holey in (
        whole[: len(whole) * 3 // 4].ljust(len(whole), b"\0"),
        whole[:middle] + bytes(4096) + whole[middle + 4096 :],
    ):
        path.write_bytes(holey)
        with pytest.raises(InputError):
            check_video_file(path)


@settings(max_examples=300)
@given(name=st.sampled_from([*STATED, *STREAMS]), share=st.floats(0, 1), back=st.integers(1, 20))
def test_no_beginning_of_a_file_passes_for_whole(tmp_path_factory, name, share, back):
    whole, path = sample(name), tmp_path_factory.getbasetemp() / "beginning"
    path.write_bytes(whole[: max(round(len(whole) * share) - back, 0)])
    assert ending(path) is not Ending.COMPLETE


@pytest.mark.parametrize("name", STATED)
def test_a_file_that_lacks_only_its_last_bytes_is_refused(tmp_path, name):
    """FFmpeg alone accepts all of these but fast.mp4."""
    (path := tmp_path / name).write_bytes(sample(name)[:-20])
    with pytest.raises(InputError, match="cut short"):
        check_video_file(path)


@pytest.mark.parametrize(
    ("name", "picture", "sounds"), [("a.mp4", 6, [1]), ("a.mkv", 1, [6]), ("a.mov", 1, [1, 6])]
)
def test_picture_and_sound_may_differ_in_length(tmp_path, name, picture, sounds):
    sources = [f"testsrc=s=64x64:r=5:d={picture}", *(f"sine=r=8000:d={each}" for each in sounds)]
    inputs = [word for source in sources for word in ("-f", "lavfi", "-i", source)]
    maps = [word for number in range(len(sources)) for word in ("-map", str(number))]
    output = ["-c:a", "aac", path := tmp_path / name]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *maps, *output], check=True)
    assert check_video_file(path).seconds == pytest.approx(6, abs=0.3)


def test_a_file_that_ends_before_its_stated_length_is_refused(tmp_path):
    source, path = tiny_video(tmp_path / "a.mp4", seconds=5), tmp_path / "a.flv"
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, "-c", "copy", path], check=True)
    data = path.read_bytes()
    end = 13
    while end < len(data) // 4:  # Cut between two tags, so that FFmpeg sees no error.
        end += int.from_bytes(data[end + 1 : end + 4]) + 15
    path.write_bytes(data[:end])
    with pytest.raises(InputError, match="cut short"):
        check_video_file(path)


def test_zeros_in_the_last_frame_leave_the_end_in_doubt(tmp_path):
    (path := tmp_path / "a.mp4").write_bytes(sample("fast.mp4")[:-20] + bytes(20))
    assert ending(path) is Ending.UNKNOWN


def test_padding_of_zeros_is_not_a_hole(tmp_path):
    padding = (9008).to_bytes(4) + b"free" + bytes(9000)
    (path := tmp_path / "padded.mp4").write_bytes(sample("fast.mp4") + padding)
    assert check_video_file(path).picture.width == 180


def test_a_stream_that_pauses_for_any_time_is_not_published_short(desk):
    whole, path = sample("stream.ts"), desk.inbox / "a.ts"
    for part in (whole[: len(whole) // 188 // 2 * 188], whole):
        path.write_bytes(part)
        desk.wait(86400)
        assert not desk.runs()
        assert "rename it" in desk.alerts()[0].remedy
    path.rename(desk.inbox / "b.ts")
    desk.wait(601)
    assert ([run.video.file.size for run in desk.runs()], desk.alerts()) == ([len(whole)], [])


def test_a_stream_waits_for_the_silence_that_its_owner_set(desk):
    desk.section["stream_settle"] = "10m"
    whole, path = sample("stream.ts"), desk.inbox / "a.ts"
    path.write_bytes(whole[: len(whole) // 188 // 2 * 188])
    desk.wait(540)
    path.write_bytes(whole)
    desk.wait(540)
    assert not desk.runs()
    desk.wait(61)
    assert [run.video.file.size for run in desk.runs()] == [len(whole)]


def test_a_stream_that_goes_on_after_that_is_not_a_second_video(desk):
    desk.section["stream_settle"] = "10m"
    whole, path = sample("open.mp4"), desk.inbox / "a.mp4"
    path.write_bytes(whole[: whole.rindex(b"moof") - 4])
    desk.wait(601)
    path.write_bytes(whole)
    desk.wait(601)
    (run,) = desk.runs()
    assert desk.send(run.id).state == "deferred"
    assert "grew" in desk.alerts()[0].text
    desk.channel.ledger.runs.cancel(run.id, "Half of it.")
    path.rename(desk.inbox / "b.mp4")
    desk.wait(601)
    assert len(desk.runs()) == 2 and not desk.alerts()
