"""Slots with real facts and scripts, and a prepared video in place of a render."""

import shutil
from datetime import timedelta
from pathlib import Path

from onetake.activities.maker import build_maker
from onetake.cli import starter
from onetake.model.metadata import Metadata
from onetake.model.post import Route
from onetake.model.video import Video
from tests.rig import SLOT
from tests.samples import tiny_video

KEYLESS = {"writer": "template", "panel": "local"}


def use_example_rates(rig, **options):
    """Half a year of four rates, which gives several leads."""
    rig.add_pipeline(**KEYLESS | options)
    starter.write_example(Path(rig.folder, "example", "onetake.toml"))
    shutil.copy(rig.folder / "example" / "rates.csv", rig.folder)
    rig.settings["pipelines"][SLOT.pipeline]["source"] |= {"base": "EUR", "series": ["USD", "JPY"]}


def use_promo(rig, **source):
    rig.add_pipeline(**KEYLESS)
    promo = {"kind": "promo", "brief": "Every weekday we show you what moved, and by how much."}
    rig.settings["pipelines"][SLOT.pipeline]["source"] = promo = promo | source
    return promo


def maker_of(rig):
    rig.save()
    return build_maker(rig.channel.current())


def write(rig):
    """The slot's attempt in hand, as the workflow's first steps leave it."""
    maker = maker_of(rig)
    rig.ledger.slots.open(SLOT)
    maker.gather_facts(SLOT)
    ref = maker.write_script(SLOT)
    assert maker.check_script(ref) == ()
    return ref


def to_approval(rig, within=timedelta(days=1)):
    ref, slots = write(rig), rig.ledger.slots
    clip = tiny_video(rig.folder / "clip.mp4", seed=ref)
    slots.keep_video(ref, Video(file=rig.channel.media.put(clip)))
    title = rig.run().attempts[-1].script.title
    route = Route(targets=rig.channel.config.targets(["out"]))
    slots.pass_attempt(ref, Metadata(title=title), route, within)
    return rig.run()


def last_script(rig):
    return rig.run().attempts[-1].script
