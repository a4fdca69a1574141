from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.errors import InputError, TransientError
from onetake.model.metadata import Metadata
from onetake.model.publishing import (
    NeedsPerson,
    NotYet,
    OutcomeUnknown,
    Refused,
    Sighting,
    TryLater,
)
from onetake.publishing.platforms.bluesky.record import post_record, record_key
from onetake.publishing.platforms.bluesky.settings import BlueskySection
from tests.platforms.attempts import Attempts
from tests.samples import payload_of, tiny_video
from tests.standins.bluesky import HANDLE, BlueskyStandIn, Post, validate
from tests.standins.server import answer, answer_after_effect, drop_reply, drop_request


@pytest.fixture
def sky():
    with BlueskyStandIn() as stand_in:
        yield stand_in


def section_for(sky, **options):
    return BlueskySection.model_validate(sky.section(None) | options)


@pytest.fixture
def post(sky, tmp_path):
    return Attempts(section_for(sky).publisher(None), payload_of(tiny_video(tmp_path / "a.mp4")))


def lose(sky, post, fault):
    sky.inject("put", fault)
    with pytest.raises(OutcomeUnknown):
        post.send()


def test_a_video_is_posted_with_one_login_and_its_likes_are_collected(sky, post):
    sky.processing, sky.wraps_jobs = ["encoding", "encoding"], True
    receipt = post.send()
    (made,) = sky.posts
    assert (made.id, made.content) == (receipt.remote_id, post.payload.video.read_bytes())
    assert made.record["embed"]["aspectRatio"] == {"width": 180, "height": 320}
    assert post.publisher.identify(f" {receipt.url}?ref=1") == receipt
    assert (len(sky.seen("login")), len(sky.seen("upload"))) == (1, 1)

    made.likes = 7
    by_handle = post.publisher.identify(receipt.url.replace(sky.did, HANDLE)).remote_id
    gone = [f"at://{sky.did}/app.bsky.feed.post/{record_key(str(n))}" for n in range(30)]
    results = section_for(sky).collector(None).collect([*gone, made.id, by_handle], date.min)
    assert [each.likes for each in results.values()] == [None] * 30 + [7, 7]


@pytest.mark.parametrize("fault", [drop_reply, answer_after_effect(BlueskyStandIn.SERVER_ERROR)])
def test_a_lost_reply_is_found_with_no_login_and_a_repeat_is_harmless(sky, post, fault):
    lose(sky, post, fault)
    first, post.publisher = post.publisher, section_for(sky).publisher(None)
    assert post.look().remote_id == sky.posts[0].id
    post.publisher = first
    assert post.commit() == post.look()
    assert (len(sky.posts), len(sky.seen("login"))) == (1, 1)


def test_the_account_lists_its_posts_and_checks_one_that_a_person_names(sky, post):
    receipt, publisher = post.send(), post.publisher
    for number, when in enumerate(["2020-01-01T00:00:00Z"] * 120 + ["soon"]):
        key = record_key(str(number)).replace("3", "4", 1)
        sky.posts.append(Post(receipt.remote_id[:-13] + key, {"createdAt": when, "text": ""}, b""))
    (listed,) = publisher.recent_posts(post.since - timedelta(hours=1))
    assert (listed.remote_id, listed.text) == (receipt.remote_id, publisher.wording(post.payload))
    assert publisher.account() == f"bluesky:{sky.did}"
    links = [receipt.url.replace(sky.did, name) for name in (HANDLE, "other.test")]
    links.append(receipt.url[:-13] + "2" * 13)
    checked = [publisher.confirm(publisher.identify(link), None) for link in links]
    assert checked == [receipt, None, None]


def test_a_lost_request_is_written_again(sky, post):
    lose(sky, post, drop_request)
    assert post.look() is Sighting.RESUMABLE
    assert post.commit().remote_id == sky.posts[0].id


def test_a_deleted_post_is_not_written_again_after_an_hour(sky, post):
    lose(sky, post, drop_reply)
    sky.delete(sky.posts[0], keep_blob=True)
    post.ticket["record"]["createdAt"] = (datetime.now(UTC) - timedelta(minutes=61)).isoformat()
    assert post.look() is Sighting.NOT_SEEN
    with pytest.raises(TransientError):
        post.commit()
    assert len(sky.seen("put")) == 1


def test_after_the_ledger_is_lost_only_the_same_post_is_adopted(sky, post, tmp_path):
    receipt = post.send()
    same = Attempts(post.publisher, post.payload)
    lose(sky, same, None)
    assert same.look() == receipt.model_copy(update={"earlier": True})
    other_video = {"video": tiny_video(tmp_path / "b.mp4", seed="b")}
    for change in (other_video, {"metadata": Metadata(title="Other words")}):
        other = Attempts(post.publisher, post.payload.model_copy(update=change))
        lose(sky, other, None)
        with pytest.raises(Refused, match=receipt.url):
            other.look()
    assert len(sky.posts) == 1


def test_a_vanished_blob_is_uploaded_again(sky, post):
    post.prepare()
    sky.blobs.clear()
    for step in (post.commit, post.send):
        with pytest.raises(TransientError, match="no longer has"):
            step()
    post.send()
    assert [made.content for made in sky.posts] == [post.payload.video.read_bytes()]


def test_an_upload_whose_reply_was_lost_is_taken_up(sky, post):
    sky.inject("upload", drop_reply)
    with pytest.raises(TransientError):
        post.prepare()
    post.send()
    assert len(sky.jobs) == len(sky.posts) == 1


@pytest.mark.parametrize(("state", "uploads"), [("failed", 3), ("stalled", 3), ("invalid", 1)])
def test_processing_that_never_succeeds_fails_the_post(sky, post, state, uploads):
    post.publisher = section_for(sky, processing_timeout="0.001s").publisher(None)
    sky.processing = [state]
    with pytest.raises(Refused, match="Export"):
        post.prepare()
    assert len(sky.jobs) == uploads
    sky.processing = []
    assert post.send()


def test_a_job_that_the_service_forgot_is_sent_again(sky, post):
    sky.processing = ["encoding"]
    with pytest.raises(NotYet):
        post.prepare_once()
    sky.jobs.clear()
    assert post.send()


def test_an_expired_session_is_replaced(sky, post):
    post.prepare()
    sky.expire_access_tokens()
    with pytest.raises(TransientError):
        post.commit()
    post.send()
    assert (len(sky.posts), len(sky.seen("login")), len(sky.seen("upload"))) == (1, 2, 1)


def test_no_login_is_tried_while_logins_are_limited(sky, post):
    sky.inject("login", answer(sky.quota_reply(200)))
    for _ in range(2):
        with pytest.raises(TryLater) as caught:
            post.prepare()
        assert 190 < (caught.value.until - datetime.now(UTC)).total_seconds() < 202
    assert len(sky.requests) == 1


@pytest.mark.parametrize(
    ("request_name", "reply", "outcome"),
    [
        ("login", BlueskyStandIn.UNAUTHORIZED, NeedsPerson),
        ("login", BlueskyStandIn.TAKEN_DOWN, NeedsPerson),
        ("upload", BlueskyStandIn.DAILY_LIMIT, TryLater),
        ("upload", BlueskyStandIn.TOO_LARGE, Refused),
        ("status", BlueskyStandIn.SERVER_ERROR, TransientError),
        ("put", BlueskyStandIn.DEACTIVATED, NeedsPerson),
        ("put", BlueskyStandIn.INVALID_RECORD, Refused),
    ],
)
def test_errors(sky, post, request_name, reply, outcome):
    sky.inject(request_name, answer(reply))
    with pytest.raises(outcome):
        post.send()


def test_diagnose_finds_what_would_stop_a_video(sky):
    sky.can_upload = False
    with pytest.raises(TryLater):
        section_for(sky).publisher(None).diagnose()
    sky.email_confirmed = False
    publisher = section_for(sky, handle=f"\u202a@{HANDLE.title()}\u202c").publisher(None)
    with pytest.raises(NeedsPerson, match="email"):
        publisher.diagnose()
    sky.can_upload = True
    assert publisher.diagnose() == f"posts as @{HANDLE}"
    with pytest.raises(InputError, match="Copy link"):
        publisher.identify("https://bsky.app/profile/maker.test")


def test_calls_go_to_the_server_that_holds_the_account(sky):
    with BlueskyStandIn() as entrance:
        entrance.server = sky.url
        with pytest.raises(TransientError, match="ExpiredToken"):
            section_for(entrance).publisher(None).diagnose()
    assert [each.name for each in entrance.requests + sky.requests] == ["login", "grant"]


def record_of(**fields):
    return post_record(Metadata(**fields), {}, (9, 16), hashtags=3)


def test_links_and_hashtags_are_marked_by_their_bytes():
    record = record_of(
        title="€ falls, says @bank #1", description="See www.example.org/é.", tags=("euro area",)
    )
    text = record["text"].encode()
    assert [
        (text[each["index"]["byteStart"] : each["index"]["byteEnd"]].decode(), *feature.values())
        for each in record["facets"]
        for feature in each["features"]
    ] == [
        ("www.example.org/é", "app.bsky.richtext.facet#link", "https://www.example.org/é"),
        ("#EuroArea", "app.bsky.richtext.facet#tag", "EuroArea"),
    ]


PIECES = [
    "👩‍👩‍👧‍👦" * 130,
    "é" * 290,
    " ",
    "\n",
    "#a",
    "#www.a.org",
    "https://a.org/#b",
    "word " * 70,
]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=5).map("".join)


@settings(max_examples=60)
@given(TEXT, TEXT, st.lists(TEXT, max_size=3))
def test_any_text_makes_a_valid_record(title, description, tags):
    validate(record_of(title=title, description=description, tags=tags))
