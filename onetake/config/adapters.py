"""Builds the parts that the configuration names.

Imports are inside the functions, so a process loads only the libraries that its work needs.
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from onetake.config.channel import Channel
from onetake.config.pipeline import PipelineSection
from onetake.config.root import Config
from onetake.model.publishing import Publisher
from onetake.model.script import Brief
from onetake.model.tokens import TokenStore
from onetake.publishing.resolver import Resolver
from onetake.publishing.sender import Sender
from onetake.publishing.witnesses import Witnesses

if TYPE_CHECKING:
    from onetake.review.panel import Panel
    from onetake.sources.registry import Source
    from onetake.stories.writers.interface import Writer
    from onetake.studio.footage.interface import Footage
    from onetake.studio.footage.library import StockLibrary
    from onetake.studio.studio import Studio
    from onetake.studio.voice.interface import Voice


@dataclass(frozen=True, kw_only=True)
class PipelineParts:
    """The parts that one pipeline's configuration chose."""

    settings: PipelineSection
    brief: Brief
    writer: "Writer"
    studio: "Studio"
    panel: "Panel"


def build_sender(channel: Channel, destination: str) -> Sender:
    config, ledger = channel.config, channel.ledger
    return Sender(
        destination=destination,
        publisher=build_publisher(channel, destination),
        rules=config.rules(destination).model_copy(update={"hold": channel.reading.hold}),
        is_current=channel.is_current,
        posts=ledger.posts,
        evidence=ledger.evidence,
        witnesses=build_witnesses(channel),
        media=channel.media,
        now=ledger.now,
        redact=channel.redact,
    )


def build_resolver(channel: Channel, destination: str) -> Resolver:
    return Resolver(build_sender(channel, destination), channel.ledger.resolutions)


def build_witnesses(channel: Channel) -> Witnesses:
    sections, ledger = channel.config.destinations, channel.ledger
    return Witnesses(
        publishers={name: partial(build_publisher, channel, name) for name in sections},
        with_markers=[name for name, section in sections.items() if section.lists_markers],
        accounts=ledger.accounts,
        evidence=ledger.evidence,
        now=ledger.now,
        fresh_for=channel.config.timing.first_look,
        outdated=channel.outdated,
    )


def build_publisher(channel: Channel, destination: str) -> Publisher:
    section = channel.config.destination(destination)
    return section.publisher(build_token_store(channel, destination))


def build_token_store(channel: Channel, destination: str) -> TokenStore:
    app = channel.config.destination(destination).app
    peers = [name for name, section in channel.config.destinations.items() if section.app == app]
    return channel.ledger.token_store(destination, app, peers)


def build_pipeline_parts(config: Config, pipeline: str) -> PipelineParts:
    from onetake.studio.studio import Studio

    settings = config.pipeline(pipeline)
    voice = build_voice(config, pipeline)
    footage = _footage(config, pipeline)
    return PipelineParts(
        settings=settings,
        brief=config.brief(pipeline),
        writer=build_writer(config, pipeline),
        studio=Studio(voice=voice, footage=footage, brand=settings.brand, music=settings.music),
        panel=build_panel(config, pipeline),
    )


def build_source(config: Config, pipeline: str) -> "Source":
    from onetake.sources.registry import open_source

    settings = config.pipeline(pipeline)
    return open_source(settings.source, config.timezone, settings.language)


def build_voice(config: Config, pipeline: str) -> "Voice":
    from onetake.studio.voice.choose import open_voice

    settings = config.pipeline(pipeline)
    return open_voice(settings.voice, language=settings.language, elevenlabs=config.elevenlabs)


def build_writer(config: Config, pipeline: str) -> "Writer":
    if config.pipeline(pipeline).writer == "template":
        from onetake.stories.writers.template import TemplateWriter

        return TemplateWriter()
    from onetake.stories.claude.client import Claude
    from onetake.stories.writers.claude import ClaudeWriter

    return ClaudeWriter(Claude(config.claude))


def build_panel(config: Config, pipeline: str) -> "Panel":
    from onetake.review.local import LocalPanel
    from onetake.review.panel import CheckedPanel

    settings = config.pipeline(pipeline)
    if "claude" not in (settings.writer, settings.panel):
        return CheckedPanel(LocalPanel(), checker=None)
    from onetake.review.claude import ClaudePanel, check_facts
    from onetake.stories.claude.client import Claude

    claude = Claude(config.claude)
    if settings.panel == "claude":
        return ClaudePanel(claude)
    return CheckedPanel(LocalPanel(), partial(check_facts, claude))


def _footage(config: Config, pipeline: str) -> "Footage | None":
    choice = config.pipeline(pipeline).footage
    if choice is None:
        return None
    if isinstance(choice, str):
        from onetake.studio.footage.stock import StockFootage

        return StockFootage(build_stock_library(config, choice))
    from onetake.studio.footage.folder import FolderFootage

    return FolderFootage(choice)


def build_stock_library(config: Config, site: str) -> "StockLibrary":
    from onetake.studio.footage.pexels import PexelsLibrary
    from onetake.studio.footage.pixabay import PixabayLibrary

    if site == "pexels":
        return PexelsLibrary(config.pexels, config.cache_dir / site)
    return PixabayLibrary(config.pixabay, config.cache_dir / site)


def check_claude(config: Config) -> str:
    from onetake.stories.claude.client import Claude

    return Claude(config.claude).diagnose()
