import logging
import re
import socket
import traceback
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.errors import InputError, OnetakeError, TransientError
from onetake.model.metadata import Metadata
from onetake.model.publishing import (
    NeedsPerson,
    OutcomeUnknown,
    Payload,
    Refused,
    Sighting,
    TryLater,
)
from onetake.publishing.platforms.discord.settings import DiscordSection
from tests.standins.discord import TOKEN, DiscordStandIn
from tests.standins.server import (
    Reply,
    Stall,
    answer,
    answer_after_effect,
    drop_reply,
    truncate_reply,
)

X_LINK = "https://x.com/i/status/1"
YOUTUBE_LINK = "https://youtu.be/a_b-c_d"


def payload(title="Euro slips", **links):
    metadata = Metadata(title=title)
    return Payload(run_id="r", marker="m", video=Path(), sha256="", metadata=metadata, links=links)


def publisher_for(url, **options):
    return DiscordSection(kind="discord", webhook_url=url, **options).publisher(None)


def announce(publisher, announced=None):
    announced, kept = announced or payload(), []
    ticket = publisher.prepare(announced, None, kept.append)
    assert kept == [ticket]
    return publisher.commit(announced, ticket)


@pytest.fixture
def discord():
    with DiscordStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def publisher(discord):
    return DiscordSection.model_validate(discord.section(None)).publisher(None)


def test_one_announcement_is_edited_as_links_arrive(discord, publisher):
    receipt = announce(publisher, payload(x=X_LINK, out="file:///srv/out/a.mp4"))
    [message] = discord.posts
    assert (message.id, message.title) == (receipt.remote_id, f"**Euro slips**\nx: {X_LINK}")
    publisher.follow_up("link to youtube", payload(youtube=YOUTUBE_LINK, x=X_LINK), receipt)
    assert discord.posts == [message]
    assert message.title == f"**Euro slips**\nx: {X_LINK}\nyoutube: {YOUTUBE_LINK}"


def test_a_forum_needs_a_thread_which_edits_keep(discord, publisher):
    discord.forum = True
    with pytest.raises(NeedsPerson, match="thread_id"):
        announce(publisher)
    publisher = publisher_for(discord.webhook_url + "/?wait=false&thread_id=55")
    publisher.follow_up("link to x", payload(x=X_LINK), announce(publisher))
    assert [(message.thread_id, message.edits) for message in discord.posts] == [("55", 1)]


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("EUR/USD -0.5%: U.S. jobs (1.5m)", "EUR/USD -0.5%: U.S. jobs (1.5m)"),
        ("<@&12> **a** ||b|| `c` \\", r"\<@&12> \*\*a\*\* \|\|b\|\| \`c\` \\"),
        ("[a](https://b.example) discord.gg/c", r"\[a\](https\://b.example) discord\.gg/c"),
        ("# a\n> b", r"\# a > b"),
        (" ", "New video"),
    ],
)
def test_a_title_stays_text(discord, publisher, title, shown):
    announce(publisher, payload(title))
    assert discord.posts[0].title == f"**{shown}**"


def test_any_text_fits_and_holds_no_markup(discord, publisher):
    pieces = st.sampled_from([*"\\`*_[<\n", "https://", "*" * 700, "😀" * 700]) | st.text()

    @settings(max_examples=40)
    @given(st.lists(pieces, max_size=8).map("".join))
    def check(text):
        announce(publisher, payload(text, **{f"{n}{text}": X_LINK for n in range(12)}))
        publisher.alert(incident=text, text=text, remedy=f"onetake {text}", link=X_LINK)
        announcement, alert = (message.title for message in discord.posts[-2:])
        for line in (announcement.split("\n")[0][2:-2], alert.split("\n")[0]):
            assert not re.search(r"[\\`*_~|\[\]<]|://", re.sub(r"\\\W|\\_", "", line))
        assert alert.partition("\n")[2].count("`") == 8

    check()


def test_an_alert_shows_what_to_run(discord, publisher):
    publisher.alert(
        incident="held:a_b:x",
        text="The post a_b is held.",
        remedy="onetake resolve a_b x --not-posted",
        link="http://127.0.0.1:8240/runs/a_b",
    )
    assert discord.posts[0].title == (
        "The post a\\_b is held.\n```\nonetake resolve a_b x --not-posted\n```\n"
        "http://127.0.0.1:8240/runs/a_b\nIncident `held:a_b:x`"
    )


@pytest.mark.parametrize(
    "fault",
    [
        drop_reply,
        truncate_reply,
        answer_after_effect(DiscordStandIn.SERVER_ERROR),
        answer_after_effect(Reply(204)),
        answer_after_effect(Reply(307, headers={"Location": "?wait=true"})),
    ],
)
def test_a_lost_reply_leaves_an_announcement_unknown_and_an_alert_repeatable(
    discord, publisher, fault
):
    discord.always("send", fault)
    with pytest.raises(OutcomeUnknown):
        announce(publisher)
    assert publisher.look_up(payload(), {}, datetime.now(UTC)) is Sighting.NOT_SEEN
    assert len(discord.requests) == 1
    with pytest.raises(TransientError):
        publisher.alert(incident="i", text="t", remedy="", link=None)


def test_a_hang_is_unknown(discord):
    stall = discord.inject("send", Stall(after_effect=True))
    with pytest.raises(OutcomeUnknown):
        announce(publisher_for(discord.webhook_url, request_timeout="0.2s"))
    stall.released.set()


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (DiscordStandIn.DEAD_WEBHOOK, NeedsPerson),
        (DiscordStandIn.UNAUTHORIZED, NeedsPerson),
        (DiscordStandIn.EMPTY_MESSAGE, Refused),
        (DiscordStandIn.INVALID_MESSAGE, Refused),
    ],
)
def test_refusals(discord, publisher, reply, outcome):
    discord.inject("send", answer(reply))
    with pytest.raises(outcome, match=str(reply.body["code"])):
        announce(publisher)


@pytest.mark.parametrize(
    ("make_reply", "stated", "seconds"),
    [
        (DiscordStandIn.quota_reply, 1.5, 1.5),
        (DiscordStandIn.html_quota_reply, 90, 90),
        (DiscordStandIn.html_quota_reply, "soon", 60),
    ],
)
def test_a_rate_limit_gives_its_end(discord, publisher, make_reply, stated, seconds):
    discord.inject("send", answer(make_reply(discord, stated)))
    before = datetime.now(UTC)
    with pytest.raises(TryLater) as caught:
        announce(publisher)
    assert before <= caught.value.until - timedelta(seconds=seconds) <= datetime.now(UTC)


def test_nothing_is_sent_into_a_limit_that_is_used_up(discord, publisher):
    discord.limit_headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset-After": 600}
    announce(publisher)
    with pytest.raises(TryLater):
        announce(publisher)
    assert len(discord.requests) == 1


def test_trouble_with_an_edit_does_not_close_the_webhook(discord, publisher):
    receipt = announce(publisher)
    discord.inject("edit", answer(discord.TOO_MANY_EDITS))
    with pytest.raises(TransientError) as caught:
        publisher.follow_up("link to x", payload(x=X_LINK), receipt)
    assert caught.value.retry_after == timedelta(seconds=30)
    discord.posts[0].visible = False
    with pytest.raises(Refused, match="deleted"):
        publisher.follow_up("link to x", payload(x=X_LINK), receipt)


def test_a_message_that_a_person_names_is_checked(discord, publisher):
    receipt = announce(publisher)
    assert publisher.confirm(receipt, None) == receipt
    assert publisher.confirm(publisher.identify("5"), None) is None
    assert publisher.account() == f"discord:{discord.webhook_id}"


def test_diagnose_posts_nothing(discord, publisher):
    assert publisher.diagnose() == f"posts as Test Hook in channel {discord.channel_id}"
    with pytest.raises(NeedsPerson):
        publisher_for(discord.webhook_url + "x").diagnose()
    assert not discord.posts


def test_the_token_reaches_no_log_error_or_cause(discord, publisher, caplog):
    caplog.set_level(logging.DEBUG)
    # urllib3 quotes the URL in a warning when a header is malformed.
    malformed = Reply(502, headers={"Content-Length": 0, "Bad Header": "x"})
    echo = Reply(400, {"message": discord.webhook_url, "code": discord.webhook_url})
    errors = []
    for fault in (drop_reply, answer(malformed), answer(echo)):
        discord.inject("send", fault)
        with pytest.raises(OnetakeError) as caught:
            announce(publisher)
        errors.append(caught.value)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/api/webhooks/1/{TOKEN}"
        with pytest.raises(TransientError) as caught:
            announce(publisher_for(url))
        errors.append(caught.value)
    assert not [error for error in errors if error.__cause__ or error.__context__]
    assert TOKEN not in caplog.text + str([traceback.format_exception(each) for each in errors])


def test_a_person_may_give_an_id_or_a_message_link(publisher):
    assert publisher.identify("https://discord.com/channels/1/2/345").remote_id == "345"
    assert publisher.identify(" 345 ").remote_id == "345"
    with pytest.raises(InputError):
        publisher.identify("../345")
