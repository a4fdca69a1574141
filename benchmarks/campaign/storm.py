"""What every source of faults shares: the dice, the count, and the moment when they stop."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor


class Storm:
    def __init__(self, seed):
        self.faults = Counter()
        self.over = threading.Event()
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

    def count(self, fault):
        with self._lock:
            self.faults[fault] += 1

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
