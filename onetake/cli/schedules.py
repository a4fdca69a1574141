"""Schedules, as Temporal has them."""

from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Json, open_config
from onetake.cli.terminal import print_json, say
from onetake.model.errors import TransientError

if TYPE_CHECKING:
    from onetake.config.root import Config
    from onetake.schedules import Listing

app = typer.Typer()

_ADVICE = {
    "missing": "Temporal does not have it. `onetake schedules --sync` creates it.",
    "outdated": "It differs from the configuration. `onetake schedules --sync` updates it.",
    "unwanted": "The configuration no longer has it. `onetake schedules --sync` removes it.",
    "foreign": "Someone else's Schedule has this ID. Give this channel a namespace of its own.",
}


@app.command()
def schedules(
    sync: Annotated[bool, typer.Option("--sync", help="First apply the configuration.")] = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """List the schedules, with their next firings."""
    import asyncio

    settings = open_config(config)
    found = asyncio.run(_fetch(settings, apply=sync))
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
            say(f"  {moment.astimezone(settings.timezone):%a %Y-%m-%d %H:%M %Z}")


async def _fetch(config: "Config", *, apply: bool) -> list["Listing"]:
    from temporalio.service import RPCError

    from onetake.schedules import listings, sync
    from onetake.server.temporal.connection import connect

    try:
        async with connect(config) as client:
            if apply:
                await sync(config, client)
            return await listings(config, client)
    except RPCError as error:
        raise TransientError(f"Temporal's Schedules cannot be used: {error.message}") from None
