"""Everything that a round has: servers, accounts, a channel, and the people around it."""

import shutil
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from campaign.accounts import Accounts
from campaign.installation import NO_CAP, Installation
from campaign.judge import Judge
from campaign.launcher import launch
from campaign.machines import Machines
from campaign.owner import NOT_NOW, Owner
from campaign.platforms import REQUEST_TIMEOUT, Platforms
from campaign.stories import OWN, Studio
from campaign.storm import Storm
from campaign.switches import turned_off
from campaign.wishes import Wishes
from onetake.ledger.database import LedgerUnavailable
from tests.postgres import PostgresServer
from tests.servers import TemporalServer

_ATTEND_SECONDS = 2
_PATIENCE_SECONDS = 90
"""How long nothing may move before what is left counts as stuck."""

# A killed process loses nothing by this. Only a power cut would.
_NO_FSYNC = ("--sqlite-pragma=journal_mode=wal", "--sqlite-pragma=synchronous=off")

# `recheck` keeps its hour, so that no timer makes up for a wake-up that was lost.
_TIMING = {
    "heartbeat": "5s",
    "first_look": "0.5s",
    "hold_after": "6s",
    "probe_interval": "2s",
    "outage_wait": "1s",
    "processing_limit": "15s",
}
_EVERY_DESTINATION = {
    "request_timeout": f"{REQUEST_TIMEOUT}s",
    "retry_interval": "0.3s",
    "backlog_spacing": "0s",
    "concurrency": 4,
    "daily_cap": NO_CAP,
}
_BY_PLATFORM = {
    "youtube": {"poll_interval": "1s"},
    "x": {"processing_timeout": "5s"},
    "bluesky": {"processing_timeout": "5s"},
    "instagram": {"processing_timeout": "5s"},
}


class World:
    def __init__(self, plan, stack):
        self.plan, self.stack, enter = plan, stack, stack.enter_context
        self.folder = folder = Path(tempfile.mkdtemp(prefix="onetake-chaos-"))
        if plan.keep:
            print(f"{plan.name} is kept in {folder}", file=sys.stderr)
        else:
            stack.callback(shutil.rmtree, folder)
        self.studio = Studio(folder)
        self.studio.prepare()
        enter(self.studio.in_place())
        enter(turned_off(plan.off))
        self.temporal = enter(TemporalServer(f"--db-filename={folder / 'temporal.db'}", *_NO_FSYNC))
        self.postgres = enter(PostgresServer()) if plan.database == "postgresql" else None
        self.accounts, self.wishes, self.storm = Accounts(stack), Wishes(), Storm(plan.seed)
        self.machines = Machines(
            self.storm, self.temporal, self.postgres, self.launch, workers=plan.workers
        )
        self.platforms = Platforms(self.storm, self.machines, self.accounts, rate=plan.fault_rate)
        self.judge = Judge(self.accounts, self.wishes, self.studio, self.storm.upsets)
        self.records = []
        """Of the ledgers that are no longer in use."""
        self.busy = set()
        self.turn = threading.RLock()
        """People take turns, so that each knows which pauses and cancellations are in force."""
        self.home = self.owner = None
        self.upgraded_at = self._attended_at = 0

    def close(self):
        """Before anything that the faults strike is taken down."""
        self.storm.__exit__()
        self.machines.stop()

    def first_settings(self):
        sections = {
            kind: self.accounts.stand_ins[kind].section(self.folder)
            | _EVERY_DESTINATION
            | _BY_PLATFORM.get(kind, {})
            for kind in self.plan.platforms
        }
        source = {"kind": "prices", "file": "rates.csv"}
        pipeline = {"source": source, "publish": list(sections), "label": OWN}
        pipeline |= {"writer": "template", "panel": "local"}
        settings = {"timing": _TIMING, "destinations": sections, "pipelines": {"daily": pipeline}}
        return settings | self.new_namespace() | self.new_database()

    def new_namespace(self):
        with self.machines.servers_up:
            namespace = self.temporal.new_namespace()
        return {"temporal": {"address": self.temporal.address, "namespace": namespace}}

    def new_database(self):
        with self.machines.servers_up:
            return {"ledger": {"url": self.postgres.new_database()}} if self.postgres else {}

    def launch(self, installation):
        return launch(installation.config_file, self.studio, self.plan.off)

    def install(self, settings):
        """The channel's folder gets another ledger."""
        self.home = Installation(self.stack, self.folder / "channel", settings, self.wishes)
        self.owner = Owner(self, self.home)
        self.owner.edits = self.plan.edits

    def start(self, *, sign_in=False):
        self.insist(self.machines.start, self.home)
        if sign_in and "x" in self.home.names:
            self.act(self.owner.sign_in, "x")

    @contextmanager
    def stopped(self):
        """No process of the channel's runs, and no server crashes. Gives the ledger's record."""
        with self.turn, self.machines.servers_up:
            self.machines.stop()
            self.home.lift_bans()
            yield self.let_minutes_pass(self.home)

    def let_minutes_pass(self, installation):
        record = installation.record()
        receipts = {post.receipt.remote_id for *_, post in record.posts() if post.receipt}
        self.platforms.let_minutes_pass(announced=receipts)
        record.until = time.time()
        return record

    def act(self, action, *arguments):
        """Whether it worked."""
        with self.turn, suppress(*NOT_NOW):
            action(*arguments)
            return True
        return False

    def insist(self, action, *arguments):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if self.act(action, *arguments):
                return
            time.sleep(0.5)
        action(*arguments)

    def wait(self, condition, seconds=_PATIENCE_SECONDS):
        """The owner answers alerts meanwhile. False if it never comes."""
        deadline, seen, left = time.monotonic() + seconds, set(), set()
        while time.monotonic() < deadline:
            with suppress(LedgerUnavailable):
                if condition():
                    return True
                time.sleep(0.5)
                under_way = self.home.under_way()
                self.busy = {run_id for run_id, *_ in under_way}
                # Leaving a state counts once, so that going in circles is no progress.
                if progress := seen - under_way - left:
                    deadline, left = time.monotonic() + seconds, left | progress
                seen |= under_way
            self.machines.replace_the_dead()
            if time.monotonic() > self._attended_at + _ATTEND_SECONDS:
                self.act(self.owner.attend)
                self._attended_at = time.monotonic()
            time.sleep(0.05)
        return False

    def come_to_rest(self):
        def quiet():
            if self.home.busy_runs() or self.platforms.still_working:
                return False
            return not self.home.ledger.journal.wakeups() and not any(
                self.judge.unrest(self.home.record())
            )

        return self.wait(quiet)
