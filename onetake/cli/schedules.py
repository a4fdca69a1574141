"""Schedules, as Temporal has them."""

from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Json, open_channel
from onetake.cli.terminal import print_json, say
from onetake.model.errors import TransientError

if TYPE_CHECKING:
    from onetake.config.channel import Channel
    from onetake.schedules import Listing

app = typer.Typer()

_ADVICE = {
    "missing": "Temporal does not have it. `onetake schedules --sync` creates it.",
    "outdated": "It differs from the configuration. `onetake schedules --sync` updates it.",
    "unwanted": "The configuration no longer has it. `onetake schedules --sync` removes it.",
    "foreign": "A Schedule that onetake did not make has this ID. Delete that, or rename this.",
}


@app.command()
def schedules(
    sync: Annotated[bool, typer.Option("--sync", help="First apply the configuration.")] = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """List the schedules, with their next firings."""
    import asyncio

    channel = open_channel(config)
    found = asyncio.run(_fetch(channel, apply=sync))
    if as_json:
        print_json([each.model_dump(mode="json") for each in found])
        return
    if not found:
        say('No schedules. Give a pipeline one, as in schedule = "30 17 * * MON-FRI".')
    for each in found:
        say(f"{each.id}  {each.cron or ''}".rstrip(), "bold")
        if advice := _ADVICE.get(each.state):
            say(f"  {advice}", "yellow")
        if each.paused:
            say(f"  Paused. {each.note or ''}".rstrip(), "yellow")
        for moment in each.next_firings:
            say(f"  {moment.astimezone(channel.config.timezone):%a %Y-%m-%d %H:%M %Z}")


async def _fetch(channel: "Channel", *, apply: bool) -> list["Listing"]:
    from temporalio.service import RPCError

    from onetake.server.temporal.ownership import connect_as_owner
    from onetake.server.wiring import build_schedules

    try:
        async with connect_as_owner(channel) as client:
            schedules = build_schedules(channel, client)
            if apply:
                await schedules.sync()
            return await schedules.listings()
    except RPCError as error:
        raise TransientError(f"Temporal's Schedules cannot be used: {error.message}") from None
