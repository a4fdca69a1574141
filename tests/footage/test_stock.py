"""What both stock sites promise."""

import json
import os

import pytest

from onetake.media.process import carry_on
from onetake.model.errors import InputError
from onetake.studio.footage.interface import Shot
from onetake.studio.footage.pexels import PexelsLibrary
from onetake.studio.footage.pixabay import PixabayLibrary
from onetake.studio.footage.settings import PexelsSection, PixabaySection
from onetake.studio.footage.stock import StockFootage
from tests.samples import tiny_video
from tests.standins import pexels, pixabay
from tests.standins.server import Reply, answer, drop_reply, truncate_reply

SITES = {
    "Pexels": (pexels.Pexels, pexels.KEY, PexelsLibrary, PexelsSection),
    "Pixabay": (pixabay.Pixabay, pixabay.KEY, PixabayLibrary, PixabaySection),
}
both = pytest.mark.parametrize("name", SITES)


@pytest.fixture
def name():
    """For the tests of code that the sites share."""
    return "Pixabay"


@pytest.fixture
def site(name):
    with SITES[name][0]() as service:
        yield service


@pytest.fixture
def content(tmp_path):
    return tiny_video(tmp_path / "clip.mp4").read_bytes()


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def choose(name, site, cache):
    _, right_key, library, section = SITES[name]

    def choose(*keywords, recent=(), key=right_key, checkpoint=carry_on):
        footage = StockFootage(library(section(api_key=key, base_url=site.url), cache))
        shots = [Shot(keywords=tuple(each.split(",")), seconds=2) for each in keywords]
        return footage.choose(shots, recent, checkpoint)

    return choose


def ids(selection):
    return [clip and int(clip.id.partition(":")[2]) for clip in selection.clips]


def age_searches(cache, hours):
    for file in cache.glob("search-*"):
        search = json.loads(file.read_text())
        file.write_text(json.dumps(search | {"made_at": search["made_at"] - hours * 3600}))


@pytest.mark.parametrize(
    ("sizes", "best"),
    [
        ([(720, 1280), (2160, 3840), (1440, 2560), (1920, 1080)], "1440x2560"),
        ([(360, 640), (720, 1280)], "720x1280"),
    ],
)
@both
def test_the_smallest_file_that_covers_the_frame_is_credited(
    name, site, choose, content, sizes, best
):
    site.add("sea & sky", content, sizes=sizes, creator="<sample>\nstudio")
    (clip,) = choose("Sea & Sky").clips
    assert clip.path.read_bytes() == content
    assert clip.id == f"{name.lower()}:100"
    page = {"Pexels": "www.pexels.com/video/sea-sky-100", "Pixabay": "pixabay.com/videos/id-100"}
    assert clip.credit == f"Video by sample studio on {name}: https://{page[name]}/"
    assert clip.screen_credit == f"Video: sample studio / {name}"
    assert [each.path for each in site.files.requests] == [f"/video-files/100/{best}.mp4"]


@both
def test_a_result_that_shows_something_else_is_not_used(site, choose, content):
    site.add("stock market", content, shows="fruit market")
    site.add("rain in the city", content, shows="cities raining night")
    assert ids(choose("stock market", "rain in the city")) == [None, 101]
    assert len(site.files.requests) == 1


def test_pixabay_gives_portrait_clips_first(site, choose, content):
    site.add("sea", content, sizes=[(1920, 1080)])
    site.add("sea", content)
    assert ids(choose("sea", "sea")) == [101, 100]


def test_short_recent_and_repeated_clips_come_last(site, choose, content):
    for duration in (10, 1, 10):
        site.add("sea", content, duration=duration)
    selection = choose("sea", "sea", "sea", recent=["pixabay:100"])
    assert ids(selection) == [102, 101, 100]
    assert len(site.requests) == 1


def test_the_cache_serves_for_a_day_and_is_touched(site, choose, content, cache):
    site.add("sea", content)
    choose("sea")
    age_searches(cache, 23)
    for file in cache.iterdir():
        os.utime(file, (1, 1))
    choose("sea")
    assert len(site.requests) == 1
    assert all(file.stat().st_mtime > 1 for file in cache.iterdir())
    age_searches(cache, 2)
    choose("sea")
    assert (len(site.requests), len(site.files.requests)) == (2, 1)


def test_no_result_tries_the_next_keyword_and_then_the_background(site, choose, content):
    site.add("sea", content)
    selection = choose("zzz,sea", "yyy", "")
    assert ids(selection) == [100, None, None]
    assert "yyy" in selection.warnings[0]


@both
def test_a_429_rests_on_old_results(site, choose, content, cache):
    site.add("sea", content)
    choose("sea")
    age_searches(cache, 48)
    site.inject("search", answer(Reply(429)))
    for _ in range(2):
        selection = choose("sea", "sky")
        assert (ids(selection), len(selection.warnings)) == ([100, None], 1)
    assert len(site.requests) == 2
    os.utime(cache / "rate-limited", (1, 1))
    assert not choose("sea").warnings


@pytest.mark.parametrize(
    "fault", [answer(Reply(503)), answer(Reply(200, "<html>")), drop_reply, truncate_reply]
)
@both
def test_an_outage_costs_one_request_and_is_not_remembered(site, choose, content, fault):
    site.add("sea", content)
    site.inject("search", fault)
    selection = choose("sea", "sky")
    assert (ids(selection), len(selection.warnings), len(site.requests)) == ([None, None], 1, 1)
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
def test_a_bad_download_leaves_nothing_in_the_cache(site, choose, content, cache, fault):
    site.add("sea", content)
    site.add("sea", content)
    site.files.inject("download", fault)
    selection = choose("sea")
    assert ids(selection) == [101]
    assert "100" in selection.warnings[0]
    assert [file.name for file in cache.iterdir() if file.suffix != ".json"] == ["101.mp4"]


def test_a_dead_file_host_is_given_up_on(site, choose, content):
    for _ in range(20):
        site.add("sea", content)
    site.files.always("download", answer(Reply(503)))
    assert ids(choose("sea", "sea")) == [None, None]
    assert len(site.files.requests) == 4


def test_a_cancelled_download_leaves_nothing(site, choose, content, cache):
    def checkpoint():
        if site.files.requests:
            raise InterruptedError

    site.add("sea", content)
    with pytest.raises(InterruptedError):
        choose("sea", checkpoint=checkpoint)
    assert [file.suffix for file in cache.iterdir()] == [".json"]


@pytest.mark.parametrize("key", [None, "wrong-secret", "wrong-secret\nmore"])
@both
def test_a_missing_or_wrong_key_is_an_error(name, choose, key):
    with pytest.raises(InputError, match=f"{name.upper()}_API_KEY") as caught:
        choose("sea", key=key)
    assert "wrong-secret" not in str(caught.value)
