"""Run under release 0.1.0: queues a slot for each `DATE TITLE.mp4` here, and becomes a worker."""

import sys
from datetime import date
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
slots, names = channel.ledger.slots, list(channel.config.destinations)
for video in sorted(Path.cwd().glob("*.mp4")):
    day, title = video.stem.split(" ", 1)
    slot = Slot(pipeline="daily", date=date.fromisoformat(day))
    attempt, text = AttemptRef(run_id=slot.id, number=1), f"This is {title}."
    slots.request(slot)
    slots.keep_facts(slot.id, Facts(kind="custom", key=title, date=slot.date, text=text))
    slots.keep_script(attempt, Script(title=title, scenes=(Scene(narration=text),)))
    slots.keep_video(attempt, Video(file=channel.media.put(video)))
    slots.keep_review(attempt, Review(reviewer="editor", score=8))
    route = Route(targets=channel.config.targets(names))
    slots.pass_attempt(attempt, Metadata(title=title, language="en"), route, None)

only = (f"--only={name}" for name in ("core", *names))
sys.argv = ["onetake", "worker", f"--config={config_file}", *only]
cli.main()
