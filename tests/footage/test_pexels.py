import json
import os

import pytest

from onetake.media.process import carry_on
from onetake.model.errors import InputError
from onetake.studio.footage.interface import Shot
from onetake.studio.footage.pexels import PexelsFootage
from onetake.studio.footage.settings import PexelsSection
from tests.samples import tiny_video
from tests.standins.pexels import KEY, Pexels
from tests.standins.server import Reply, answer, drop_reply, truncate_reply


@pytest.fixture
def pexels():
    with Pexels() as service:
        yield service


@pytest.fixture
def content(tmp_path):
    return tiny_video(tmp_path / "clip.mp4").read_bytes()


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def choose(pexels, cache):
    def choose(*keywords, recent=(), key=KEY, checkpoint=carry_on):
        footage = PexelsFootage(PexelsSection(api_key=key, base_url=pexels.url), cache)
        shots = [Shot(keywords=tuple(each.split(",")), seconds=2) for each in keywords]
        return footage.choose(shots, recent, checkpoint)

    return choose


def ids(selection):
    return [clip and clip.id for clip in selection.clips]


def age_searches(cache, hours):
    for file in cache.glob("search-*"):
        search = json.loads(file.read_text())
        file.write_text(json.dumps(search | {"made_at": search["made_at"] - hours * 3600}))


@pytest.mark.parametrize(
    ("sizes", "best"),
    [
        ([(720, 1280), (2160, 3840), (1440, 2560), (3840, 2160)], "1440x2560"),
        ([(360, 640), (720, 1280)], "720x1280"),
    ],
)
def test_the_smallest_file_that_covers_the_frame_is_credited(pexels, choose, content, sizes, best):
    pexels.add("sea & sky", content, sizes=sizes, creator="<sample>\nstudio")
    (clip,) = choose("Sea & Sky").clips
    assert clip.path.read_bytes() == content
    assert clip.credit == "Video by sample studio on Pexels: https://www.pexels.com/video/100/"
    assert clip.screen_credit == "Video: sample studio / Pexels"
    assert [each.path for each in pexels.files.requests] == [f"/video-files/100/{best}.mp4"]


def test_short_recent_and_repeated_clips_come_last(pexels, choose, content):
    for duration in (10, 1, 10):
        pexels.add("sea", content, duration=duration)
    selection = choose("sea", "sea", "sea", recent=["pexels:100"])
    assert ids(selection) == ["pexels:102", "pexels:101", "pexels:100"]
    assert len(pexels.requests) == 1


def test_the_cache_serves_for_a_day_and_is_touched(pexels, choose, content, cache):
    pexels.add("sea", content)
    choose("sea")
    age_searches(cache, 23)
    for file in cache.iterdir():
        os.utime(file, (1, 1))
    choose("sea")
    assert len(pexels.requests) == 1
    assert all(file.stat().st_mtime > 1 for file in cache.iterdir())
    age_searches(cache, 2)
    choose("sea")
    assert (len(pexels.requests), len(pexels.files.requests)) == (2, 1)


def test_no_result_tries_the_next_keyword_and_then_the_background(pexels, choose, content):
    pexels.add("sea", content)
    selection = choose("zzz,sea", "yyy", "")
    assert ids(selection) == ["pexels:100", None, None]
    assert "yyy" in selection.warnings[0]


def test_a_429_rests_for_an_hour_on_old_results(pexels, choose, content, cache):
    pexels.add("sea", content)
    choose("sea")
    age_searches(cache, 48)
    pexels.inject("search", answer(Reply(429)))
    for _ in range(2):
        selection = choose("sea", "sky")
        assert (ids(selection), len(selection.warnings)) == (["pexels:100", None], 1)
    assert len(pexels.requests) == 2
    os.utime(cache / "rate-limited", (1, 1))
    assert not choose("sea").warnings


@pytest.mark.parametrize(
    "fault", [answer(Reply(503)), answer(Reply(200, "<html>")), drop_reply, truncate_reply]
)
def test_an_outage_costs_one_request_and_is_not_remembered(pexels, choose, content, fault):
    pexels.add("sea", content)
    pexels.inject("search", fault)
    selection = choose("sea", "sky")
    assert (ids(selection), len(selection.warnings), len(pexels.requests)) == ([None, None], 1, 1)
    assert not choose("sea").warnings


@pytest.mark.parametrize(
    "fault",
    [
        answer(Reply(404)),
        answer(Reply(200, "<html>")),
        lambda effect: Reply(200, effect().body[:9000], {"Content-Length": 10**6}),
        lambda effect: Reply(200, effect().body[:9000]),
    ],
)
def test_a_bad_download_leaves_nothing_in_the_cache(pexels, choose, content, cache, fault):
    pexels.add("sea", content)
    pexels.add("sea", content)
    pexels.files.inject("download", fault)
    selection = choose("sea")
    assert ids(selection) == ["pexels:101"]
    assert "100" in selection.warnings[0]
    assert [file.name for file in cache.iterdir() if file.suffix != ".json"] == ["101.mp4"]


def test_a_dead_file_host_is_given_up_on(pexels, choose, content):
    for _ in range(20):
        pexels.add("sea", content)
    pexels.files.always("download", answer(Reply(503)))
    assert ids(choose("sea", "sea")) == [None, None]
    assert len(pexels.files.requests) == 4


def test_a_cancelled_download_leaves_nothing(pexels, choose, content, cache):
    def checkpoint():
        if pexels.files.requests:
            raise InterruptedError

    pexels.add("sea", content)
    with pytest.raises(InterruptedError):
        choose("sea", checkpoint=checkpoint)
    assert [file.suffix for file in cache.iterdir()] == [".json"]


@pytest.mark.parametrize("key", [None, "wrong-secret", "wrong-secret\nmore"])
def test_a_missing_or_wrong_key_is_an_error(choose, key):
    with pytest.raises(InputError, match="PEXELS_API_KEY") as caught:
        choose("sea", key=key)
    assert "wrong-secret" not in str(caught.value)
