"""Run under release 0.1.0: stores its own facts and script for each pipeline, and prints them."""

import json
import sys
from datetime import date
from pathlib import Path

from onetake.channel import Channel
from onetake.writing.template import TemplateWriter

from onetake.config.load import load_config
from onetake.model.facts import SourceHistory
from onetake.model.names import AttemptRef, Slot
from onetake.model.script import Assignment, Brief
from onetake.model.video import Video
from onetake.sources import open_source

channel = Channel(load_config(Path(sys.argv[1])))
slots = channel.ledger.slots
for name, pipeline in channel.config.pipelines.items():
    slot = Slot(pipeline=name, date=date(2026, 11, 23))
    attempt = AttemptRef(run_id=slot.id, number=1)
    facts = open_source(pipeline.source).gather(slot.date, SourceHistory())
    script = TemplateWriter().write(Assignment(brief=Brief(label=name), facts=facts), None)
    slots.open(slot)
    slots.keep_facts(slot.id, facts)
    slots.keep_script(attempt, script)
    if name == "rendered":
        slots.keep_video(attempt, Video(file=channel.media.put(Path(__file__))))
print(json.dumps({"facts": facts.model_dump(mode="json"), "script": script.model_dump()}))
