"""A person's decisions. Each is one ledger transaction, so each works while Temporal is down."""

from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Destination, Json, RunId, open_channel
from onetake.cli.runs import note_if_no_worker, print_run, warn_if_unattended
from onetake.cli.terminal import note, print_json, say
from onetake.model.errors import InputError

if TYPE_CHECKING:
    from onetake.config.channel import Channel

app = typer.Typer()

AttemptNumber = Annotated[
    int | None, typer.Option("--attempt", help="Apply only if this attempt is the one that waits.")
]
Scope = Annotated[str | None, typer.Argument(metavar="[DEST]", help="Default: all of them.")]


@app.command()
def approve(
    run_id: RunId,
    attempt: AttemptNumber = None,
    title: Annotated[str | None, typer.Option(help="Publish under this title.")] = None,
    description: Annotated[str | None, typer.Option(help="And this description.")] = None,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Let a video that awaits approval go out."""
    channel = open_channel(config)
    channel.ledger.runs.approve(run_id, attempt=attempt, title=title, description=description)
    _report(channel, run_id, as_json=as_json)


@app.command()
def reject(
    run_id: RunId,
    remark: Annotated[str, typer.Option("--note", help="What the writer should change.")] = "",
    attempt: AttemptNumber = None,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Send a video that awaits approval back to the writer. A file is just not published."""
    from onetake.activities.editor import reject_run

    channel = open_channel(config)
    reject_run(channel, run_id, attempt=attempt, note=remark)
    _report(channel, run_id, as_json=as_json)


@app.command()
def cancel(run_id: RunId, as_json: Json = False, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Stop a run and its unsent posts."""
    from onetake import decisions

    channel = open_channel(config)
    note(decisions.cancel(channel, run_id))
    _report(channel, run_id, as_json=as_json)


@app.command()
def resolve(
    run_id: RunId,
    destination: Destination,
    posted: Annotated[
        str | None, typer.Option(metavar="REMOTE_ID", help="It is there, under this ID.")
    ] = None,
    not_posted: Annotated[
        bool, typer.Option("--not-posted", help="It is not there. Look once more, then send.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back a --posted, and hold the post again.")
    ] = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Settle a held post, after you have looked at the platform."""
    from onetake import decisions

    if bool(posted) + not_posted + undo != 1:
        raise InputError("Give either --posted REMOTE_ID or --not-posted, or else --undo.")
    channel = open_channel(config)
    note(decisions.resolve(channel, run_id, destination, posted=posted, undo=undo))
    _report(channel, run_id, as_json=as_json)


@app.command()
def dismiss(
    alert: Annotated[int, typer.Argument(help="Its number, as `onetake status` lists it.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Close an alert about something that is over, and leave things as they are."""
    ledger = open_channel(config).ledger
    if alert not in (each.id for each in ledger.journal.open_alerts()):
        raise InputError(f"There is no open alert {alert}. `onetake status` lists them.")
    ledger.overview.dismiss(alert)
    say(f"Alert {alert} is dismissed.")


@app.command()
def pause(destination: Scope = None, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Stop publishing before the next send. Videos are still made, and wait."""
    from onetake import decisions

    say(decisions.pause(open_channel(config), destination))


@app.command()
def resume(destination: Scope = None, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Restart publishing. What waited leaves spaced out."""
    from onetake import decisions

    channel = open_channel(config)
    say(decisions.resume(channel, destination))
    note_if_no_worker(channel, [destination] if destination else channel.config.destinations)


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
    channel.ledger.runs.release(run_id)
    _report(channel, run_id, as_json=as_json)


def _report(channel: "Channel", run_id: str, *, as_json: bool) -> None:
    run = channel.ledger.runs.get(run_id)
    print_run(channel, run, as_json=as_json)
    warn_if_unattended(channel, run)
