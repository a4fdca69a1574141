"""A channel in a folder, on a real Temporal server, driven as its owner would drive it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import tomli_w
from typer.testing import CliRunner

from onetake.cli import app
from onetake.config.channel import Channel
from onetake.config.live import LiveConfig
from onetake.model.names import Slot
from onetake.server.host import Host
from onetake.server.temporal.connection import connect
from tests.samples import seed_slot, tiny_video
from tests.servers import eventually

SLOT = Slot(pipeline="rates", date=date(2026, 11, 23))
RATES = "Date,EUR/USD\n2026-11-19,1.1012\n2026-11-20,1.099\n2026-11-23,1.0939\n"
QUICK = {"heartbeat": "4s", "first_look": "0.2s", "hold_after": "2s", "outage_wait": "0.5s"}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


class History:
    """A workflow's latest execution: its kinds of event, and each activity's results."""

    def __init__(self, events):
        self.kinds = [e.WhichOneof("attributes").removesuffix("_event_attributes") for e in events]
        self.results = {}
        for event in events:
            done = event.activity_task_completed_event_attributes
            marker = event.marker_recorded_event_attributes.details
            if done.scheduled_event_id:
                scheduled = events[done.scheduled_event_id - 1]
                name = scheduled.activity_task_scheduled_event_attributes.activity_type.name
                result = done.result
            elif "result" in marker:
                name = json.loads(marker["data"].payloads[0].data)["activity_type"]
                result = marker["result"]
            else:
                continue
            self.results.setdefault(name, []).append(json.loads(result.payloads[0].data or "null"))


class Rig:
    """Change `settings`, or call the `add_` methods, and then `save` if workers already run."""

    def __init__(self, folder, server=None):
        self.folder = folder
        self.server = server
        self.stack = ExitStack()
        self.processes = []
        temporal = {"port": 0, "ui_port": 0}
        if server:
            temporal = {"address": server.address, "namespace": server.new_namespace()}
        self.settings = {
            "temporal": temporal,
            "timing": dict(QUICK),
            "destinations": {"out": {"kind": "folder", "path": "out"}},
            "pipelines": {},
        }

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.processes:
            if process.poll() is None:
                self.kill(process)
        return self.stack.__exit__(*error)

    def add_destination(self, name, stand_in, **options):
        self.stack.enter_context(stand_in)
        quick = {"retry_interval": "0.1s", "backlog_spacing": "0s", "request_timeout": "10s"}
        self.settings["destinations"][name] = stand_in.section(self.folder) | quick | options
        return stand_in

    def add_claude(self, stand_in):
        self.stack.enter_context(stand_in)
        self.settings["claude"] = {"api_key": stand_in.api_key, "base_url": stand_in.url}
        return stand_in

    def add_pipeline(self, name=SLOT.pipeline, **options):
        """With `add_claude` its videos are about three seconds long, and so quick to render."""
        (self.folder / "rates.csv").write_text(RATES)
        source = {"kind": "prices", "file": "rates.csv"}
        self.settings["pipelines"][name] = {"source": source, "publish": ["out"]} | options

    @property
    def config_file(self):
        path, content = self.folder / "onetake.toml", tomli_w.dumps(self.settings)
        if not path.exists() or path.read_text() != content:
            path.write_text(content)
        return path

    def save(self):
        """As an owner does beside running workers."""
        return self.config_file

    @cached_property
    def channel(self):
        channel = Channel(LiveConfig.load(self.config_file))
        self.stack.callback(channel.ledger.close)
        return channel

    @property
    def ledger(self):
        return self.channel.ledger

    def delivered(self, destination="out"):
        return sorted(path.name for path in (self.folder / destination).glob("*.mp4"))

    # The command line

    def spawn(self, *arguments):
        """`onetake` as a process of its own, in a group of its own."""
        command = [sys.executable, "-m", "onetake", *map(str, arguments)]
        log = self.folder / f"process-{len(self.processes)}"
        with log.with_suffix(".out").open("w") as out, log.with_suffix(".log").open("w") as err:
            process = subprocess.Popen(
                [*command, "--config", self.config_file],
                stdout=out,
                stderr=err,
                cwd=self.folder,
                start_new_session=True,
            )
        process.log = log
        self.processes.append(process)
        return process

    def finish(self, process):
        status = process.wait(240)
        out, err = (process.log.with_suffix(suffix).read_text() for suffix in (".out", ".log"))
        assert "Traceback" not in err, err
        return Result(status, out, err)

    def kill(self, process):
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def cli(self, *arguments):
        return self.finish(self.spawn(*arguments))

    def command(self, *arguments):
        """The same in this process, which is quicker. A foreseen error is raised."""
        done = CliRunner().invoke(app, [*map(str, arguments), "--config", str(self.config_file)])
        if isinstance(done.exception, Exception):
            raise done.exception
        return Result(done.exit_code, done.stdout, done.stderr)

    def temporal(self, *arguments, check=True):
        namespace = self.settings["temporal"]["namespace"]
        return self.server.cli(*arguments, namespace=namespace, check=check)

    # Workers in this process

    @cached_property
    def _loop(self):
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        self.stack.callback(thread.join)
        self.stack.callback(loop.call_soon_threadsafe, loop.stop)
        return loop

    def call(self, awaitable):
        async def wait():
            return await awaitable

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result(240)

    def enter(self, manager):
        """Enters an async context manager for the rest of the test."""
        stack = AsyncExitStack()
        entered = self.call(stack.enter_async_context(manager))
        self.stack.callback(lambda: self.call(stack.aclose()))
        return entered

    @cached_property
    def client(self):
        return self.enter(connect(self.channel.config))

    def serve(self, *names):
        host = self.enter(Host(self.channel, self.client, resident=True))
        self.call(host.serve(names) if names else host.serve_all())
        return host

    # Runs

    def start(self, slot=SLOT):
        return self.ledger.slots.request(slot).id

    def publish(self, *to, seed="", padding=0, meta=None):
        video = tiny_video(self.folder / "videos" / f"clip{seed}.mp4", seed=seed, padding=padding)
        if meta:
            (meta_file := video.with_suffix(".json")).write_text(json.dumps(meta))
        return self.channel.intake(to).accept(video, meta_file if meta else None).id

    def approved(self, *to, slot=SLOT, **options):
        """A slot whose video is made and passed, without the cost of making it."""
        seed_slot(self.channel, slot, to, **options)
        return self.start(slot)

    def run(self, run_id=SLOT.id):
        return self.ledger.runs.get(run_id)

    def until(self, run_id, condition, seconds=90):
        def probe():
            run = self.ledger.runs.state(run_id) and self.run(run_id)
            return run if run and condition(run) else None

        try:
            return eventually(probe, seconds, f"what {run_id} waited for")
        except AssertionError as error:
            error.add_note("\n".join(map(str, self.ledger.journal.timeline(run_id))))
            raise

    def post(self, run_id, destination, *states):
        run = self.until(run_id, lambda run: run.posts[destination].state in states)
        return run.posts[destination]

    def settled(self, run_id=SLOT.id):
        """The run, once it has no work and its workflow has closed."""
        self.until(run_id, lambda run: not run.has_work)
        eventually(lambda: not self.ledger.journal.wakeups())
        handle = self.client.get_workflow_handle(run_id)
        eventually(lambda: self.call(handle.describe()).close_time, what="the workflow's end")
        return self.run(run_id)

    def history(self, workflow_id):
        return History(
            self.call(self.client.get_workflow_handle(workflow_id).fetch_history()).events
        )

    def alerts(self):
        return self.ledger.journal.open_alerts()
