"""Renewing Instagram's token, which a real ledger keeps."""

from datetime import UTC, datetime

import pytest

from onetake.config.adapters import build_token_store
from onetake.model.errors import InputError
from onetake.model.publishing import NeedsPerson
from tests.platforms.test_x_sign_in import host, remedies, worker
from tests.standins.instagram import APP, InstagramStandIn
from tests.standins.server import Reply, answer, drop_reply

WORKS = "posts as @maker"


@pytest.fixture
def gram(rig):
    return rig.add_destination("reels", InstagramStandIn(), **APP)


def diagnose(rig):
    return worker(rig, "reels").diagnose()


def let_weeks_pass(rig, gram):
    """Only the newest token is left."""
    store = build_token_store(host(rig), "reels")
    store.sign_in(store.read().tokens.model_copy(update={"renew_at": datetime.now(UTC)}))
    del gram.tokens[:-1]


def test_a_channel_outlives_every_token_and_a_newly_pasted_one_wins(rig, gram):
    for _ in range(3):
        assert diagnose(rig) == diagnose(rig) == WORKS
        let_weeks_pass(rig, gram)
    assert len(gram.seen("renew")) == 3
    gram.tokens = [pasted := "fake-second-token"]
    rig.settings["destinations"]["reels"]["access_token"] = pasted
    assert (diagnose(rig), rig.alerts()) == (WORKS, [])


def test_a_failed_renewal_stops_no_post_and_a_refused_one_is_reported(rig, gram):
    for fault in (drop_reply, answer(gram.SERVER_ERROR)):
        gram.inject("renew", fault)
        assert (diagnose(rig), rig.alerts()) == (WORKS, [])
    rig.settings["destinations"]["reels"]["app_secret"] = "wrong"
    assert (diagnose(rig), remedies(rig)) == (WORKS, {"onetake auth reels"})
    with pytest.raises(InputError, match="app_secret"):
        rig.command("auth", "reels")
    rig.settings["destinations"]["reels"] |= APP
    assert ("renewed" in rig.command("auth", "reels").stdout, rig.alerts()) == (True, [])


def test_no_error_repeats_a_renewed_token(rig, gram):
    def echo(effect):
        return Reply(400, {"error": {"code": 190, "message": f"Bad token {gram.tokens[-1]}"}})

    gram.inject("account", echo)
    with pytest.raises(NeedsPerson, match="Bad token …"):
        diagnose(rig)
