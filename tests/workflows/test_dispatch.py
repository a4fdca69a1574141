"""Wake-ups and alerts on their way from the ledger to Temporal."""

from sqlalchemy import text

from onetake.server.dispatch import Dispatcher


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
