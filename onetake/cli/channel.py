"""Setting a channel up."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from onetake.cli.options import (
    DEFAULT_CONFIG,
    ConfigFile,
    Destination,
    Json,
    open_channel,
    open_config,
)
from onetake.cli.runs import note_if_no_worker
from onetake.cli.terminal import Exit, out, print_json, say, text
from onetake.model.errors import InputError, OnetakeError

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Default: here.")] = None,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write a working configuration with example data. Overwrites nothing."""
    from onetake.cli import starter

    config = folder / DEFAULT_CONFIG if folder else config
    written = starter.write_example(config)
    for path in written:
        say(f"Wrote {path}")
    if config not in written:
        say(f"Kept {config}, which was already there.")
        return
    command = ["onetake", "run", starter.PIPELINE, "--date", starter.LAST_DAY_OF_RATES]
    if config != DEFAULT_CONFIG:
        command += ["--config", str(config)]
    say(f"\nMake your first video:\n\n  {shlex.join(command)}")


@app.command()
def auth(
    destination: Destination,
    client_secrets: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="For YouTube. Default: client_secret.json beside the configuration.",
        ),
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Sign in to a destination's account. Needs no browser on this machine."""
    from onetake.config.adapters import build_token_store
    from onetake.model.publishing import name_destination
    from onetake.publishing.platforms.settings import SignInDialog, SignsIn

    channel = open_channel(config)
    section = channel.config.destination(destination)
    if not isinstance(section, SignsIn):
        raise InputError(f"{destination} needs no sign-in. Its settings hold any keys it uses.")
    secrets = client_secrets or config.with_name("client_secret.json")
    dialog = SignInDialog(
        show=lambda line: say(name_destination(line, destination)),
        ask=typer.prompt,
        client_secrets=secrets,
        store=build_token_store(channel, destination),
    )
    try:
        section.sign_in(dialog)
    except OnetakeError as error:
        error.args = (name_destination(str(error), destination),)
        raise
    channel.ledger.destinations.keys_changed(destination)
    note_if_no_worker(channel, [destination])


@app.command()
def doctor(
    post: Annotated[
        list[str] | None,
        typer.Option(metavar="DEST", help="Make a test post there, and delete it. May repeat."),
    ] = None,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Check every program, key and service. Posts nothing without --post."""
    from onetake.cli.doctor import examine

    checks = []
    for check in examine(open_config(config), post or ()):
        checks.append(check)
        if not as_json:
            mark = text("ok    ", "green") if check.ok else text("FAILS ", "bold red")
            out.print(mark + text(f"{check.name}: ", "bold") + text(check.detail))
    if as_json:
        print_json([check.model_dump() for check in checks])
    if not all(check.ok for check in checks):
        raise typer.Exit(Exit.UNPUBLISHED)
