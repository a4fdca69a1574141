import json
from datetime import UTC, date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetake.model.errors import InputError
from onetake.model.metadata import Localization, Metadata
from onetake.publishing.inbox.sidecar import read_metadata
from onetake.publishing.platforms.youtube.settings import YouTubeSection

NOW = datetime(2027, 1, 1, tzinfo=UTC)
ZONE = ZoneInfo("America/New_York")
FULL = {
    "title": "Café rates",
    "description": "Two\nlines",
    "tags": ["euro", "daily news"],
    "categoryId": 25,
    "privacyStatus": "unlisted",
    "license": "creativeCommon",
    "language": "en",
    "embeddable": False,
    "publicStatsViewable": True,
    "madeForKids": False,
    "containsSyntheticMedia": True,
    "recordingDate": "2026-11-23",
    "playlistIds": ["PL1"],
    "playlistTitles": ["Rates, daily"],
    "localizations": {"de": {"title": "Kurse", "description": "Täglich"}},
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("meta") / "meta.json"

    def read(content, encoding="utf-8"):
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return read_metadata(
            path, video=Path("My clip.v2.mp4"), now=NOW, zone=ZONE, limits=YouTubeSection.limits
        )

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_field_is_read_and_others_are_ignored(read, encoding):
    text = json.dumps(FULL | {"notes": {"by": ["me"]}}, ensure_ascii=False)
    assert read(text, encoding) == Metadata(
        title="Café rates",
        description="Two\nlines",
        tags=("euro", "daily news"),
        category_id="25",
        privacy="unlisted",
        license="creativeCommon",
        language="en",
        embeddable=False,
        public_stats_viewable=True,
        made_for_kids=False,
        synthetic_media=True,
        recording_date=date(2026, 11, 23),
        playlist_ids=("PL1",),
        playlist_titles=("Rates, daily",),
        localizations={"de": Localization(title="Kurse", description="Täglich")},
    )


def test_the_file_name_is_the_default_title(read):
    bare = read_metadata(
        None, video=Path("in/My clip.v2.mp4"), now=NOW, zone=ZONE, limits=YouTubeSection.limits
    )
    empty = read({"title": " ", "tags": None, "publishAt": "", "privacyStatus": ""})
    assert bare == empty == Metadata(title="My clip.v2")
    with pytest.raises(InputError, match=r"a<b\.mp4.*Rename"):
        read_metadata(None, video=Path("a<b.mp4"), now=NOW, zone=ZONE, limits=YouTubeSection.limits)


@pytest.mark.parametrize(
    "written",
    [
        "2027-07-01T04:00:00Z",
        "2027-07-01t04:00:00.000z",
        "2027-07-01T06:00:00+02:00",
        "20270701T0600+0200",
        "2027-07-01 00:00",
        "2027-06-30T24:00",
        "2027-07-01",
        "2027-W26-4",
        "2027-182",
    ],
)
def test_any_iso_time_is_read_and_a_naive_one_is_local(read, written):
    assert read({"publishAt": written}).publish_at == datetime(2027, 7, 1, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("status", "at", "privacy", "embargoed"),
    [
        ("private", "2028-01-01", "public", True),
        ("private", "2026-01-01", "private", False),
        ("private", None, "private", False),
        ("public", "2028-01-01", "public", True),
        ("unlisted", "2028-01-01", "unlisted", True),
        (None, "2028-01-01", None, True),
        (None, "2026-01-01", None, False),
    ],
)
def test_privacy_and_embargo(read, status, at, privacy, embargoed):
    metadata = read({"privacyStatus": status, "publishAt": at})
    assert (metadata.privacy, metadata.publish_at is not None) == (privacy, embargoed)


@pytest.mark.parametrize("key", ["privacy_status", "PrivacyStatus", "privacy-status "])
def test_another_spelling_of_a_key_or_value_counts(read, key):
    assert read({key: " PRIVATE"}).privacy == "private"
    assert read({key: "private", "PUBLISH_AT": "2028-01-01"}).embargoed(NOW)


def test_youtube_s_own_shape_gives_the_same(read):
    def part(*keys):
        return {key: FULL[key] for key in keys}

    resource = part("localizations", "playlistIds", "playlistTitles") | {
        "kind": "youtube#video",
        "snippet": part("title", "description", "tags", "categoryId") | {"defaultLanguage": "en"},
        "status": part("privacyStatus", "license", "embeddable", "publicStatsViewable")
        | {"selfDeclaredMadeForKids": False, "containsSyntheticMedia": True},
        "recordingDetails": {"recordingDate": "2026-11-23T00:00:00Z"},
    }
    assert read(resource) == read(FULL)
    assert read({"status": {"privacyStatus": "private", "publishAt": "2028-01-01"}}).embargoed(NOW)


def test_control_characters_in_a_file_s_name_do_not_reach_its_title():
    video, limits = Path("a\x1b[31m\x07b\x9b\u202ec\x7f.mp4"), YouTubeSection.limits
    assert read_metadata(None, video=video, now=NOW, zone=ZONE, limits=limits).title == "a [31m b c"


def test_a_title_is_one_line(read):
    assert read({"title": " Two\nlines\t"}).title == "Two lines"


def test_a_string_may_stand_for_a_list(read):
    metadata = read({"tags": "euro, daily news,", "playlistTitles": "Rates, daily"})
    assert (metadata.tags, metadata.playlist_titles) == (("euro", "daily news"), ("Rates, daily",))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"title": "x" * 101}, "title has 101"),
        ({"description": "I <3 this"}, "description may not"),
        ({"description": "é" * 2501}, "description has 5002 bytes"),
        ({"tags": ["x" * 100] * 5}, "tags take"),
        ({"title": "\ud800"}, "title"),
        ({"localizations": {"de": {"title": "a>b"}}}, "localizations.de.title"),
        ({"title": "\x1b[32mGreen"}, "title contains a control character"),
        ({"categoryId": "Music"}, "categoryId"),
        ({"privacyStatus": "privat"}, "privacyStatus"),
        ({"publishAt": "01/02/2027"}, "publishAt: give an ISO 8601"),
        ({"publishAt": 1900000000}, "publishAt"),
        ({"publishAt": "9999-12-31T23:00"}, "publishAt"),
        ({"playlistIds": ["PL"] * 51}, "playlistIds"),
        ({"privacyStatus": "private", "privacy_status": "public"}, "privacyStatus is given twice"),
        ({"privacy": "Private"}, "privacy would be ignored"),
        ({"private": True}, "private would be ignored"),
        ({"youtube": {"publishAt": "2028-01-01"}}, "youtube.publishAt would be ignored"),
        ({"scheduled_for": "2099-03-14 17:30"}, "scheduled_for would be ignored; use publishAt"),
        ({"status": {"privacyStatus": "private"}, "privacyStatus": "public"}, "given twice"),
        ({"status": {"privacy": "private"}}, "privacy would be ignored"),
        ('{"title": "a",\n}', "line 2"),
        ("[]", "one object"),
        pytest.param("[" * 100_000, "nested deeper", id="very deep"),
        pytest.param('{"a":' * 30 + "1" + "}" * 30, "nested deeper", id="deep"),
        pytest.param(" " * 1_100_000, "limit of 1 MB", id="large"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, content, words):
    with pytest.raises(InputError, match=rf"meta\.json: .*{words}"):
        read(content)


KEYS = st.sampled_from([*FULL, "publishAt", "other"])
TEXT = st.text(st.characters(), max_size=8) | st.sampled_from(["private", "2028-01-01", "\udc00"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS | TEXT, inner, max_size=3),
    max_leaves=4,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_json_gives_storable_metadata_or_a_clear_refusal(read, content):
    try:
        metadata = read(content)
    except InputError as error:
        assert "meta.json: " in str(error)
    else:
        assert not YouTubeSection.limits.violations(
            metadata.title, metadata.description, metadata.tags
        )
        assert Metadata.model_validate_json(metadata.model_dump_json()) == metadata


def test_unknown_keys_that_cannot_mean_an_embargo_are_ignored(read):
    unknown = {"exported_utc": "2026-12-31T23:59", "id": "20990314", "order": "4821-07"}
    assert read({"title": "Rome", **unknown}) == read({"title": "Rome"})
    assert read({"publishAt": "2099-01-01", "expires": "2099-03-14"}).publish_at
