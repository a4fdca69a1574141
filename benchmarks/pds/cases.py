"""One fault at a time. Each case gets a new account, and a post that is ready to be sent."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from pytest import raises

from onetake.model.errors import TransientError
from onetake.model.metadata import Metadata
from onetake.model.publishing import NeedsPerson, OutcomeUnknown, Refused, Sighting
from onetake.publishing.platforms.bluesky.settings import BlueskySection
from tests.platforms.attempts import Attempts
from tests.standins.server import Reply, Stall, answer_after_effect, drop_reply, drop_request

CASES = []


def case(function):
    CASES.append(function)
    return function


def publisher_for(account, **options):
    return BlueskySection.model_validate(account.section(None) | options).publisher(None)


def _lose(account, post, fault):
    account.inject("put", fault)
    with raises(OutcomeUnknown):
        post.send()


def _one_post(account, post, receipt):
    assert account.created == list(account.records()) == [receipt.remote_id]
    assert account.video_of(account.records()[receipt.remote_id]) == post.payload.video.read_bytes()


@case
def a_post_with_no_relay(account, post):
    post.publisher = publisher_for(account, base_url=account.server)
    assert post.publisher.diagnose() == f"posts as @{account.handle}"
    receipt = post.send()
    assert account.records() == {receipt.remote_id: post.ticket["record"]}
    (listed,) = post.publisher.recent_posts(post.since - timedelta(hours=1))
    assert post.publisher.confirm(post.publisher.identify(listed.url), None) == receipt


@case
def reply_dropped(account, post):
    _lose(account, post, drop_reply)
    _one_post(account, post, post.look())


@case
def a_503_after_the_write_and_then_a_repeat(account, post):
    _lose(account, post, answer_after_effect(Reply(503)))
    _one_post(account, post, post.commit())


@case
def request_dropped(account, post):
    _lose(account, post, drop_request)
    assert post.look() is Sighting.RESUMABLE
    _one_post(account, post, post.commit())


@case
def the_first_write_arrives_after_its_repeat(account, post):
    post.prepare()
    patient, post.publisher = post.publisher, publisher_for(account, request_timeout="3s")
    _lose(account, post, stall := Stall(after_effect=False))
    post.publisher = patient
    assert post.look() is Sighting.RESUMABLE
    receipt = post.commit()
    stall.released.set()
    assert stall.finished.wait(30)
    _one_post(account, post, receipt)


@case
def eight_writes_at_once_with_no_relay(account, post):
    post.publisher = publisher_for(account, base_url=account.server)
    post.prepare()
    with ThreadPoolExecutor(8) as pool:
        writes = [pool.submit(post.commit) for _ in range(8)]
    assert all(isinstance(each.exception(), OutcomeUnknown | None) for each in writes)
    assert list(account.records()) == [post.look().remote_id]


@case
def ledger_lost_and_the_same_post_sent(account, post):
    post.send()
    _lose(account, again := Attempts(post.publisher, post.payload), None)
    _one_post(account, post, again.look())


@case
def another_post_holds_the_key(account, post):
    receipt = post.send()
    other = post.payload.model_copy(update={"metadata": Metadata(title="Other words")})
    _lose(account, again := Attempts(post.publisher, other), None)
    with raises(Refused):
        again.look()
    assert account.records() == {receipt.remote_id: post.ticket["record"]}


@case
def deleted_by_its_owner_while_in_doubt(account, post):
    _lose(account, post, drop_reply)
    account.delete(account.created[0])
    with raises(TransientError, match="no longer has"):
        post.commit()
    post.ticket["record"]["createdAt"] = (datetime.now(UTC) - timedelta(minutes=61)).isoformat()
    assert post.look() is Sighting.NOT_SEEN
    assert not account.records()


@case
def a_blob_that_is_gone_is_uploaded_again(account, post):
    account.delete(post.send().remote_id)
    account.created.clear()
    post.ticket = None
    for _ in range(2):
        with raises(TransientError, match="no longer has"):
            post.send()
    _one_post(account, post, post.send())


@case
def long_and_odd_text(account, post):
    titles = ["é" * 1000, "👩‍👩‍👧‍👦" * 140, "🇩🇪" * 400, "क्षि " * 200, "日本語" * 300]
    titles += ["€ @name https://example.org/é?a=(b) www.example.org #Tag #" + "a" * 70]
    for number, title in enumerate(titles):
        metadata = Metadata(title=title, description="Word " * 99, tags=("a b",), language="pt-BR")
        payload = post.payload.model_copy(update={"metadata": metadata, "marker": str(number)})
        Attempts(post.publisher, payload).send()
    assert len(account.records()) == len(titles)


@case
def wrong_password(account, post):
    with raises(NeedsPerson, match="app_password"):
        publisher_for(account, app_password="wrong").diagnose()


@case
def account_deactivated_before_the_write(account, post):
    post.prepare()
    account.owner("server.deactivateAccount")
    with raises(NeedsPerson, match="restore"):
        post.commit()
    assert not account.created
