"""The relay, on a real nats-server."""

import asyncio
import signal
from datetime import date, timedelta

import nats
import pytest
from sqlalchemy import update

from onetake.ledger.tables import EventRow
from onetake.model.errors import InputError, TransientError
from onetake.model.names import PostRef, Slot
from onetake.model.post import Outcome
from onetake.model.publishing import Receipt
from onetake.server.events import check_events
from onetake.server.wiring import build_relay
from tests.rig import SLOT, Rig
from tests.samples import tiny_video
from tests.servers import eventually

UPLOAD = "app.youtube.upload.complete"
UPLOADED = "app.youtube.pipeline.rates_uploaded"


def configure(rig, bus):
    rig.settings["events"] = {"nats_url": bus.url}
    rig.settings["destinations"]["copy"] = {"kind": "folder", "path": "copy"}
    rig.settings["destinations"]["chat"] = {"kind": "discord", "webhook_url": "http://127.0.0.1:1/"}
    rig.add_pipeline(writer="template", panel="local")
    return rig


@pytest.fixture
def idle(ledger_rig, bus):
    """No workers: each test moves the ledger itself."""
    return configure(ledger_rig, bus)


def relay(rig):
    return build_relay(rig.channel, rig.channel.config.events)


def flush(rig):
    asyncio.run(relay(rig).flush())


def end_post(rig, run_id, destination, *, refused=False):
    receipt = Receipt(remote_id=f"{destination}-1", url=f"https://example.com/{destination}")
    outcome = Outcome(kind="posted", receipt=receipt)
    rig.ledger.posts.record(
        PostRef(run_id=run_id, destination=destination),
        rig.channel.config.rules(destination),
        Outcome(kind="refused", reason="Too long.") if refused else outcome,
    )


def test_every_event_in_order_and_each_tells_how_things_stood_then(idle, bus):
    idle.approved("out", "copy", "chat")
    end_post(idle, SLOT.id, "out")
    end_post(idle, SLOT.id, "chat")
    end_post(idle, SLOT.id, "copy", refused=True)
    idle.ledger.runs.retry(SLOT.id)
    end_post(idle, SLOT.id, "copy")
    flush(idle)

    kinds = [f"onetake.{event.kind}" for event in idle.ledger.journal.timeline(SLOT.id)]
    clean = bus.messages(under="onetake.")
    assert [subject for subject, _ in clean] == kinds
    first = clean[0][1]
    assert (first["state"], first["attempts"], first["score"]) == ("making", 0, None)
    assert (first["posts"], first["title"]) == ({}, None)

    legacy = bus.messages(under="app.")
    assert [(subject, body["destination"]) for subject, body in legacy] == [
        (UPLOAD, "out"),
        (UPLOADED, None),
        (UPLOAD, "copy"),
    ]
    assert {body["type"] for _, body in legacy} == {"rates"}
    assert (legacy[0][1]["url"], legacy[0][1]["platform"]) == ("https://example.com/out", "folder")
    partial = legacy[1][1]
    assert (partial["state"], partial["score"], partial["title"]) == ("partial", 8, SLOT.id)
    copy = partial["posts"]["copy"]
    assert (copy["state"], copy["reason"], copy["url"]) == ("failed", "Too long.", None)


def test_only_a_slots_end_is_rejected_or_failed(idle, bus):
    rejected, failed, skipped = (
        idle.start(Slot(pipeline="rates", date=date(2026, 1, day))) for day in (1, 2, 3)
    )
    idle.ledger.slots.reject(rejected, "Dull.")
    idle.ledger.slots.fail(failed, "No voice.", bad_input=False)
    idle.ledger.slots.skip(skipped, "A holiday.")
    end_post(idle, idle.publish("out", seed="bad"), "out", refused=True)
    end_post(idle, idle.publish("out", seed="good"), "out")
    idle.ledger.destinations.pause(None)
    flush(idle)

    assert [
        (subject, body["type"], body["text"]) for subject, body in bus.messages(under="app")
    ] == [
        ("app.youtube.pipeline.rejected", "rates", "Dull."),
        ("app.youtube.pipeline.rates_failed", "rates", "No voice."),
        (UPLOAD, "file", ""),
    ]
    assert bus.messages()[-1][0] == "onetake.destination.paused"


def test_bytes_that_another_run_sent_are_not_a_second_upload(idle, bus):
    first = idle.approved("out")
    end_post(idle, first, "out")
    twin = PostRef(run_id=idle.publish("out", seed=SLOT.id), destination="out")
    turn = idle.ledger.posts.take_turn(twin, idle.channel.config.rules("out"))
    assert turn.status.state == "published"
    flush(idle)
    assert [body["run_id"] for _, body in bus.messages(under=UPLOAD)] == [first]


def test_a_repeat_is_dropped_and_a_new_ledgers_events_are_not(idle, bus, tmp_path):
    idle.ledger.destinations.pause(None)
    flush(idle)
    with idle.ledger._database.write() as tx:
        tx.execute(update(EventRow).values(relayed=False))
    flush(idle)
    assert len(bus.messages()) == 1

    (folder := tmp_path / "replaced").mkdir()
    with Rig(folder) as replaced:
        configure(replaced, bus).ledger.destinations.pause(None)
        flush(replaced)
    assert len(bus.messages()) == 2


def test_two_relays_tell_a_plain_subscriber_once(idle, bus):
    idle.settings["timing"]["heartbeat"] = "60s"
    for _ in range(250):
        idle.ledger.destinations.pause(None)

    async def listen():
        async with await nats.connect(bus.url) as client:
            heard = await client.subscribe("onetake.>")
            await client.flush()
            await asyncio.gather(relay(idle).flush(), relay(idle).flush())
            await client.flush()
            return heard.pending_msgs

    assert asyncio.run(listen()) == len(bus.messages()) == 250


def test_a_stream_that_exists_keeps_its_subjects(idle, bus):
    theirs = ["app.youtube.pipeline.*"]
    bus.ask(lambda js: js.add_stream(name="THEIRS", subjects=theirs))
    assert "ONETAKE (made on first use), THEIRS" in asyncio.run(
        check_events(idle.channel.config.events, idle.channel.config.pipelines)
    )
    end_post(idle, idle.approved("out"), "out")
    flush(idle)
    assert [subject for subject, _ in bus.messages("THEIRS")] == [UPLOADED]
    assert [subject for subject, _ in bus.messages(under="app.")] == [UPLOAD]
    assert bus.ask(lambda js: js.stream_info("THEIRS")).config.subjects == theirs


def test_no_stream_is_made_where_all_is_covered(idle, bus):
    bus.ask(lambda js: js.add_stream(name="ALL", subjects=["app.>", "onetake.>"]))
    end_post(idle, idle.approved("out"), "out")
    flush(idle)
    assert [each.config.name for each in bus.ask(lambda js: js.streams_info())] == ["ALL"]
    assert len(bus.messages("ALL", under="app.")) == 2


def test_a_pipeline_that_left_the_configuration_still_reports(idle, bus):
    run_id = idle.start(Slot(pipeline="gone", date=SLOT.date))
    idle.ledger.slots.fail(run_id, "Gone.", bad_input=False)
    flush(idle)
    assert bus.messages()[-1][0] == "app.youtube.pipeline.gone_failed"


def test_a_long_outage_is_an_alert_until_it_ends(idle, bus):
    bus.stop()
    idle.ledger.destinations.pause(None)
    clock = idle.ledger._database.clock
    for later, alerts in ((timedelta(0), []), (timedelta(days=40), ["events"])):
        idle.ledger._database.clock = lambda later=later: clock() + later
        with pytest.raises(TransientError, match="NATS cannot be used"):
            flush(idle)
        assert [alert.kind for alert in idle.alerts()] == alerts
    bus.start()
    flush(idle)
    assert (idle.alerts(), len(bus.messages())) == ([], 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--auth", "another-token"), "Authorization"), (("-n", "plain"), "Start it with -js")],
)
def test_the_doctor_names_what_is_wrong(idle, bus, options, message):
    bus.stop()
    bus.start(*options)
    idle.settings["events"]["nats_url"] = bus.url.replace("//", "//our-token@")
    with pytest.raises(TransientError, match=message) as raised:
        asyncio.run(check_events(idle.channel.config.events, idle.channel.config.pipelines))
    assert "our-token" not in str(raised.value)


@pytest.mark.parametrize("address", ["", "127.0.0.1:4222", "http://host", "nats://host:port"])
def test_an_address_that_is_not_nats_is_refused(embedded_rig, address):
    embedded_rig.settings["events"] = {"nats_url": address}
    with pytest.raises(InputError, match=r"events\.nats_url"):
        embedded_rig.command("status")


def test_posts_go_out_while_nats_is_frozen_and_then_dead(rig, bus):
    configure(rig, bus).serve("core", "out")
    runs = [rig.settled(rig.publish("out", seed="before")).id]
    eventually(lambda: bus.messages(under=UPLOAD))
    bus.process.send_signal(signal.SIGSTOP)
    runs.append(rig.settled(rig.publish("out", seed="frozen")).id)
    bus.stop()
    runs.append(rig.settled(rig.publish("out", seed="dead")).id)
    assert len(rig.delivered()) == 3

    bus.start()
    eventually(lambda: not rig.ledger.outbox.waiting_since())
    assert [body["run_id"] for _, body in bus.messages(under=UPLOAD)] == runs


def test_a_command_relays_its_own_events_and_none_from_before_they_were_on(rig, bus):
    old, new = (tiny_video(rig.folder / f"{name}.mp4", seed=name) for name in ("old", "new"))
    rig.command("publish", old, "--to", "out")
    rig.settings["events"] = {"nats_url": bus.url}
    run_id = rig.command("publish", new, "--to", "out", "--json").json["id"]
    assert {body["run_id"] for _, body in bus.messages()} == {run_id}
    assert bus.messages()[-1][0] == "onetake.run.published"
