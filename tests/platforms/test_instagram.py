import subprocess
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.media.probe import probe
from onetake.media.process import carry_on
from onetake.model.errors import InputError, TransientError
from onetake.model.metadata import Metadata
from onetake.model.publishing import (
    NeedsPerson,
    OutcomeUnknown,
    Receipt,
    Refused,
    Sighting,
    TryLater,
)
from onetake.publishing.platforms.instagram.caption import compose
from onetake.publishing.platforms.instagram.settings import InstagramSection
from onetake.publishing.platforms.instagram.upload import VIDEO
from onetake.publishing.platforms.video import conform
from tests.platforms.attempts import Attempts
from tests.platforms.test_x_video import encode
from tests.samples import payload_of, tiny_video
from tests.standins.instagram import InstagramStandIn, validate
from tests.standins.server import answer, answer_after_effect, drop_reply, drop_request

GRAM = InstagramStandIn


@pytest.fixture
def gram():
    with InstagramStandIn() as stand_in:
        yield stand_in


def section_for(gram, **options):
    return InstagramSection.model_validate(gram.section(None) | options)


@pytest.fixture
def post(gram, tmp_path):
    video = tiny_video(tmp_path / "a.mp4", seconds=3)
    metadata = Metadata(title="Euro slips", synthetic_media=True)
    return Attempts(section_for(gram).publisher(None), payload_of(video, metadata=metadata))


def lose(gram, post, fault):
    gram.inject("publish", fault)
    with pytest.raises(OutcomeUnknown):
        post.send()


def test_a_reel_is_posted_and_its_results_are_collected(gram, post):
    gram.processing = ["IN_PROGRESS", "FINISHED"]
    receipt = post.send()
    (made,) = gram.posts
    assert (made.id, made.title, made.is_ai_generated) == (receipt.remote_id, "Euro slips", True)
    by_link = post.publisher.identify(f"{receipt.url}?igsh=abc")
    assert by_link.url == receipt.url
    stranger = post.publisher.identify("instagram.com/p/Other")
    checked = [post.publisher.confirm(each, None) for each in (by_link, receipt, stranger)]
    assert checked == [receipt, receipt, None]
    gram.add_post("Old", created_at=time.time() - 7200)
    (listed,) = post.publisher.recent_posts(post.since - timedelta(hours=1))
    assert (listed.remote_id, listed.text) == (made.id, post.publisher.wording(post.payload))
    assert post.publisher.account() == f"instagram:{gram.account_id}"
    made.figures = {"views": 120}
    ids = [made.id, *gram.containers, by_link.remote_id, "1809"]
    results = section_for(gram).collector(None).collect(ids, date.min)
    assert [(each.views, each.likes) for each in results.values()] == [
        (120, None),
        *[(None, None)] * 3,
    ]


def test_trouble_after_the_publish_does_not_fail_it(gram, post):
    gram.attaches_captions = False
    gram.inject("media", answer(gram.BAD_TOKEN))
    assert post.send() == Receipt(remote_id=gram.posts[0].id)


def test_an_error_that_came_with_a_live_post_is_settled_by_the_container(gram, post):
    gram.status_lag, gram.page_size = 1, 2
    gram.add_post("Euro slips", created_at=time.time() - 86400)
    lose(gram, post, answer_after_effect(gram.SUSPECTED_SPAM))
    for _ in range(3):
        gram.add_post("Something newer")
    assert post.look() is Sighting.NOT_SEEN
    assert post.look().remote_id == gram.posts[0].id
    # Even a person who wrongly says that it is not there gets no second post.
    assert post.prepare() == post.look()


def test_a_published_container_stands_in_for_a_post_that_cannot_be_told_apart(gram, post):
    lose(gram, post, drop_reply)
    unnamed = Receipt(remote_id=next(iter(gram.containers)))
    twin = gram.add_post("Euro slips")
    assert post.look() == unnamed
    twin.visible = gram.posts[0].visible = False
    with pytest.raises(TransientError, match="not list it yet"):
        post.look()
    post.since -= timedelta(minutes=2)
    assert post.look() == unnamed


def test_only_expiry_with_a_whole_listing_and_no_match_allows_another_send(gram, post):
    lose(gram, post, drop_request)
    assert post.look() is Sighting.NOT_SEEN
    gram.expire_containers()
    gram.inject("status", answer(gram.NO_OBJECT))
    assert post.look() is Sighting.NOT_SEEN

    gram.page_size = 1
    match = gram.add_post("")
    gram.add_post("Something newer")
    for match.title in ("", "Euro  slips\n"):
        assert post.look() is Sighting.NOT_SEEN
    match.title = "Something else"
    gram.inject("list", None)
    gram.inject("list", answer(gram.SERVER_ERROR))
    with pytest.raises(TransientError):
        post.look()

    assert post.look() is Sighting.ABSENT
    assert [post.send().remote_id] == [made.id for made in gram.posts]


def test_from_a_publish_only_three_errors_prove_that_nothing_was_posted(gram, post):
    post.prepare()
    sure = [(GRAM.BAD_TOKEN, NeedsPerson), (GRAM.DAILY_CAP, TryLater)]
    sure += [(GRAM.NOT_READY, TransientError)]
    unsure = [GRAM.SERVER_ERROR, GRAM.NO_PERMISSION, GRAM.RATE_LIMIT, GRAM.RESTRICTED]
    unsure += [GRAM.NO_OBJECT, GRAM.CONTAINER_GONE, GRAM.BAD_FORMAT]
    for reply, outcome in sure + [(reply, OutcomeUnknown) for reply in unsure]:
        gram.inject("publish", answer(reply))
        with pytest.raises(outcome):
            post.commit()


def test_errors_before_the_publish(gram, post):
    for reply, outcome in [
        (GRAM.BAD_TOKEN, NeedsPerson),
        (GRAM.NO_PERMISSION, NeedsPerson),
        (GRAM.RESTRICTED, NeedsPerson),
        (GRAM.SUSPECTED_SPAM, NeedsPerson),
        (GRAM.NO_OBJECT, NeedsPerson),
        (GRAM.RATE_LIMIT, TryLater),
        (GRAM.LONG_CAPTION, Refused),
        (GRAM.SERVER_ERROR, TransientError),
    ]:
        gram.inject("quota", answer(reply))
        with pytest.raises(outcome):
            post.prepare()
    gram.daily_cap = 0
    with pytest.raises(TryLater):
        post.prepare()
    assert not gram.containers


def test_a_broken_upload_and_an_old_container_are_replaced(gram, post):
    gram.inject("upload", answer(gram.UPLOAD_FAILED))
    with pytest.raises(TransientError):
        post.prepare()
    post.prepare()
    post.ticket["container"]["created_at"] = (datetime.now(UTC) - timedelta(hours=23.5)).isoformat()
    post.send()
    assert [each.published for each in gram.containers.values()] == [False, False, True]


@pytest.mark.parametrize(("state", "uploads"), [("ERROR 2207026", 1), ("IN_PROGRESS", 3)])
def test_processing_that_never_succeeds_fails_the_post(gram, post, state, uploads):
    post.publisher = section_for(gram, processing_timeout="0.001s").publisher(None)
    gram.processing = [state]
    with pytest.raises(Refused, match="Export"):
        post.prepare()
    assert len(gram.containers) == uploads


def test_the_token_goes_to_no_other_host(gram, post):
    gram.upload_url = gram.url.replace("127.0.0.1", "localhost")
    with pytest.raises(Refused, match="localhost"):
        post.prepare()
    assert not gram.seen("upload")


def test_diagnose_and_identify(gram):
    publisher = section_for(gram).publisher(None)
    assert publisher.diagnose() == "posts as @maker"
    with pytest.raises(NeedsPerson, match="account_id"):
        section_for(gram, account_id=1784149).publisher(None).diagnose()
    with pytest.raises(InputError):
        publisher.identify("https://www.instagram.com/maker/")


def test_a_slow_video_gets_more_frames(tmp_path):
    video = encode(tmp_path / "a.mp4", "-ar 96000", rate=10, seconds=3)
    info = probe(conform(video, tmp_path, VIDEO, carry_on))
    assert (round(info.picture.fps), info.sound.sample_rate) == (30, 48000)


def test_what_an_edit_list_trimmed_does_not_come_back(tmp_path):
    whole, trimmed = encode(tmp_path / "a.mp4", rate=25, seconds=5), tmp_path / "b.mp4"
    subprocess.run(
        [*["ffmpeg", "-v", "error", "-ss", "1.6", "-i"], whole, "-c", "copy", trimmed], check=True
    )
    assert probe(conform(trimmed, tmp_path, VIDEO, carry_on)).seconds == pytest.approx(3.4, abs=0.1)


def test_a_caption_has_no_mention_and_five_hashtags():
    metadata = Metadata(
        title="@bank is #1", description="#a #b #c https://a.org/#d", tags=("euro", "fx", "rates")
    )
    assert compose(metadata, hashtags=5) == "bank is #1\n\n#a #b #c https://a.org/#d\n\n#euro #fx"


PIECES = ["😀" * 1090, "#a ", "##b", "@", "@c", "\n", "word " * 440]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join)


@settings(max_examples=60)
@given(TEXT, TEXT, st.lists(TEXT, max_size=7))
def test_any_text_makes_a_valid_caption(title, description, tags):
    validate(compose(Metadata(title=title, description=description, tags=tags), hashtags=5))
