"""The real sender and ledger, with attempts interleaved, crashed and delayed at random.

Each attempt is a thread that stops wherever it would wait on a platform, and goes on only when the
machine lets it. The platform is a model, so that the machine can judge from its side.
"""

import itertools
import queue
import threading
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from onetake.config.adapters import build_sender
from onetake.config.channel import Channel
from onetake.config.root import Config
from onetake.model.errors import InputError, TransientError
from onetake.model.gate import DAY
from onetake.model.metadata import Metadata
from onetake.model.names import PostRef
from onetake.model.post import Route, Stage
from onetake.model.publishing import OutcomeUnknown, Publisher, Receipt, Refused, Sighting, TryLater
from onetake.publishing.resolver import Resolver

CAP = 2
SECTIONS = {
    "x": dict.fromkeys(("api_key", "api_secret", "access_token", "access_token_secret"), "fake"),
    "youtube": {"token_file": "unused.json"},
}
FATES = st.sampled_from(["fine"] * 6 + ["crash", "lost", "quota", "refused", "unreachable"])
RUNS = st.integers(0, 2)


class Crash(BaseException):
    pass


class Attempt(threading.Thread):
    def __init__(self, work):
        super().__init__(daemon=True)
        self.work, self.fates, self.stops = work, queue.Queue(), queue.Queue()
        self.start()
        self.place = self._next_stop()

    def run(self):
        try:
            with suppress(Crash, TransientError, OutcomeUnknown):
                self.work()
        except Exception as error:
            self.stops.put(error)
        self.stops.put(None)

    def advance(self, fate):
        self.fates.put(fate)
        self.place = self._next_stop()

    def _next_stop(self):
        if isinstance(stop := self.stops.get(timeout=60), Exception):
            raise stop
        return stop


class Platform(Publisher):
    """Like X, each commit posts. Like YouTube, a ticket posts once and can be asked about."""

    def __init__(self, machine, *, resumable):
        self.machine, self.resumable = machine, resumable
        self.posts = []
        self.tickets = itertools.count()

    def stop(self, place):
        attempt = threading.current_thread()
        if not isinstance(attempt, Attempt):
            return
        attempt.stops.put(place)
        fate = attempt.fates.get()
        errors = {"crash": Crash(), "lost": OutcomeUnknown("lost")}
        if place != "replying":
            errors |= {
                "quota": TryLater("quota", until=self.machine.now + timedelta(hours=1)),
                "refused": Refused("refused"),
                "unreachable": TransientError("unreachable"),
            }
        if fate in errors:
            raise errors[fate]

    def identify(self, remote_id):
        return Receipt(remote_id=remote_id)

    def diagnose(self):
        return "a model"

    def prepare(self, payload, ticket, keep):
        self.stop("preparing")
        ticket = ticket if ticket and self.resumable else {"upload": next(self.tickets)}
        keep(ticket)
        self.stop("prepared")
        return ticket

    def commit(self, payload, ticket):
        self.stop("committing")
        if not (self.resumable and self.find(ticket)):
            self.posts.append((payload.run_id, ticket, self.machine.now))
        self.stop("replying")
        return self.find(ticket)

    def look_up(self, payload, ticket, since):
        sighting = self.find(ticket) or (
            Sighting.RESUMABLE if self.resumable else Sighting.NOT_SEEN
        )
        self.stop("looked")
        return sighting

    def release(self, payload, receipt, keep):
        self.stop("releasing")
        return receipt

    def is_released(self, payload, receipt):
        return False

    def find(self, ticket):
        found = any(posted == ticket for _, posted, _ in self.posts)
        return Receipt(remote_id=str(ticket["upload"])) if found else None

    def count(self, run_id):
        return sum(posted == run_id for posted, _, _ in self.posts)


class ClaimMachine(RuleBasedStateMachine):
    def __init__(self, kind, url, folder):
        super().__init__()
        section = {"kind": kind, "daily_cap": CAP, "backlog_spacing": "1m", **SECTIONS[kind]}
        document = {"data_dir": folder, "ledger": {"url": url}, "destinations": {"there": section}}
        self.channel = Channel(Config.model_validate(document))
        self.ledger = self.channel.ledger
        self.now = datetime(2026, 11, 23, tzinfo=UTC)
        self.ledger._database.clock = lambda: self.now
        self.platform = Platform(self, resumable=kind == "youtube")
        self.sender = replace(build_sender(self.channel, "there"), publisher=self.platform)
        self.attempts, self.runs, self.resting = [], [], False

    @initialize()
    def queue_videos(self):
        route = Route(targets=self.channel.config.targets(["there"]))
        for number in range(3):
            (path := self.channel.config.data_dir / "video.mp4").write_text(str(number))
            file, metadata = self.channel.media.put(path), Metadata(title="A video")
            self.runs.append(self.ledger.runs.add_file(file, metadata, route, stated=False).id)

    def work_for(self, run_id):
        turn, sender = self.sender.take_turn(run_id), self.sender
        steps = {
            Stage.UNSENT: sender.send,
            Stage.IN_DOUBT: self.look,
            Stage.UPLOADED: sender.release,
            Stage.CANCELLED_LATE: sender.last_look,
        }
        return turn.wait is None and turn.stage in steps and (lambda: steps[turn.stage](run_id))

    def look(self, run_id):
        """As the workflow would, with the time in doubt for the time spent looking."""
        since = self.ledger.runs.outline(run_id).posts["there"].in_doubt_since or self.now
        miss, looked, rules = self.sender.look(run_id), self.now - since, self.sender.rules
        if miss.kind in ("not seen", "resumable", "no answer") and looked >= rules.hold_after:
            stop = miss.kind == "not seen" and looked >= rules.look_for and self.resting
            self.ledger.posts.hold(
                PostRef(run_id=run_id, destination="there"), miss, stop_looking=stop
            )

    def finish(self, attempts):
        for attempt in attempts:
            while attempt.place:
                attempt.advance("fine")

    @rule(run=RUNS, head_start=st.integers(0, 4), fate=FATES)
    def start_attempt(self, run, head_start, fate):
        if work := self.work_for(self.runs[run]):
            self.attempts.append(attempt := Attempt(work))
            for step in (["fine"] * head_start + [fate])[: 5 if head_start else 0]:
                if attempt.place:
                    attempt.advance(step)

    @precondition(lambda self: any(each.place for each in self.attempts))
    @rule(pick=st.integers(0, 5), fate=FATES)
    def advance(self, pick, fate):
        alive = [each for each in self.attempts if each.place]
        alive[pick % len(alive)].advance(fate)

    @rule(seconds=st.sampled_from([3, 130, 3700, 90_000]))
    def time_passes(self, seconds):
        # The one assumption: a request that has begun lands within its timeouts, or never.
        for attempt in self.attempts:
            if attempt.place == "committing" and seconds > 3:
                attempt.advance("fine")
        if not any(each.place == "committing" for each in self.attempts):
            self.now += timedelta(seconds=seconds)

    @rule(run=RUNS, what=st.sampled_from(["retry", "cancel", "pause", "resume", "not posted"]))
    def operator(self, run, what):
        run_id = self.runs[run]
        with suppress(InputError):
            if what == "retry":
                self.ledger.runs.retry(run_id)
            elif what == "cancel":
                self.ledger.runs.cancel(run_id, "Cancelled.")
            elif what != "not posted":
                getattr(self.ledger.destinations, what)(None)
            elif not self.ledger.runs.get(run_id).posts["there"].receipt:
                Resolver(self.sender, self.channel.ledger.resolutions).not_posted(run_id)

    @invariant()
    def never_twice(self):
        assert all(self.platform.count(run_id) <= 1 for run_id in self.runs)

    @invariant()
    def never_over_the_cap(self):
        times = [at for _, _, at in self.platform.posts]
        assert all(late - early >= DAY for early, late in zip(times, times[CAP:], strict=False))

    @invariant()
    def the_ledger_tells_the_truth(self):
        for run in self.ledger.runs.latest(3):
            post, exists = run.posts["there"], self.platform.count(run.id)
            assert exists or not post.receipt
            assert not exists or post.receipt or post.in_doubt_since

    def teardown(self):
        try:
            self.finish(self.attempts)
            self.come_to_rest()
            self.never_twice()
            self.never_over_the_cap()
        finally:
            self.ledger.close()

    def come_to_rest(self):
        self.resting = True
        self.ledger.destinations.resume(None)
        for _ in range(40):
            if not (due := [run.id for run in self.ledger.runs.latest(3) if run.has_work]):
                break
            for work in filter(None, map(self.work_for, due)):
                work()
            self.now += timedelta(hours=25)
        for run in self.ledger.runs.latest(3):
            post = run.posts["there"]
            assert not run.has_work
            assert post.state == "published" or post.reason
            # Where a look can tell, nothing is left held.
            assert post.state != "held" or not (
                self.platform.resumable or self.platform.count(run.id)
            )
            assert post.receipt or not self.platform.count(run.id)


@pytest.mark.parametrize("kind", SECTIONS)
def test_claim_protocol(kind, new_ledger_url, tmp_path):
    # The protocol is the same on both databases, so the slower one only has its SQL tried.
    examples = 15 if new_ledger_url().startswith("sqlite") else 4
    run_state_machine_as_test(
        lambda: ClaimMachine(kind, new_ledger_url(), tmp_path),
        settings=settings(max_examples=examples, stateful_step_count=40),
    )
