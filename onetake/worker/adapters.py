"""The one place where configuration becomes adapters.

Imports are inside the functions, so a process loads only the libraries that its work needs.
"""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from onetake.channel import Channel
from onetake.config.root import AnyDestination, Config
from onetake.config.youtube import YouTubeSection
from onetake.courier import Courier
from onetake.model.publishing import Alerter, Publisher
from onetake.model.results import Collector

if TYPE_CHECKING:
    from onetake.maker import Crew, Maker
    from onetake.review.panel import Panel
    from onetake.studio.footage.interface import Footage
    from onetake.studio.voice.interface import Voice
    from onetake.writing.interface import Writer


def build_publisher(section: AnyDestination) -> Publisher:
    if section.kind == "youtube":
        from onetake.platforms.youtube.publisher import YouTubePublisher

        return YouTubePublisher(section)
    if section.kind == "x":
        from onetake.platforms.x.publisher import XPublisher

        return XPublisher(section)
    if section.kind == "discord":
        from onetake.platforms.discord import DiscordPublisher

        return DiscordPublisher(section)
    from onetake.platforms.folder import FolderPublisher

    return FolderPublisher(section)


def build_courier(channel: Channel, destination: str) -> Courier:
    return Courier(channel, destination, build_publisher(channel.config.destination(destination)))


def build_alerter(section: AnyDestination) -> Alerter:
    from onetake.platforms.discord import DiscordPublisher

    assert section.kind == "discord"
    return DiscordPublisher(section)


def build_collector(section: YouTubeSection) -> Collector:
    from onetake.platforms.youtube.results import YouTubeResults

    return YouTubeResults(section)


def build_maker(channel: Channel) -> "Maker":
    from onetake.maker import Maker

    return Maker(channel, functools.cache(functools.partial(build_crew, channel.config)))


def build_crew(config: Config, pipeline: str) -> "Crew":
    from onetake.maker import Crew
    from onetake.sources import open_source
    from onetake.studio.studio import Studio

    settings = config.pipeline(pipeline)
    voice = build_voice(config, pipeline)
    footage = _footage(config, pipeline)
    return Crew(
        settings=settings,
        brief=settings.brief_for(pipeline),
        source=open_source(settings.source),
        writer=_writer(config, pipeline),
        studio=Studio(voice=voice, footage=footage, brand=settings.brand, music=settings.music),
        panel=_panel(config, pipeline),
    )


def build_voice(config: Config, pipeline: str) -> "Voice":
    from onetake.studio.voice.choose import open_voice

    settings = config.pipeline(pipeline)
    return open_voice(settings.voice, language=settings.language, elevenlabs=config.elevenlabs)


def _writer(config: Config, pipeline: str) -> "Writer":
    if config.pipeline(pipeline).writer == "template":
        from onetake.writing.template import TemplateWriter

        return TemplateWriter()
    from onetake.claude.client import Claude
    from onetake.writing.claude import ClaudeWriter

    return ClaudeWriter(Claude(config.claude))


def _panel(config: Config, pipeline: str) -> "Panel":
    if config.pipeline(pipeline).panel == "local":
        from onetake.review.local import LocalPanel

        return LocalPanel()
    from onetake.claude.client import Claude
    from onetake.review.claude import ClaudePanel

    return ClaudePanel(Claude(config.claude))


def _footage(config: Config, pipeline: str) -> "Footage | None":
    choice = config.pipeline(pipeline).footage
    if choice is None:
        return None
    if choice == "pexels":
        from onetake.studio.footage.pexels import PexelsFootage

        return PexelsFootage(config.pexels, _pexels_cache(config))
    from onetake.studio.footage.folder import FolderFootage

    return FolderFootage(choice)


def _pexels_cache(config: Config) -> Path:
    return config.cache_dir / "pexels"


def check_pexels(config: Config) -> None:
    from onetake.studio.footage.pexels_library import PexelsLibrary

    PexelsLibrary(config.pexels, _pexels_cache(config)).search("city")


def check_claude(config: Config) -> str:
    from onetake.claude.client import Claude

    return Claude(config.claude).diagnose()
