"""What every source of faults shares: the dice, the count, and the moment when they stop."""

import math
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

_AFTERMATH_SECONDS = 3


class Storm:
    def __init__(self, seed):
        self.faults = Counter()
        self.over = threading.Event()
        self.upsets = []
        """The spans of time in which something other than a race could cost X's token."""
        self._seed = seed
        self._dice = {}
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(256)
        self._tasks = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.over.set()
        self._pool.shutdown(cancel_futures=True)

    def dice(self, purpose):
        """One for each purpose, so that its throws do not depend on which thread came first."""
        with self._lock:
            if purpose not in self._dice:
                self._dice[purpose] = random.Random(f"{self._seed}/{purpose}")
            return self._dice[purpose]

    def lot(self, subject):
        """A number from 0 to 1, which is the same whenever it is drawn for this subject."""
        return random.Random(f"{self._seed}/{subject}").random()

    def count(self, fault):
        with self._lock:
            self.faults[fault] += 1

    @contextmanager
    def upset(self):
        self.upsets.append(span := [time.time(), math.inf])
        try:
            yield
        finally:
            span[1] = time.time() + _AFTERMATH_SECONDS

    def later(self, seconds, work, *arguments):
        """Do it in the background after that long, or at once when the storm ends."""

        def task():
            self.over.wait(seconds)
            work(*arguments)

        self._tasks.append(self._pool.submit(task))

    def end(self):
        """Start no more faults, and wait for those under way. Raises what any of them raised."""
        self.over.set()
        while self._tasks:
            self._tasks.pop().result()
