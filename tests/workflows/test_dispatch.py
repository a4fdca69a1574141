"""Wake-ups and alerts on their way from the ledger to Temporal."""

import logging

from sqlalchemy import text

from onetake.server.dispatch import Dispatcher
from tests.servers import eventually
from tests.standins.discord import DiscordStandIn


def test_a_wake_up_that_keeps_failing_alerts_and_blocks_nothing(rig):
    broken, sound = (rig.publish("out", seed=seed) for seed in "ab")
    journal, describe = (
        rig.ledger.journal,
        lambda name: rig.client.get_workflow_handle(name).describe(),
    )
    dispatcher = Dispatcher(journal, rig.ledger.runs, rig.client, "chat")

    def flush_with(follow_ups):
        with rig.ledger._database.write() as tx:
            change = text("UPDATE posts SET follow_ups = :value WHERE run_id = :id")
            tx.execute(change, {"value": follow_ups, "id": broken})
        for _ in range(2):
            rig.call(dispatcher.flush())

    flush_with("[1]")
    (alert,) = rig.alerts()
    assert (alert.run_id, list(journal.wakeups().values())) == (broken, [broken])
    assert rig.call(describe(sound)) and rig.call(describe(f"alert:{alert.id}"))

    flush_with("{}")
    assert (rig.alerts(), journal.wakeups()) == ([], {})
    assert rig.call(describe(broken))


def test_an_alert_on_its_way_follows_a_renamed_destination(rig):
    rig.settings["alerts"] = "staff"
    chat, journal = rig.add_destination("staff", DiscordStandIn()), rig.ledger.journal
    rig.ledger.service_alert("disk").open("The disk is full.", "df")
    rig.call(Dispatcher(journal, rig.ledger.runs, rig.client, "former-name").flush())
    eventually(lambda: rig.call(rig.client.count_workflows("WorkflowType = 'SendAlert'")).count)
    rig.serve("staff")
    eventually(lambda: rig.alerts()[0].delivered_at, seconds=30)
    assert len(chat.posts) == 1


def test_each_change_is_logged_once_it_is_stored(rig, caplog):
    caplog.set_level(logging.INFO, "onetake")
    run_id = rig.publish("out")
    rig.serve("core", "out")
    rig.settled(run_id)
    assert caplog.messages.count(f"post.published {run_id} out") == 1
