from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError

from onetake.model.errors import TransientError
from onetake.model.publishing import NeedsPerson, OutcomeUnknown, Refused, Sighting
from onetake.publishing.platforms.discord.settings import DiscordSection
from tests.platforms.attempts import Attempts
from tests.platforms.test_discord import X_LINK, YOUTUBE_LINK, payload
from tests.standins.discord import BOT_TOKEN, DiscordBotStandIn
from tests.standins.server import answer, drop_reply, drop_request


@pytest.fixture
def discord():
    with DiscordBotStandIn() as stand_in:
        yield stand_in


def bot_for(discord, **options):
    return DiscordSection.model_validate(discord.section(None) | options).publisher(None)


def in_doubt(discord, fault):
    post = Attempts(bot_for(discord), payload(x=X_LINK))
    discord.inject("send", fault)
    with pytest.raises(OutcomeUnknown):
        post.send()
    return post


def test_a_lost_announcement_is_found_in_a_busy_channel_after_another_link_arrived(discord):
    for _ in range(150):
        discord.say(f"**Euro slips**\nx: {X_LINK}")
    other_run = payload(x="https://x.com/i/status/2").model_copy(update={"marker": "other"})
    Attempts(bot_for(discord), other_run).send()
    post = in_doubt(discord, drop_reply)
    post.payload = payload(x=X_LINK, youtube=YOUTUBE_LINK)
    receipt = post.look()
    assert receipt.remote_id == discord.posts[1].id
    post.publisher.follow_up("link to youtube", post.payload, receipt)
    assert YOUTUBE_LINK in discord.posts[1].title


@pytest.mark.parametrize("fault", [drop_reply, drop_request])
def test_a_prompt_repeat_leaves_one_message_even_if_history_cannot_be_read(discord, fault):
    discord.may_read_history = False
    post = in_doubt(discord, fault)
    assert post.look() is Sighting.RESUMABLE
    assert [post.commit().remote_id] == [message.id for message in discord.posts]


def test_a_deleted_announcement_never_comes_back(discord):
    post = in_doubt(discord, drop_reply)
    discord.posts[0].visible = False
    with pytest.raises(Refused, match="deleted"):
        post.commit()
    discord.nonce_seconds = 0
    post.ticket["prepared_at"] = (datetime.now(UTC) - timedelta(seconds=121)).isoformat()
    assert post.look() is Sighting.NOT_SEEN
    with pytest.raises(TransientError):
        post.commit()
    assert len(discord.posts) == 1


def test_nothing_in_doubt_is_repeated_after_the_settings_change(discord):
    post = in_doubt(discord, drop_reply)
    webhook = DiscordSection(kind="discord", webhook_url=discord.webhook_url).publisher(None)
    for post.publisher in (webhook, bot_for(discord, channel_id="5")):
        assert post.look() is Sighting.NOT_SEEN
        with pytest.raises(TransientError):
            post.commit()
    assert len(discord.requests) == 1


def test_an_alert_that_is_sent_again_shows_once(discord):
    bot, alert = bot_for(discord), {"text": "It is held.", "remedy": "", "link": None}
    discord.inject("send", drop_reply)
    with pytest.raises(TransientError):
        bot.alert(incident="1", **alert)
    bot.alert(incident="1", **alert)
    bot.alert(incident="2", **alert)
    assert [message.title[-3:] for message in discord.posts] == ["`1`", "`2`"]


def test_one_run_has_another_nonce_in_another_channel(discord):
    Attempts(bot_for(discord), payload()).send()
    with pytest.raises(NeedsPerson, match="channel_id"):
        Attempts(bot_for(discord, channel_id="5"), payload()).send()
    assert len({request.json()["nonce"] for request in discord.requests}) == 2


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (DiscordBotStandIn.BAD_TOKEN, "bot_token"),
        (DiscordBotStandIn.MISSING_ACCESS, "View Channel"),
        (DiscordBotStandIn.MISSING_PERMISSIONS, "Send Messages"),
        (DiscordBotStandIn.NOT_A_TEXT_CHANNEL, "text channel"),
    ],
)
def test_a_refusal_names_what_to_mend(discord, reply, remedy):
    discord.inject("send", answer(reply))
    with pytest.raises(NeedsPerson, match=remedy):
        Attempts(bot_for(discord), payload()).send()


def test_only_the_bots_own_message_can_be_named_as_the_announcement(discord):
    receipt = Attempts(bot := bot_for(discord), payload()).send()
    discord.say("**Euro slips**")
    given = (receipt.remote_id, discord.others[0].id, "5")
    assert [bot.confirm(bot.identify(each), None) for each in given] == [receipt, None, None]
    assert bot.account() == f"discord:{discord.channel_id}"


def test_diagnose_names_the_bot_and_the_channel_given_as_a_link(discord):
    bot = bot_for(discord, channel_id=f"https://discord.com/channels/1/{discord.channel_id}")
    assert bot.diagnose() == "posts as Test Bot in #videos"


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"bot_token": BOT_TOKEN},
        {"channel_id": 1, "webhook_url": "http://127.0.0.1/"},
        {"bot_token": BOT_TOKEN, "channel_id": 1, "webhook_url": "http://127.0.0.1/"},
    ],
)
def test_a_destination_is_a_webhook_or_a_bot(keys):
    with pytest.raises(ValidationError, match="either webhook_url"):
        DiscordSection(kind="discord", **keys)
