"""One channel's life: slots go out under faults, the faults stop, and all comes to rest."""

import functools
import math
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from campaign.judge import CAPPED, PIPELINE, Judge, waits_on_cap
from campaign.machines import Machines
from campaign.operators import Operators
from campaign.platforms import REQUEST_TIMEOUT, Platforms
from campaign.storm import Storm
from onetake.ledger.database import LedgerUnavailable
from onetake.model.names import Slot
from tests.postgres import PostgresServer
from tests.rig import Rig
from tests.servers import TemporalServer
from tests.standins.discord import DiscordStandIn
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

_AT_ONCE = 20
_CAP_SHARE = 0.85
_ATTEND_SECONDS = 5
_PATIENCE_SECONDS = 150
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
    "processing_limit": "45s",
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: str
    slots: int
    database: str
    fault_rate: float
    claims: bool
    keep: bool


def play(plan):
    with ExitStack() as stack:
        return _Round(plan, stack).play()


class _Round:
    def __init__(self, plan, stack):
        folder = Path(tempfile.mkdtemp(prefix="onetake-chaos-"))
        if plan.keep:
            print(f"{plan.seed} is kept in {folder}", file=sys.stderr)
        else:
            stack.callback(shutil.rmtree, folder)
        enter, cap = stack.enter_context, max(int(plan.slots * _CAP_SHARE), 1)
        temporal = enter(TemporalServer(f"--db-filename={folder / 'temporal.db'}", *_NO_FSYNC))
        postgres = enter(PostgresServer()) if plan.database == "postgresql" else None
        rig = enter(Rig(folder, temporal))
        stand_ins = _configure(rig, postgres, cap)

        self._plan, self._ledger = plan, rig.ledger
        self._storm = storm = Storm(plan.seed)
        self._machines = machines = enter(Machines(storm, rig, postgres, claims=plan.claims))
        self._platforms = Platforms(storm, machines, stand_ins, folder, rate=plan.fault_rate)
        self._operators = Operators(storm, rig, stand_ins, machines, self._platforms)
        self._judge = Judge(rig.ledger, stand_ins, cap)
        # Last in, so that it has ended before anything that it strikes is taken down.
        enter(storm)
        self._slots, self._busy = [], set()
        self._attended_at = time.monotonic()

    def play(self):
        storm, operators = self._storm, self._operators
        events = self._deal(self._machines.events() | self._platforms.events())
        meddlings = self._deal(operators.meddlings())
        at_once = min(self._plan.slots, _AT_ONCE)
        # About as long as a slot is on its way.
        moment = functools.partial(storm.dice("moments").uniform, 0, 1.5 * at_once)
        for number in range(self._plan.slots):
            self._wait_for(lambda: len(self._busy) < at_once)
            slot = self._add_slot()
            for event in events[number]:
                storm.later(moment(), event)
            for action in meddlings[number]:
                storm.later(moment(), operators.meddle, action, slot)
        self._wait_for(lambda: len(self._busy) <= at_once // 3)
        storm.end()

        at_rest = self._come_to_rest()
        # Where cancellations and refusals have left room under a cap, further slots fill it.
        while at_rest and self._plan.claims and not self._caps_bind():
            assert len(self._slots) < 2 * self._plan.slots + 10, "The caps never bind."
            self._add_slot()
            at_rest = self._come_to_rest()

        verdict = self._judge.verdict(self._runs(), operators.bans, operators.resolved)
        verdict.faults = storm.faults
        verdict.notes["runs retried on the watchdog's alert"] += len(operators.stranded)
        verdict.violations += [("worker died", f"status {n}") for n in self._machines.deaths]
        verdict.violations = [
            (kind, f"{self._plan.seed}: {text}") for kind, text in verdict.violations
        ]
        return verdict

    def _deal(self, events):
        """For each slot, the events that it sets off. Even a short round has one of each."""
        dice, slots = self._storm.dice("deal"), range(self._plan.slots)
        hands = [[] for _ in slots]
        for event, every in events.items():
            for number in dice.sample(slots, math.ceil(len(slots) / every)):
                hands[number].append(event)
        return hands

    def _add_slot(self):
        slot = Slot(pipeline=PIPELINE, date=date(2026, 1, 1) + timedelta(days=len(self._slots)))
        added = self._wait_for(lambda: self._operators.act(self._operators.add, slot))
        assert added, "The ledger takes no more slots."
        self._slots.append(slot)
        self._busy.add(slot.id)
        return slot

    def _runs(self):
        return self._ledger.runs.latest(len(self._slots))

    def _caps_bind(self):
        posts = (post for run in self._runs() for post in run.posts.values())
        waiting = {post.destination for post in posts if waits_on_cap(post)}
        return all(name in waiting or self._judge.over_the_cap(name) for name in CAPPED)

    def _come_to_rest(self):
        def quiet():
            if self._busy or self._platforms.still_working or self._ledger.journal.wakeups():
                return False
            return not any(self._judge.unrest(self._runs()))

        # Twice, so that an attempt which was just thawed has had its say.
        if not self._wait_for(quiet):
            return False
        time.sleep(REQUEST_TIMEOUT)
        return self._wait_for(quiet)

    def _wait_for(self, condition):
        """False if it never comes."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(LedgerUnavailable):
                if condition():
                    return True
                time.sleep(1)
                before, self._busy = self._busy, self._judge.busy_runs()
                if before - self._busy:
                    deadline = time.monotonic() + _PATIENCE_SECONDS
            self._machines.replace_the_dead()
            if time.monotonic() > self._attended_at + _ATTEND_SECONDS:
                self._operators.act(self._operators.attend)
                self._attended_at = time.monotonic()
            time.sleep(0.1)
        return False


def _configure(rig, postgres, cap):
    rig.settings["timing"] = _TIMING
    rig.settings["destinations"].clear()
    if postgres:
        rig.settings["ledger"] = {"url": postgres.new_database()}
    common = {"request_timeout": f"{REQUEST_TIMEOUT}s", "retry_interval": "0.3s", "concurrency": 4}
    youtube = {"daily_cap": cap, "poll_interval": "1s"}
    x = {"daily_cap": 10 * cap, "monthly_cap": cap, "processing_timeout": "5s"}
    return {
        "youtube": rig.add_destination("youtube", YouTubeStandIn(), **common, **youtube),
        "x": rig.add_destination("x", XStandIn(), **common, **x),
        "discord": rig.add_destination("discord", DiscordStandIn(), **common),
    }
