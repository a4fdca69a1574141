"""Asking takes no write lock unless the answer changes something."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from onetake.config.adapters import build_sender
from onetake.ledger.tables import RunRow


def test_what_changes_nothing_does_not_wait_for_a_writer(ledger_rig, monkeypatch):
    rig, ledger = ledger_rig, ledger_rig.ledger
    run_id, sender = rig.publish("out"), build_sender(rig.channel, "out")

    def ask():
        assert sender.take_turn(run_id).status.state == "sending"
        ledger.destinations.keys_changed("out")
        ledger.overdue.report_removed(["out"])
        ledger.overdue.report_unserved(timedelta(0), [])
        ledger.service_alert("disk").open("It is full.", "")
        ledger.service_alert("events").close()
        ledger.accounts.identify("out", "folder:out", ["out"])

    ask()
    assert len(rig.alerts()) == 3
    monkeypatch.setattr(ledger._database, "write", lambda: pytest.fail("It took the lock."))
    ask()


def test_a_statement_that_writes_is_run_once_and_kept(ledger_rig):
    run_id = ledger_rig.publish("out")
    more = update(RunRow).values(free_attempts=RunRow.free_attempts + 1)
    ledger_rig.ledger._database.write_if_needed(lambda tx: tx.execute(more))
    assert ledger_rig.run(run_id).free_attempts == 1
