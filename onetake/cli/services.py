"""Commands that run until they are stopped."""

from typing import Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, open_channel
from onetake.model.errors import InputError

app = typer.Typer()


@app.command()
def worker(
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="core, render or a destination. May repeat."),
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Run workers alone."""
    import asyncio

    from onetake.worker.resident import run_workers

    channel = open_channel(config, verbose=True)
    known = channel.config.workers
    if unknown := [name for name in only or () if name not in known]:
        raise InputError(f'There is no worker "{unknown[0]}". Choose from: {", ".join(known)}.')
    asyncio.run(run_workers(channel, only or known))
