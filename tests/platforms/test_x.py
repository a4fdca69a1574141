import logging
import math
import socket
import traceback
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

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
from onetake.publishing.platforms.x.publisher import XPublisher
from onetake.publishing.platforms.x.settings import XSection
from tests.samples import payload_of, tiny_video
from tests.standins.server import (
    Reply,
    Stall,
    answer,
    answer_after_effect,
    drop_reply,
    truncate_reply,
)
from tests.standins.x import KEYS, XStandIn, forbidden, limit_headers


class Job:
    """One post, with its stored ticket."""

    def __init__(self, x, payload, **options):
        self.publisher = publisher_for(x, **options)
        self.payload = payload
        self.ticket = None

    def keep(self, ticket):
        self.ticket = ticket

    def prepare(self):
        ticket = self.publisher.prepare(self.payload, self.ticket, self.keep)
        assert ticket == self.ticket
        return self

    def commit(self):
        return self.publisher.commit(self.payload, self.ticket)

    def look_up(self):
        return self.publisher.look_up(self.payload, self.ticket, datetime.now(UTC))


def publisher_for(x, **options):
    never_signed_in = SimpleNamespace(read=lambda: None)
    return XPublisher(XSection.model_validate(x.section(None) | options), never_signed_in)


@pytest.fixture
def x():
    with XStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def payload(tmp_path):
    return payload_of(tiny_video(tmp_path / "a.mp4"))


@pytest.fixture
def job(x, payload):
    return Job(x, payload)


@pytest.fixture(scope="module")
def module_job(tmp_path_factory):
    with XStandIn() as x:
        payload = payload_of(tiny_video(tmp_path_factory.mktemp("x") / "a.mp4"))
        yield x, Job(x, payload).prepare()


@pytest.fixture
def prepared(module_job):
    """An upload that is ready to post, shared because each one costs a run of FFprobe."""
    x, _ = module_job
    x.mend()
    x.posts.clear()
    x.requests.clear()
    return module_job


def test_a_video_goes_up_in_chunks_and_only_commit_posts_it(x, tmp_path):
    video = tiny_video(tmp_path / "a.mp4", padding=2_200_000)
    job = Job(x, payload_of(video, metadata=Metadata(title="Euro slips", synthetic_media=True)))
    job.publisher.check(job.payload)
    assert not x.requests
    job.prepare()
    names = [request.name for request in x.requests]
    assert names == ["me", "initialize", "append", "append", "append", "finalize"]
    receipt = job.commit()
    assert [request.name for request in x.requests] == [*names, "post"]
    [post] = x.posts
    assert (post.title, post.content, post.made_with_ai) == ("Euro slips", video.read_bytes(), True)
    assert (receipt.remote_id, receipt.url) == (post.id, f"https://x.com/i/status/{post.id}")


def test_a_converted_video_is_what_x_gets(x, tmp_path):
    video = tiny_video(tmp_path / "a.mp4", size="320x64")
    Job(x, payload_of(video)).prepare().commit()
    assert x.posts[0].content != video.read_bytes()


def test_processing_is_awaited_without_a_second_upload(x, job):
    x.processing, x.check_after_seconds = ["pending", "in_progress", "succeeded"], 7
    for _ in range(2):
        with pytest.raises(NotYet) as caught:
            job.prepare()
        assert caught.value.wait == timedelta(seconds=7)
    job.prepare().commit()
    assert (len(x.media), len(x.posts), x.posts[0].made_with_ai) == (1, 1, False)


@pytest.mark.parametrize(
    ("state", "reason"), [("failed", "Unsupported video"), ("pending", "did not process")]
)
def test_failed_or_stalled_processing_ends_and_can_be_retried(x, payload, state, reason):
    job = Job(x, payload, processing_timeout=timedelta(microseconds=1))
    x.processing = [state]
    for outcome in (NotYet, NotYet, Refused):
        with pytest.raises(outcome, match=reason):
            job.prepare()
    assert len(x.media) == 3
    x.processing = []
    job.prepare().commit()
    assert len(x.posts) == 1


def test_an_upload_lost_in_processing_is_sent_again(x, job):
    x.processing = ["pending"]
    with pytest.raises(NotYet):
        job.prepare()
    x.expire_media()
    x.processing = []
    with pytest.raises(NotYet, match="lost"):
        job.prepare()
    job.prepare().commit()
    assert (len(x.media), len(x.posts)) == (2, 1)


@pytest.mark.parametrize("name", ["me", "initialize", "append", "finalize"])
@pytest.mark.parametrize("fault", [drop_reply, answer_after_effect(XStandIn.SERVER_ERROR)])
def test_an_interrupted_upload_is_repeatable(x, job, name, fault):
    x.inject(name, fault)
    with pytest.raises(TransientError):
        job.prepare()
    job.prepare().commit()
    assert [post.content for post in x.posts] == [job.payload.video.read_bytes()]


def test_an_attempt_stops_between_chunks_when_keep_raises(x, tmp_path):
    def keep(ticket):
        if x.seen("append"):
            raise InterruptedError

    payload = payload_of(tiny_video(tmp_path / "a.mp4", padding=2_200_000))
    with pytest.raises(InterruptedError):
        publisher_for(x).prepare(payload, None, keep)
    assert [request.name for request in x.requests] == ["me", "initialize", "append"]


def test_an_upload_outlasts_a_rate_limit(x, job):
    x.inject("post", answer(x.quota_reply()))
    with pytest.raises(TryLater):
        job.prepare().commit()
    job.prepare().commit()
    assert (len(x.media), len(x.posts), len(x.seen("me"))) == (1, 1, 1)


def test_an_upload_about_to_expire_is_replaced(x, job):
    x.media_lifetime_seconds = 60
    job.prepare().prepare()
    assert len(x.media) == 2


def test_media_that_expired_before_the_post_is_replaced(x, job):
    job.prepare()
    x.expire_media()
    with pytest.raises(TransientError):
        job.commit()
    job.prepare().commit()
    assert (len(x.media), len(x.posts)) == (2, 1)


def test_media_that_only_the_post_rejects_is_replaced_but_not_forever(x, job):
    x.always("post", answer(x.INVALID_MEDIA))
    for outcome in [TransientError] * 4 + [Refused]:
        with pytest.raises(outcome, match="media IDs are invalid"):
            job.prepare().commit()
    assert len(x.media) == 3


@pytest.mark.parametrize(
    "fault",
    [
        drop_reply,
        truncate_reply,
        answer_after_effect(XStandIn.SERVER_ERROR),
        answer_after_effect(XStandIn.DUPLICATE),
        answer_after_effect(XStandIn.UNFAMILIAR),
        answer_after_effect(XStandIn.ERRORS_ONLY),
        answer_after_effect(Reply(404, ["not", "an", "object"])),
        answer_after_effect(Reply(307, headers={"Location": "/2/tweets"})),
    ],
)
def test_a_post_with_no_clear_reply_is_sent_once_and_found(prepared, fault):
    x, job = prepared
    x.inject("post", fault)
    with pytest.raises(OutcomeUnknown):
        job.commit()
    assert len(x.requests) == 1
    assert [job.look_up().remote_id] == [post.id for post in x.posts]


def test_a_post_stored_after_the_timeout_is_found_late(x, job):
    job.prepare()
    stall = x.inject("post", Stall(after_effect=False))
    with pytest.raises(OutcomeUnknown):
        publisher_for(x, request_timeout="0.2s").commit(job.payload, job.ticket)
    assert job.look_up() is Sighting.NOT_SEEN
    stall.released.set()
    assert stall.finished.wait(30)
    x.timeline_lag_seconds = math.inf
    assert job.look_up() is Sighting.NOT_SEEN
    x.timeline_lag_seconds = 0
    assert job.look_up().remote_id == x.posts[0].id


def test_look_up_goes_by_media_through_every_page(x, job):
    x.page_size = 2
    x.add_post(job.payload.metadata.title, media_id="1")
    assert job.prepare().look_up() is Sighting.NOT_SEEN
    receipt = job.commit()
    for _ in range(4):
        x.add_post(job.payload.metadata.title)
    assert job.look_up() == receipt


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [(XStandIn.CREDITS_DEPLETED, NeedsPerson), (XStandIn.ERRORS_ONLY, TransientError)],
)
def test_a_timeline_that_cannot_be_read_is_not_an_empty_one(prepared, reply, outcome):
    x, job = prepared
    x.inject("timeline", answer(reply))
    with pytest.raises(outcome):
        job.look_up()


@pytest.mark.parametrize(
    ("name", "outcome", "words"),
    [
        ("CREDITS_DEPLETED", NeedsPerson, "Add credit"),
        ("OLD_CREDITS_DEPLETED", NeedsPerson, "Add credit"),
        ("SPEND_CAP", NeedsPerson, "raise the cap"),
        ("OLD_SPEND_CAP", NeedsPerson, "raise the cap"),
        ("USAGE_CAPPED", NeedsPerson, "raise the cap"),
        ("UNAUTHORIZED", NeedsPerson, "2027-03-31.*onetake auth {destination}"),
        ("READ_ONLY", NeedsPerson, "read and write"),
        ("NOT_ENROLLED", NeedsPerson, "project and plan"),
        ("FORBIDDEN", NeedsPerson, "not permitted"),
        ("SUSPENDED", NeedsPerson, "suspended"),
        ("TOO_MANY_CASHTAGS", Refused, "cashtag"),
        ("VIDEO_TOO_LONG", Refused, "longer than"),
        ("INVALID_TEXT", Refused, "text is invalid"),
    ],
)
def test_refusals(prepared, name, outcome, words):
    x, job = prepared
    x.inject("post", answer(getattr(x, name)))
    with pytest.raises(outcome, match=words):
        job.commit()


@pytest.mark.parametrize(
    ("limits", "seconds"),
    [
        ({"x-rate-limit": (0, 600)}, 600),
        ({"x-rate-limit": (0, 600), "x-user-limit-24hour": (5, 50_000)}, 600),
        ({"x-rate-limit": (9, 600), "x-user-limit-24hour": (0, 50_000)}, 50_000),
        ({"x-rate-limit": (0, 600), "x-app-limit-24hour": (0, 70_000)}, 70_000),
        ({"x-rate-limit": (0, -600)}, 1),
        ({"x-rate-limit": (0, 1e15)}, 25 * 3600),
        ({}, 900),
    ],
)
def test_a_rate_limit_lasts_until_the_latest_exhausted_reset(prepared, limits, seconds):
    x, job = prepared
    before, headers = datetime.now(UTC), {}
    for family, (remaining, reset) in limits.items():
        headers |= limit_headers(family, remaining=remaining, seconds=reset)
    x.inject("post", answer(Reply(429, "Too many requests", headers)))
    with pytest.raises(TryLater) as caught:
        job.commit()
    start = caught.value.until - timedelta(seconds=seconds)
    assert before <= start <= datetime.now(UTC) + timedelta(seconds=1)


def test_a_connection_that_never_opened_made_no_post(prepared):
    x, job = prepared
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        publisher = publisher_for(x, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(TransientError, match="could not be reached"):
            publisher.commit(job.payload, job.ticket)


def test_keys_that_cannot_write_are_caught_before_any_claim(x, job):
    assert job.publisher.diagnose().startswith("posts as @testchannel, with the old four keys")
    x.access_level = "read"
    with pytest.raises(NeedsPerson, match="read-only"):
        job.publisher.diagnose()
    x.access_level = "read-write"
    x.inject("initialize", answer(x.READ_ONLY))
    with pytest.raises(NeedsPerson, match="read and write"):
        job.prepare()


def test_no_key_reaches_a_log_or_an_error(x, job, caplog):
    caplog.set_level(logging.DEBUG)
    x.inject("post", answer(forbidden(f"Not for {KEYS['api_key']}")))
    with pytest.raises(OutcomeUnknown) as caught:
        job.prepare().commit()
    written = caplog.text + "".join(traceback.format_exception(caught.value)) + str(job.ticket)
    assert "/2/tweets" in caplog.text
    assert not [secret for secret in x.secrets if secret in written]


def test_the_stand_in_notices_a_wrong_signature(x):
    with pytest.raises(TransientError):
        publisher_for(x, api_secret="another").diagnose()
    assert x.violations.pop() == "me: wrong signature"


def test_keys_are_trimmed_and_may_not_be_empty(x):
    assert publisher_for(x, api_key=f" {KEYS['api_key']}\n").diagnose()
    with pytest.raises(ValidationError, match="paste the value"):
        publisher_for(x, api_key="")
    with pytest.raises(ValidationError, match="add api_key, or set client_id"):
        publisher_for(x, api_key=None)


def test_a_person_may_give_an_id_or_an_address(job):
    for given in (" 123 ", "https://x.com/a_b/status/123?s=20", "twitter.com/i/web/status/123/"):
        assert job.publisher.identify(given).remote_id == "123"
    for given in ("", "12a", "https://example.com/a/status/123"):
        with pytest.raises(InputError):
            job.publisher.identify(given)
