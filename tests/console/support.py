"""A console on a free port, and runs for it to show."""

import asyncio
import logging
import queue
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from logging.handlers import QueueHandler

from PIL import Image

from onetake.console.app import build_app
from onetake.console.server import serve_console
from onetake.model.facts import Facts
from onetake.model.metadata import Metadata
from onetake.model.names import AttemptRef, PostRef
from onetake.model.post import Outcome, Route
from onetake.model.script import Scene, Script
from onetake.model.verdict import Review
from onetake.model.video import Video
from onetake.server.temporal.connection import workflows_url
from tests.rig import SLOT
from tests.samples import tiny_video


@asynccontextmanager
async def running(channel, checks=None):
    """Yields the address that the console logs."""
    log, records = logging.getLogger("onetake.console.server"), queue.SimpleQueue()
    log.setLevel(logging.INFO)
    log.addHandler(handler := QueueHandler(records))
    app = build_app(
        channel, lambda: checks or {}, lambda: b"runs 1\n", lambda: workflows_url(channel.config)
    )
    task = asyncio.create_task(serve_console(app, channel.config.console))
    try:
        await asyncio.sleep(0)
        if task.done():
            task.result()
        yield records.get_nowait().getMessage().split()[-1]
    finally:
        log.removeHandler(handler)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def open_console(rig, checks=None, **settings):
    rig.settings["console"] = {"port": 0} | settings
    return rig.enter(running(rig.channel, checks))


def await_approval(rig, slot=SLOT, *, text="The euro slips", seconds=1):
    """Takes the slot's next attempt through the ledger, with `text` wherever text goes."""
    channel, slots = rig.channel, rig.ledger.slots
    slots.open(slot)
    attempt = AttemptRef(run_id=slot.id, number=len(rig.run(slot.id).attempts) + 1)
    clip = tiny_video(rig.folder / "clip.mp4", seed=attempt, seconds=seconds)
    Image.new("RGB", (18, 32), "navy").save(picture := rig.folder / "thumbnail.jpg")
    prose = {"headline": text, "text": text, "credit": text, "link": text, "notes": (text,)}
    slots.keep_facts(slot.id, Facts(kind="custom", key=slot.id, date=slot.date, **prose))
    slots.keep_script(attempt, Script(title=text, scenes=(Scene(narration=text),)))
    video = Video(file=channel.media.put(clip), thumbnail=channel.media.put(picture))
    slots.keep_video(attempt, video)
    slots.keep_review(attempt, Review(reviewer="editor", score=8, remarks=(text,)))
    route = Route(targets=channel.config.targets(["out"]))
    slots.pass_attempt(attempt, Metadata(title=text, description=text), route, timedelta(days=1))
    return rig.run(slot.id)


def decisions(rig, run_id=SLOT.id):
    kinds = [event.kind for event in rig.ledger.journal.timeline(run_id)]
    return [kind for kind in kinds if kind in ("attempt.approved", "attempt.rejected")]


def set_clock(rig, moment):
    rig.ledger._database.clock = lambda: moment


def refuse(rig, run_id, name, kind, *, reason="It says no.", until=None):
    """As if the destination had refused the post, which then asks for its turn again."""
    ref, rules = PostRef(run_id=run_id, destination=name), rig.channel.config.rules(name)
    rig.ledger.posts.record(ref, rules, Outcome(kind=kind, reason=reason, until=until))
    rig.ledger.posts.take_turn(ref, rules)


def button(page, name):
    return page.get_by_role("button", name=name)


def overflows(page, *selectors):
    """What is wider or taller than its box, on a phone whose text is twice the usual size."""
    page.set_viewport_size({"width": 340, "height": 700})
    script = """(selector) => {
        document.documentElement.style.fontSize = "200%";
        return [...document.querySelectorAll(selector)]
            .filter((each) => each.scrollWidth > each.clientWidth + 1
                || (each.parentElement && each.scrollHeight > each.clientHeight + 1))
            .map((each) => each.className || each.tagName);
    }"""
    return page.evaluate(script, ", ".join(("html", ".top", ".panel", *selectors)))
