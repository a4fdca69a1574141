"""The whole of onetake.toml."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, Field, SecretStr, model_validator

from onetake.config.console import ConsoleSection
from onetake.config.events import EventsSection
from onetake.config.housekeeping import HousekeepingSection
from onetake.config.pipeline import PipelineSection
from onetake.config.schedule import WatchdogSection
from onetake.config.storage import LedgerSection, TemporalSection
from onetake.config.timing import TimingSection
from onetake.media.settings import MediaSection
from onetake.model.errors import InputError
from onetake.model.gate import Rules
from onetake.model.metadata import Limits
from onetake.model.names import CORE, RENDER, Slot, digest_of
from onetake.model.post import Origin, Route, Target
from onetake.model.redaction import Redactor
from onetake.model.script import Brief
from onetake.model.settings import LocalPath, Section
from onetake.model.watching import WatchedFolder
from onetake.publishing.inbox.settings import WatchSection
from onetake.publishing.platforms.registry import PLATFORMS, AnyDestination, kinds_with
from onetake.publishing.platforms.settings import (
    DestinationSection,
    GivesResults,
    TakesAlerts,
)
from onetake.stories.claude.settings import ClaudeSection
from onetake.studio.footage.settings import PexelsSection, PixabaySection
from onetake.studio.voice.settings import ElevenLabsSection

T = TypeVar("T")


def _name(name: str) -> str:
    # Names become parts of workflow IDs, file names and NATS subjects.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        raise ValueError("a name has up to 60 letters, digits, hyphens and underscores")
    return name


Name = Annotated[str, AfterValidator(_name)]


class WrongRoute(ValueError):
    """A mistake in the `publish` of the section `[table.name]`."""

    def __init__(self, message: str, table: str, name: str) -> None:
        super().__init__(message)
        self.table, self.name = table, name


class Config(Section):
    timezone: ZoneInfo = ZoneInfo("UTC")
    data_dir: LocalPath = Path("data")
    alerts: str | None = None

    temporal: TemporalSection = TemporalSection()
    ledger: LedgerSection = LedgerSection()
    media: MediaSection = MediaSection()
    events: EventsSection | None = None
    console: ConsoleSection = ConsoleSection()
    watchdog: WatchdogSection = WatchdogSection()
    housekeeping: HousekeepingSection = HousekeepingSection()
    timing: TimingSection = TimingSection()
    claude: ClaudeSection = ClaudeSection()
    pexels: PexelsSection = PexelsSection()
    pixabay: PixabaySection = PixabaySection()
    elevenlabs: ElevenLabsSection = ElevenLabsSection()

    destinations: dict[Name, AnyDestination] = Field(min_length=1)
    pipelines: dict[Name, PipelineSection] = {}
    watch: dict[Name, WatchSection] = {}

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if taken := {CORE, RENDER} & self.destinations.keys():
            raise ValueError(f"destinations.{taken.pop()}: a worker has that name; choose another")
        if self.alerts and not isinstance(self.destinations.get(self.alerts), TakesAlerts):
            kinds = kinds_with(TakesAlerts)
            raise ValueError(f'alerts: "{self.alerts}" is not a destination of kind {kinds}')
        for table, sections in (("pipelines", self.pipelines), ("watch", self.watch)):
            for name, section in sections.items():
                try:
                    self.targets(section.publish)
                except InputError as error:
                    raise WrongRoute(str(error), table, name) from None
        return self

    @property
    def workers(self) -> tuple[str, ...]:
        return (CORE, RENDER, *self.destinations)

    @property
    def scratch_dir(self) -> Path:
        """For work in progress. Housekeeping empties it, so its name is none that an owner uses."""
        return self.data_dir / "onetake-scratch"

    @property
    def cache_dir(self) -> Path:
        """For what can be fetched or made again. Housekeeping removes what is old."""
        return self.data_dir / "onetake-cache"

    @property
    def results_from(self) -> tuple[str, ...]:
        """The destinations whose posts' results are collected."""
        sections = self.destinations.items()
        return tuple(name for name, section in sections if isinstance(section, GivesResults))

    def today(self) -> date:
        return datetime.now(self.timezone).date()

    def require_startable(self, slot: Slot) -> None:
        self.pipeline(slot.pipeline)
        if slot.date > (tomorrow := self.today() + timedelta(days=1)):
            raise InputError(
                f"{slot.date} is after tomorrow ({tomorrow}). A run publishes at once, and would "
                "use up that day's slot. `onetake preview` shows a video without doing so."
            )

    def pipeline(self, name: str) -> PipelineSection:
        return _look_up("pipeline", name, self.pipelines)

    def destination(self, name: str) -> DestinationSection:
        return _look_up("destination", name, self.destinations)

    def watched_folder(self, name: str) -> WatchedFolder:
        section = _look_up("watched folder", name, self.watch)
        targets = (
            each.model_copy(update={"watched": True}) for each in self.targets(section.publish)
        )
        paths = (section.path, os.path.relpath(section.path, self.data_dir))
        return WatchedFolder(
            name=name,
            path=section.path,
            locations=frozenset(os.fsencode(each).decode(errors="replace") for each in paths),
            route=Route(targets=tuple(targets)),
            part_wait=section.part_wait,
            configured=frozenset(self.watch),
        )

    def targets(self, names: Sequence[str]) -> tuple[Target, ...]:
        sections = {name: self.destination(name) for name in names}
        if all(section.announces for section in sections.values()):
            raise InputError(
                "Each of these only announces. Add a destination that takes the video."
            )
        return tuple(
            Target(
                name=name,
                announces=section.announces,
                always_public=section.always_public,
                limits=section.limits,
            )
            for name, section in sections.items()
        )

    def route(self, pipeline: str) -> Route:
        section = self.pipeline(pipeline)
        return Route(
            targets=self.targets(section.publish),
            expire_after=section.expire_after,
            origin=Origin(source=_source_digest(section), beside=tuple(self.pipelines)),
        )

    def limits(self, names: Sequence[str]) -> Limits:
        """What text must keep to, if it is to go to all these destinations."""
        return Limits.strictest(self.destination(name).limits for name in names)

    def brief(self, pipeline: str) -> Brief:
        section = self.pipeline(pipeline)
        limits = self.limits(section.publish)
        return section.brief_for(pipeline).model_copy(update={"limits": limits})

    def rules(self, destination: str) -> Rules:
        section = self.destination(destination)
        return Rules(
            **{**dict(self.timing), **dict(section)},
            schedules=tuple(
                each.schedule for each in self.pipelines.values() if destination in each.publish
            ),
            timezone=self.timezone.key,
            stages_privately=section.stages_privately,
            can_look_up=section.can_look_up,
            approve_within={
                name: each.approve_within for name, each in self.pipelines.items() if each.approval
            },
            pipelines={name: each.publish for name, each in self.pipelines.items()},
            folders={name: each.publish for name, each in self.watch.items()},
            sources={name: _source_digest(each) for name, each in self.pipelines.items()},
        )

    def secrets(self) -> Iterator[str]:
        return _secrets(self)

    def redactor(self) -> Redactor:
        patterns = (pattern for each in PLATFORMS for pattern in each.secret_patterns)
        return Redactor(self.secrets(), patterns)


def _source_digest(pipeline: PipelineSection) -> str:
    return digest_of(repr(pipeline.source.model_dump(exclude_defaults=True)))


def _look_up(kind: str, name: str, sections: Mapping[str, T]) -> T:
    if name not in sections:
        known = ", ".join(sections) or "none"
        raise InputError(f'There is no {kind} "{name}". The configuration has: {known}.')
    return sections[name]


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | dict):
        for item in dict(value).values():
            yield from _secrets(item)
