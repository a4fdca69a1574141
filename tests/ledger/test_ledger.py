import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text
from sqlalchemy.exc import OperationalError

from onetake.ledger import Ledger, schema
from onetake.ledger.database import LedgerUnavailable
from onetake.ledger.tables import Base
from onetake.model.errors import InputError, TransientError
from onetake.model.facts import Facts
from onetake.model.gate import Rules
from onetake.model.metadata import Metadata
from onetake.model.names import AttemptRef, PostRef, Slot
from onetake.model.post import Outcome, Route, Stage, Superseded, Target
from onetake.model.publishing import Receipt
from onetake.model.script import Scene, Script
from onetake.model.video import MediaRef

TICKET = {"upload": 1}
FRIDAY, SATURDAY = (Slot(pipeline="rates", date=date(2026, 11, day)) for day in (20, 21))
FACTS = Facts(kind="table", key="2026-11-20", date=FRIDAY.date)


class Clock:
    now = datetime(2026, 11, 23, tzinfo=UTC)

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_ledger(new_ledger_url, clock):
    """Each call is another process's view of the same ledger."""
    url, opened = new_ledger_url(), []
    yield lambda: opened.append(ledger := Ledger(url, clock=clock)) or ledger
    for ledger in opened:
        ledger.close()


@pytest.fixture
def ledger(open_ledger):
    return open_ledger()


def queue(ledger, number=0):
    file = MediaRef(sha256=f"{number:016}".ljust(64, "0"), size=1, suffix=".mp4")
    route = Route(targets=(Target(name="x"),))
    run = ledger.runs.add_file(file, Metadata(title="A video"), route, stated=False)
    return PostRef(run_id=run.id, destination="x")


def claim(ledger, post, rules):
    """The claim, or None if it was not to be had."""
    with suppress(Superseded):
        ledger.posts.keep_ticket(post, rules, None, TICKET)
    with suppress(Superseded):
        return ledger.posts.claim(post, rules, TICKET)
    return None


def at_once(work, items):
    barrier = threading.Barrier(len(items))
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(lambda item: (barrier.wait(), work(item))[1], items))


def test_the_migrations_make_the_tables_that_the_code_expects(ledger):
    with ledger._database.read() as tx:
        context = MigrationContext.configure(tx.connection())
        assert compare_metadata(context, Base.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_a_ledger_from_a_newer_release_is_refused(ledger, open_ledger):
    with ledger._database.write() as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="newer"):
        open_ledger()


def test_one_of_many_processes_wins_a_claim(ledger, open_ledger):
    post = queue(ledger)
    claims = at_once(lambda each: claim(each, post, Rules()), [open_ledger() for _ in range(8)])
    assert len([each for each in claims if each]) == 1


def test_a_cap_holds_across_processes_and_counts_unknown_outcomes(ledger, open_ledger, clock):
    rules = Rules(daily_cap=3, monthly_cap=4)
    work = [(open_ledger(), queue(ledger, number)) for number in range(8)]
    assert sum(map(bool, at_once(lambda each: claim(*each, rules), work))) == 3
    clock.now += timedelta(hours=23)
    assert not any(claim(*each, rules) for each in work)
    clock.now += timedelta(days=2)
    assert sum(bool(claim(*each, rules)) for each in work) == 1


def test_age_never_justifies_a_second_send(ledger, clock):
    post = queue(ledger)
    assert claim(ledger, post, Rules())
    clock.now += timedelta(days=400)
    ledger.runs.retry(post.run_id)
    assert claim(ledger, post, Rules()) is None


def test_an_old_refusal_does_not_release_a_newer_claim(ledger, clock):
    post, rules = queue(ledger), Rules()
    old = claim(ledger, post, rules)
    clock.now += timedelta(hours=1)
    ledger.resolutions.dismiss(post, last_send=old.send_id)
    assert claim(ledger, post, rules)
    ledger.posts.record(post, rules, Outcome(kind="not sent", send_id=old.send_id))
    assert claim(ledger, post, rules) is None


def test_a_duplicate_after_a_mistaken_resolve_is_reported(ledger, clock):
    post, rules = queue(ledger), Rules()
    old = claim(ledger, post, rules)
    clock.now += timedelta(hours=1)
    ledger.resolutions.dismiss(post, last_send=old.send_id)
    for won, remote_id in ((claim(ledger, post, rules), "2"), (old, "1")):
        posted = Outcome(kind="posted", send_id=won.send_id, receipt=Receipt(remote_id=remote_id))
        ledger.posts.record(post, rules, posted)
    assert [alert.kind for alert in ledger.journal.open_alerts()] == ["duplicate"]


@pytest.mark.parametrize("work", ["get", "retry"])
def test_a_ledger_that_fails_halfway_through_a_run_is_only_unavailable(ledger, work):
    post = queue(ledger)

    @event.listens_for(ledger._database.engine, "before_cursor_execute")
    def fail(connection, cursor, statement, *_):
        if "FROM sends" in statement:
            raise OperationalError(statement, None, OSError("disk I/O error"))

    with pytest.raises(LedgerUnavailable):
        getattr(ledger.runs, work)(post.run_id)


def test_reading_takes_no_write_lock_and_changes_nothing(ledger, open_ledger):
    waiting, in_doubt = queue(ledger), queue(ledger, 1)
    claim(ledger, in_doubt, Rules())
    before = ledger.runs.latest(2)
    with open_ledger()._database.write():
        assert ledger.posts.take_turn(in_doubt, Rules()).stage == "in doubt"
        assert ledger.posts.status(waiting).state == "queued"
        assert ledger.runs.outline(waiting.run_id).due == ("x",)
    assert ledger.runs.latest(2) == before


def test_the_gate_and_the_claim_load_neither_facts_nor_attempts(ledger):
    post, statements = queue(ledger), []

    @event.listens_for(ledger._database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        statements.append(statement)

    assert ledger.posts.take_turn(post, Rules()).allows(Stage.UNSENT)
    assert claim(ledger, post, Rules())
    assert ledger.runs.outline(post.run_id)
    assert [each for each in statements if re.search(r"runs\.facts\b|FROM attempts", each)] == []


def test_a_look_that_began_before_the_newest_claim_allows_no_send(ledger):
    post, rules = queue(ledger), Rules()
    resumable = Outcome(kind="resumable", send_id=claim(ledger, post, rules).send_id)
    assert ledger.posts.record_miss(post, resumable)
    assert claim(ledger, post, rules)
    assert not ledger.posts.record_miss(post, resumable)
    assert claim(ledger, post, rules) is None


def test_two_slots_cannot_both_take_the_same_material(ledger):
    for slot in (FRIDAY, SATURDAY):
        ledger.slots.open(slot)
    ledger.slots.keep_facts(FRIDAY.id, FACTS)
    with pytest.raises(TransientError):
        ledger.slots.keep_facts(SATURDAY.id, FACTS)

    ledger.slots.fail(FRIDAY.id, "No voice.", bad_input=False)
    ledger.slots.keep_facts(SATURDAY.id, FACTS)
    assert ledger.runs.retry(FRIDAY.id).state == "skipped"


def test_overlapping_writers_use_one_attempt(ledger):
    ledger.slots.open(FRIDAY)
    for title in ("First", "Second"):
        script = Script(title=title, scenes=(Scene(narration="Hello."),))
        ledger.slots.keep_script(AttemptRef(run_id=FRIDAY.id, number=1), script)
    assert [each.script.title for each in ledger.runs.get(FRIDAY.id).attempts] == ["First"]


@pytest.mark.parametrize(
    ("end", "after_start", "after_run", "after_retry"),
    [
        (lambda ledger: ledger.slots.skip(FRIDAY.id, "Why."), "skipped", "making", "making"),
        (lambda ledger: ledger.slots.reject(FRIDAY.id, "Why."), *["rejected"] * 3),
        (lambda ledger: ledger.runs.cancel(FRIDAY.id, "Why."), "cancelled", "cancelled", "making"),
        (
            lambda ledger: ledger.slots.fail(FRIDAY.id, "Why.", bad_input=False),
            "failed",
            "failed",
            "making",
        ),
        (lambda ledger: ledger.slots.fail(FRIDAY.id, "Why.", bad_input=True), *["making"] * 3),
    ],
    ids=["skipped", "rejected", "cancelled", "failed", "bad input"],
)
def test_who_resumes_what(ledger, end, after_start, after_run, after_retry):
    ledger.slots.open(FRIDAY)
    end(ledger)
    ledger.slots.open(FRIDAY)
    assert ledger.runs.state(FRIDAY.id) == after_start
    assert ledger.slots.request(FRIDAY).state == after_run
    assert ledger.runs.retry(FRIDAY.id).state == after_retry
