"""Moving, backing up and restoring the ledger."""

from pathlib import Path
from typing import Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Json, open_channel, open_config
from onetake.cli.terminal import print_json, say

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The ZIP file to write.")],
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Save the ledger and its media in one file. onetake may keep running."""
    from onetake.server.backup import back_up

    channel = open_channel(config)
    saved = back_up(channel.ledger, channel.media, file)
    if as_json:
        print_json(saved.model_dump(mode="json"))
        return
    say(f"Saved {file}. Runs: {saved.runs}. Media files: {saved.files}.")
    if saved.absent_files:
        say(f"Media files left out, as removed or damaged: {saved.absent_files}.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from `onetake backup`.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Restore over a ledger with runs, keeping a copy.")
    ] = False,
    nothing_sent_since: Annotated[
        bool,
        typer.Option(
            "--nothing-sent-since",
            help="onetake has not run since the backup, so unfinished runs need no check.",
        ),
    ] = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Bring back a backup. Publishing starts paused."""
    from onetake.server.backup import restore

    done = restore(
        open_config(config), file, replace=replace, nothing_sent_since=nothing_sent_since
    )
    if as_json:
        print_json(done.model_dump(mode="json"))
        return
    say(f"Restored {file}. Runs: {done.backup.runs}. Media files: {done.backup.files}.")
    if done.replaced:
        say(f"The ledger that was here is kept as {done.replaced}.")
    if done.in_doubt:
        say(f"These may have gone out since, and wait for you: {', '.join(done.in_doubt)}.")
    say(f"{done.alert} Then run `onetake resume`.", "yellow")


@app.command()
def move_storage(as_json: Json = False, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Move the SQLite ledger to PostgreSQL, and local media to S3, as now configured."""
    from onetake.server.move_storage import move_storage

    moved = move_storage(open_config(config))
    if as_json:
        print_json(moved.model_dump(mode="json"))
        return
    say(f"Runs moved to PostgreSQL: {moved.runs}. Media files copied to S3: {moved.files}.")
