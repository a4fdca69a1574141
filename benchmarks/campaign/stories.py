"""Numbered stories with prepared videos, so that the campaign's CPU goes into publishing.

A post's text and bytes both name its story, whichever run, pipeline or ledger sent it.
"""

import functools
import re
import secrets
from contextlib import ExitStack
from datetime import date, timedelta
from types import SimpleNamespace
from unittest.mock import patch

from PIL import Image

from onetake.activities import drafter, maker
from onetake.config.adapters import PipelineParts
from onetake.ledger.slots import Slots
from onetake.model.facts import Facts
from onetake.model.script import Scene, Script
from onetake.model.verdict import Review
from onetake.model.video import Cut, Timeline
from onetake.publishing.platforms import uploading
from onetake.publishing.platforms import video as checks
from tests.samples import remux, tiny_video

OWN, TRIAL, CLIP = "Story", "Trial", "Clip"
"""The channel's slots, a second channel's slots, and finished files."""
EDITED = " edited"
NAMED = re.compile(rf"({OWN}|{TRIAL}|{CLIP})[ +](\d{{4}})({EDITED})?")

_FIRST_DAY = date(2020, 1, 1)
_BYTES = 270_000
"""Two of YouTube's chunks."""


def story(label, number):
    return f"{label} {number:04}"


def story_of(label, day):
    return story(label, (day - _FIRST_DAY).days)


def story_in(text):
    return (found := NAMED.search(text)) and f"{found[1]} {found[2]}"


def day_of(number):
    return _FIRST_DAY + timedelta(days=number)


class Studio:
    """Gives the same four seconds every time, with the title in a box that players skip."""

    def __init__(self, folder):
        self._video, self._thumbnail, self._captions = (
            folder / name for name in ("prepared.mp4", "prepared.jpg", "prepared.srt")
        )

    def prepare(self):
        plain = tiny_video(self._video.with_stem("plain"), seconds=4, size="90x160")
        remux(plain, self._video, "-use_editlist", "0", "-movflags", "+faststart")
        Image.new("RGB", (180, 320), "navy").save(self._thumbnail)
        self._captions.write_text("1\n00:00:00,000 --> 00:00:01,000\nHello.\n")

    def video_of(self, title):
        """No two are the same file, so that no guard can lean on their bytes."""
        content, box = self._video.read_bytes(), f"free{title}.{secrets.token_hex(4)}".encode()
        size = _BYTES - len(content)
        return content + size.to_bytes(4) + box.ljust(size - 4, b"\0")

    def is_video_of(self, title, content):
        start = self.video_of(title).rstrip(b"\0").rpartition(b".")[0] + b"."
        return len(content) == _BYTES and content.startswith(start)

    def render(self, script, *, workdir, **unused):
        (video := workdir / "video.mp4").write_bytes(self.video_of(script.title))
        timeline = Timeline(seconds=4, scene_starts=(0,), words=())
        return Cut(
            video=video, thumbnail=self._thumbnail, captions=self._captions, timeline=timeline
        )

    def in_place(self):
        """Stands in for the source, writer, studio and panel, and spares prepared videos FFmpeg."""
        real_probe, real_conform = checks.probe, uploading.conform
        probed = functools.cache(lambda: real_probe(self._video))

        def probe(video):
            return probed() if video.stat().st_size == _BYTES else real_probe(video)

        def conform(video, *rest):
            return video if video.stat().st_size == _BYTES else real_conform(video, *rest)

        def parts(config, name):
            return PipelineParts(
                settings=config.pipeline(name),
                brief=config.brief(name),
                writer=SimpleNamespace(write=_write),
                studio=self,
                panel=SimpleNamespace(judge=lambda *_: [Review(reviewer="editor", score=8)]),
            )

        stack = ExitStack()
        for module, name, stand_in in (
            (drafter, "build_source", _source),
            (Slots, "recent", lambda *_: []),
            (maker, "build_pipeline_parts", parts),
            (maker, "check_script", lambda *_: ()),
            (maker, "check_video", lambda *_: ()),
            (checks, "probe", probe),
            (uploading, "conform", conform),
        ):
            stack.enter_context(patch.object(module, name, stand_in))
        return stack


def _source(config, pipeline):
    def gather(day, history):
        name = story_of(config.pipeline(pipeline).label, day)
        return Facts(kind="custom", key=name, date=day, headline=name, text=f"This is {name}.")

    return SimpleNamespace(gather=gather)


def _write(assignment, meter):
    facts = assignment.facts
    return Script(title=facts.headline, scenes=(Scene(narration=facts.text),))
