import itertools
import os
import subprocess

import pytest
from PIL import Image

from onetake.media.process import carry_on
from onetake.model.errors import InputError
from onetake.studio.footage.folder import FolderFootage
from onetake.studio.footage.interface import Shot
from onetake.studio.footage.own import OwnMedia
from tests.samples import tiny_video


def shots(*keywords, seconds=1):
    return [Shot(keywords=tuple(each.split()), seconds=seconds) for each in keywords]


def images(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.effect_noise((64, 64), 50).save(folder / name)
    return [folder / name for name in names]


def choose(folder, wanted, recent=()):
    return FolderFootage(folder).choose(wanted, recent, carry_on)


def ids(selection):
    return [clip.id for clip in selection.clips]


def encode(path, options="", source="testsrc2=s=160x96:d=3"):
    command = f"ffmpeg -v error -f lavfi -i {source} {options}"
    subprocess.run([*command.split(), path], check=True)
    return path


def test_names_match_in_any_case_form_or_subfolder(tmp_path):
    names = ["CityNights_02.JPG", "Café/it's 100%d, ok.png", "savings.webp"]
    images(tmp_path, *names, "other.png", ".hidden/city.png", "._city.png")
    (tmp_path / "city.txt").touch()
    selection = choose(tmp_path, shots("nothing", "cities", "cafe", "save"))
    assert ids(selection) == ["other.png", *names]
    assert all(clip.still for clip in selection.clips)
    assert not selection.warnings


def test_recent_clips_come_last_and_the_oldest_first(tmp_path):
    images(tmp_path, "a.png", "b.png", "c.png")
    selection = choose(tmp_path, shots("", "", ""), recent=["a.png", "b.png"])
    assert ids(selection) == ["c.png", "b.png", "a.png"]


def test_repeats_are_even_and_apart(tmp_path):
    images(tmp_path, "sea.png", "b.png", "c.png")
    chosen = ids(choose(tmp_path, shots(*["sea"] * 6)))
    assert all(chosen.count(name) == 2 for name in chosen)
    assert all(one != two for one, two in itertools.pairwise(chosen))


def test_only_the_chosen_file_is_opened(tmp_path):
    for number in range(3000):
        (tmp_path / f"broken-{number}.mp4").touch()
    tiny_video(tmp_path / "sea.MP4")
    selection = choose(tmp_path, shots("sea"))
    assert (ids(selection), selection.warnings) == (["sea.MP4"], ())
    assert selection.clips[0].info.picture.width == 180


def test_a_name_that_is_not_text_can_be_stored(tmp_path):
    images(tmp_path, os.fsdecode(b"caf\xe9.png"))
    assert ids(choose(tmp_path, shots(""))) == ["caf\ufffd.png"]


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


def scrambled(path):
    content, at = path.read_bytes(), path.stat().st_size // 5
    path.write_bytes(content[:at] + b"\x55" * 2000 + content[at + 2000 :])


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("sea.mp4", lambda path: path.touch()),
        ("sea.mp4", lambda path: path.symlink_to("nowhere")),
        ("sea.mp4", os.mkfifo),
        ("sea.mp4", lambda path: encode(path, source="sine=d=1")),
        ("sea.mp4", lambda path: cut_short(encode(path))),
        ("sea.mp4", lambda path: cut_short(encode(path, "-g 10 -movflags +faststart"))),
        ("sea.mkv", lambda path: cut_short(encode(path, "-g 10"))),
        ("sea.mp4", lambda path: scrambled(encode(path))),
        ("sea.jpg", lambda path: cut_short(*images(path.parent, path.name))),
        ("sea.png", lambda path: path.write_text("<html>")),
    ],
)
def test_a_bad_file_is_left_out_by_name(tmp_path, name, spoil):
    spoil(tmp_path / name)
    images(tmp_path, "good.png")
    selection = choose(tmp_path, shots("sea"))
    assert ids(selection) == ["good.png"]
    (warning,) = selection.warnings
    assert name in warning


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("uneven.mov", "-vf setpts=PTS*(0.2+N/99) -enc_time_base 1:9000 -vsync vfr"),
        ("camera.mts", ""),
        ("old.avi", ""),
        ("web.webm", "-deadline realtime"),
        ("moving.gif", ""),
    ],
)
def test_a_sound_file_of_any_kind_is_kept(tmp_path, name, options):
    encode(tmp_path / name, options)
    (clip,) = choose(tmp_path, shots("")).clips
    assert not clip.still


def test_a_missing_empty_or_unusable_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        choose(tmp_path / "missing", shots(""))
    with pytest.raises(InputError, match="no usable clip"):
        choose(tmp_path, shots(""))
    (tmp_path / "bad.mp4").touch()
    with pytest.raises(InputError, match=r"no usable clip.*bad\.mp4"):
        choose(tmp_path, shots(""))


def test_own_media_goes_in_order_whatever_is_recent(tmp_path):
    paths = images(tmp_path, "z.png", "bad.png", "a.png")
    cut_short(paths[1])
    selection = OwnMedia(paths).choose(shots("a", "z", ""), [str(paths[0])], carry_on)
    assert [clip.path.name for clip in selection.clips] == ["z.png", "a.png", "z.png"]
    assert "bad.png" in selection.warnings[0]


def test_own_media_that_is_not_shown_is_reported(tmp_path):
    paths = images(tmp_path, "a.png", "b.png")
    assert "b.png" in OwnMedia(paths).choose(shots(""), [], carry_on).warnings[0]
    with pytest.raises(InputError, match=r"gone\.png"):
        OwnMedia([*paths, tmp_path / "gone.png"]).choose(shots(""), [], carry_on)
