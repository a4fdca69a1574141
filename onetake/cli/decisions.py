"""A person's decisions. Each is one ledger transaction, so each works while Temporal is down."""

from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Destination, Json, RunId, open_channel
from onetake.cli.runs import note_if_no_worker, print_run, warn_if_unattended
from onetake.cli.terminal import note, say
from onetake.model.errors import InputError

if TYPE_CHECKING:
    from onetake.config.channel import Channel

app = typer.Typer()

Watched = Annotated[
    int | None, typer.Option("--attempt", help="Apply only if this attempt is the one that waits.")
]
Scope = Annotated[str | None, typer.Argument(metavar="[DEST]", help="Default: all of them.")]


@app.command()
def approve(
    run_id: RunId,
    attempt: Watched = None,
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
    attempt: Watched = None,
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
    channel = open_channel(config)
    run = channel.ledger.runs.cancel(run_id, "Cancelled by a person.")
    for post in run.posts.values():
        if post.in_doubt_since and not post.state.ended:
            note(f"A send to {post.destination} had already begun, and cannot be called back.")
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
    from onetake.config.adapters import build_sender

    if bool(posted) + not_posted + undo != 1:
        raise InputError("Give either --posted REMOTE_ID or --not-posted, or else --undo.")
    channel = open_channel(config)
    sender = build_sender(channel, destination)
    if posted:
        if remark := sender.resolve_posted(run_id, posted):
            note(remark)
    elif undo:
        sender.undo_resolve(run_id)
    elif found := sender.resolve_not_posted(run_id):
        note(f"It was posted after all, as {found.remote_id}, and is not sent again.")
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
    channel = open_channel(config)
    if destination is not None:
        channel.config.destination(destination)
    channel.ledger.destinations.pause(destination)
    say(f"Publishing {f'to {destination}' if destination else 'everywhere'} is paused.")


@app.command()
def resume(destination: Scope = None, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Restart publishing. What waited leaves spaced out."""
    channel = open_channel(config)
    if destination is not None:
        channel.config.destination(destination)
    channel.ledger.destinations.resume(destination)
    say(f"Publishing {f'to {destination}' if destination else 'everywhere'} is resumed.")
    note_if_no_worker(channel, [destination] if destination else channel.config.destinations)


def _report(channel: "Channel", run_id: str, *, as_json: bool) -> None:
    run = channel.ledger.runs.get(run_id)
    print_run(channel, run, as_json=as_json)
    warn_if_unattended(channel, run)
