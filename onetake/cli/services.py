"""Commands that run until they are stopped."""

from pathlib import Path
from typing import Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, open_config
from onetake.model.errors import InputError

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


def _serve(path: Path, only: list[str], *, workers_only: bool) -> None:
    from onetake.server.process import run_until_stopped

    async def service() -> None:
        # In here, so that a signal during the slow imports is already a clean stop.
        config = open_config(path, verbose=True)
        if unknown := [name for name in only if name not in config.workers]:
            known = ", ".join(config.workers)
            raise InputError(f'There is no worker "{unknown[0]}". Choose from: {known}.')
        from onetake.server.up import run_everything, run_workers

        await (run_workers if workers_only else run_everything)(config, only or config.workers)

    run_until_stopped(service)
