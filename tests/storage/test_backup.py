import zipfile
from datetime import date

import pytest
from sqlalchemy import event

from onetake.config.adapters import build_sender
from onetake.config.channel import Channel
from onetake.config.load import load_config
from onetake.ledger.database import LedgerUnavailable
from onetake.ledger.tables import Base
from onetake.model.errors import InputError, TransientError
from onetake.model.names import Slot
from onetake.server.backup import back_up
from tests.rig import SLOT
from tests.standins.server import StandIn, drop_reply, drop_request
from tests.standins.x import XStandIn

BOTH = pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
NEXT_SLOT = Slot(pipeline="rates", date=date(2026, 11, 24))


def rows(ledger, *, without=()):
    with ledger._database.read() as tx:
        return {
            table.name: tx.execute(table.select().order_by(*table.primary_key)).all()
            for table in Base.metadata.sorted_tables
            if table.name not in without
        }


def with_claims_of(ledger, tables):
    """A restored or moved ledger makes its claims its own, unlike a copy."""
    return tables | {"sends": [(*row[:-1], ledger.transfer.places()[0]) for row in tables["sends"]]}


def send(rig, run_id, destination="out"):
    build_sender(rig.channel, destination).send(run_id)
    return rig.run(run_id).posts[destination].state


def backed_up(rig):
    rig.command("backup", file := rig.folder / "backups" / "one.zip")
    return file


@pytest.mark.parametrize(("kind", "into"), [("sqlite", "postgresql"), ("postgresql", "sqlite")])
def test_all_comes_back_and_is_paused(new_host, storage, kind, into):
    old, new = new_host(**storage(kind)), new_host(**storage(into))
    published, queued = old.approved("out"), old.publish("out")
    assert send(old, published) == "published"
    file = backed_up(old)
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(file.parent.iterdir()) == [file]

    report = new.command("restore", file, "--nothing-sent-since", "--json").json
    assert (report["backup"]["runs"], report["backup"]["files"]) == (2, 4)
    added_to = ("destinations", "events", "alerts", "wakeups", "restarts")
    before = with_claims_of(new.ledger, rows(old.ledger, without=added_to))
    assert rows(new.ledger, without=added_to) == before
    assert new.ledger.journal.timeline(published) == old.ledger.journal.timeline(published)
    assert new.channel.media.fetch(new.run(published).video.captions)
    [alert] = new.alerts()
    assert (alert.kind, alert.remedy) == ("restored", "onetake resume")

    assert send(new, queued) == "deferred"
    new.command("resume")
    assert send(new, queued) == "published"
    assert new.alerts() == []


@BOTH
def test_what_went_out_after_the_backup_is_not_sent_again(new_host, storage, kind):
    old = new_host(**storage(kind))
    x = old.add_destination("x", XStandIn())
    sent_since, mid_flight, never_sent = (old.publish("x", seed=seed) for seed in "abc")
    making = old.start(NEXT_SLOT)
    x.inject("post", drop_reply)
    send(old, mid_flight, "x")
    file = backed_up(old)
    assert send(old, sent_since, "x") == "published"

    new = new_host(destinations=old.settings["destinations"], **storage(kind))
    report = new.command("restore", file, "--json").json
    assert set(report["in_doubt"]) == {sent_since, mid_flight, never_sent, making}
    new.command("resume")
    for run_id in (sent_since, mid_flight, never_sent):
        assert send(new, run_id, "x") == "held"
    assert not new.run(making).has_work
    assert len(x.posts) == 2

    build_sender(new.channel, "x").look(mid_flight)
    remote_id = old.run(sent_since).posts["x"].receipt.remote_id
    new.command("resolve", sent_since, "x", "--posted", remote_id)
    new.command("resolve", never_sent, "x", "--not-posted")
    for run_id in (sent_since, mid_flight, never_sent):
        assert send(new, run_id, "x") == "published"
    assert len(x.posts) == 3
    assert new.ledger.runs.retry(making).state == "making"


@BOTH
def test_a_ledger_with_runs_is_replaced_only_on_request_and_kept(new_host, storage, kind):
    rig = new_host(**storage(kind))
    rig.publish("out", seed="a")
    file = backed_up(rig)
    later = rig.publish("out", seed="b")
    before = rows(rig.ledger)
    with pytest.raises(InputError, match="--replace"):
        rig.command("restore", file)
    rig.ledger.presence.announce("another host", ["out"])
    with pytest.raises(InputError, match=r"Workers are running \(out\)"):
        rig.command("restore", file, "--replace")
    rig.ledger.presence.announce("another host", [])
    assert rows(rig.ledger) == before

    kept = rig.command("restore", file, "--replace", "--json").json["replaced"]
    assert rig.ledger.runs.state(later) is None
    rig.command("restore", kept, "--replace")
    assert rig.channel.media.fetch(rig.run(later).video.file)


@BOTH
def test_a_backup_is_of_one_moment_while_others_write(new_host, storage, kind):
    rig = new_host(**storage(kind))
    rig.start()
    other = Channel(load_config(rig.config_file)).ledger
    days = (Slot(pipeline="rates", date=date.fromordinal(700_000 + n)) for n in range(1000))

    def write_between_statements(*_):
        other.slots.open(next(days))

    event.listen(rig.ledger._database.engine, "after_cursor_execute", write_between_statements)
    saved = back_up(rig.ledger, rig.channel.media, file := rig.folder / "one.zip")
    other.close()

    new = new_host()
    new.command("restore", file, "--nothing-sent-since")
    found = rows(new.ledger)
    told_of = {row.run_id for row in found["events"] if row.run_id}
    assert {row.id for row in found["runs"]} == told_of
    assert len(told_of) == saved.runs < len(rig.ledger.runs.latest(1000)) - 10


def test_removed_media_is_counted_and_an_unreachable_bucket_fails_the_backup(new_host, s3):
    rig = new_host(media=s3.new_bucket())
    video = rig.run(rig.approved("out")).video
    rig.channel.media.remove(video.file)
    rig.channel.media.path(video.captions).unlink()
    saved = back_up(rig.ledger, rig.channel.media, rig.folder / "one.zip")
    assert (saved.files, saved.absent_files) == (2, 1)

    with StandIn() as down:
        down.serve = drop_request
        rig.settings["media"]["endpoint"] = down.url
        with pytest.raises(TransientError):
            backed_up(rig)
    assert list((rig.folder / "backups").iterdir()) == []


def test_a_damaged_backup_changes_nothing(new_host):
    old, new = new_host(), new_host()
    old.publish("out", seed="find me")
    file = backed_up(old)
    with pytest.raises(InputError, match="overwrites nothing"):
        backed_up(old)
    whole = file.read_bytes()
    with zipfile.ZipFile(file, "w") as other:
        other.writestr("notes.txt", "Another program's.")
    rotten = (whole.replace(b"find me", b"lost it"), whole.replace(b"queued", b"failed"))
    for content in (file.read_bytes(), b"", whole[: len(whole) // 2], *rotten):
        file.write_bytes(content)
        with pytest.raises(InputError, match="damaged, or is not a backup"):
            new.command("restore", file)
    assert not any(rows(new.ledger).values())


def test_a_damaged_ledger_is_left_for_its_owner_to_move(new_host):
    old, new = new_host(), new_host()
    old.start()
    (new.folder / "data").mkdir()
    (new.folder / "data" / "ledger.db").write_bytes(b"rot" * 1000)
    with pytest.raises(LedgerUnavailable, match=r"move ledger\.db"):
        new.command("restore", backed_up(old))


def test_a_move_takes_everything_and_retires_the_old_ledger(new_host, storage):
    rig = new_host()
    published, queued = rig.approved("out"), rig.publish("out")
    send(rig, published)
    before, tables = rows(rig.ledger), storage("postgresql")
    rig.settings |= tables
    with pytest.raises(InputError, match="move-storage"):
        rig.command("status")
    rig.ledger.presence.announce("this host", ["core"])
    with pytest.raises(InputError, match="Workers are running"):
        rig.command("move-storage")
    rig.ledger.presence.announce("this host", [])

    assert rig.command("move-storage", "--json").json == {"runs": 2, "files": 4}
    assert rig.command("move-storage", "--json").json == {"runs": 0, "files": 0}
    elsewhere = new_host(**tables)
    after = rows(elsewhere.ledger)
    assert after["events"].pop().kind == "ledger.moved"
    assert after == with_claims_of(elsewhere.ledger, before)
    assert send(elsewhere, queued) == "published"
    assert rig.command("status", SLOT.id, "--json").json["state"] == "published"

    with pytest.raises(InputError, match="has moved"):
        send(rig, queued)  # through the connection that it already had
    del rig.settings["ledger"]
    with pytest.raises(InputError, match="has moved"):
        rig.command("status")


def test_a_move_into_a_ledger_with_runs_is_refused(new_host, storage):
    tables = storage("postgresql")
    rig, other = new_host(), new_host(**tables)
    rig.start()
    other.start(NEXT_SLOT)
    with pytest.raises(InputError, match="Nothing to move"):
        rig.command("move-storage")
    rig.settings |= tables
    with pytest.raises(InputError, match="already holds runs"):
        rig.command("move-storage")
    assert rig.run() and other.run(NEXT_SLOT.id)
