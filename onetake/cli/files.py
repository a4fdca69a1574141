"""A person's decisions about their own files."""

from typing import Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Json, RunId, open_channel
from onetake.cli.runs import print_run, warn_if_unattended
from onetake.cli.terminal import print_json, say
from onetake.model.errors import InputError

app = typer.Typer()


@app.command()
def intake(
    watch: Annotated[str, typer.Argument(metavar="WATCH", help="A watched folder's name.")],
    publish: Annotated[bool, typer.Option("--publish", help="Send them, spaced out.")] = False,
    skip: Annotated[bool, typer.Option("--skip", help="Never send them.")] = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Decide about the videos that a watched folder held when it was first seen."""
    from onetake.publishing.inbox.listing import existing_videos

    if publish == skip:
        raise InputError("Give either --publish or --skip.")
    channel = open_channel(config)
    folder = channel.config.watched_folder(watch)
    known = channel.ledger.known_folder(folder)
    count = known.register(existing_videos(folder.path), "publish" if publish else "skip")
    videos = "1 video" if count == 1 else f"{count} videos"
    if as_json:
        print_json({"watch": watch, "publish" if publish else "skip": count})
    elif not count:
        say(f"No video in {folder.path} waits for a decision.")
    elif publish:
        say(f"{videos} will be published, spaced out, while `onetake up` runs.")
    else:
        say(f"Skipped {videos}. `onetake publish` can still send one.")


@app.command()
def release(run_id: RunId, as_json: Json = False, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Make public a video that stayed private because its publishAt had passed."""
    channel = open_channel(config)
    run = channel.ledger.runs.release(run_id)
    print_run(channel, run, as_json=as_json)
    warn_if_unattended(channel, run)
