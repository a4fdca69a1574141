import json
import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.errors import InputError, OnetakeError, TransientError
from onetake.model.metadata import Localization, Metadata
from onetake.model.publishing import (
    NeedsPerson,
    NeedsSignIn,
    NotYet,
    OutcomeUnknown,
    Receipt,
    Refused,
    Sighting,
    TryLater,
)
from onetake.publishing.platforms.youtube.errors import quota_reset
from onetake.publishing.platforms.youtube.publisher import YouTubePublisher
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from tests.samples import payload_of, tiny_video
from tests.standins import youtube as replies
from tests.standins.server import (
    Reply,
    Stall,
    answer,
    answer_after_effect,
    drop_reply,
    drop_request,
    truncate_reply,
)
from tests.standins.youtube import CHUNK, YouTubeStandIn


class Superseded(Exception):
    pass


class Post:
    """One post and its ticket, as the ledger would keep it."""

    def __init__(self, youtube, folder, *, size=2 * CHUNK + 9, options=None, **metadata):
        self.section = YouTubeSection.model_validate(youtube.section(folder) | (options or {}))
        self.publisher = YouTubePublisher(self.section)
        video = tiny_video(folder / "video.mp4")
        tiny_video(video, padding=max(0, size - video.stat().st_size))
        (folder / "cover.jpg").write_bytes(b"\xff\xd8\xff\xe0 cover")
        (folder / "words.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nDéjà vu\n", "utf-8")
        self.payload = payload_of(
            video,
            metadata=Metadata(**{"title": "A small test"} | metadata),
            thumbnail=folder / "cover.jpg",
            captions=folder / "words.srt",
        )
        self.ticket = None

    def prepare(self):
        seen = self.ticket

        def keep(ticket):
            nonlocal seen
            if self.ticket != seen:
                raise Superseded
            self.ticket = seen = json.loads(json.dumps(ticket))

        prepared = self.publisher.prepare(self.payload, seen, keep)
        assert isinstance(prepared, Receipt) or prepared == seen
        return prepared

    def commit(self):
        return self.publisher.commit(self.payload, self.ticket)

    def look_up(self):
        return self.publisher.look_up(self.payload, self.ticket, datetime.now(UTC))

    def upload(self):
        prepared = self.prepare()
        return prepared if isinstance(prepared, Receipt) else self.commit()

    def release(self, receipt):
        return self.publisher.release(self.payload, receipt, lambda kept: None)

    def publish(self):
        return self.release(self.upload())

    def follow_up(self, receipt):
        for name in self.publisher.follow_ups(self.payload):
            if not self.publisher.is_followed_up(name, self.payload, receipt):
                self.publisher.follow_up(name, self.payload, receipt)

    def publish_despite_faults(self):
        claimed, receipt = False, None
        for _ in range(40):
            try:
                if not receipt and not claimed:
                    prepared = self.prepare()
                    receipt = prepared if isinstance(prepared, Receipt) else None
                elif not receipt and isinstance(found := self.look_up(), Receipt):
                    receipt = found
                elif not receipt and found is Sighting.NOT_SEEN:
                    continue
                if not receipt:
                    claimed = False
                    receipt = self.commit()
                self.follow_up(self.release(receipt))
                return receipt
            except OutcomeUnknown:
                claimed = True
            except (TransientError, NotYet, TryLater):
                pass
        raise AssertionError("never published")


@pytest.fixture
def post(youtube, tmp_path):
    return Post(youtube, tmp_path)


def assert_one_whole_post(youtube, post):
    [video] = youtube.posts
    assert video.content == post.payload.video.read_bytes()
    assert video.visible
    assert video.thumbnail == post.payload.thumbnail.read_bytes()
    assert [track for _, track in video.captions] == [post.payload.captions.read_bytes()]
    assert youtube.playlists[youtube.playlist_id]["videos"] == [video.id]


# Uploading


@pytest.mark.parametrize("size", [0, CHUNK, CHUNK + 1, 2 * CHUNK])
def test_only_commit_makes_a_video_and_only_release_shows_it(youtube, tmp_path, size):
    post = Post(youtube, tmp_path, size=size)
    assert post.prepare() == post.prepare()
    assert not youtube.posts
    receipt = post.commit()
    assert post.commit() == post.prepare() == receipt
    assert not youtube.posts[0].visible
    post.follow_up(post.release(receipt))
    assert_one_whole_post(youtube, post)
    assert receipt.url == f"https://www.youtube.com/watch?v={youtube.posts[0].id}"
    assert [len(youtube.seen(name)) for name in ("token", "start", "last_chunk")] == [1, 1, 1]


@pytest.mark.parametrize("name", YouTubeStandIn.changing_requests)
@pytest.mark.parametrize(
    "fault", [drop_reply, drop_request, truncate_reply, answer_after_effect(replies.BACKEND_ERROR)]
)
def test_a_fault_at_any_changing_request_leaves_one_post(youtube, post, name, fault):
    youtube.placeholders = True
    youtube.inject(name, fault)
    post.publish_despite_faults()
    assert youtube.seen(name)
    assert_one_whole_post(youtube, post)


FAULTS = [drop_reply, drop_request, answer(replies.RATE_LIMIT), answer(replies.BACKEND_ERROR)]
REQUESTS = ("token", *YouTubeStandIn.changing_requests, *YouTubeStandIn.lookup_requests)


@settings(max_examples=25)
@given(
    faults=st.lists(st.tuples(st.sampled_from(REQUESTS), st.sampled_from(FAULTS)), max_size=10),
    switches=st.fixed_dictionaries(
        {
            "placeholders": st.booleans(),
            "repeats_entries": st.booleans(),
            "completion_status": st.sampled_from([200, 201]),
            "expire_on_completion": st.sampled_from([None, 404, 410]),
            "partial_chunks": st.integers(0, 4),
            "listing_delay": st.integers(0, 2),
            "processing_polls": st.integers(0, 2),
        }
    ),
)
def test_any_mix_of_faults_leaves_one_post(tmp_path_factory, faults, switches):
    with YouTubeStandIn() as youtube:
        vars(youtube).update(switches)
        for name, fault in faults:
            youtube.inject(name, fault)
        post = Post(youtube, tmp_path_factory.mktemp("post"))
        # Time passes, so that the placeholder of a replaced session stops delaying the post.
        youtube.choose_fault = lambda request: youtube.age(minutes=10)
        post.publish_despite_faults()
        assert_one_whole_post(youtube, post)


def test_another_worker_continues_from_the_stored_bytes(youtube, post):
    youtube.inject("chunk", drop_reply)
    with pytest.raises(TransientError):
        post.prepare()
    post.publisher = YouTubePublisher(post.section)
    post.publish()
    sent = youtube.seen("chunk") + youtube.seen("last_chunk")
    assert b"".join(request.body for request in sent) == post.payload.video.read_bytes()


@pytest.mark.parametrize("misplaced", [308, 400])
@pytest.mark.parametrize("name", ["start", "chunk", "last_chunk"])
def test_an_old_attempt_that_overlaps_its_retry_adds_nothing(youtube, post, name, misplaced):
    youtube.placeholders, youtube.misplaced_chunk_status = True, misplaced
    stall = youtube.inject(name, Stall(after_effect=False))
    with ThreadPoolExecutor() as pool:
        old = pool.submit(post.upload)
        assert stall.reached.wait(30)
        post.prepare()
        stall.released.set()
        assert isinstance(old.exception(), Superseded | TransientError | None)
    post.follow_up(post.publish())
    assert_one_whole_post(youtube, post)
    assert sum(bool(video.content) for video in youtube.videos) == 1


def test_a_passing_refusal_does_not_replace_a_session_that_may_yet_complete(youtube, post):
    post.prepare()
    stall = youtube.inject("last_chunk", Stall(after_effect=False))
    with ThreadPoolExecutor() as pool:
        old = pool.submit(post.commit)
        assert stall.reached.wait(30)
        youtube.inject("status", answer(replies.RATE_LIMIT))
        try:
            with pytest.raises(NotYet):
                post.prepare()
        finally:
            stall.released.set()
    assert post.prepare() == old.result()


def test_a_session_that_repeats_its_final_refusal_is_replaced(youtube, post):
    youtube.final_error = replies.CHANNEL_UPLOAD_LIMIT
    with pytest.raises(TryLater):
        post.upload()
    post.publish_despite_faults()
    assert_one_whole_post(youtube, post)


@pytest.mark.parametrize("status", [404, 410])
@pytest.mark.parametrize(
    ("name", "error"), [("status", TransientError), ("last_chunk", OutcomeUnknown)]
)
def test_a_session_that_dies_is_in_doubt_only_after_its_last_chunk(
    youtube, post, status, name, error
):
    post.prepare()
    youtube.inject(name, lambda effect: youtube.expire_sessions(status) or effect())
    with pytest.raises(error):
        post.commit()
    assert post.look_up() is Sighting.NOT_SEEN
    post.publish()
    assert len(youtube.posts) == 1


@pytest.mark.parametrize(
    "reply", [replies.error(400, "somethingNew"), Reply(308), Reply(200, {}), Reply(502, "<html>")]
)
def test_an_unlisted_answer_to_the_last_chunk_is_unknown(youtube, post, reply):
    youtube.inject("last_chunk", answer(reply))
    with pytest.raises(OutcomeUnknown):
        post.upload()
    assert post.look_up() is Sighting.RESUMABLE


def test_a_hung_or_redirected_request_is_not_sent_again(youtube, post):
    post.prepare()
    moved = Reply(307, headers={"Location": post.ticket["url"]})
    youtube.inject("last_chunk", answer(moved))
    stall = youtube.inject("last_chunk", Stall(after_effect=True))
    with pytest.raises(OutcomeUnknown, match="307"):
        post.commit()
    hasty = post.section.model_copy(update={"request_timeout": timedelta(seconds=0.3)})
    with pytest.raises(OutcomeUnknown, match="Timeout"):
        YouTubePublisher(hasty).commit(post.payload, post.ticket)
    stall.released.set()
    assert len(youtube.seen("last_chunk")) <= 2


def test_a_pause_that_youtube_asks_for_is_left_to_the_caller(youtube, post):
    youtube.inject("chunk", answer(Reply(308, headers={"Retry-After": "7"})))
    with pytest.raises(NotYet) as raised:
        post.prepare()
    assert raised.value.wait == timedelta(seconds=7)


def test_a_shrunken_file_never_completes_an_upload(youtube, post):
    post.prepare()
    post.payload.video.write_bytes(post.payload.video.read_bytes()[:-1])
    with pytest.raises(OutcomeUnknown, match="changed"):
        post.commit()
    assert not youtube.seen("last_chunk")


def test_other_bytes_never_continue_a_session(youtube, post, tmp_path):
    post.prepare()
    other = tiny_video(tmp_path / "other.mp4", seed=2, padding=2 * CHUNK)
    post.payload = payload_of(other, marker=post.payload.marker)
    post.upload()
    assert [video.content for video in youtube.posts] == [other.read_bytes()]


# Finding an earlier upload


@pytest.mark.parametrize("tags", [(), ("a" * 99,) * 5], ids=["tag", "file name"])
def test_an_upload_is_listed_with_its_marker_and_once_it_is_shown_its_hash(youtube, tmp_path, tags):
    post = Post(youtube, tmp_path, tags=tags)
    receipt = post.upload()
    if tags:
        assert youtube.seen("start")[0].json()["snippet"]["tags"] == list(tags)
    else:
        youtube.posts[0].file_name = "unknown"
    for _ in range(120):
        youtube.add_video(title="A small test")
    for digest in (None, post.payload.sha256[:12]):
        [seen] = post.publisher.recent_posts(datetime.now(UTC))
        assert (seen.remote_id, seen.marker) == (receipt.remote_id, post.payload.marker)
        assert seen.digest == digest
        post.release(receipt)


def test_another_tickets_upload_is_never_taken_for_ours(youtube, post):
    theirs = post.upload()
    post.ticket = None
    post.prepare()
    youtube.expire_sessions()
    assert post.look_up() is Sighting.NOT_SEEN
    assert post.publish().remote_id != theirs.remote_id
    assert not youtube.posts[0].visible


def test_an_upload_of_the_first_release_is_still_found_and_shown(youtube, post):
    youtube.expire_on_completion = 404
    file = {"sha256": post.payload.sha256, "size": post.payload.video.stat().st_size}
    post.ticket = {"label": f"{post.payload.marker}-0a1b2c", **file}
    post.upload()
    youtube.posts[0].status.update(embeddable=True, publicStatsViewable=True)
    post.release(post.look_up())
    assert youtube.posts[0].visible


def test_a_restored_tickets_upload_that_is_still_processing_is_awaited(youtube, post):
    youtube.processing_polls, youtube.expire_on_completion = 2, 404
    receipt = post.upload()
    for _ in range(2):
        with pytest.raises(NotYet, match=receipt.remote_id):
            post.prepare()
    assert post.prepare() == receipt


def test_our_own_placeholder_is_neither_adopted_nor_awaited_for_good(youtube, post):
    youtube.placeholders = True
    post.prepare()
    youtube.expire_sessions()
    assert post.look_up() is Sighting.NOT_SEEN
    with pytest.raises(NotYet):
        post.prepare()
    youtube.age(hours=2)
    assert post.publish().remote_id == youtube.videos[1].id


@pytest.mark.parametrize("state", ["failed", "processed"])
def test_what_youtube_made_of_an_abandoned_upload_is_not_adopted(youtube, post, state):
    post.prepare()
    youtube.expire_sessions()
    youtube.videos[0].outcome = {"uploadStatus": state}
    assert post.publish().remote_id == youtube.videos[1].id


# Releasing


def test_metadata_reaches_youtube_and_survives_the_release(youtube, tmp_path):
    post = Post(
        youtube,
        tmp_path,
        options={"made_for_kids": True, "synthetic_media": True, "notify_subscribers": False},
        title="Déjà vu 📈",
        description="Two\nlines",
        tags=("daily news",),
        category_id="25",
        language="fr",
        license="creativeCommon",
        made_for_kids=False,
        public_stats_viewable=False,
        recording_date=date(2026, 11, 23),
        localizations={"de": Localization(title="Schon gesehen")},
    )
    post.publish()
    assert youtube.posts[0].resource == {
        "snippet": {
            "title": "Déjà vu 📈",
            "description": "Two\nlines",
            "tags": ["daily news", post.ticket["label"]],
            "categoryId": "25",
            "defaultLanguage": "fr",
            "defaultAudioLanguage": "fr",
        },
        "status": {
            "privacyStatus": "public",
            "license": "creativeCommon",
            "embeddable": True,
            "publicStatsViewable": False,
            "selfDeclaredMadeForKids": False,
            "containsSyntheticMedia": True,
        },
        "recordingDetails": {"recordingDate": "2026-11-23T00:00:00Z"},
        "localizations": {"de": {"title": "Schon gesehen", "description": ""}},
    }
    assert youtube.seen("start")[0].query["notifySubscribers"] == "false"


@pytest.mark.parametrize(
    ("metadata", "field"),
    [
        ({"title": "x" * 101}, "title"),
        ({"description": "I <3 this"}, "description"),
        ({"localizations": {"de": Localization(title="Hallo")}}, "language"),
    ],
)
def test_check_names_the_field_offline(youtube, tmp_path, metadata, field):
    post = Post(youtube, tmp_path, **metadata)
    with pytest.raises(Refused, match=field):
        post.publisher.check(post.payload)
    assert not youtube.requests


@pytest.mark.parametrize(
    ("destination", "own", "final"),
    [
        ("public", "private", "private"),
        ("unlisted", "public", "unlisted"),
        ("private", "unlisted", "private"),
        ("unlisted", None, "unlisted"),
    ],
)
def test_the_more_restrictive_privacy_wins(youtube, tmp_path, destination, own, final):
    receipt = Post(youtube, tmp_path, options={"privacy": destination}, privacy=own).publish()
    assert youtube.posts[0].status["privacyStatus"] == final
    assert not receipt.public


def test_youtube_holds_an_embargo(youtube, tmp_path):
    at = datetime.now(UTC) + timedelta(days=1)
    post = Post(youtube, tmp_path, privacy="public", publish_at=at)
    assert post.release(post.publish()).public
    [video] = youtube.posts
    assert not video.visible
    assert at <= datetime.fromisoformat(video.status["publishAt"]) < at + timedelta(seconds=1)
    assert len(youtube.seen("update")) == 1


def test_an_embargo_that_has_passed_is_not_sent(youtube, tmp_path):
    Post(youtube, tmp_path, publish_at=datetime.now(UTC)).publish()
    assert youtube.posts[0].visible
    assert "publishAt" not in youtube.posts[0].status


def test_an_embargo_never_makes_a_restricted_video_public(youtube, tmp_path):
    at = datetime.now(UTC) + timedelta(days=1)
    assert (
        not Post(youtube, tmp_path, options={"privacy": "private"}, publish_at=at).publish().public
    )
    with pytest.raises(NotYet, match="embargo"):
        Post(youtube, tmp_path, privacy="unlisted", publish_at=at).publish()
    assert not youtube.seen("update")


def test_release_waits_for_listing_and_processing_ever_more_calmly(youtube, post):
    youtube.processing_polls = 1
    receipt = post.upload()
    youtube.inject("videos", answer(Reply(200, {"items": []})))
    with pytest.raises(NotYet, match="does not list"):
        post.release(receipt)
    youtube.age(hours=3)
    with pytest.raises(NotYet, match="processing") as raised:
        post.release(receipt)
    assert raised.value.wait == timedelta(minutes=10)
    assert post.release(receipt).public


@pytest.mark.parametrize(
    ("switches", "reason"),
    [
        ({"keeps_private": True}, "keeps video .* private"),
        ({"outcome": {"uploadStatus": "rejected", "rejectionReason": "copyright"}}, "copyright"),
        ({"outcome": {"uploadStatus": "failed", "failureReason": "codec"}}, "codec"),
    ],
)
def test_a_video_that_youtube_withholds_is_not_published(youtube, post, switches, reason):
    vars(youtube).update(switches)
    with pytest.raises(Refused, match=reason):
        post.publish()


@pytest.mark.parametrize("embeddable", [True, False])
@pytest.mark.parametrize("stats", [True, False])
def test_a_hidden_video_is_told_from_one_never_released(youtube, tmp_path, embeddable, stats):
    post = Post(youtube, tmp_path, embeddable=embeddable, public_stats_viewable=stats)
    receipt = post.upload()
    for fault in (drop_request, drop_reply):
        youtube.inject("update", fault)
        with pytest.raises(TransientError):
            post.release(receipt)
    [video] = youtube.posts
    assert video.visible
    assert (video.status["embeddable"], video.status["publicStatsViewable"]) == (embeddable, stats)
    in_studio = {"privacyStatus": "private"}
    postponed = in_studio | {"publishAt": "2999-01-01T00:00:00Z"}
    by_api = in_studio | {"embeddable": False, "publicStatsViewable": False}
    released = dict(video.status)
    for hidden in (in_studio, postponed, by_api):
        video.resource["status"] = released | hidden
        with pytest.raises(Refused, match="hidden"):
            post.release(receipt)
    assert len(youtube.seen("update")) == 2


def test_an_update_is_believed_only_once_it_is_read_back(youtube, post):
    youtube.inject("update", answer(Reply(200, {"status": {"privacyStatus": "public"}})))
    with pytest.raises(TransientError, match="private"):
        post.publish()


# Side steps


def test_side_steps_look_before_they_insert(youtube, tmp_path):
    for number in range(60):
        youtube.playlists[f"PL{number}"] = {"title": f"List {number}", "videos": []}
    post = Post(youtube, tmp_path, playlist_titles=("Daily", "List 59", "New"))
    receipt = post.publish()
    youtube.inject("insert_playlist", drop_reply)
    with pytest.raises(TransientError):
        post.follow_up(receipt)
    post.follow_up(receipt)
    post.follow_up(receipt)
    assert_one_whole_post(youtube, post)
    filled = [(one["title"], one["videos"]) for one in youtube.playlists.values() if one["videos"]]
    assert filled == [(title, [receipt.remote_id]) for title in ("Daily", "List 59", "New")]
    assert len(youtube.playlists) == 62
    assert len(youtube.seen("thumbnail")) == 1


def test_a_private_video_gets_a_private_playlist(youtube, tmp_path):
    post = Post(youtube, tmp_path, privacy="private", playlist_titles=("Family",))
    receipt = post.publish()
    post.follow_up(receipt)
    created = {"title": "Family", "privacy": "private", "videos": [receipt.remote_id]}
    assert created in youtube.playlists.values()


def test_the_thumbnail_limit_defers_only_the_thumbnail(youtube, post):
    youtube.always("thumbnail", answer(replies.THUMBNAIL_RATE_LIMIT))
    with pytest.raises(NotYet, match="thumbnails"):
        post.follow_up(post.publish())


# Errors and tokens


@pytest.mark.parametrize("name", ["start", "last_chunk"])
@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (replies.QUOTA_EXCEEDED, None),
        (replies.DAILY_LIMIT, None),
        (replies.DAILY_UPLOADS, None),
        (replies.CHANNEL_UPLOAD_LIMIT, timedelta(hours=24)),
        (replies.USER_RATE_LIMIT, timedelta(minutes=1)),
        (Reply(429, "slow down", {"Retry-After": "300"}), timedelta(minutes=5)),
    ],
)
def test_a_limit_says_when_it_ends(youtube, post, name, reply, wait):
    youtube.inject(name, answer(reply))
    before = datetime.now(UTC)
    with pytest.raises(TryLater) as raised:
        post.upload()
    earliest, latest = (
        now + wait if wait else quota_reset(now) for now in (before, datetime.now(UTC))
    )
    assert earliest <= raised.value.until <= latest


@pytest.mark.parametrize(
    ("now", "reset"),
    [
        ("2026-11-24T07:59Z", "2026-11-24T08:00Z"),
        ("2026-11-24T08:00Z", "2026-11-25T08:00Z"),
        ("2026-03-08T09:00Z", "2026-03-09T07:00Z"),
        ("2026-11-01T07:30Z", "2026-11-02T08:00Z"),
    ],
)
def test_the_quota_resets_at_pacific_midnight(now, reset):
    assert quota_reset(datetime.fromisoformat(now)) == datetime.fromisoformat(reset)


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (replies.INVALID_TITLE, Refused, "title"),
        (replies.FORBIDDEN, Refused, "Studio"),
        (replies.CHANNEL_SUSPENDED, NeedsPerson, "suspended"),
        (replies.API_DISABLED, NeedsPerson, "Enable"),
        (replies.INSUFFICIENT_PERMISSIONS, NeedsSignIn, "onetake auth {destination}"),
        (replies.NO_CHANNEL, NeedsPerson, "no YouTube channel"),
        (Reply(400, {"error": {"errors": [7]}}), TransientError, "400"),
        (Reply(200), TransientError, "no address"),
    ],
)
def test_errors_are_sorted_by_what_mends_them(youtube, post, reply, kind, words):
    youtube.inject("start", answer(reply))
    with pytest.raises(kind, match=words):
        post.prepare()


@pytest.mark.parametrize("content", [None, "", "[]", '{"client_id": "a", "client_secret": "b"}'])
def test_an_absent_or_incomplete_token_needs_a_person(youtube, post, content):
    post.section.token_file.unlink()
    if content is not None:
        post.section.token_file.write_text(content)
    with pytest.raises(NeedsSignIn, match=r"onetake auth \{destination}"):
        YouTubePublisher(post.section).diagnose()
    assert not youtube.requests


def test_work_resumes_after_new_consent_without_a_restart(youtube, post, tmp_path):
    post.prepare()
    youtube.revoke()
    with pytest.raises(TransientError):
        post.prepare()
    with pytest.raises(NeedsSignIn, match=r"onetake auth \{destination}"):
        post.commit()
    youtube.section(tmp_path)
    post.publish()
    youtube.revoke()
    youtube.section(tmp_path)
    post.publish()
    assert len(youtube.seen("start")) == 1


def test_an_access_token_near_its_end_is_replaced(youtube, post):
    youtube.token_seconds = 60
    post.publisher.diagnose()
    assert len(youtube.seen("token")) == 2


def test_a_token_service_outage_is_neither_retried_nor_a_dead_token(youtube, post):
    youtube.always("token", answer(Reply(503, {"error": "temporarily_unavailable"})))
    with pytest.raises(TransientError):
        post.prepare()
    assert len(youtube.requests) == 1


def test_no_secret_reaches_a_log_or_an_error(youtube, post, caplog):
    caplog.set_level(logging.DEBUG)
    post.prepare()
    echo = " ".join(youtube.secrets)
    shown = []
    for fault in (drop_request, answer(replies.error(400, echo, echo)), answer(Reply(500, echo))):
        for name in ("status", "token"):
            youtube.inject(name, fault)
            with pytest.raises(OnetakeError) as raised:
                YouTubePublisher(post.section).commit(post.payload, post.ticket)
            shown += traceback.format_exception(raised.value)
    assert not [secret for secret in youtube.secrets if secret in "".join(shown) + caplog.text]


def test_diagnose_names_the_channel_and_checks_scopes(youtube, post):
    assert post.publisher.diagnose() == f"channel Test Channel ({youtube.channel_id})"
    youtube.scopes = {"youtube"}
    assert post.publisher.diagnose().endswith("no permission for captions or Analytics")
    youtube.scopes = {"youtube.upload", "youtube.readonly"}
    with pytest.raises(NeedsSignIn, match="onetake auth"):
        post.publisher.diagnose()
    assert {request.name for request in youtube.requests} == {"token", "channels"}


def test_identify_takes_an_id_or_an_address(tmp_path):
    publisher = YouTubePublisher(YouTubeSection(kind="youtube", token_file=tmp_path / "absent"))
    for form in (" {} ", "https://youtu.be/{}?si=x", "https://www.youtube.com/shorts/{}"):
        assert publisher.identify(form.format("abc-DEF_123")).remote_id == "abc-DEF_123"
    for wrong in ("", "abc", "abc-DEF_1234", "https://example.com/abc-DEF_123"):
        with pytest.raises(InputError):
            publisher.identify(wrong)
