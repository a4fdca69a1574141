"""The worker processes, Temporal and the database, and what goes wrong with them."""

import os
import signal
import threading
import time
from contextlib import ExitStack, suppress

import psutil
from sqlalchemy import inspect, text

from onetake.ledger.database import LedgerUnavailable

_FREEZE_SECONDS = (6, 14)
"""Past the heartbeat timeout, so that the old attempt wakes beside its retry."""
_LOCK_SECONDS = (1, 13)
"""A writer gives up after ten."""

# While `failing` holds a time to come, the database itself refuses to record how a send ended.
_FAILING = "CREATE TABLE failing (until FLOAT)"
_SQLITE_TRIGGER = (
    """CREATE TRIGGER fail BEFORE UPDATE ON sends
       WHEN EXISTS (SELECT 1 FROM failing WHERE until > 0 + strftime('%s', 'now'))
       BEGIN SELECT json('an error that is not a constraint'); END""",
)
_POSTGRES_TRIGGER = (
    """CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       IF EXISTS (SELECT 1 FROM failing WHERE until > extract(epoch FROM clock_timestamp()))
       THEN RAISE disk_full; END IF; RETURN NEW; END $$""",
    "CREATE TRIGGER fail BEFORE UPDATE ON sends FOR EACH ROW EXECUTE FUNCTION fail()",
)


class Machines:
    """They run one installation at a time."""

    def __init__(self, storm, temporal, postgres, launch, *, workers):
        self.deaths = []
        """The exit statuses of workers that ended by themselves."""
        self.servers_up = threading.RLock()
        """Hold it to keep Temporal and PostgreSQL from crashing."""
        self._storm = storm
        self._temporal = temporal
        self._postgres = postgres
        self._dice = storm.dice("machines")
        self._launch = launch
        self._count_of_workers = workers
        self._installation = None
        self._stopped = threading.Event()
        self._workers = []
        self._frozen = set()
        self._lock = threading.RLock()

    def start(self, installation):
        with self.servers_up, installation.ledger._database.write() as tx:
            if not inspect(tx.connection()).has_table("failing"):
                trigger = _POSTGRES_TRIGGER if self._postgres else _SQLITE_TRIGGER
                for statement in (_FAILING, *trigger):
                    tx.execute(text(statement))
        with self._lock:
            self._installation, self._stopped = installation, threading.Event()
            self._workers = [self._launch(installation) for _ in range(self._count_of_workers)]

    def stop(self):
        """Without warning, as a power cut would."""
        with self._lock, self._storm.upset():
            self._installation = None
            self._stopped.set()
            while self._workers:
                self._end(self._workers[0])

    def events(self):
        """By how many slots go by for each."""
        events = {self.kill: 30, self.freeze: 20, self.restart_temporal: 100}
        return events | ({self.restart_database: 50} if self._postgres else {})

    def replace_the_dead(self):
        with self._lock:
            for worker in [each for each in self._workers if not each.is_alive()]:
                self.deaths.append(worker.exitcode)
                self._replace(worker)

    def kill(self, request=None):
        with self._lock:
            if worker := self._choose(self._workers, request):
                self._replace(worker)
                self._count("SIGKILL of a worker", request)

    def freeze(self, request=None):
        with self._lock:
            awake = [each for each in self._workers if each not in self._frozen]
            if worker := self._choose(awake, request):
                (upset := ExitStack()).enter_context(self._storm.upset())
                os.kill(worker.pid, signal.SIGSTOP)
                self._frozen.add(worker)
                self._count("SIGSTOP of a worker", request)
                self._storm.later(self._dice.uniform(*_FREEZE_SECONDS), self._thaw, worker, upset)

    def restart_temporal(self):
        self._restart("Temporal", self._temporal.kill, self._temporal.start)

    def restart_database(self):
        with self._storm.upset():
            self._restart("PostgreSQL", self._postgres.stop, self._postgres.start)

    def lock_ledger(self, request):
        """Returns once the lock is held."""
        locked, stopped = threading.Event(), self._stopped

        def hold(database):
            with suppress(LedgerUnavailable), self._storm.upset(), database.write():
                self._count("locked ledger", request)
                locked.set()
                stopped.wait(self._dice.uniform(*_LOCK_SECONDS))

        if installation := self._installation:
            self._storm.later(0, hold, installation.ledger._database)
            locked.wait(2)

    def fail_ledger(self, request):
        if installation := self._installation:
            with suppress(LedgerUnavailable):
                with installation.ledger._database.write() as tx:
                    insert = text("INSERT INTO failing VALUES (:until)")
                    tx.execute(insert, {"until": time.time() + 3})
                self._count("failing ledger write", request)

    def _restart(self, name, stop, start):
        with self.servers_up:
            stop()
            self._count(f"crash and restart of {name}")
            self._storm.over.wait(self._dice.uniform(0, 3))
            start()

    def _choose(self, workers, request):
        """The worker that is waiting for this request's reply, or with no request any."""
        alive = [each for each in workers if each.is_alive()]
        if request:
            alive = [each for each in alive if request.client_port in _ports(each)]
        return self._dice.choice(alive) if alive else None

    def _thaw(self, worker, upset):
        with self._lock, upset:
            if worker in self._workers:
                os.kill(worker.pid, signal.SIGCONT)
            self._frozen.remove(worker)

    def _replace(self, worker):
        with self._storm.upset():
            self._end(worker)
        self._workers.append(self._launch(self._installation))

    def _end(self, worker):
        worker.kill()
        worker.join()
        self._workers.remove(worker)

    def _count(self, fault, request=None):
        self._storm.count(f"machine: {fault}" + (", just after a send" if request else ""))


def _ports(worker):
    with suppress(psutil.Error):
        return {each.laddr.port for each in psutil.Process(worker.pid).net_connections("tcp4")}
    return set()
