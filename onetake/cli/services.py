"""Commands that run until they are stopped."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, open_channel, open_live_config
from onetake.cli.terminal import say
from onetake.model.errors import InputError, TransientError

app = typer.Typer()

Only = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="Only this worker: core, render or a destination. May repeat."
    ),
]


@app.command()
def up(only: Only = None, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Run everything: Temporal if embedded, workers, schedules, watchers and the console."""
    _serve(config, only or [], workers_only=False)


@app.command()
def worker(only: Only = None, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Run workers alone."""
    _serve(config, only or [], workers_only=True)


@app.command()
def take_over(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Take the Temporal namespace from the channel or ledger that had it, and pause publishing."""
    import asyncio

    from temporalio.service import RPCError

    from onetake.server.temporal import connection, ownership

    channel = open_channel(config)
    section = channel.config.temporal

    async def take() -> bool:
        async with connection.connect(channel.config) as client:
            return await ownership.take_over(client, channel.ledger, embedded=not section.address)

    try:
        was_anothers = asyncio.run(take())
    except RPCError as error:
        raise TransientError(f"Temporal cannot be used: {error.message}") from None
    say(f'The namespace "{section.namespace}" is this channel\'s.')
    if was_anothers:
        say("Publishing is paused. `onetake status` says what to check before `onetake resume`.")


def _serve(path: Path, only: list[str], *, workers_only: bool) -> None:
    from onetake.server.process import run_until_stopped

    async def service() -> None:
        # In here, so that a signal during the slow imports is already a clean stop.
        gc.disable()
        live = open_live_config(path, verbose=True)
        config = live.latest.config
        if unknown := [name for name in only if name not in config.workers]:
            known = ", ".join(config.workers)
            raise InputError(f'There is no worker "{unknown[0]}". Choose from: {known}.')
        from onetake.server.up import run_everything, run_workers

        # What the imports made stays to the end, so the garbage collector need not walk it.
        gc.freeze()
        gc.enable()
        await (run_workers if workers_only else run_everything)(live, only)

    run_until_stopped(service)
