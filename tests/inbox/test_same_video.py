"""A file is known by its picture and sound, and a likely new export waits for a person."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from onetake.media.fingerprint import fingerprint_of
from onetake.media.probe import probe
from onetake.media.process import carry_on
from tests.samples import remux, tiny_video

DAY = 86_400


def digest(video):
    return fingerprint_of(video, probe(video), carry_on).digest


@pytest.mark.parametrize(
    ("codecs", "chain"),
    [
        ("-c:v libx264 -g 4 -c:a aac", "mkv mp4 ts mov flv mkv ts mp4"),
        ("-c:v libx265 -x265-params log-level=0 -c:a ac3", "ts mp4 mkv"),
        ("-c:v libvpx-vp9 -c:a libopus", "webm mp4"),
    ],
)
def test_remuxes_keep_the_fingerprint(tmp_path, codecs, chain):
    first, *others = (tmp_path / f"{n}.{suffix}" for n, suffix in enumerate(chain.split()))
    sources = "-f lavfi -i testsrc2=s=64x64:r=20:d=0.5 -f lavfi -i sine=d=0.5"
    subprocess.run([*f"ffmpeg -v error {sources} {codecs}".split(), first], check=True)
    video, expected = first, digest(first)
    assert expected
    for target in others:
        assert digest(video := remux(video, target)) == expected, target.name


def test_a_recorder_s_glitch_in_time_stamps_does_not_matter(tmp_path):
    video = tiny_video(tmp_path / "a.mp4")
    content = bytearray(remux(video, flv := tmp_path / "a.flv").read_bytes())
    tag = 13
    for _ in range(30):
        tag += 15 + int.from_bytes(content[tag + 1 : tag + 4])
    content[tag + 4 : tag + 7] = (100).to_bytes(3)
    flv.write_bytes(content)
    assert digest(flv) == digest(video)


def test_other_sound_or_a_cut_is_another_video(tmp_path):
    video = tiny_video(tmp_path / "a.mp4")
    silent = remux(video, tmp_path / "silent.mp4", "-an")
    cut = remux(silent, tmp_path / "cut.mp4", "-frames:v", "20")
    assert len({*map(digest, (video, tiny_video(tmp_path / "b.mp4", seed=1), silent, cut))}) == 4


@pytest.mark.parametrize("order", ["mkv mp4", "mp4 mkv", "together"])
def test_a_recording_and_its_remux_make_one_post(desk, order):
    source = tiny_video(desk.rig.folder / "source.mp4")
    for suffix in ("mkv", "mp4") if order == "together" else order.split():
        remux(source, desk.inbox / f"take.{suffix}")
        if order != "together":
            desk.wait()
            desk.send(desk.runs()[0].id)
    desk.wait()
    (run,) = desk.runs()
    assert desk.send(run.id).state == "published"
    assert len(list((desk.rig.folder / "out").glob("*.m??"))) == 1
    assert not desk.alerts()


def test_a_changed_tag_is_the_same_video_and_may_add_a_destination(desk):
    run_id = desk.drop("a.mp4")
    desk.wait()
    desk.send(run_id)
    tagged = remux(desk.inbox / "a.mp4", desk.rig.folder / "b.mov", "-metadata", "title=Rome")
    run = desk.channel.intake(["out", "other"]).accept(tagged)
    assert (run.id, run.due) == (run_id, ("other",))
    tagged.replace(desk.inbox / "a.mp4")
    desk.wait()
    assert len(desk.runs()) == 1 and not desk.alerts()


def test_two_commands_at_the_same_moment_make_one_run(ledger_rig):
    video = tiny_video(ledger_rig.folder / "take.mp4")
    files = [video, remux(video, video.with_suffix(".flv"))]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(ledger_rig.channel.intake(["out"]).accept, files))
    assert runs[0].id == runs[1].id
    assert [run.state for run in ledger_rig.ledger.runs.latest(2)] == ["publishing"]


def export(desk, seed, title="Rome", **options):
    run_id = desk.drop(f"{seed}.mp4", meta={"title": title}, **options)
    desk.wait()
    return run_id


def test_only_an_export_with_the_title_and_length_of_this_week_s_waits(ledger_rig, desk):
    desk.channel.ledger.runs.cancel(export(desk, "never sent"), "No.")
    desk.send(first := export(desk, "first"))
    others = [export(desk, "longer", seconds=2), export(desk, "athens", title="Athens")]
    assert [desk.run(each).state for each in others] == ["publishing"] * 2
    desk.seconds += 6 * DAY
    again = desk.run(export(desk, "again", title="ROME"))
    assert (again.state, again.posts) == ("awaiting_approval", {})
    (alert,) = desk.alerts()
    assert first in alert.text and f"approve {again.id}" in alert.remedy
    desk.seconds += 2 * DAY
    assert desk.run(export(desk, "next week")).state == "publishing"


def test_a_waiting_export_lapses_is_rejected_and_can_be_asked_about_again(desk):
    desk.send(export(desk, "first"))
    run_id, runs = export(desk, "again"), desk.channel.ledger.runs
    desk.seconds += 7 * DAY
    runs.lapse(run_id)
    assert desk.run(run_id).state == "cancelled"
    assert runs.retry(run_id).state == "awaiting_approval"
    assert runs.reject(run_id, attempt=None, note="").state == "rejected"
    copy = remux(desk.inbox / "again.mp4", desk.rig.folder / "again.mkv")
    assert desk.channel.intake(["other"]).accept(copy).state == "rejected"
    runs.retry(run_id)
    assert set(runs.approve(run_id, attempt=None).due) == {"out", "other"}
    assert desk.send(run_id).state == "published" and not desk.alerts()
