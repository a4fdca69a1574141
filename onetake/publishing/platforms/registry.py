"""The platforms that a destination's `kind` can name."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Union, get_args

from pydantic import Field

from onetake.publishing.platforms.settings import DestinationSection

PLATFORMS: tuple[type[DestinationSection], ...] = tuple(
    resolve_name(f"onetake.publishing.platforms.{section}")
    for section in (
        "folder.settings:FolderSection",
        "youtube.settings:YouTubeSection",
        "x.settings:XSection",
        "bluesky.settings:BlueskySection",
        "instagram.settings:InstagramSection",
        "discord.settings:DiscordSection",
    )
)

if TYPE_CHECKING:
    AnyDestination = DestinationSection
else:
    AnyDestination = Annotated[Union[PLATFORMS], Field(discriminator="kind")]  # noqa: UP007


def kinds_with(ability: type) -> str:
    """For messages: the kinds that have an ability, as they are written in onetake.toml."""
    able = (each for each in PLATFORMS if issubclass(each, ability))
    return " or ".join(f'"{get_args(each.model_fields["kind"].annotation)[0]}"' for each in able)
