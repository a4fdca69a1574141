"""`onetake up` in a process of its own, with a clock that can be moved and its frames recorded."""

import json
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from datetime import timedelta

import psutil
import time_machine

from simulation.video import Label, labels_on

_LABELS = "labels.jsonl"


class Service:
    def __init__(self, process, pipe, clock, folder):
        self._process, self._pipe, self._clock, self._folder = process, pipe, clock, folder

    def move_clock(self, moment):
        """In both processes, since the stand-ins and the ledger's reader are in this one."""
        self._clock.move_to(moment.timestamp())
        self._pipe.send(moment.timestamp())
        self._pipe.recv()

    def megabytes(self):
        return psutil.Process(self._process.pid).memory_info().rss / 2**20

    def take_labels(self):
        """By narration, for the scenes drawn since the last call."""
        file = self._folder / _LABELS
        scenes = map(json.loads, file.read_text().splitlines())
        file.write_text("")
        return {narration: [Label(*each) for each in labels] for narration, labels in scenes}


@contextmanager
def running(config_file, clock, folder, temporary):
    """Its log and labels go to `folder`, and its temporary files to `temporary`."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    (folder / _LABELS).write_text("")
    temporary.mkdir()
    arguments = (config_file, time.time(), theirs, folder, temporary)
    (process := context.Process(target=_up, args=arguments)).start()
    theirs.close()
    try:
        yield Service(process, ours, clock, folder)
    finally:
        process.terminate()
        process.join()


def _up(config_file, now, pipe, folder, temporary):
    with (folder / "up.log").open("w") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    os.environ["TMPDIR"] = tempfile.tempdir = str(temporary)
    clock = time_machine.travel(now).start()
    threading.Thread(target=_follow, args=(pipe, clock), daemon=True).start()

    from onetake import cli
    from onetake.server import up

    # Its timer runs in real time, in which a simulated day takes less than a minute.
    assert up._CLEAN_EVERY
    up._CLEAN_EVERY = timedelta(seconds=4)
    _record_labels(folder / _LABELS)
    sys.argv = ["onetake", "up", "--config", str(config_file)]
    cli.main()


def _follow(pipe, clock):
    while True:
        clock.move_to(pipe.recv())
        pipe.send(None)


def _record_labels(file):
    from onetake.studio.storyboard import Storyboard

    draw = Storyboard.draw

    def draw_and_record(storyboard, canvas, frame):
        draw(storyboard, canvas, frame)
        for timed in storyboard.scenes:
            if frame == timed.frames[-1]:
                with file.open("a") as lines:
                    print(json.dumps([timed.scene.narration, labels_on(canvas)]), file=lines)

    Storyboard.draw = draw_and_record
