"""Run under release 0.1.0: queues the test's slots in its ledger, and becomes its worker."""

import sys
from datetime import date, timedelta
from pathlib import Path

from onetake.channel import Channel

from onetake import cli
from onetake.config.load import load_config
from onetake.model.facts import Facts
from onetake.model.metadata import Metadata
from onetake.model.names import AttemptRef, Slot
from onetake.model.post import Route
from onetake.model.script import Scene, Script
from onetake.model.verdict import Review
from onetake.model.video import Video

config_file = Path(sys.argv[1])
channel = Channel(load_config(config_file))
slots = channel.ledger.slots
for name, pipeline in channel.config.pipelines.items():
    slot = Slot(pipeline=name, date=date(2026, 11, 23))
    attempt = AttemptRef(run_id=slot.id, number=1)
    slots.request(slot)
    slots.keep_facts(slot.id, Facts(kind="custom", key=slot.id, date=slot.date, text="A fact."))
    slots.keep_script(attempt, Script(title=slot.id, scenes=(Scene(narration="Hello."),)))
    slots.keep_video(attempt, Video(file=channel.media.put(config_file.with_name(f"{name}.mp4"))))
    slots.keep_review(attempt, Review(reviewer="editor", score=8, findings=("A slow start.",)))
    route = Route(targets=channel.config.targets(pipeline.publish))
    wait = timedelta(days=1) if pipeline.approval else None
    slots.pass_attempt(attempt, Metadata(title=slot.id, language="en"), route, wait)

names = ("core", *channel.config.destinations)
sys.argv = ["onetake", "worker", f"--config={config_file}", *(f"--only={name}" for name in names)]
cli.main()
