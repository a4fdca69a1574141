"""Checks programs, services and keys. Posts nothing unless asked to."""

import asyncio
import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from onetake.activities.drafter import build_drafter
from onetake.config.adapters import (
    build_pipeline_parts,
    build_publisher,
    build_stock_library,
    build_voice,
    check_claude,
)
from onetake.config.channel import Channel, open_media
from onetake.config.root import Config
from onetake.media.process import carry_on
from onetake.model.errors import InputError, NothingToSay, OnetakeError, Stale
from onetake.model.names import Slot
from onetake.model.publishing import name_destination
from onetake.model.value import Value
from onetake.publishing.inbox.listing import list_videos
from onetake.publishing.trial import Trial
from onetake.server.events import check_events
from onetake.server.temporal.connection import connect
from onetake.server.temporal.ownership import require_own_namespace
from onetake.studio.requirements import check_ffmpeg, check_skia


class Check(Value):
    name: str
    ok: bool
    detail: str


def examine(config: Config, post_to: Sequence[str] = ()) -> Iterator[Check]:
    for name in post_to:
        config.destination(name)
    channel = functools.cache(lambda: Channel(config))
    checks: dict[str, Callable[[], str]] = {
        "ffmpeg": check_ffmpeg,
        "drawing": check_skia,
        "temporal": lambda: asyncio.run(_temporal(config, channel)),
        "ledger": lambda: _ledger(channel()),
    }
    if config.media.url:
        checks["media"] = lambda: _media(config)
    if events := config.events:
        checks["events"] = lambda: asyncio.run(check_events(events, config.pipelines))
    if any("claude" in (each.writer, each.panel) for each in config.pipelines.values()):
        checks["claude"] = lambda: check_claude(config)
    for name in config.pipelines:
        checks[f"pipeline {name}"] = functools.partial(_pipeline, channel, name)
    for name, watched in config.watch.items():
        checks[f"watch {name}"] = functools.partial(_watched, watched.path)
    for name in config.destinations:
        checks[f"destination {name}"] = functools.partial(_destination, channel, name)
    for name in post_to:
        checks[f"test post to {name}"] = functools.partial(_test_post, channel, name)
    redact = config.redactor()
    for name, check in checks.items():
        try:
            yield Check(name=name, ok=True, detail=_shown(redact(check()), name))
        except (OnetakeError, OSError) as error:
            yield Check(name=name, ok=False, detail=_shown(redact(str(error)), name))


def _shown(detail: str, check: str) -> str:
    return name_destination(detail, check.rpartition(" ")[2])


async def _temporal(config: Config, channel: Callable[[], Channel]) -> str:
    async with connect(config) as client:
        if config.temporal.address:
            await require_own_namespace(client, channel().ledger, adopt=False)
        return f"{config.temporal.address or 'embedded'}, namespace {client.namespace}"


def _ledger(channel: Channel) -> str:
    return f"{channel.ledger.check_writable()}, writable"


def _media(config: Config) -> str:
    media = open_media(config)
    media.remove(media.put_chunks([b"doctor"], ".txt"))
    return "the bucket is writable"


def _pipeline(channel: Callable[[], Channel], name: str) -> str:
    config = channel().config
    settings = build_pipeline_parts(config, name).settings
    files = (settings.footage, settings.music, settings.brand.font, settings.brand.logo)
    if lost := [each for each in files if isinstance(each, Path) and not each.exists()]:
        raise InputError(f"{lost[0]}: no such file or folder. Check the path.")
    if isinstance(settings.footage, str):
        build_stock_library(config, settings.footage).search("city")
    # One word proves a key, and downloads a voice so that the first run does not have to.
    voice = build_voice(config, name)
    with tempfile.TemporaryDirectory() as folder:
        voice.speak(["OK"], Path(folder, "voice.wav"), carry_on)
    return " ".join(_material(channel(), name))


def _material(channel: Channel, name: str) -> tuple[str, ...]:
    """What today's video would be made from, and how that was read."""
    drafter = build_drafter(channel, name)
    try:
        facts = drafter.peek(Slot(pipeline=name, date=channel.config.today()))
    except NothingToSay as reason:
        reading = reason.reading if isinstance(reason, Stale) else ()
        return (f"would skip today: {reason}", *reading, *drafter.notes)
    return ("has material for today.", *facts.reading, *facts.doubts, *facts.notes)


def _watched(folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    return f"{folder}, with {len(list_videos(folder))} videos"


def _destination(channel: Callable[[], Channel], name: str) -> str:
    found = build_publisher(channel(), name).diagnose()
    return f"{found}; takes the alerts" if name == channel().config.alerts else found


def _test_post(channel: Callable[[], Channel], name: str) -> str:
    section = channel().config.destination(name)
    return Trial(
        build_publisher(channel(), name),
        private=section.stages_privately,
        retry_interval=section.retry_interval,
    ).run()
