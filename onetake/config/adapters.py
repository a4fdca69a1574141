"""The one place where configuration becomes adapters.

Imports are inside the functions, so a process loads only the libraries that its work needs.
"""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from onetake.config.channel import Channel
from onetake.config.root import AnyDestination, Config
from onetake.model.publishing import Alerter, Publisher
from onetake.model.results import Collector
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from onetake.publishing.sender import Sender

if TYPE_CHECKING:
    from onetake.activities.maker import Maker, PipelineParts
    from onetake.review.panel import Panel
    from onetake.stories.writers.interface import Writer
    from onetake.studio.footage.interface import Footage
    from onetake.studio.voice.interface import Voice


def build_publisher(section: AnyDestination) -> Publisher:
    if section.kind == "youtube":
        from onetake.publishing.platforms.youtube.publisher import YouTubePublisher

        return YouTubePublisher(section)
    if section.kind == "x":
        from onetake.publishing.platforms.x.publisher import XPublisher

        return XPublisher(section)
    if section.kind == "discord":
        from onetake.publishing.platforms.discord.publisher import DiscordPublisher

        return DiscordPublisher(section)
    from onetake.publishing.platforms.folder.publisher import FolderPublisher

    return FolderPublisher(section)


def build_sender(channel: Channel, destination: str) -> Sender:
    return Sender(channel, destination, build_publisher(channel.config.destination(destination)))


def build_alerter(section: AnyDestination) -> Alerter:
    from onetake.publishing.platforms.discord.publisher import DiscordPublisher

    assert section.kind == "discord"
    return DiscordPublisher(section)


def build_collector(section: YouTubeSection) -> Collector:
    from onetake.publishing.platforms.youtube.results import YouTubeResults

    return YouTubeResults(section)


def build_maker(channel: Channel) -> "Maker":
    from onetake.activities.maker import Maker

    return Maker(channel, functools.cache(functools.partial(build_pipeline_parts, channel.config)))


def build_pipeline_parts(config: Config, pipeline: str) -> "PipelineParts":
    from onetake.activities.maker import PipelineParts
    from onetake.sources.registry import open_source
    from onetake.studio.studio import Studio

    settings = config.pipeline(pipeline)
    voice = build_voice(config, pipeline)
    footage = _footage(config, pipeline)
    return PipelineParts(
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
        from onetake.stories.writers.template import TemplateWriter

        return TemplateWriter()
    from onetake.stories.claude.client import Claude
    from onetake.stories.writers.claude import ClaudeWriter

    return ClaudeWriter(Claude(config.claude))


def _panel(config: Config, pipeline: str) -> "Panel":
    if config.pipeline(pipeline).panel == "local":
        from onetake.review.local import LocalPanel

        return LocalPanel()
    from onetake.review.claude import ClaudePanel
    from onetake.stories.claude.client import Claude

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
    from onetake.stories.claude.client import Claude

    return Claude(config.claude).diagnose()
