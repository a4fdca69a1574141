"""A person's own script for a slot."""

from onetake.ledger.database import Database
from onetake.ledger.journal import record, wake
from onetake.ledger.slots import add_free_attempt, renew_request, rival_for_facts
from onetake.ledger.tables import AttemptRow
from onetake.ledger.transitions import find_run, move_run, outline, snapshot
from onetake.model.errors import InputError
from onetake.model.facts import Facts
from onetake.model.run import Run, RunState
from onetake.model.script import Script
from onetake.model.verdict import Verdict


class MovedOn(InputError):
    """The run has an attempt that the person had not seen when they began."""

    def __init__(self, run_id: str, attempt: int) -> None:
        super().__init__(
            f"{run_id} has moved on to attempt {attempt} since you began. "
            "Send the edit again to replace that attempt."
        )
        self.attempt = attempt


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def submit(self, run_id: str, script: Script, facts: Facts, *, attempt: int | None) -> Run:
        """Makes the script the run's next attempt, and stops whatever was being made or decided.

        `facts` are those that it was checked against. `attempt` is the one that the person edited.
        """
        with self._database.write() as tx:
            run = find_run(tx, run_id)
            outline(run).require_editable()
            number = len(run.attempts) + 1
            if attempt not in (None, number - 1):
                raise MovedOn(run_id, number - 1)
            if rival := rival_for_facts(tx, run, facts.key):
                raise InputError(f"Not edited: {rival} has since taken the same material.")
            if run.attempts and run.attempts[-1].outcome != "rejected":
                run.attempts[-1].outcome = "replaced"
            run.attempts.append(
                AttemptRow(number=number, script=script, verdict=Verdict(), edited=True)
            )
            add_free_attempt(run)
            run.facts, run.facts_key, run.resumed = facts, facts.key, False
            run.video = run.details = None
            renew_request(tx, run)
            move_run(tx, run, RunState.MAKING)
            text = f"Attempt {number}, edited by a person: {script.title}"
            record(tx, "attempt.written", text, run_id=run_id)
            wake(tx, run_id)
            return snapshot(run)
