"""X's OAuth 2.0, with its tokens in a real ledger."""

import logging
import shutil
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from zipfile import ZipFile

import pytest

from onetake.config.adapters import build_publisher, build_sender, build_token_store
from onetake.config.channel import Channel
from onetake.config.load import load_config
from onetake.ledger import Ledger, LedgerUnavailable
from onetake.model.errors import InputError, TransientError
from onetake.model.publishing import NeedsPerson, NeedsSignIn, NotYet, TryLater
from onetake.publishing.platforms.settings import SignInDialog
from onetake.publishing.platforms.x import credentials
from tests.platforms.attempts import Attempts
from tests.samples import payload_of, tiny_video
from tests.servers import eventually
from tests.standins.server import Stall, answer, drop_reply, drop_request
from tests.standins.x import CLIENT, XStandIn, forbidden

SIGNED_IN = "posts as @testchannel"


def host(rig):
    """The channel as another process opens it."""
    channel = Channel(load_config(rig.config_file))
    rig.stack.callback(channel.ledger.close)
    return channel


def worker(rig, name="x"):
    return build_publisher(host(rig), name)


def unsigned(rig, **options):
    return rig.add_destination("x", XStandIn(oauth2=True), **options)


def signed_in(rig, **options):
    x = unsigned(rig, **options)
    x.sign_in(rig.channel, "x")
    x.requests.clear()
    return x


def age(rig):
    """As if two hours had passed."""
    store = build_token_store(rig.channel, "x")
    tokens = store.read().tokens
    store.rotate(tokens, tokens.model_copy(update={"renew_at": datetime.now(UTC)}))
    return store


def remedies(rig):
    return {alert.remedy for alert in rig.alerts()}


@pytest.fixture
def payload(tmp_path):
    return payload_of(tiny_video(tmp_path / "a.mp4"))


@pytest.mark.parametrize("confidential", [True, False])
def test_consent_needs_only_a_link_and_a_pasted_address(rig, payload, confidential):
    x = unsigned(rig)
    if not confidential:
        del rig.settings["destinations"]["x"]["client_secret"]
    publisher = worker(rig)
    with pytest.raises(NeedsSignIn):
        publisher.account()
    assert x.sign_in(rig.channel, "x")[-1] == "Signed in as @testchannel."
    Attempts(publisher, payload).send()
    assert (len(x.posts), len(x.seen("token")), len(x.seen("me"))) == (1, 1, 1)


def test_a_waiting_post_goes_out_after_the_command_and_history_has_no_token(rig):
    x = unsigned(rig)
    rig.serve("core", "x")
    rig.post(run_id := rig.publish("x"), "x", "deferred")
    command = [sys.executable, "-m", "onetake", "auth", "x", "--config", rig.config_file]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as auth:
        link = next(line for line in auth.stdout if "x.com" in line)
        said = auth.communicate(x.consent(link) + "\n")[0]
    assert (auth.returncode, rig.settled(run_id).state, rig.alerts()) == (0, "published", [])
    history = rig.call(rig.client.get_workflow_handle(f"{run_id}:x").fetch_history())
    written = said.encode() + b"".join(event.SerializeToString() for event in history.events)
    assert not [secret for secret in x.secrets if secret.encode() in written]


def test_a_failed_sign_in_names_its_cause(rig):
    x, shown = signed_in(rig), []
    store = build_token_store(rig.channel, "x")

    def paste(change):
        def ask(prompt):
            return change(x.consent(shown[-1]))

        dialog = SignInDialog(show=shown.append, ask=ask, client_secrets=None, store=store)
        rig.channel.config.destination("x").sign_in(dialog)

    with pytest.raises(InputError, match="another request"):
        paste(lambda address: address.replace("state=", "state=old"))
    with pytest.raises(InputError, match="30 seconds"):
        paste(lambda address: address + "wrong")
    assert worker(rig).diagnose() == SIGNED_IN
    x.scope = "tweet.read users.read offline.access"
    with pytest.raises(InputError, match=r"tweet\.write, media\.write"):
        paste(str)


def test_a_sign_in_is_kept_though_x_will_not_name_the_account(rig):
    x = unsigned(rig)
    x.inject("me", answer(x.CREDITS_DEPLETED))
    assert "Add credit" in x.sign_in(rig.channel, "x")[-1]
    assert worker(rig).account() == f"x:{x.account_id}"


def test_old_keys_work_with_an_alert_and_are_exchanged_without_consent(rig, payload):
    x = rig.add_destination("x", XStandIn(), old_keys_alert=True)
    Attempts(worker(rig), payload).send()
    worker(rig).diagnose()
    [alert] = rig.alerts()
    assert ("2027-03-31" in alert.text, alert.remedy) == (True, "onetake auth x")
    with pytest.raises(InputError, match="client_id"):
        rig.command("auth", "x")

    rig.settings["destinations"]["x"] |= CLIENT | {"client_secret": "wrong"}
    with pytest.raises(NeedsPerson, match=r"client_secret.*`onetake auth x`"):
        rig.command("auth", "x")
    rig.settings["destinations"]["x"] |= CLIENT
    running = worker(rig)
    running.diagnose()
    assert "x.com" not in rig.command("auth", "x").stdout
    x.takes_old_keys = False
    assert (running.diagnose(), rig.alerts()) == (SIGNED_IN, [])


def test_old_keys_that_x_has_ended_lead_to_consent(rig):
    x = rig.add_destination("x", XStandIn(), **CLIENT)
    x.takes_old_keys = False
    with pytest.raises(NeedsPerson, match="onetake auth"):
        worker(rig).diagnose()
    x.sign_in(rig.channel, "x")
    assert worker(rig).diagnose() == SIGNED_IN


def test_racing_workers_refresh_once_and_stall_no_write(rig, new_ledger_url, monkeypatch):
    monkeypatch.setattr(credentials, "_LOCK_WAIT_SECONDS", 0.1)
    rig.settings["ledger"] = {"url": new_ledger_url()}
    x = signed_in(rig)
    workers = [worker(rig) for _ in range(3)]
    age(rig)
    stall = x.inject("token", Stall(after_effect=True))

    def diagnose(publisher):
        while True:
            try:
                return publisher.diagnose()
            except NotYet:
                continue

    with ThreadPoolExecutor() as pool:
        answers = pool.map(diagnose, workers)
        assert stall.reached.wait(30)
        rig.ledger.destinations.pause("out")
        with pytest.raises(NotYet):
            worker(rig).diagnose()
        assert not x.seen("me")
        stall.released.set()
        assert list(answers) == [SIGNED_IN] * 3
    assert len(x.seen("token")) == 1


def test_a_crash_after_the_reply_ends_in_a_request_to_sign_in(rig, monkeypatch):
    x = signed_in(rig)
    store = age(rig)

    def crash(spent, new):
        raise SystemExit

    store.rotate = crash
    section = rig.channel.config.destination("x")
    with pytest.raises(SystemExit):
        section.publisher(store).diagnose()
    monkeypatch.setattr(credentials, "_LOCK_WAIT_SECONDS", 0)
    with pytest.raises(NotYet):
        worker(rig).diagnose()

    def later():
        return datetime.now(UTC) + timedelta(minutes=2)

    with closing(Ledger(rig.folder / "data" / "ledger.db", clock=later)) as ledger:
        survivor = section.publisher(ledger.token_store("x", section.app, ["x"]))
        with pytest.raises(NeedsSignIn, match="no longer takes"):
            survivor.diagnose()
        assert not x.seen("me")
        x.sign_in(rig.channel, "x")
        assert survivor.diagnose() == SIGNED_IN


def test_tokens_that_could_not_be_saved_outlive_their_publisher(rig, monkeypatch):
    monkeypatch.setattr(credentials, "_LOCK_WAIT_SECONDS", 0)
    x = signed_in(rig)
    store = age(rig)
    spent = store.read().tokens

    def down(spent, new):
        raise LedgerUnavailable("down")

    store._save = down
    try:
        with pytest.raises(LedgerUnavailable):
            rig.channel.config.destination("x").publisher(store).diagnose()
        rig.ledger._database.clock = lambda: datetime.now(UTC) + timedelta(hours=1)
        with pytest.raises(NotYet):
            build_publisher(rig.channel, "x").diagnose()
        assert not x.seen("me")
    finally:
        del store._save
    eventually(lambda: store.read().tokens != spent)
    assert worker(rig).diagnose() == SIGNED_IN
    assert len(x.seen("token")) == 1


def test_a_refresh_that_had_no_effect_is_repeated(rig):
    x = signed_in(rig)
    age(rig)
    faults = {drop_request: TransientError, answer(x.SERVER_ERROR): TransientError}
    for fault, error in (faults | {answer(x.quota_reply()): TryLater}).items():
        x.inject("token", fault)
        with pytest.raises(error):
            worker(rig).diagnose()
    assert worker(rig).diagnose() == SIGNED_IN


def test_a_sign_in_during_a_refresh_wins(rig):
    x = signed_in(rig)
    age(rig)
    stall = x.inject("token", Stall(after_effect=True))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(worker(rig).diagnose)
        assert stall.reached.wait(30)
        x.sign_in(rig.channel, "x")
        stall.released.set()
        assert slow.result() == SIGNED_IN
    assert len(x.seen("token")) == 2


def test_a_token_that_dies_early_is_replaced_and_a_claim_sends_one_post(rig, payload):
    x = signed_in(rig)
    post = Attempts(worker(rig), payload)
    x.inject("append", lambda effect: x.expire_access_token() or effect())
    post.prepare()
    x.expire_access_token()
    with pytest.raises(TransientError, match="nothing was posted"):
        post.commit()
    assert len(x.seen("post")) == 1
    post.send()
    assert (len(x.posts), len(x.media), len(x.seen("token"))) == (1, 1, 2)
    x.always("me", answer(x.UNAUTHORIZED))
    with pytest.raises(NeedsSignIn):
        post.publisher.diagnose()


def lose_a_reply(rig, x):
    age(rig)
    x.inject("token", drop_reply)
    with pytest.raises(TransientError):
        worker(rig).diagnose()


def run_a_copy(rig, x):
    age(rig)
    shutil.copytree(rig.folder / "data", rig.folder / "copy")
    rig.settings["data_dir"] = "copy"
    worker(rig).diagnose()
    del rig.settings["data_dir"]
    rig.save()


def restore_a_backup(rig, x):
    rig.command("backup", file := rig.folder / "backup.zip")
    with ZipFile(file) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not [secret for secret in x.secrets if secret.encode() in content]
    rig.command("restore", file, "--replace")
    rig.command("resume")
    assert remedies(rig) == {"onetake auth x"}


@pytest.mark.parametrize("mishap", [lose_a_reply, run_a_copy, restore_a_backup])
def test_without_a_live_token_a_post_waits_for_a_sign_in(rig, mishap):
    x = signed_in(rig)
    mishap(rig, x)
    run_id, sender = rig.publish("x"), build_sender(rig.channel, "x")
    assert sender.send(run_id).kind == "needs person"
    sender.take_turn(run_id)
    assert (rig.run(run_id).posts["x"].state, remedies(rig)) == ("deferred", {"onetake auth x"})
    x.sign_in(rig.channel, "x")
    assert (sender.send(run_id).kind, len(x.posts), rig.alerts()) == ("posted", 1, [])


def test_a_closure_with_a_new_cause_gets_a_new_alert(rig):
    x = signed_in(rig)
    x.inject("post", answer(x.CREDITS_DEPLETED))
    run_id, sender = rig.publish("x"), build_sender(rig.channel, "x")
    assert (sender.send(run_id).kind, remedies(rig)) == ("needs person", {"onetake resume x"})
    x.revoke()
    rig.ledger.destinations.resume("x")
    assert (sender.send(run_id).kind, remedies(rig)) == ("needs person", {"onetake auth x"})


def test_a_closure_keeps_its_alert_when_only_the_platforms_words_change(rig):
    x = signed_in(rig)
    run_id, sender = rig.publish("x"), build_sender(rig.channel, "x")
    told = set()
    for hour in (9, 10):
        x.inject("post", answer(forbidden(f"You are not permitted to do this at {hour}:00.")))
        outcome = sender.send(run_id)
        assert (outcome.kind, f"{hour}:00" in outcome.reason) == ("needs person", True)
        told |= {alert.id for alert in rig.alerts()}
        rig.ledger.destinations.resume("x")
    assert len(told) == 1


def test_a_new_name_waits_for_its_own_sign_in_and_then_takes_over_the_account(rig):
    x = signed_in(rig)
    assert build_sender(rig.channel, "x").send(sent := rig.publish("x")).kind == "posted"
    rig.settings["destinations"]["brand"] = rig.settings["destinations"].pop("x")
    channel = host(rig)
    run_id = channel.intake(["brand"]).accept(tiny_video(rig.folder / "new.mp4", seed="new")).id
    sender = build_sender(channel, "brand")
    assert sender.send(run_id).kind == "needs person"
    sender.take_turn(run_id)
    assert (len(x.posts), remedies(rig)) == (1, {"onetake auth brand"})
    x.sign_in(channel, "brand")
    assert (sender.send(run_id).kind, [*rig.run(sent).posts]) == ("posted", ["brand"])


def test_two_destinations_of_one_account_share_its_one_grant(rig):
    x = signed_in(rig)
    rig.settings["destinations"]["same"] = rig.settings["destinations"]["x"]
    x.sign_in(host(rig), "same")
    for name in ("x", "same", "x"):
        x.expire_access_token()
        assert worker(rig, name).diagnose() == SIGNED_IN


def test_tokens_move_with_the_ledger(rig, new_ledger_url):
    url = new_ledger_url()
    if not url.startswith("postgres"):
        pytest.skip("A ledger moves only to PostgreSQL.")
    x = signed_in(rig)
    rig.settings["ledger"] = {"url": url}
    rig.command("move-storage")
    x.expire_access_token()
    assert worker(rig).diagnose() == SIGNED_IN


def test_no_token_reaches_a_log_an_error_or_a_ticket(rig, payload, caplog):
    caplog.set_level(logging.DEBUG)
    x = signed_in(rig)
    store = age(rig)
    post = Attempts(worker(rig), payload)
    post.prepare()
    x.inject("post", answer(forbidden(f"Not permitted for {store.read().tokens.access}")))
    with pytest.raises(NeedsPerson) as caught:
        post.commit()
    written = [caplog.text, *traceback.format_exception(caught.value), post.ticket, store.read()]
    assert "/2/tweets" in caplog.text
    assert not [secret for secret in x.secrets if secret in str(written)]
